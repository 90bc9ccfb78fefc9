"""What the pages of the Evaluate view share: the results so far, the focus and the threshold."""

from dataclasses import dataclass, field, replace
from typing import Self

from egm_studio.analysis.error_groups import column_names
from egm_studio.drawing.scene import Plot
from egm_studio.engine.scoring.likeness import Likeness
from egm_studio.errors import InputError
from egm_studio.evaluation.identification import missing_for_identification
from egm_studio.evaluation.result import MethodResult
from egm_studio.evaluation.scores import Scores
from egm_studio.evaluation.split import SET_NAMES
from egm_studio.evaluation.table import TableRow
from egm_studio.evaluation.uncertainty import Comparison, compare
from egm_studio.export.material import flagged
from egm_studio.faces.records import Photo, Role
from egm_studio.figures.errors import Trace
from egm_studio.figures.thresholds import Stops, histogram_plot
from egm_studio.study.choices.runs import Run
from egm_studio.study.classroom import is_classroom
from egm_studio.study.comparison import caveats, guided_test_note, shares_split
from egm_studio.study.study import Study


@dataclass(frozen=True, eq=False)
class Outcome:
    """A result with all that is slow to derive from it. `of` runs on the worker.

    `scores` are the first split's, which is the one that the Match view shows. `fixed` is the
    threshold at which Match decides them or, where it gives no verdict, that of equal errors.
    """

    run: Run
    result: MethodResult
    trace: Trace
    row: TableRow
    scores: Scores
    fixed: float
    is_equal_errors: bool
    stops: Stops
    histograms: Plot
    has_faces: bool
    likeness: Likeness

    @classmethod
    def of(cls, run: Run, study: Study, role: Role) -> Self:
        result = study.result(run, role == "test")
        if not result.has(role):
            other = "test" if role == "eval" else "evaluation"
            raise InputError(f"it has only {other} scores, and is shown with the {other} results.")
        scores, equal_errors = result.first_split(role)
        deciding = study.threshold(run).value
        titled = replace(result, name=run.title)
        likeness = Likeness.under(run.method.settings if run.method else None)
        return cls(
            run=run,
            result=result,
            trace=Trace.of(titled, role, run.number),
            row=TableRow.of(titled),
            scores=scores,
            fixed=equal_errors if deciding is None else deciding,
            is_equal_errors=deciding in (None, equal_errors),
            stops=Stops.of(scores.roc),
            histograms=histogram_plot(scores.roc, likeness),
            has_faces=all(path in study.faces for path in scores.probes),
            likeness=likeness,
        )

    @property
    def name(self) -> str:
        return self.run.title

    @property
    def titled(self) -> MethodResult:
        return replace(self.result, name=self.name)


@dataclass(eq=False)
class Board:
    """One study's results on one set. `of` runs on the worker, and the view fills in the rest.

    `outcomes` are those of the study's split, which share the charts, and `apart` the others.
    `failures` say why a run has no outcome, and `moved` holds the user's thresholds. `chosen` and
    `against` are the numbers of the focus, where that is not the current run, and the reference.
    """

    study: Study
    role: Role
    missing: dict[Role, str | None]
    unavailable: dict[Role, str | None]  # As `missing`, unless a split can only identify.
    caveats: list[str]
    photos: list[Photo]
    columns: list[str]
    outcomes: list[Outcome] = field(default_factory=list)
    apart: list[Outcome] = field(default_factory=list)
    failures: dict[Run, str] = field(default_factory=dict)
    verdicts: dict[Run, Comparison] = field(default_factory=dict)
    chosen: int | None = None
    against: int | None = None
    moved: dict[int, float] = field(default_factory=dict)
    is_complete: bool = False

    @classmethod
    def of(cls, study: Study, prefer_test: bool) -> Self:
        roles: tuple[Role, ...] = ("eval", "test")
        missing = {role: study.missing_for_rates(role) for role in roles}
        unavailable = missing
        if all(missing.values()):
            unavailable = {
                r: missing_for_identification(study.split, r) and missing[r] for r in roles
            }
        may_test = study.is_tested and not unavailable["test"]
        role: Role = "test" if may_test and (prefer_test or unavailable["eval"]) else "eval"
        photos = [face.photo for face in study.faces.values()]
        notes = caveats(study)
        if role == "test":
            notes += filter(None, [guided_test_note(study)])
        elif len(study.splitting.guiding) < len(study.splitting.splits):
            notes.append("This is the first split alone, as the others use its test photos.")
        columns = column_names(photos)
        return cls(study, role, missing, unavailable, caveats=notes, photos=photos, columns=columns)

    @property
    def obstacle(self) -> str | None:
        """Why there are no results to compute."""
        if not (reason := self.missing[self.role]):
            return None
        if not self.unavailable[self.role]:
            return f"{reason}\n\nIdentification needs no impostors: see its tab."
        if not self.unavailable["test"]:
            return (
                f"{self.study.splitting.title}: this split has no evaluation set, so its only "
                "error rates are test results.\n\nSettle the method first, and then choose "
                "“Show test results”."
            )
        if is_classroom(self.study):
            return (
                f"{reason}\n\nAll of a classroom's photos train, until given other roles in Photos."
            )
        if self.study.plan.sample_impostors:
            return reason
        return (
            f"{reason}\n\nAdd photos, or tick “Sample as impostors” under Advanced, Draws, in "
            "the Method panel."
        )

    @property
    def focus(self) -> Outcome:
        """The outcome whose errors are listed: the chosen one, or else the current run's."""
        current = self.study.current
        return max(
            self.outcomes, key=lambda o: (o.run.number == self.chosen, o.run.number == current)
        )

    @property
    def reference(self) -> Outcome:
        """The outcome that the others are held to: the chosen one, or else the first."""
        return max(self.outcomes, key=lambda one: one.run.number == self.against)

    @property
    def threshold(self) -> float:
        return self.moved.get(self.focus.run.number, self.focus.fixed)

    @property
    def focus_title(self) -> str:
        """For a plot of the focus's first split."""
        splits = len(self.focus.result.folds)
        first = f", first of {splits} splits" if splits > 1 else ""
        return f"{self.focus.name}: {SET_NAMES[self.role]} set{first}"

    def add(self, outcome: Outcome) -> None:
        among = self.outcomes if shares_split(self.study, outcome.run) else self.apart
        among.append(outcome)
        among.sort(key=lambda one: self.study.runs.index(one.run))

    def outcome_of(self, run: Run) -> Outcome | None:
        return next((one for one in (*self.outcomes, *self.apart) if one.run == run), None)

    def compared(self) -> dict[Run, Comparison]:
        """Each run against the reference. This runs on the worker."""
        reference = self.reference
        others = (one for one in (*self.outcomes, *self.apart) if one is not reference)
        return {one.run: compare(one.titled, reference.titled, self.role) for one in others}

    def flagged(self, plot: Plot, role: Role | None = None) -> Plot:
        """`plot` with the warnings that must go with it into an export."""
        return flagged(plot, self.study, role or self.role)
