"""A data set, its split and its runs. The window, the command line and the API all work on this."""

import difflib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from numpy.typing import ArrayLike

from egm_studio.engine.presets import TABLE_ONE
from egm_studio.engine.samples import digest
from egm_studio.engine.settings import Settings
from egm_studio.errors import InputError, check_kind
from egm_studio.evaluation.identification import Identification, missing_for_identification
from egm_studio.evaluation.result import FoldScores, MethodResult
from egm_studio.evaluation.split import Split, missing_for_learning, missing_for_rates
from egm_studio.evaluation.table import MethodResults
from egm_studio.faces.face import Face
from egm_studio.faces.records import Photo, Role
from egm_studio.notebook import TabledList, table_html
from egm_studio.study.choices.edits import Edits, check_edits
from egm_studio.study.choices.plan import Method
from egm_studio.study.choices.runs import Run
from egm_studio.study.data.face_set import FaceSet, face_shape
from egm_studio.study.data.splitting import Splitting, draw_splits, edit_splits
from egm_studio.study.decisions.decision import Decision, decide, probe_face
from egm_studio.study.decisions.ranking import Ranking, enrolling_everyone, rank
from egm_studio.study.decisions.threshold import Threshold, threshold_of
from egm_studio.study.diagnosis.diagnosis import Diagnosis
from egm_studio.study.diagnosis.remedies import Remedy
from egm_studio.study.fold import Fold, Results
from egm_studio.study.learned import Learned
from egm_studio.study.ledger import Choices, Ledger
from egm_studio.study.run_list import RunList
from egm_studio.wording import counted

_FACE_SETS_KEPT = 4
_PEOPLE_AT_ONCE = 16


