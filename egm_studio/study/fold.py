"""One method on one split: where a study's images, edits and settings meet the engine."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from egm_studio.engine.arrays import samples_of
from egm_studio.engine.cache import Cache, Caches, key_of
from egm_studio.engine.gallery import Gallery
from egm_studio.engine.learning.client_graph import (
    Learning,
    held_out_power,
    measure_for,
    training_power,
)
from egm_studio.engine.learning.energy import Constraints, Energy
from egm_studio.engine.plugins import MEASURES, TRANSFORMS
from egm_studio.engine.samples import Sample, digest
from egm_studio.engine.scoring.thresholds import ScoreScale
from egm_studio.engine.scoring.verification import Verifier, score, train
from egm_studio.engine.settings import Settings, Stage
from egm_studio.errors import InputError
from egm_studio.evaluation.scores import Scores
from egm_studio.evaluation.split import Split
from egm_studio.faces.records import Photo, Role
from egm_studio.study.choices.edits import Edits, masked_by
from egm_studio.study.choices.shapes import widened
from egm_studio.study.data.face_set import FaceSet
from egm_studio.study.learned import Learned


class Results(Cache):
    """Graphs and scores, which are saved, and the `engine`'s caches behind them, which are not."""

    def __init__(self) -> None:
        super().__init__(megabytes=400)
        self.engine = Caches()

    def people_learned(self) -> list[str]:
        """Everyone who has a graph here, under any settings."""
        with self._lock:
            values = list(self._values.values())
        return sorted({value.person for value in values if isinstance(value, Learned)})

    def clear(self) -> None:
        super().clear()
        self.engine.clear()


