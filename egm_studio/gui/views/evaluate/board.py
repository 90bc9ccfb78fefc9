"""What the pages of the Evaluate view share: the results so far, the focus and the threshold."""

from dataclasses import dataclass, field
from typing import Self

from egm_studio.analysis.error_groups import column_names
from egm_studio.drawing.scene import Plot
from egm_studio.errors import InputError
from egm_studio.evaluation.result import MethodResult
from egm_studio.evaluation.scores import Scores
from egm_studio.evaluation.split import SET_NAMES
from egm_studio.evaluation.table import TableRow
from egm_studio.export.subject import flagged
from egm_studio.faces.records import Photo, Role
from egm_studio.figures.errors import Trace
from egm_studio.figures.thresholds import Stops, histogram_plot
from egm_studio.study.comparison import Contender, caveats
from egm_studio.study.study import Study


@dataclass(frozen=True, eq=False)
class Outcome:
    """A result with all that is slow to derive from it. `of` runs on the worker.

    `scores` are the first split's, which is the one that the Match view shows. `fixed` is their
    threshold of equal errors, from the evaluation set if there is one.
    """

    contender: Contender
    result: MethodResult
    trace: Trace
    row: TableRow
    scores: Scores
    fixed: float
    stops: Stops
    histograms: Plot
    has_faces: bool

    @classmethod
    def of(cls, contender: Contender, place: int, study: Study, role: Role) -> Self:
        result = contender.result(study, role)
        if not result.has(role):
            other = "test" if role == "eval" else "evaluation"
            raise InputError(f"it has only {other} scores, and is shown with the {other} results.")
        first = result.folds[0]
        scores = first.test if role == "test" else first.evaluation
        assert scores is not None
        return cls(
            contender, result, Trace.of(result, role, place), TableRow.of(result), scores,
            (first.evaluation or scores).roc.eer_threshold, Stops.of(scores.roc),
            histogram_plot(scores.roc), all(path in study.faces for path in scores.probes),
        )  # fmt: skip

    @property
    def name(self) -> str:
        return self.contender.name


@dataclass(eq=False)
class Board:
    """One study's results on one set. `of` runs on the worker, and the view fills in the rest.

    `failures` say why a contender has no outcome, and `moved` holds the user's thresholds, by name.
    """

    study: Study
    role: Role
    missing: dict[Role, str | None]
    caveats: list[str]
    photos: list[Photo]
    columns: list[str]
    outcomes: list[Outcome] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    chosen: str | None = None
    moved: dict[str, float] = field(default_factory=dict)
    is_complete: bool = False

    @classmethod
    def of(cls, study: Study, prefer_test: bool) -> Self:
        roles: tuple[Role, ...] = ("eval", "test")
        missing = {role: study.missing_for_rates(role) for role in roles}
        may_test = study.choices in study.tested and not missing["test"]
        role: Role = "test" if may_test and (prefer_test or missing["eval"]) else "eval"
        photos = [face.photo for face in study.faces.values()]
        return cls(study, role, missing, caveats(study), photos, column_names(photos))

    @property
    def obstacle(self) -> str | None:
        """Why there are no results to compute."""
        if not (reason := self.missing[self.role]):
            return None
        if not self.missing["test"]:
            return (
                f"{self.study.splitting.title}: this split has no evaluation set, so its only "
                "error rates are test results.\n\nSettle the method first, and then choose "
                "“Show test results”."
            )
        if self.study.plan.sample_impostors:
            return reason
        return (
            f"{reason}\n\nAdd photos, or tick “Sample as impostors” under Split in the Method "
            "panel."
        )

    @property
    def focus(self) -> Outcome:
        """The outcome whose errors are listed: the chosen one, or else the current method's."""
        return max(
            self.outcomes, key=lambda o: (o.name == self.chosen, o.contender.kind == "current")
        )

    @property
    def threshold(self) -> float:
        return self.moved.get(self.focus.name, self.focus.fixed)

    @property
    def focus_title(self) -> str:
        """For a plot of the focus's first split."""
        splits = len(self.focus.result.folds)
        first = f", first of {splits} splits" if splits > 1 else ""
        return f"{self.focus.name}: {SET_NAMES[self.role]} set{first}"

    def add(self, outcome: Outcome) -> None:
        self.outcomes = sorted([*self.outcomes, outcome], key=lambda one: one.trace.place)

    def flagged(self, plot: Plot, role: Role | None = None) -> Plot:
        """`plot` with the warnings that must go with it into an export."""
        return flagged(plot, self.study, role or self.role)
