"""Node transforms that act after matching: the fused discriminants (19) and PCA."""

from dataclasses import dataclass, replace

import numpy as np

from egm_studio.engine.discriminant import (
    irregular_transform,
    principal_components,
    regular_transform,
    scatter,
)
from egm_studio.engine.settings import Settings
from egm_studio.errors import InputError


@dataclass(frozen=True, eq=False)
class Projection:
    """A node's cost is the sum, over `transforms` (L, D, M), of ‖Γᵀ(j − `mean`)‖."""

    mean: np.ndarray
    transforms: tuple[np.ndarray, ...]

    def costs(self, jets: np.ndarray) -> np.ndarray:
        """From matched jets (R, L, M, N) to costs (R, L, N)."""
        gaps = jets - self.mean[..., None]
        return np.sum([_lengths(transform @ gaps) for transform in self.transforms], 0)


def fit_projection(
    genuine: np.ndarray, impostor: np.ndarray, references: np.ndarray, settings: Settings
) -> Projection:
    """From matched `genuine` and `impostor` jets, (L, M, claims) each, and `references` (R, L, M).

    With no genuine claim there is no B, and PCA stands in for the discriminants (section IV-C).
    """
    paired = genuine.shape[2] > 0
    own = genuine.astype(np.float64) if paired else references.transpose(1, 2, 0)
    mean = own.mean(2).astype(np.float32)
    everyone = np.concatenate([own, impostor], 2, dtype=np.float32)
    if settings.transform == "pca" or not paired:
        return Projection(mean, (principal_components(everyone, settings.pca_dims).astype("f4"),))
    if not settings.regular_dims + settings.irregular_dims:
        raise InputError("The fd transform needs at least one regular or irregular dimension")
    scatters = scatter(own, own.mean(2)), scatter(impostor, mean)
    transforms = [
        regular_transform(*scatters, settings.regular_dims).astype(np.float32),
        irregular_transform(*scatters, settings.irregular_dims).astype(np.float32),
    ]
    return _fused(Projection(mean, tuple(transforms)), everyone)


def _fused(projection: Projection, training: np.ndarray) -> Projection:
    """(19): scale each part by its mean over the training claims, which is its sum but for N."""
    gaps = training - projection.mean[..., None]
    scaled = []
    for transform in projection.transforms:
        usual = _lengths(transform @ gaps).mean(1)
        scaled.append(transform / np.where(usual > 0, usual, 1)[:, None, None])
    return replace(projection, transforms=tuple(scaled))


def _lengths(features: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...dn,...dn->...n", features, features))
