"""A data set and a plan. The window, the command line and the API all work through this."""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from egm_studio.engine.samples import digest
from egm_studio.engine.settings import Settings
from egm_studio.errors import InputError
from egm_studio.evaluation.result import FoldScores, MethodResult
from egm_studio.evaluation.split import Split, missing_for_learning, missing_for_rates
from egm_studio.faces.face import Face
from egm_studio.faces.records import Photo, Role
from egm_studio.study.data_set import DataSet
from egm_studio.study.decision import Decision, decide, probe_face
from egm_studio.study.edits import Edits
from egm_studio.study.face_set import FaceSet, face_shape
from egm_studio.study.fold import Fold
from egm_studio.study.learned import Learned
from egm_studio.study.plan import Method, Plan
from egm_studio.study.results import Results
from egm_studio.study.splitting import Splitting, split_photos

_FACE_SETS_KEPT = 4
_PEOPLE_AT_ONCE = 16


@dataclass(frozen=True, eq=False)
class Study:
    """A study never changes: `but`, `using` and `edited` derive others, which share its `results`.

    `baseline` is an earlier plan kept for comparison. `imported` are other systems' scores.
    `tested` lists the `choices` under which test results were seen, the first first.
    """

    data: DataSet
    plan: Plan = field(default_factory=Plan)
    baseline: Plan | None = None
    imported: tuple[MethodResult, ...] = ()
    tested: tuple[str, ...] = ()
    results: Results = field(default_factory=Results)
    _face_sets: dict[object, FaceSet] = field(default_factory=dict)

    def but(self, **changes: Any) -> "Study":
        """With other fields of the plan, such as `protocol` or `seed`."""
        return replace(self, plan=self.plan.but(**changes))

    def using(self, method: str | Method | None = None, **settings: Any) -> "Study":
        """With another preset, other settings, or both."""
        chosen = self._method(method)
        return self.but(method=chosen.changed(**settings) if settings else chosen)

    def edited(self, edits: Edits) -> "Study":
        return self.but(edits=edits)

    @property
    def settings(self) -> Settings:
        return self.plan.method.settings

    @property
    def edits(self) -> Edits:
        return self.plan.edits

    @property
    def faces(self) -> dict[str, Face]:
        """Each photo's face by path, as the current method sees it."""
        return self.face_set(self.settings).faces

    @cached_property
    def people(self) -> dict[str, tuple[Photo, ...]]:
        """Everyone's photos."""
        return self.face_set(self.settings).people

    @cached_property
    def splitting(self) -> Splitting:
        source = self.data.source
        roles_from = source.split or (source.paths[0] if source.paths else Path("The list"))
        return split_photos(self.face_set(self.settings), self.plan, roles_from.name)

    @property
    def split(self) -> Split:
        """The first fold's split, which is the one that single people are shown under."""
        return self.splitting.splits[0]

    @property
    def without_face(self) -> list[str]:
        """The paths in use that show no face or cannot be read. They neither train nor match."""
        used = {photo.path for split in self.splitting.splits for photo in split.photos}
        return [path for path, face in self.faces.items() if path in used and not face.eyes]

    @property
    def choices(self) -> str:
        """A name for what the user has chosen, apart from which methods to compare."""
        # Without the defaults, so that a release with more settings gives the same name.
        return digest([self.plan.model_dump(exclude={"compared"}, exclude_defaults=True)])

    @property
    def edited_after_test(self) -> bool:
        """Whether test results were seen under other choices, and so may have guided these."""
        return bool(self.tested) and self.tested[0] != self.choices

    def marked_tested(self) -> "Study":
        """Record that the test results of these choices have been asked for."""
        if self.choices in self.tested:
            return self
        return replace(self, tested=(*self.tested, self.choices))

    def face_set(self, settings: Settings) -> FaceSet:
        shape = *face_shape(settings), self.plan.sample_impostors
        key = self.data, shape, tuple(self.edits.eyes.items()), self.edits.occluders
        face_set = self._face_sets.pop(key, None) or FaceSet(self.data, self.edits, *shape)
        self._face_sets[key] = face_set
        for old in list(self._face_sets)[:-_FACE_SETS_KEPT]:
            self._face_sets.pop(old, None)
        return face_set

    def fold(self, settings: Settings | None = None, split: Split | None = None) -> Fold:
        """By default the current method on the first split."""
        if settings is None and split is None:
            return self._first_fold
        settings, cohort = settings or self.settings, self.splitting.cohort
        return Fold(
            self.face_set(settings), split or self.split, cohort, settings, self.plan.seed,
            self.edits, self.results,
        )  # fmt: skip

    def fold_of(self, person: str) -> Fold:
        """The first fold or, for someone who is no client there, one in which they are enrolled.

        Their first three images train and the next two evaluate. Nobody else is retrained.
        """
        if person not in self.people:
            close = difflib.get_close_matches(person, self.people, 1) or list(self.people)
            raise InputError(f"There is no person called {person!r}; one is called {close[0]!r}")
        fold = self.fold()
        if not self.split.training(person):
            own = [photo for photo in self.people[person] if photo.path not in self.edits.excluded]
            if not own:
                raise InputError(f"Every image of {person} is excluded")
            places: tuple[Role, ...] = ("train", "train", "train", "eval", "eval")
            roles: dict[str, Role | None] = {photo.path: None for photo in own}
            roles |= dict(zip(roles, places, strict=False))
            cohort = tuple(photo for photo in fold.cohort if photo.person != person)
            fold = replace(fold, split=self.split.with_roles(roles, own), cohort=cohort)
        if not fold.cohort and (missing := missing_for_learning(fold.split)):
            raise InputError(missing)
        return fold

    def learning(self, person: str) -> Iterator[Learned]:
        """The person's learning so far, once for each step."""
        fold = self.fold_of(person)
        enrolled = (
            f"{person} is not a client in this split. This graph is learned from their first "
            "images, and takes no part in the error rates."
        )
        for learned in fold.learning(person):
            yield (
                learned
                if fold is self.fold()
                else replace(learned, notes=(enrolled, *learned.notes))
            )

    def learn(self, person: str) -> Learned:
        """The person's graph under the current method."""
        *_, learned = self.learning(person)
        return learned

    def learn_all(self) -> Iterator[Learned]:
        """Every client's graph, a few at a time."""
        people = self.fold().people
        for first in range(0, len(people), _PEOPLE_AT_ONCE):
            batch = people[first : first + _PEOPLE_AT_ONCE]
            self.fold_of(batch[0]).prepare(batch)
            yield from map(self.learn, batch)

    def verify(self, person: str, image: str | Path | ArrayLike | Face) -> Decision:
        """Judge the claim that `image` (a path in the set, a file or an array) shows `person`."""
        face = probe_face(image, self.face_set(self.settings))
        return decide(self.fold_of(person), self.fold(), person, face)

    def result(self, method: str | Method | None = None, test: bool = True) -> MethodResult:
        """A method's scores on every fold: the evaluation set's, and the test set's if asked."""
        method = self._method(method)
        folds = []
        for split in self.splitting.splits:
            role: Role = "test" if test else "eval"
            if missing := self.missing_for_rates(role, split):
                raise InputError(missing)
            fold = self.fold(method.settings, split)
            evaluation = fold.scores("eval") if split.has_evaluation_set else None
            folds.append(FoldScores(evaluation, fold.scores("test") if test else None))
        return MethodResult(method.name, tuple(folds))

    def evaluate(self, *methods: str | Method, test: bool = True) -> list[MethodResult]:
        """The results of `methods`, by default those that the plan compares."""
        chosen: Sequence[str | Method] = methods or self.plan.compared
        return [self.result(method, test) for method in chosen]

    def missing_for_client(self, person: str) -> str | None:
        """Why the command line gives this person no graph: a file's roles are taken as meant."""
        if self.splitting.from_file and not self.split.training(person):
            return f"{person} has no train rows in {self.splitting.title}, so is not a client."
        return None

    def missing_for_rates(self, role: Role, split: Split | None = None) -> str | None:
        """Why the "eval" or "test" set gives no error rates, or None if it does."""
        split, splitting = split or self.split, self.splitting
        if all(split.claim_counts(role)) and (splitting.cohort or len(split.clients) > 1):
            return None
        if splitting.cohort:
            return "Error rates need three images of a person: to train, to evaluate and to test."
        return (not splitting.protocol and splitting.note) or missing_for_rates(split, role)

    def _method(self, method: str | Method | None) -> Method:
        return self.plan.preset(method) if isinstance(method, str) else method or self.plan.method

    @cached_property
    def _first_fold(self) -> Fold:
        return self.fold(self.settings)
