"""One method on one split: where a study's images, edits and settings meet the engine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product

import numpy as np

from egm_studio.engine.cache import Cache
from egm_studio.engine.gallery import Gallery
from egm_studio.engine.learning.client_graph import Constraints, steps_of, terrain_of
from egm_studio.engine.learning.expansion import Terrain
from egm_studio.engine.learning.joint_terrain import JointTerrain
from egm_studio.engine.learning.power import held_out_power, measure_for, training_power
from egm_studio.engine.samples import Sample, digest
from egm_studio.engine.scoring.verification import Verifier, score, train
from egm_studio.engine.settings import Settings, Stage
from egm_studio.errors import InputError
from egm_studio.evaluation.scores import Scores
from egm_studio.evaluation.split import Split
from egm_studio.faces.records import Photo, Role
from egm_studio.study.edits import Edits, Mask, masked_by
from egm_studio.study.face_set import FaceSet
from egm_studio.study.learned import Learned
from egm_studio.study.shapes import widened

_SIZES_TO_TRY: dict[str, dict[str, tuple[int, ...]]] = {
    "fd": {"regular_dims": (0, 1, 3, 5), "irregular_dims": (3, 7, 14)},
    "pca": {"pca_dims": (3, 5, 8, 12, 19)},
    "lda": {"pca_dims": (3, 4, 5, 8), "lda_noise": (3, 10)},
}


@dataclass(frozen=True, eq=False)
class Fold:
    """Learned graphs and scores go into `results`, under keys that are the same in every run.

    `cohort` are further training impostors. Only `scores("test")` reads a test image.
    """

    face_set: FaceSet
    split: Split
    cohort: tuple[Photo, ...]
    settings: Settings
    seed: int
    edits: Edits
    results: Cache

    @cached_property
    def gallery(self) -> Gallery:
        photos = [photo for person in self.split.clients for photo in self.split.training(person)]
        return Gallery(self.face_set.samples([*photos, *self.cohort]), self.settings, self.seed)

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
        near = _near_masks(self.edits.masks_for(person), settings.face_scale, settings.jet_reach)
        forbidden = near[lattice.sites[:, 1], lattice.sites[:, 0]]
        pinned = np.zeros_like(forbidden)
        for edit in self.edits.nodes:
            if edit.person == person:
                site = lattice.nearest(np.array(edit.place) * settings.face_scale)
                pinned[site], forbidden[site] = edit.pinned, not edit.pinned
        return Constraints(forbidden, pinned)

    def terrain(self, person: str, power: np.ndarray) -> Terrain:
        gallery = self.gallery
        return terrain_of(gallery, gallery.clients[person], power, self.constraints(person))

    def learned_key(self, person: str) -> str:
        settings = self.settings.key(Stage.GRAPH)
        return digest(("learned", self._images_key, settings, person, self._edits_key(person)))

    def scores_key(self, role: Role) -> str:
        probes = [(p.path, p.person) for p in self.split.probes(role)]
        pixels = [sample.key for sample in self._probes(role)]
        edits = [(person, self._edits_key(person)) for person in self.split.clients]
        return digest(("scores", self._images_key, self.settings.key(), probes, pixels, edits))

    def learning(self, person: str) -> Iterator[Learned]:
        """The person's learning so far, once for each step."""
        key = self.learned_key(person)
        if learned := self.results.find(key):
            yield learned
            return
        self.prepare([person])
        gallery, limits = self.gallery, self.constraints(person)
        client = gallery.clients[person]
        (power,) = training_power(gallery, [client])
        (held_out,) = held_out_power(gallery, [client], self.evaluation)
        terrain = self.terrain(person, power)
        training = tuple(sample.origin for sample in client.references if not sample.variant)
        learned = Learned(
            person, training, measure_for(gallery, client), gallery.lattice.sites, (), power,
            held_out, terrain.allowed, terrain.pinned,
            terrain.energy(terrain.optimum(self.settings.nodes)),
            self.face_set.faces[training[0]].to_photo, self._notes(person),
        )  # fmt: skip
        for step in steps_of(gallery, client, terrain, limits):
            learned = replace(learned, steps=(*learned.steps, step))
            if isinstance(terrain, JointTerrain):
                learned = _rated_jointly(learned, terrain)
            yield learned
        self.results.keep(key, learned)

    def prepare(self, people: Sequence[str]) -> None:
        """Do the slow part of `learning` for many people in one pass over the images."""
        if self.settings.model != "graph":
            raise InputError(f"{self.settings.model.title()} compare whole faces and have no graph")
        unknown = [person for person in people if not self.results.find(self.learned_key(person))]
        clients = [self.gallery.clients[self._checked(person)] for person in unknown]
        training_power(self.gallery, clients)
        held_out_power(self.gallery, clients, self.evaluation)

    def verifiers(self, people: Sequence[str]) -> list[Verifier]:
        gallery = self.tuned.gallery
        clients = [gallery.clients[self._checked(person)] for person in people]
        return train(gallery, clients, {person: self.constraints(person) for person in people})

    def scores(self, role: Role) -> Scores:
        """The claims of the "eval" or "test" set. One that cannot be scored stays, and fails."""
        return self.results.get(self.scores_key(role), lambda: self._score(role))

    @cached_property
    def tuned(self) -> "Fold":
        """This fold with the transform's sizes chosen on the evaluation set, if that is asked."""
        settings = self.settings
        if not (settings.choose_dims and settings.applies("choose_dims")):
            return self
        if not self.split.has_evaluation_set:
            raise InputError("choose_dims needs an evaluation set, and this split has none")
        sizes = _SIZES_TO_TRY[settings.transform]
        changes = [
            {},
            *(dict(zip(sizes, values, strict=True)) for values in product(*sizes.values())),
        ]
        folds = (replace(self, settings=settings.changed(choose_dims=False, **c)) for c in changes)
        return min(folds, key=lambda fold: fold.scores("eval").roc.eer)

    def _score(self, role: Role) -> Scores:
        claims = self.split.claims(role)
        probes = self._probes(role)
        column_of = {photo.path: n for n, photo in enumerate(self.split.probes(role))}
        row_of = {person: n for n, person in enumerate(self.split.clients)}
        usable = np.ix_([row_of[p] for p in self.people], [column_of[s.origin] for s in probes])
        matrix = np.full(claims.shape, np.nan)
        matrix[usable] = score(self.verifiers(self.people), probes, claims[usable], self.settings)
        return Scores.from_matrix(self.split, role, matrix)

    def _probes(self, role: Role) -> list[Sample]:
        """Impostors first: every client needs their blocks of jets, and few others."""
        photos = sorted(self.split.probes(role), key=lambda p: bool(self.split.training(p.person)))
        return self.face_set.samples(photos)

    def _checked(self, person: str) -> str:
        if person not in self.gallery.clients:
            raise InputError(f"No face was found in any training image of {person}")
        return person

    def _notes(self, person: str) -> tuple[str, ...]:
        notes = [
            f"No face was found in {photo.path}, so it does not train."
            for photo in self.split.training(person)
            if not self.face_set.sample(photo.path)
        ]
        if measure_for(self.gallery, self.gallery.clients[person]) != self.settings.measure:
            notes.append(f"{person} has one training image, so nodes are rated by p3 (21).")
        return tuple(notes)

    def _edits_key(self, person: str) -> str:
        nodes = [edit for edit in self.edits.nodes if edit.person == person]
        return "".join(edit.model_dump_json() for edit in (*self.edits.masks_for(person), *nodes))

    @cached_property
    def _images_key(self) -> str:
        samples = (*self.gallery.training, *self.evaluation)
        return digest((self.gallery.key, *((s.key, s.person, s.origin) for s in samples)))


def _rated_jointly(learned: Learned, terrain: JointTerrain) -> Learned:
    """With the held-out d′ of each graph. The optimum is a search's, which learning may outdo."""
    if (terrain.allowed | terrain.pinned)[learned.graphs[-1]].all():
        learned = replace(learned, optimum_energy=max(learned.optimum_energy, learned.energy[-1]))
    if learned.held_out_power is None:
        return learned
    held_out = terrain.with_power(learned.held_out_power)
    return replace(learned, held_out_separation=tuple(map(held_out.energy, learned.graphs)))


@lru_cache(maxsize=64)
def _near_masks(masks: tuple[Mask, ...], scale: int, reach: int) -> np.ndarray:
    return widened(masked_by(masks, scale), reach)
