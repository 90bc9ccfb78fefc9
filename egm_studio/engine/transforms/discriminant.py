"""Discriminant directions at each node, section III-C. Matrices are stacked as (L, M, M).

As in the paper, B is the genuine scatter and W the impostor scatter. A transform (L, D, M) has its
directions as rows, best first; a row is zero where a node has no such direction.
"""

import numpy as np

_NULL = 1e-7  # Eigenvalues under this fraction of the largest count as null.


def scatter(jets: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """(14) and (15): the scatter of `jets` (L, M, N) about `mean` (L, M)."""
    gaps = jets - mean[..., None]
    return (gaps @ gaps.transpose(0, 2, 1)).astype(np.float64) / jets.shape[2]


def regular_transform(genuine: np.ndarray, impostor: np.ndarray, dims: int) -> np.ndarray:
    """Γ1 of (17): the generalised eigenvectors of (W, B) in the range of B, with ΓᵀBΓ = I."""
    values, vectors, in_range = _eigen(genuine)
    gains = np.where(in_range, 1 / np.sqrt(np.where(in_range, values, 1)), 0)
    return _leading(vectors * gains[:, None], impostor, dims)


def irregular_transform(genuine: np.ndarray, impostor: np.ndarray, dims: int) -> np.ndarray:
    """Γ2 of (18): the orthonormal eigenvectors of W in the null space of B."""
    _, vectors, in_range = _eigen(genuine)
    return _leading(vectors * ~in_range[:, None], impostor, dims)


def principal_components(jets: np.ndarray, dims: int) -> np.ndarray:
    """MDLA's (5) and (6) for `jets` (L, M, N)."""
    vectors = np.linalg.eigh(scatter(jets, jets.mean(2))).eigenvectors
    return vectors[..., ::-1][..., :dims].transpose(0, 2, 1)


def strongest_part(matrix: np.ndarray, rank: int) -> np.ndarray:
    """A scatter with all but its `rank` largest eigenvalues set to zero."""
    values, vectors = np.linalg.eigh(matrix)
    kept = vectors[..., -rank:]
    return kept * values[:, None, -rank:] @ kept.transpose(0, 2, 1)


def _eigen(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(matrix)
    return values, vectors, values > _NULL * values[:, -1:].clip(min=np.finfo(np.float32).eps)


def _leading(basis: np.ndarray, impostor: np.ndarray, dims: int) -> np.ndarray:
    """The directions in the span of `basis`'s columns along which W is largest."""
    _, vectors, useful = _eigen(basis.transpose(0, 2, 1) @ impostor @ basis)
    directions = basis @ (vectors * useful[:, None])[..., ::-1][..., :dims]
    return directions.transpose(0, 2, 1)