@dataclass(frozen=True, eq=False)
class Fold:
    """Learned graphs and scores go into `results`, keyed by the values that they depend on.

    `cohort` are further training impostors. Only scoring the "test" set reads a test image.
    """

    face_set: FaceSet
    split: Split
    cohort: tuple[Photo, ...]
    settings: Settings
    seed: int
    edits: Edits
    results: Results

    @cached_property
    def gallery(self) -> Gallery:
        photos = [photo for person in self.split.clients for photo in self.split.training(person)]
        training = self.face_set.samples([*photos, *self.cohort])
        return Gallery(training, self.settings, self.seed, self.results.engine)

    @cached_property
    def evaluation(self) -> list[Sample]:
        """The evaluation images that show a face."""
        return self._probes("eval")

    @cached_property
    def people(self) -> list[str]:
        """The clients that have a usable training image."""
        return [person for person in self.split.clients if person in self.gallery.clients]

    def constraints(self, person: str) -> Constraints:
        """A mask keeps out every node whose jet would touch it."""
        lattice, settings = self.gallery.lattice, self.settings
        allowed, pinned = np.ones(len(lattice.sites), bool), np.zeros(len(lattice.sites), bool)
        if masks := self.edits.masks_for(person):
            scale, reach = settings.face_scale, settings.jet_reach
            near = self.results.get(
                key_of(masks, scale, reach), lambda: widened(masked_by(masks, scale), reach)
            )
            allowed = ~near[lattice.sites[:, 1], lattice.sites[:, 0]]
        for edit in self.edits.nodes:
            if edit.person == person:
                site = lattice.nearest(np.array(edit.place) * settings.face_scale)
                pinned[site] = allowed[site] = edit.pinned
        return Constraints(allowed, pinned)

    def learned_key(self, person: str) -> str:
        return key_of(self._images, self.settings.key(Stage.GRAPH), self._edits_of(person))

    def scores_key(self, role: Role) -> str:
        return key_of(self._images, self.settings.key(), self._claims(role))

    def ranking_key(self, role: Role) -> str:
        return key_of("ranking", self.scores_key(role))

    def learning(self, person: str) -> Iterator[Learned]:
        """The person's learning so far, once for each step."""
        key = self.learned_key(person)
        if learned := self.results.find(key):
            yield learned
            return
        self.prepare([person])
        for learned in self._steps(person, self.evaluation):
            yield learned
        self.results.keep(key, learned)

    def first_sight(self, person: str) -> Learned:
        """The person's graph as soon as can be: its evaluation curve only if that is known."""
        known: Learned | None = self.results.find(self.learned_key(person))
        return known or list(self._steps(person, ()))[-1]

    def _steps(self, person: str, evaluation: Sequence[Sample]) -> Iterator[Learned]:
        gallery, client = self.gallery, self.gallery.clients[person]
        (power,) = training_power(gallery, [client])
        (held_out,) = held_out_power(gallery, [client], evaluation)
        learning = Learning(gallery, client, self.constraints(person), power)
        training = tuple(sample.origin for sample in client.references if not sample.variant)
        learned = Learned(
            person=person,
            training=training,
            measure=measure_for(gallery, client),
            sites=gallery.lattice.sites,
            steps=(),
            power=power,
            held_out_power=held_out,
            allowed=learning.constraints.allowed,
            pinned=learning.constraints.pinned,
            optimum_energy=learning.energy(learning.optimum),
            to_photo=self.face_set.faces[training[0]].to_photo,
            face=self.face_set.faces[training[0]].pixels,
            notes=self._notes(person),
        )
        for step in learning.steps():
            learned = replace(learned, steps=(*learned.steps, step))
            if learned.rates_whole_graph:
                learned = _rated_as_a_whole(learned, learning.energy)
            yield learned

    def optimum(self, learned: Learned) -> np.ndarray:
        """The sites of the best graph on the lattice. A stored graph needs no plug-in for it."""
        energy = Energy(learned.power)
        if learned.rates_whole_graph:
            client = self.gallery.clients[learned.person]
            energy = MEASURES[learned.measure].energy(self.gallery, client, learned.power)
        return energy.optimum(Constraints(learned.allowed, learned.pinned), self.settings.nodes)

    def prepare(self, people: Sequence[str]) -> None:
        """Do the slow part of `learning` for many people in one pass over the images."""
        if self.settings.model != "graph":
            raise InputError(f"The model {self.settings.model} compares whole faces, with no graph")
        unknown = [person for person in people if not self.results.find(self.learned_key(person))]
        clients = [self.gallery.clients[self._checked(person)] for person in unknown]
        training_power(self.gallery, clients)
        held_out_power(self.gallery, clients, self.evaluation)

    def verifiers(self, people: Sequence[str]) -> list[Verifier]:
        gallery = self.tuned.gallery
        clients = [gallery.clients[self._checked(person)] for person in people]
        return train(gallery, [(client, self.constraints(client.name)) for client in clients])

    def score_samples(
        self, samples: Sequence[Sample], people: Sequence[str], claims: np.ndarray | None = None
    ) -> np.ndarray:
        """Scores (people, samples) by the people's verifiers, NaN where `claims` is false."""
        claims = np.ones((len(people), len(samples)), bool) if claims is None else claims
        return score(self.gallery, self.verifiers(people), samples, claims)

    def score_faces(
        self, faces: ArrayLike, people: Sequence[str], claims: np.ndarray | None = None
    ) -> np.ndarray:
        """The same for any aligned `faces` (N, H, W), such as altered ones. No jets are kept."""
        return self._score_faces(faces, self.verifiers(people), claims)

    def face_distances(self, faces: ArrayLike, verifiers: Sequence[Verifier]) -> np.ndarray:
        """(verifiers, faces), before any score scale. The verifiers have this fold's jets."""
        negated = ScoreScale(np.zeros(1), spread=1)
        return -self._score_faces(faces, [replace(one, scale=negated) for one in verifiers])

    def using(self, **changes: object) -> "Fold":
        """This fold with some settings changed."""
        return replace(self, settings=self.settings.changed(**changes))

    def scores(self, role: Role) -> Scores:
        """The claims of the "eval" or "test" set. One that cannot be scored stays, and fails."""
        return self.results.get(self.scores_key(role), lambda: self._score(role))

    def ranking_scores(self, role: Role) -> Scores:
        """Each of the clients' own images in a set against every client, for identification."""
        return self.results.get(self.ranking_key(role), lambda: self._score_all(role))

    @cached_property
    def tuned(self) -> "Fold":
        """This fold with the transform's sizes chosen on the evaluation set, if that is asked."""
        settings = self.settings
        if not (settings.choose_dims and settings.applies("choose_dims")):
            return self
        if not self.split.has_evaluation_set:
            raise InputError("choose_dims needs an evaluation set, and this split has none")
        sizes = TRANSFORMS[settings.transform].sizes
        changes = [
            {},
            *(dict(zip(sizes, values, strict=True)) for values in product(*sizes.values())),
        ]
        folds = (self.using(choose_dims=False, **c) for c in changes)
        return min(folds, key=lambda fold: fold.scores("eval").roc.eer)

    def _score(self, role: Role) -> Scores:
        claims = self.split.claims(role)
        return Scores.from_matrix(self.split, role, self._matrix(role, claims))

    def _score_all(self, role: Role) -> Scores:
        own = [bool(self.split.training(photo.person)) for photo in self.split.probes(role)]
        claims = np.tile(own, (len(self.split.clients), 1))
        return Scores.from_matrix(self.split, role, self._matrix(role, claims), claims)

    def _matrix(self, role: Role, claims: np.ndarray) -> np.ndarray:
        """Scores (clients, probes), NaN where there is no claim or no face."""
        column_of = {photo.path: n for n, photo in enumerate(self.split.probes(role))}
        probes = [s for s in self._probes(role) if claims[:, column_of[s.origin]].any()]
        row_of = {person: n for n, person in enumerate(self.split.clients)}
        usable = np.ix_([row_of[p] for p in self.people], [column_of[s.origin] for s in probes])
        matrix = np.full(claims.shape, np.nan)
        matrix[usable] = self.score_samples(probes, self.people, claims[usable])
        return matrix

    def _score_faces(
        self, faces: ArrayLike, verifiers: Sequence[Verifier], claims: np.ndarray | None = None
    ) -> np.ndarray:
        samples, caches = samples_of(faces, self.settings), self.results.engine
        claims = np.ones((len(verifiers), len(samples)), bool) if claims is None else claims
        gallery = replace(self.gallery, caches=replace(caches, jets=Cache(0)))
        return score(gallery, verifiers, samples, claims)

    def _probes(self, role: Role) -> list[Sample]:
        """Impostors first: every client needs their jets, and few others."""
        photos = sorted(self.split.probes(role), key=lambda p: bool(self.split.training(p.person)))
        return self.face_set.samples(photos)

    def _checked(self, person: str) -> str:
        if person not in self.gallery.clients:
            raise InputError(f"No face was found in any training photo of {person}")
        return person

    def _notes(self, person: str) -> tuple[str, ...]:
        notes = [
            f"{photo.path} shows more than one face, so it does not train."
            if self.face_set.faces[photo.path].candidates
            else f"No face was found in {photo.path}, so it does not train."
            for photo in self.split.training(person)
            if not self.face_set.sample(photo.path)
        ]
        if measure_for(self.gallery, self.gallery.clients[person]) != self.settings.measure:
            notes.append(f"{person} has one training photo, so nodes are rated by p3 (21).")
        return tuple(notes)

    def _edits_of(self, person: str) -> tuple[object, ...]:
        nodes = [edit for edit in self.edits.nodes if edit.person == person]
        return person, self.edits.masks_for(person), nodes

    @cached_property
    def _claims(self) -> Callable[[Role], str]:
        """A key for a set's claims, which takes long to make where they are many."""
        face_set, split = self.face_set, self.split
        edits = key_of(*map(self._edits_of, split.clients))

        @cache
        def key(role: Role) -> str:
            photos = split.probes(role)
            claimed = digest((photo.path, photo.person) for photo in photos)
            return key_of(edits, claimed, face_set.samples(photos))

        return key

    @cached_property
    def _images(self) -> str:
        return key_of(self.gallery, self.evaluation)


def _rated_as_a_whole(learned: Learned, energy: Energy) -> Learned:
    """With each graph's evaluation E_g. The optimum is a search's, which learning may outdo."""
    if (learned.allowed | learned.pinned)[learned.graphs[-1]].all():
        learned = replace(learned, optimum_energy=max(learned.optimum_energy, learned.energy[-1]))
    if learned.held_out_power is None:
        return learned
    held_out = energy.with_power(learned.held_out_power)
    return replace(learned, whole_graph_held_out=tuple(map(held_out, learned.usable_graphs)))