@dataclass(frozen=True, eq=False, repr=False)
class Study(RunList):
    """A set of photos, a split of them, and a list of runs of which one is current.

    A study never changes. Its methods derive others, which share the results computed so far.
    `open_study` makes one, with the four methods of the paper's Table I as its runs.

    Attributes
    ----------
    plan : Plan
        The split and the corrections to the photos, which hold for all runs.
    runs : tuple of Run
        `run` is the current one, which `learn`, `verify`, `using` and `edited` are about.
    method, settings, edits
        Those of the current run.
    people : dict of str to tuple of Photo
        Each person's photos, with their `path` and `columns`.
    faces : dict of str to Face
        Each photo's aligned face by its path, with its `pixels` and `eyes`.
    split : Split
        The first split, with its `clients`, and its `photos` with their `role`.

    Examples
    --------
    >>> study = egm.open_study()
    >>> study
    <Study of ORL sample: 40 people, 400 photos; 4 runs, e-nmegm current>
    >>> study.with_run("eigenfaces", name="whole faces").run
    <Run whole faces>
    """

    tested: tuple[Choices, ...] = ()  # Those under which test results were asked for, in order.
    results: Results = field(default_factory=Results)
    ledger: Ledger = field(default_factory=Ledger)
    _face_sets: dict[object, FaceSet] = field(default_factory=dict)

    def edited(self, edits: Edits) -> "Study":
        """With other edits in place of the study's own.

        Parameters
        ----------
        edits : Edits
            Start from `study.edits` to keep those made so far.

        Returns
        -------
        Study
        """
        check_kind("edits", edits, Edits, "egm.Edits()")
        photos = self.data.catalogue.photos
        if self.plan.sample_impostors:
            photos += tuple(face.photo for face in self.faces.values())
        check_edits(edits, self.edits, {p.person for p in photos}, {p.path for p in photos})
        return self.but(corrections=edits.of_photos).changing(self.run, edits=edits.of_run)

    def with_remedy(self, remedy: Remedy) -> "Study":
        """With the current run, cured by one of its diagnosis's remedies, as a new current run.

        Parameters
        ----------
        remedy : Remedy

        Returns
        -------
        Study
        """
        check_kind("remedy", remedy, Remedy, "study.diagnose().remedies()")
        name = f"{self.run.name or self.method.name} + {remedy.name}"
        return self.with_run(name=name, masks=remedy.masks, **remedy.set)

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
        """Every split, and how they came about."""
        source = self.data.source
        roles_from = source.split or (source.paths[0] if source.paths else Path("The list"))
        face_set, plan = self.face_set(self.settings), self.plan
        # Most changes leave the split as it is, and drawing it would delay every brush stroke.
        key = plan.model_dump_json(exclude={"corrections"})
        if (last := self.ledger.drawn.get(face_set)) is None or last[0] != key:
            last = self.ledger.drawn[face_set] = key, draw_splits(face_set, plan, roles_from.name)
        return edit_splits(last[1], face_set, plan)

    @property
    def split(self) -> Split:
        """The first fold's split, which is the one that single people are shown under."""
        return self.splitting.splits[0]

    @property
    def first_person(self) -> str:
        """Who is shown until someone is chosen: the first client, if there is any."""
        return next(iter(self.split.clients or self.people))

    @property
    def without_face(self) -> list[str]:
        """The paths in use that show no face or cannot be read. They neither train nor match."""
        used = {photo.path for split in self.splitting.splits for photo in split.photos}
        faces = self.faces.items()
        return [path for path, one in faces if path in used and not (one.eyes or one.candidates)]

    @property
    def unpicked(self) -> list[str]:
        """The paths that show several faces, and are left out until one is picked."""
        excluded = set(self.edits.excluded)
        return [path for path, one in self.faces.items() if one.candidates and path not in excluded]

    # What was chosen, and when

    @cached_property
    def choices(self) -> Choices:
        """Names for what the user has chosen. Comparing one more preset chooses nothing."""
        return frozenset(self.choice_of(run) for run in self.shown_runs if run.method)

    def choice_of(self, run: Run) -> str:
        """A name for a run's photos, eyes and split, and for how it differs from a preset."""
        assert run.method
        settings = run.method.settings
        untouched = run.method == Method.of(run.origin or "e-nmegm", alignment=settings.alignment)
        records = (run.plan or self.plan, run.edits, *([] if untouched else [settings]))
        parts = [record.model_dump(exclude_defaults=True) for record in records]
        is_chosen = not untouched or run.edits != Edits()
        return digest([self._data_key, settings.alignment, parts, is_chosen and run.method.preset])

    @property
    def is_tested(self) -> bool:
        """Whether test results were asked for under all the present choices."""
        return bool(self.tested) and self.choices <= frozenset().union(*self.tested)

    @property
    def all_tested(self) -> tuple[Choices, ...]:
        """`tested`, and the choices under which a related study gave test results."""
        return tuple(dict.fromkeys((*self.tested, *self.ledger.tested)))

    @property
    def edited_after_test(self) -> bool:
        """Whether test results were seen under other choices, and so may have guided these."""
        tested = self.all_tested
        return bool(tested) and not self.choices <= tested[0]

    def marked_tested(self) -> "Study":
        """Record that the test results of these choices have been asked for."""
        if self.is_tested:
            return self
        return replace(self, tested=tuple(dict.fromkeys((*self.all_tested, self.choices))))

    # Results

    def face_set(self, settings: Settings) -> FaceSet:
        """The faces as these settings need them, with the current edits."""
        shape = *face_shape(settings), self.plan.sample_impostors
        key = self.data, shape, tuple(self.edits.eyes.items()), self.edits.occluders
        face_set = self._face_sets.pop(key, None) or FaceSet(self.data, self.edits, *shape)
        self._face_sets[key] = face_set
        for old in list(self._face_sets)[:-_FACE_SETS_KEPT]:
            self._face_sets.pop(old, None)
        return face_set

    def fold(self, settings: Settings | None = None, split: Split | None = None) -> Fold:
        """By default the current method on the first split."""
        if settings is None and (split is None or split is self.split):
            return self._first_fold
        settings = settings or self.settings
        return Fold(
            self.face_set(settings), split or self.split, cohort=self.splitting.cohort,
            settings=settings, seed=self.plan.seed, edits=self.edits, results=self.results,
        )  # fmt: skip

    def fold_of(self, person: str) -> Fold:
        """The first fold or, for someone who is no client there, one in which they are enrolled.

        Their first three images train and the next two evaluate. Nobody else is retrained.
        """
        if person not in self.people:
            close = difflib.get_close_matches(str(person), self.people, 1) or list(self.people)
            raise InputError(f"There is no person called {person!r}; one is called {close[0]!r}")
        fold = self.fold()
        if not self.split.training(person):
            own = [photo for photo in self.people[person] if photo.path not in self.edits.excluded]
            if not own:
                raise InputError(f"Every photo of {person} is excluded")
            places: tuple[Role, ...] = ("train", "train", "train", "eval", "eval")
            roles: dict[str, Role | None] = {photo.path: None for photo in own}
            roles |= dict(zip(roles, places, strict=False))
            cohort = tuple(photo for photo in fold.cohort if photo.person != person)
            fold = replace(fold, split=self.split.with_roles(roles, own), cohort=cohort)
        if not fold.cohort and (missing := missing_for_learning(fold.split)):
            raise InputError(missing)
        return fold

    def learning(self, person: str) -> Iterator[Learned]:
        """Learn a person's graph step by step.

        Parameters
        ----------
        person : str

        Yields
        ------
        Learned
            The learning so far. A graph that is known already comes once, whole.
        """
        fold = self.fold_of(person)
        enrolled = (
            f"{person} is not a client in this split. This graph is learned from their first "
            "photos, and takes no part in the error rates."
        )
        edits = ", ".join(self.run.edits.summary())
        for learned in fold.learning(person):
            notes = learned.notes if fold is self.fold() else (enrolled, *learned.notes)
            is_as_kept = notes == learned.notes and not edits
            yield learned if is_as_kept else replace(learned, notes=notes, edits=edits)

    def learn(self, person: str) -> Learned:
        """Learn a person's graph under the current run.

        Parameters
        ----------
        person : str
            Someone who is no client of the split is enrolled from their first photos, with a note.

        Returns
        -------
        Learned
        """
        *_, learned = self.learning(person)
        return learned

    def learn_all(self) -> Iterator[Learned]:
        """Learn every client's graph, which is quicker than one by one.

        Yields
        ------
        Learned
        """
        people = self.fold().people
        for first in range(0, len(people), _PEOPLE_AT_ONCE):
            batch = people[first : first + _PEOPLE_AT_ONCE]
            self.fold_of(batch[0]).prepare(batch)
            yield from map(self.learn, batch)

    def verify(self, person: str, image: str | Path | ArrayLike | Face) -> Decision:
        """Judge the claim that a photo shows a person.

        Parameters
        ----------
        person : str
        image : str, path, array or Face
            A path of `faces`, any file, or grey or RGB pixels.

        Returns
        -------
        Decision
        """
        face = probe_face(image, self.face_set(self.settings))
        return decide(self.fold_of(person), self.fold(), person, face)

    def threshold(self, method: str | Method | Run | None = None) -> Threshold:
        """The `value` from which `verify` accepts a client's claim, and the `rule` that gave it.

        It is the evaluation set's threshold of equal errors, unless that set is too small or too
        many impostors would pass. Where there is no verdict, the value is None.
        """
        run = self.run_for(method)
        if run.method is None:
            return Threshold(None, "it is another system's scores")
        try:
            return threshold_of(self.seen_by(run).fold())
        except InputError as error:  # Stored results outlive the plug-in that made them.
            return Threshold(None, str(error).rstrip("."))

    def identify(self, image: str | Path | ArrayLike | Face) -> Ranking:
        """Say who a photo shows. Everyone is enrolled, unless you have chosen who trains.

        Parameters
        ----------
        image : str, path, array or Face
            A path of `faces`, any file, or grey or RGB pixels.

        Returns
        -------
        Ranking
        """
        face = probe_face(image, self.face_set(self.settings))
        return rank(self.enrolled_for(face).fold(), face)

    def enrolled_for(self, image: str | Path | ArrayLike | Face) -> "Study":
        """The study that `identify` asks: everyone trains, on images other than this one.

        If a list, a protocol or roles given by hand say who trains, it is this study itself.
        """
        face_set = self.face_set(self.settings)
        plan = enrolling_everyone(self.plan, face_set, probe_face(image, face_set))
        return self if plan is self.plan else self._under(plan)

    def diagnose(self) -> Diagnosis:
        """Diagnose the current run on the first split, without reading a test photo.

        Returns
        -------
        Diagnosis
        """
        if missing := self.missing_for_graphs:
            raise InputError(missing)
        self.ledger.has_guided = True
        return self._diagnosis

    def result(self, method: str | Method | Run | None = None, test: bool = True) -> MethodResult:
        """Evaluate one run, preset or method.

        Parameters
        ----------
        method : str, Method or Run, optional
            By default, the current run.
        test : bool
            As for `evaluate`.

        Returns
        -------
        MethodResult
        """
        return self.evaluate(method or self.run, test=test)[0]

    def evaluate(self, *methods: str | Method | Run, test: bool = True) -> list[MethodResult]:
        """Score the evaluation set and the test set of every split.

        Parameters
        ----------
        *methods : str, Method or Run
            Runs or their labels, presets, or methods. By default the four of Table I or, once
            runs have been added, hidden or deleted, the `shown_runs`.
        test : bool
            False gives what may guide a choice, and reads no photo that the first split tests on.

        Returns
        -------
        list of MethodResult
            Each is named by its run's label. `save_study` keeps them all.
        """
        runs = [self.run_for(method) for method in methods or self._evaluated_by_default]
        results = MethodResults(self._result(run, test) for run in runs)
        self._note_seen(runs, test)
        return results

    def identification(
        self, *methods: str | Method | Run, test: bool = True
    ) -> list[Identification]:
        """Try each of the clients' test photos against every client, in every split.

        Parameters
        ----------
        *methods : str, Method or Run
            As for `evaluate`.
        test : bool
            False takes the evaluation set's photos instead, which may guide a choice.

        Returns
        -------
        list of Identification
            With rank 1, the CMC curve and the confusion matrix. `save_study` keeps them all.
        """
        runs = [self.run_for(method) for method in methods or self._evaluated_by_default]
        found = TabledList(self._identification(run, "test" if test else "eval") for run in runs)
        self._note_seen(runs, test)
        return found

    @property
    def missing_for_graphs(self) -> str | None:
        """Why the first split gives no graphs, or None if it does."""
        return None if self.splitting.cohort else missing_for_learning(self.split)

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
            return "Error rates need three photos of a person: to train, to evaluate and to test."
        is_too_small = not (splitting.protocol or self.plan.sample_impostors)
        return (is_too_small and splitting.note) or missing_for_rates(split, role)

    def __repr__(self) -> str:
        runs = counted(len(self.runs), "run")
        return f"<Study of {self._census}; {runs}, {self.run.label} current>"

    def _repr_html_(self) -> str:
        current = {"State": "current"}
        rows = ({**run._cells(), **(current if run is self.run else {})} for run in self.runs)
        return table_html(rows, f"Study of {self._census}.")

    @property
    def _census(self) -> str:
        photos = self.data.catalogue.photos
        return f"{self.data.name}: {len({p.person for p in photos})} people, {len(photos)} photos"

    def _result(self, run: Run, test: bool) -> MethodResult:
        if run.scores:
            folds = run.scores.folds
            held_back = (FoldScores(folds[0].evaluation, None),)
            return replace(run.scores, name=run.label, folds=folds if test else held_back)
        study, scored = self.seen_by(run), []
        for split in study.splitting.splits if test else study.splitting.guiding:
            if missing := study.missing_for_rates("test" if test else "eval", split):
                raise InputError(missing)
            fold = study.fold(split=split)
            evaluation = fold.scores("eval") if split.has_evaluation_set else None
            scored.append(FoldScores(evaluation, fold.scores("test") if test else None))
        return MethodResult(run.label, tuple(scored))

    def _identification(self, run: Run, role: Role) -> Identification:
        if run.scores:
            return Identification.of_claims(
                run.label, role, self._result(run, role == "test").fold_scores(role)
            )
        study, scored = self.seen_by(run), []
        for split in study.splitting.splits if role == "test" else study.splitting.guiding:
            if missing := missing_for_identification(split, role):
                raise InputError(missing)
            scored.append(study.fold(split=split).ranking_scores(role))
        return Identification(run.label, role, tuple(scored))

    def _note_seen(self, runs: list[Run], test: bool) -> None:
        if test:
            self.ledger.note_tested(self.choices | {self.choice_of(r) for r in runs if r.method})
        else:
            self.ledger.has_guided = True
        self.ledger.note_evaluated(run.method for run in runs if run.method and run.number < 0)

    @property
    def _evaluated_by_default(self) -> Iterable[str | Run]:
        names = [run.origin for run in self.shown_runs if not run.name]
        is_untouched = len(self.runs) == len(names) and tuple(names) == TABLE_ONE
        return TABLE_ONE if is_untouched else self.shown_runs

    @cached_property
    def _data_key(self) -> str:
        photos = [(p.path, p.person, p.role, p.eyes) for p in self.data.catalogue.photos]
        return digest([photos, self.data.source.ignore_annotations])

    @cached_property
    def _diagnosis(self) -> Diagnosis:
        return Diagnosis(self.fold(), self.run.label)

    @cached_property
    def _first_fold(self) -> Fold:
        return self.fold(self.settings)
