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
    return _leading(_spaces(genuine)[0], impostor, dims)


def discriminants(
    genuine: np.ndarray,
    impostor: np.ndarray,
    regular_dims: int,
    irregular_dims: int,
    gaps: np.ndarray | None = None,
) -> list[np.ndarray]:
    """Γ1, and Γ2 of (18): the orthonormal eigenvectors of W in the null space of B.

    It is quicker given the `gaps` (L, M, N) of which B is the scatter, if N is less than M.
    """
    bases = zip(_spaces(genuine, gaps), (regular_dims, irregular_dims), strict=True)
    return [_leading(basis, impostor, dims) for basis, dims in bases]


def principal_components(jets: np.ndarray, dims: int) -> np.ndarray:
    """MDLA's (5) and (6) for `jets` (L, M, N)."""
    return strongest_directions(scatter(jets, jets.mean(2)), dims)


def strongest_directions(matrix: np.ndarray, dims: int) -> np.ndarray:
    vectors = np.linalg.eigh(matrix).eigenvectors
    return vectors[..., ::-1][..., :dims].transpose(0, 2, 1)


def strongest_part(matrix: np.ndarray, rank: int) -> np.ndarray:
    """A scatter with all but its `rank` largest eigenvalues set to zero."""
    values, vectors = np.linalg.eigh(matrix)
    kept = vectors[..., -rank:]
    return kept * values[:, None, -rank:] @ kept.transpose(0, 2, 1)


def _eigen(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(matrix)
    return values, vectors, values > _NULL * values[:, -1:].clip(min=np.finfo(np.float32).eps)


def _spaces(genuine: np.ndarray, gaps: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Bases of the range of B, which make it the identity, and of its null space."""
    if gaps is not None and gaps.shape[2] < gaps.shape[1]:
        span, rest = np.split(np.linalg.qr(gaps, "complete").Q, [gaps.shape[2]], axis=2)
        inside, null = _spaces(span.transpose(0, 2, 1) @ genuine @ span)
        return span @ inside, np.concatenate([rest, span @ null], 2)
    values, vectors, in_range = _eigen(genuine)
    gains = np.where(in_range, 1 / np.sqrt(np.where(in_range, values, 1)), 0)
    return vectors * gains[:, None], vectors * ~in_range[:, None]


def _leading(basis: np.ndarray, impostor: np.ndarray, dims: int) -> np.ndarray:
    """The directions in the span of `basis`'s columns along which W is largest."""
    count, length, _ = basis.shape
    directions = np.zeros((count, min(dims, length), length), basis.dtype)
    basis = basis[..., basis.any((0, 1))]  # Zero columns would only slow the eigenproblem.
    if basis.size and dims:
        _, vectors, useful = _eigen(basis.transpose(0, 2, 1) @ impostor @ basis)
        found = basis @ (vectors * useful[:, None])[..., ::-1][..., :dims]
        directions[:, : found.shape[2]] = found.transpose(0, 2, 1)
    return directions
