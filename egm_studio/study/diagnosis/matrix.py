"""What a graph rests on and what breaks it: people by stresses, and the fine map of reliance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from egm_studio.engine.samples import FACE_HEIGHT, FACE_WIDTH
from egm_studio.engine.scoring.verification import Verifier
from egm_studio.faces.face import Face
from egm_studio.jobs import parallel_map
from egm_studio.study.diagnosis.bench import Bench, working_threshold
from egm_studio.study.diagnosis.findings import Altered, Cell, Row, Tally, Trial
from egm_studio.study.diagnosis.stresses import STRESSES, UNALTERED, Stress
from egm_studio.study.fold import Fold

_MAP_STEP, _PATCH_RADIUS, _MAP_DONORS = 8, 7, 2


@dataclass(frozen=True, eq=False)
class Matrix:
    """The `bench`'s photos as its run scores them, and as the `rectangle` does if there is one."""

    bench: Bench
    rectangle: Bench | None = None

    def rows(self, people: Sequence[str]) -> Iterator[Row]:
        """Each person's row, as it is ready."""
        results, stresses = self.bench.fold.results, [UNALTERED, *STRESSES.values()]

        def row(person: str) -> Row:
            groups = [self.bench.altered(person, stress) for stress in stresses]
            unaltered, *cells = self._cells(person, stresses, self._distances(person, groups))
            named = dict(zip(STRESSES, cells, strict=True))
            return Row(person, unaltered, named, self.bench.notes(person))

        def recalled(person: str) -> Row:
            return results.get(("row", self._key, person), lambda: row(person))

        # Training is fastest for many people at once, and the pool cannot be used from within.
        self._thresholds  # noqa: B018
        for bench in self._benches:
            bench.spared.verifiers(people)
        return parallel_map(recalled, people, "Altering photos")

    def trial(self, person: str, stress: Stress) -> Trial:
        bench, threshold = self.bench, self._thresholds[0]
        groups = [bench.altered(person, UNALTERED), bench.altered(person, stress)]
        if stress.region:
            groups += [bench.posing(person, stress.region), bench.strangers(person, stress.region)]
        distances = self._distances(person, groups)
        _, cell = self._cells(person, [UNALTERED, stress], distances[:2])
        scale = self._verifiers(person)[0].scale
        own, *others = (
            tuple(
                Altered(face, score, score >= threshold)
                for face, score in zip(group, scale.scores(far[0]).tolist(), strict=True)
            )
            for group, far in zip(groups[1:], distances[1:], strict=True)
        )
        if not others:
            return Trial(cell, threshold, own)
        before = Tally(sum(one.accepted for one in others[1]), len(others[1]))
        return Trial(cell, threshold, own, others[0], before)

    def reliance_map(self, person: str) -> np.ndarray:
        """(H, W): the share of the margin that is lost when a stranger's patch is put there."""
        from scipy.ndimage import gaussian_filter, map_coordinates  # Slow to import.

        fold, own = self.bench.spared, self.bench.own(person)[:_MAP_DONORS]
        scale, verifier = fold.settings.face_scale, self._verifiers(person)[0]
        y, x = np.indices(own[0].pixels.shape, np.float32) / scale
        down, across = (np.arange(2, size, _MAP_STEP) for size in (FACE_HEIGHT, FACE_WIDTH))
        away = np.hypot(y - down[:, None, None, None], x - across[:, None, None], dtype=np.float32)
        patches = np.clip((_PATCH_RADIUS - away) / 3 + 0.5, 0, 1).reshape(-1, *y.shape)
        lost = []
        for number, donor in enumerate(self.bench.strangers(person, "nose")[:_MAP_DONORS]):
            face, other = own[number % len(own)].pixels.astype(np.float32), donor.pixels + 1.0
            light, others_light = (gaussian_filter(one, 10 * scale) for one in (face, other))
            change = np.minimum(other * light / others_light, 255).astype(np.float32) - face
            faces = np.concatenate([[face], face + patches * change])
            (distances,) = fold.face_distances(faces, [verifier])
            lost.append((distances[1:] - distances[0]) / _margin(verifier, distances[0]))
        grid = np.maximum(np.mean(lost, axis=0), 0).reshape(len(down), len(across))
        return map_coordinates(grid, (np.array([y, x]) - 2) / _MAP_STEP, order=1, mode="nearest")

    def _distances(self, person: str, groups: Sequence[Sequence[Face]]) -> list[np.ndarray]:
        """(run and any rectangle, faces) for each group."""
        faces = [face.pixels for group in groups for face in group]
        distances = self.bench.spared.face_distances(faces, self._verifiers(person))
        return np.split(distances, np.cumsum([len(group) for group in groups])[:-1], axis=1)

    def _cells(
        self, person: str, stresses: Sequence[Stress], distances: Sequence[np.ndarray]
    ) -> Iterator[Cell]:
        """The first of the `stresses` leaves the photos unaltered."""
        verifiers, unaltered = self._verifiers(person), distances[0][0]
        margin = _margin(verifiers[0], unaltered.mean())
        for stress, far in zip(stresses, distances, strict=True):
            accepted, *rectangle = (
                Tally(int((verifier.scale.scores(own) >= threshold).sum()), len(own))
                for verifier, own, threshold in zip(verifiers, far, self._thresholds, strict=True)
            )
            lost = (far[0] - np.resize(unaltered, len(far[0]))).mean() / margin
            reliance = float(np.clip(lost, 0, 1))
            yield Cell(person, stress, accepted, reliance, rectangle[0] if rectangle else None)

    def _verifiers(self, person: str) -> list[Verifier]:
        return [bench.spared.verifiers([person])[0] for bench in self._benches]

    @property
    def _benches(self) -> list[Bench]:
        return [self.bench, self.rectangle] if self.rectangle else [self.bench]

    @cached_property
    def _thresholds(self) -> list[float]:
        return [working_threshold(bench.fold)[0] for bench in self._benches]

    @cached_property
    def _key(self) -> tuple[str, ...]:
        return tuple(bench.fold.scores_key("eval") for bench in self._benches)


def matrix_of(fold: Fold) -> Matrix:
    has_other_graph = fold.settings.applies("graph") and fold.settings.graph != "rectangle"
    return Matrix(Bench(fold), Bench(fold.using(graph="rectangle")) if has_other_graph else None)


def _margin(verifier: Verifier, distance: float) -> float:
    """From a genuine distance to the impostors' mean; at least their spread, for a poor photo."""
    impostors = verifier.scale.impostors
    return float(max(impostors.mean() - distance, impostors.std(), 1e-9))
