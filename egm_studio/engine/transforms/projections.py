"""Node transforms that act after matching: the fused discriminants (19) and PCA."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from egm_studio.engine.settings import Settings
from egm_studio.engine.transforms import Transform
from egm_studio.engine.transforms.discriminant import (
    discriminants,
    scatter,
    strongest_directions,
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

    def fused(self, usual: np.ndarray) -> Self:
        """(19): each part over its `usual` (transforms, L) in training, its sum but for N."""
        pairs = zip(self.transforms, usual, strict=True)
        return replace(self, transforms=tuple(one / mean[:, None, None] for one, mean in pairs))


@dataclass(frozen=True, eq=False)
class Moments:
    """All that a fit needs of many jets: their `count`, `mean` (L, M) and `covariance`."""

    count: int
    mean: np.ndarray
    covariance: np.ndarray

    @classmethod
    def of(cls, jets: np.ndarray) -> Self:
        """From (L, M, claims)."""
        return cls(jets.shape[2], jets.mean(2), scatter(jets, jets.mean(2)))

    @classmethod
    def summed(cls, products: np.ndarray, centre: np.ndarray) -> Self:
        """From `crowd.summed_products` (L, triangle) about `centre` (L, M)."""
        rows, columns = np.tril_indices(centre.shape[1] + 1)
        entry = np.empty((centre.shape[1] + 1,) * 2, np.intp)
        entry[rows, columns] = entry[columns, rows] = np.arange(len(rows))
        count = int(products[0, -1])
        means = products[:, entry] / count
        gap = means[:, -1, :-1]
        return cls(count, centre + gap, means[:, :-1, :-1] - gap[:, :, None] * gap[:, None])

    def scatter(self, about: np.ndarray) -> np.ndarray:
        """(14) and (15)."""
        gap = self.mean - about
        return self.covariance + gap[:, :, None] * gap[:, None]


def fit_projection(
    genuine: np.ndarray, impostor: Moments, references: np.ndarray, settings: Settings
) -> Projection:
    """From matched `genuine` (L, M, claims) and `impostor` jets, and `references` (R, L, M).

    With no genuine claim there is no B, and PCA stands in for the discriminants (section IV-C).
    """
    paired = genuine.shape[2] > 0
    own = (genuine if paired else references.transpose(1, 2, 0)).astype(np.float64)
    client = Moments.of(own)
    if settings.transform == "pca" or not paired:
        share = client.count / (client.count + impostor.count)
        mean = share * client.mean + (1 - share) * impostor.mean
        everyone = share * client.scatter(mean) + (1 - share) * impostor.scatter(mean)
        transforms = [strongest_directions(everyone, settings.pca_dims)]
    elif settings.regular_dims or settings.irregular_dims:
        near, far = client.covariance, impostor.scatter(client.mean)
        if own.shape[2] >= own.shape[1]:
            # B has no null space left, and inverting its weakest directions would amplify noise.
            near = strongest_part(near, max(_PAPER_RANK, settings.regular_dims))
        gaps = own - client.mean[..., None]
        transforms = discriminants(near, far, settings.regular_dims, settings.irregular_dims, gaps)
    else:
        raise InputError("The fd transform needs at least one regular or irregular dimension")
    centres = (
        client.mean[None].astype(np.float32) if settings.measured_from == "mean" else references
    )
    return Projection(centres, tuple(np.ascontiguousarray(one, np.float32) for one in transforms))


PCA = Transform(after_matching=fit_projection, sizes={"pca_dims": (3, 5, 8, 12, 19)})
FD = replace(PCA, sizes={"regular_dims": (0, 1, 3, 5), "irregular_dims": (3, 7, 14)})
