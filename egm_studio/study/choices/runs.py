"""A run: a named method with its own edits, or another system's scores."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any

from egm_studio.engine.presets import TITLES
from egm_studio.engine.settings import about
from egm_studio.errors import InputError
from egm_studio.evaluation.result import MethodResult
from egm_studio.notebook import Cells, Tabled
from egm_studio.study.choices.edits import Edits
from egm_studio.study.choices.plan import Method, Plan, assignments


@dataclass(frozen=True, repr=False)
class Run(Tabled):
    """One row of a study's comparison, and one curve of its plots.

    Attributes
    ----------
    method : Method or None
        None for another system's `scores`.
    name : str
        The user's name for it, if any. See `label`.
    edits : Edits
        Its masks, node edits and occluders, which no other run sees.
    note : str
        Free text.
    hidden : bool
        A hidden run stays in the study, but out of its plots, tables and exports.
    number : int
        Tells it from the study's other runs for good, and gives it its colour.
    plan : Plan or None
        The split that it was made under, if that is not the study's.

    Examples
    --------
    >>> study = egm.open_study().with_run("nmegm", nodes=16, masks=["hair"])
    >>> study.run
    <Run nmegm (nodes=16, hair masked)>
    >>> study.changing(study.run, name="small").run.label
    'small (hair masked)'
    """

    method: Method | None
    name: str = ""
    edits: Edits = field(default_factory=Edits)
    note: str = ""
    hidden: bool = False
    number: int = 0
    plan: Plan | None = None
    scores: MethodResult | None = None
    origin: str = ""  # The preset that it was added as: any other method is a choice.
    suffix: str = ""  # Where another run would have the same label.

    @classmethod
    def of_scores(cls, scores: MethodResult) -> "Run":
        """Another system's scores as a run, for `Study.with_run`.

        Parameters
        ----------
        scores : MethodResult
            As `read_result` gives them. The run takes their name.

        Returns
        -------
        Run
        """
        return cls(None, scores.name, scores=scores)

    @property
    def changes(self) -> list[str]:
        """Each way in which it differs from its preset."""
        return [*assignments(self.method.changes if self.method else {}), *self._marks]

    @cached_property
    def label(self) -> str:
        """What tables and plots call it. A name stands for its settings, but never hides edits."""
        return self._called(self.method.preset if self.method else "scores", self.changes)

    @cached_property
    def title(self) -> str:
        """The `label` as the window shows it, with the preset and its changes in words."""
        preset = self.method.preset if self.method else "scores"
        changes = self.method.changes if self.method else {}
        words = [_in_words(name, value) for name, value in changes.items()]
        return self._called(TITLES.get(preset, preset), [*words, *self._marks])

    @property
    def description(self) -> str:
        """Its preset and `changes`, in words."""
        if self.method is None:
            return "another system's scores"
        return ", ".join([self.method.preset, *self.changes])

    @property
    def is_plain(self) -> bool:
        """Whether a method says all that there is to it."""
        return self.method is not None and not self._marks

    def but(self, **changes: Any) -> "Run":
        """A copy with some attributes replaced."""
        return replace(self, **changes)

    def _called(self, preset: str, changes: list[str]) -> str:
        name, details = self.name or preset, ", ".join(self._marks if self.name else changes)
        return (f"{name} ({details})" if details else name) + self.suffix

    @property
    def _marks(self) -> list[str]:
        return [*self.edits.summary(), *(["other split"] if self.plan else [])]

    def __hash__(self) -> int:
        return self.number

    def __repr__(self) -> str:
        return f"<Run {self.label}{', hidden' if self.hidden else ''}>"

    def _cells(self) -> Cells:
        state = "hidden" if self.hidden else ""
        return {"Run": self.label, "Method": self.description, "Note": self.note, "State": state}


def _in_words(setting: str, value: object) -> str:
    label = about(setting).label.lower()
    if isinstance(value, bool):
        return label if value else f"no {label}"
    return f"{label} {value:g}" if isinstance(value, float) else f"{label} {value}"


def told_apart(run: Run, others: Iterable[Run]) -> Run:
    """The run with a label that none of the `others` has."""
    taken = {other.label for other in others}
    if run.label not in taken:
        return run
    copies = (run.but(suffix=f" ({n})" if n > 1 else "") for n in count(1))
    return next(copy for copy in copies if copy.label not in taken)


def checked_name(name: object) -> str:
    """A name on one line."""
    if not isinstance(name, str):
        raise InputError(f"A run's name is text, not {name!r:.80}")
    return " ".join(name.split())
