"""What was done with a study and those derived from it, which deriving another does not undo."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any
from weakref import WeakKeyDictionary

from pydantic import FailFast

from egm_studio.study.choices.plan import Method
from egm_studio.study.choices.record import Record
from egm_studio.study.data.face_set import FaceSet
from egm_studio.study.data.splitting import Splitting

Choices = frozenset[str]


class Sweep(Record):
    """The `values` of a `setting` at which the runs with these numbers are evaluated."""

    setting: str
    values: Annotated[tuple[float, ...], FailFast()]
    runs: Annotated[tuple[int, ...], FailFast()]

    def without(self, number: int) -> "Sweep":
        return self.but(runs=[run for run in self.runs if run != number])


@dataclass(eq=False)
class Ledger:
    """`tested` has the choices under which test scores were given out, in order.

    `has_guided` is whether evaluation scores were given out alone, to guide a choice.
    `evaluated` are the methods that were scored without being a run, and `swept` the sweeps.
    `releases` names the release that computed a result read from a file. `dormant` are a file's
    results that cannot be used while a photo or a plug-in is away.
    """

    tested: tuple[Choices, ...] = ()
    has_guided: bool = False
    evaluated: tuple[Method, ...] = ()
    swept: tuple[Sweep, ...] = ()
    releases: WeakKeyDictionary[Any, str] = field(default_factory=WeakKeyDictionary)
    dormant: list[Any] = field(default_factory=list)
    drawn: WeakKeyDictionary[FaceSet, tuple[str, Splitting]] = field(
        default_factory=WeakKeyDictionary
    )

    def note_tested(self, choices: Choices) -> None:
        self.tested = tuple(dict.fromkeys((*self.tested, choices)))

    def note_evaluated(self, methods: Iterable[Method]) -> None:
        self.evaluated = tuple(dict.fromkeys((*self.evaluated, *methods)))

    def note_swept(self, sweep: Sweep) -> None:
        self.swept = (*(one for one in self.swept if one != sweep), sweep)
