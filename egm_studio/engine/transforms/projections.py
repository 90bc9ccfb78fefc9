"""Node transforms that act after matching: the fused discriminants (19) and PCA."""

from dataclasses import dataclass, replace

import numpy as np

from egm_studio.compiled import kernel
from egm_studio.engine._blocks.lanes import LANES, load, multiply_add, splat, sqrt, store
from egm_studio.engine.settings import Settings
from egm_studio.engine.transforms import Transform
from egm_studio.engine.transforms.discriminant import (
    discriminants,
    principal_components,
    scatter,
    strongest_part,
)
from egm_studio.errors import InputError

_PAPER_RANK = 5  # Of B, from the six genuine graphs of section IV-B.2.


@dataclass(frozen=True, eq=False)
class Projection:
    """A node's cost is the sum, over `transforms` (L, D, M), of ‖Γᵀ(j − centre)‖.

    `centres` are each reference's own jets (R, L, M), or the mean (1, L, M) that (12) prints.
    """

    centres: np.ndarray
    transforms: tuple[np.ndarray, ...]

    def costs(self, jets: np.ndarray) -> np.ndarray:
        """From matched jets (R, L, M, N) to costs (R, L, N)."""
        return self._parts(jets).sum(0)

    def fused(self, *training: np.ndarray) -> "Projection":
        """(19): each part over its mean on the `training` jets, which is its sum but for N."""
        if len(self.transforms) == 1:
            return self
        usual = np.concatenate([self._parts(jets) for jets in training], 3).mean((1, 3))
        usual = usual[..., None, None]
        scaled = (t / np.where(u > 0, u, 1) for t, u in zip(self.transforms, usual, strict=True))
        return replace(self, transforms=tuple(scaled))

    def _parts(self, jets: np.ndarray) -> np.ndarray:
        """(transforms, R, L, N)."""
        *shape, _, images = jets.shape
        if spare := -images % LANES:
            jets = np.pad(jets, ((0, 0), (0, 0), (0, 0), (0, spare)))
        jets = np.ascontiguousarray(jets, np.float32)
        parts = np.empty((len(self.transforms), *shape, images + spare), np.float32)
        for transform, part in zip(self.transforms, parts, strict=True):
            _lengths(jets, self.centres, transform, part)
        return parts[..., :images]


@kernel
def _lengths(
    jets: np.ndarray, centres: np.ndarray, transform: np.ndarray, lengths: np.ndarray
) -> None:
    references, count, length, images = jets.shape
    runs = images // LANES
    for reference in range(references):
        own = min(reference, len(centres) - 1)
        for node in range(count):
            row = reference * count + node
            for run in range(runs):
                total = splat(0)
                for direction in range(transform.shape[1]):
                    feature = splat(0)
                    for m in range(length):
                        jet = load(jets, (row * length + m) * runs + run)
                        gap = jet - splat(centres[own, node, m])
                        feature = multiply_add(gap, splat(transform[node, direction, m]), feature)
                    total = multiply_add(feature, feature, total)
                store(lengths, row * runs + run, sqrt(total))


def fit_projection(
    genuine: np.ndarray, impostor: np.ndarray, references: np.ndarray, settings: Settings
) -> Projection:
    """From matched `genuine` and `impostor` jets, (L, M, claims) each, and `references` (R, L, M).

    With no genuine claim there is no B, and PCA stands in for the discriminants (section IV-C).
    """
    paired = genuine.shape[2] > 0
    own = genuine.astype(np.float64) if paired else references.transpose(1, 2, 0)
    mean = own.mean(2).astype(np.float32)
    if settings.transform == "pca" or not paired:
        everyone = np.concatenate([own, impostor], 2, dtype=np.float32)
        transforms = [principal_components(everyone, settings.pca_dims)]
    elif settings.regular_dims or settings.irregular_dims:
        near, far = scatter(own, own.mean(2)), scatter(impostor, mean)
        if own.shape[2] >= own.shape[1]:
            # B has no null space left, and inverting its weakest directions would amplify noise.
            near = strongest_part(near, max(_PAPER_RANK, settings.regular_dims))
        gaps = own - own.mean(2, keepdims=True)
        transforms = discriminants(near, far, settings.regular_dims, settings.irregular_dims, gaps)
    else:
        raise InputError("The fd transform needs at least one regular or irregular dimension")
    centres = mean[None] if settings.measured_from == "mean" else references
    return Projection(centres, tuple(np.ascontiguousarray(one, np.float32) for one in transforms))


PCA = Transform(after_matching=fit_projection, sizes={"pca_dims": (3, 5, 8, 12, 19)})
FD = replace(PCA, sizes={"regular_dims": (0, 1, 3, 5), "irregular_dims": (3, 7, 14)})
