"""What exports are made from: a study, a person in it, and how they are looked at."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from egm_studio.drawing.scene import Figure, Plot
from egm_studio.errors import InputError
from egm_studio.evaluation.identification import Identification, missing_for_identification
from egm_studio.evaluation.result import MethodResult
from egm_studio.evaluation.split import SET_NAMES
from egm_studio.evaluation.table import ErrorTable
from egm_studio.evaluation.uncertainty import Interval, eer_interval
from egm_studio.faces.face import Face
from egm_studio.faces.records import Role
from egm_studio.figures.errors import Trace
from egm_studio.figures.learning import Display, LearningScenes, learning_scenes
from egm_studio.figures.match_modes import EYE
from egm_studio.study.choices.runs import Run
from egm_studio.study.comparison import CHANGED_AFTER_TEST, charted_runs, guided_test_note
from egm_studio.study.exports.files import without_folders
from egm_studio.study.learned import Learned
from egm_studio.study.study import Study

CHANGED, GUIDED, SYNTHETIC = "changed after testing", "repeats overlap", "synthetic"
WARNINGS = {
    CHANGED: CHANGED_AFTER_TEST,
    GUIDED: "The further splits test on photos that could guide choices in the first.",
    SYNTHETIC: "Some photos are synthetic: shapes were drawn on them.",
}


def flags_of(study: Study, role: Role) -> list[str]:
    """The keys of the `WARNINGS` that must go wherever a set's error rates go."""
    raised = {
        SYNTHETIC: any(run.edits.occluders for run in study.shown_runs),
        CHANGED: role == "test" and study.edited_after_test,
        GUIDED: role == "test" and guided_test_note(study),
    }
    return [flag for flag in raised if raised[flag]]


def flagged(plot: Plot, study: Study, role: Role) -> Plot:
    return replace(plot, badge=", ".join(flags_of(study, role)))


@dataclass(frozen=True, eq=False)
class Material:
    """Results are computed once, when first needed.

    The test set is used only if the study has been marked as tested, and `test` allows it.
    `image`, `step` and `node` are as the window's selection has them. `saved_as` is the study's
    file, and `overrides` are the command-line options that turn that file into this study.
    `by` is the column of a breakdown, and `given` a learning to show in place of the study's.
    `pixel` is where a jet is shown, and `reference` the one to match, by default the nearest.
    An `altered` photo is matched in place of `image`.
    `formats` and `size` are those of figures, and `pace` and `slide` those of animations.
    `notes` gathers why a run or a file is missing.
    """

    study: Study
    person: str
    test: bool = True
    display: Display = field(default_factory=Display)
    image: str | Path | None = None
    step: int | None = None
    node: int | None = None
    pixel: tuple[float, float] = EYE
    reference: int | None = None
    altered: Face | None = None
    by: str | None = None
    given: Learned | None = None
    saved_as: Path | None = None
    overrides: tuple[str, ...] = ()
    formats: tuple[str, ...] = ("png",)
    size: str | None = None
    pace: float = 1
    slide: str = "720p"
    notes: list[str] = field(default_factory=list)

    @property
    def may_test(self) -> bool:
        return self.test and self.study.is_tested

    @cached_property
    def role(self) -> Role:
        study = self.study
        ranks_only = study.missing_for_rates("eval") and not missing_for_identification(
            study.split, "test"
        )
        can_test = ranks_only or not study.missing_for_rates("test")
        return "test" if self.may_test and can_test else "eval"

    @cached_property
    def learned(self) -> Learned:
        return self.given or self.study.learn(self.person)

    @cached_property
    def all_learned(self) -> list[Learned]:
        return list(self.study.learn_all())

    @cached_property
    def scenes(self) -> LearningScenes:
        learned = self.learned
        if isinstance(self.image, Path):
            raise InputError(f"The learning is shown on the set's photos, not on {self.image.name}")
        return learning_scenes(self.study, learned, replace(self.display, image=self.image))

    @cached_property
    def outcomes(self) -> dict[Run, MethodResult]:
        """The result of each run of the study's split that has one on the set of `role`."""
        study, outcomes = self.study, {}
        if missing := study.missing_for_rates(self.role):
            if not study.missing_for_rates("test"):
                missing = "This split has no evaluation set, and test results were not asked for."
            raise InputError(missing)
        charted = charted_runs(study)
        for run in study.shown_runs:
            try:
                if run not in charted:
                    raise InputError("it has another split. Make it the current run to export it.")
                result = study.result(run, self.role == "test")
                result.score_sets(self.role)
            except InputError as error:
                if run is study.run:
                    raise
                self.notes.append(f"{run.label} is left out: {error}")
            else:
                outcomes[run] = replace(result, name=without_folders(result.name))
        return outcomes

    @cached_property
    def identifications(self) -> dict[int, Identification]:
        """The same for identification, which needs no impostors, by the runs' numbers."""
        study, found = self.study, {}
        for run in charted_runs(study):
            try:
                (ranked,) = study.identification(run, test=self.role == "test")
            except InputError as error:
                if run is study.run:
                    raise
                self.notes.append(f"{run.label} is left out of identification: {error}")
            else:
                found[run.number] = replace(ranked, name=without_folders(ranked.name))
        return found

    @property
    def identification(self) -> Identification:
        """That of the current run."""
        return self.identifications[self.study.current]

    @property
    def current(self) -> MethodResult:
        """The result of the current run."""
        return self.outcomes[self.study.run]

    @cached_property
    def traces(self) -> list[Trace]:
        """In the colours that the window gives them."""
        return [Trace.of(result, self.role, run.number) for run, result in self.outcomes.items()]

    @cached_property
    def intervals(self) -> list[Interval]:
        return [eer_interval(result, self.role) for result in self.outcomes.values()]

    @property
    def flags(self) -> list[str]:
        return flags_of(self.study, self.role)

    @property
    def set_name(self) -> str:
        return f"{SET_NAMES[self.role]} set"

    def flagged(self, plot: Plot) -> Figure:
        return Figure([flagged(plot, self.study, self.role)])

    def table(self) -> ErrorTable:
        """Table I. A change after testing is in the names, which no reader can skip."""
        flags = [flag for flag in self.flags if flag == CHANGED]
        suffix = f" ({', '.join(flags)})" if flags else ""
        return ErrorTable.of(
            result if one.scores else replace(result, name=result.name + suffix)
            for one, result in self.outcomes.items()
        )
