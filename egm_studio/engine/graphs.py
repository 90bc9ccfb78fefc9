"""The graphs that need no learning, and the edges of any graph."""

import math

import numpy as np

from egm_studio.engine.lattice import Lattice
from egm_studio.errors import InputError

_PAPER_GRID = 8
_LIKELY_BLOCKERS = 10

# Where facial points lie on average once the eyes are aligned, in pixels of the 92x112 face:
# distance from the middle line, and height. Each one off the line stands for a left and a right.
_FIDUCIALS = {
    "pupil": (17, 48), "inner eye corner": (10, 48), "outer eye corner": (25, 48),
    "inner brow": (9, 40), "brow": (18, 38), "outer brow": (28, 41), "nose bridge": (0, 48),
    "nose ridge": (0, 56), "nose tip": (0, 65), "nostril": (8, 69), "cheekbone": (22, 61),
    "upper lip": (0, 76), "lower lip": (0, 84), "mouth corner": (15, 78), "chin": (0, 99),
    "jaw": (20, 93), "cheek": (29, 78), "forehead": (0, 27),
}  # fmt: skip


def start_grid(lattice: Lattice, nodes: int, columns: int = 0, rows: int = 0) -> np.ndarray:
    """The sites of an even grid. A size of 0 is fitted so that the grid has `nodes` nodes."""
    if columns:
        per_row = [columns] * (rows or math.ceil(nodes / columns))
    else:
        rows = min(rows or round(math.sqrt(nodes)), nodes)
        per_row = np.diff(np.linspace(0, nodes, rows + 1).round()).astype(int).tolist()
    narrowest = min(map(len, lattice.rows))
    if len(per_row) > len(lattice.rows) or max(per_row) > narrowest:
        raise InputError(
            f"A {max(per_row)}x{len(per_row)} start grid does not fit the "
            f"{narrowest}x{len(lattice.rows)} lattice: use fewer nodes or a smaller spacing"
        )
    chosen = [lattice.rows[row] for row in _spread(len(per_row), len(lattice.rows))]
    return np.concatenate(
        [row[_spread(n, len(row))] for row, n in zip(chosen, per_row, strict=True)]
    )


def _spread(count: int, among: int) -> np.ndarray:
    """Even indices. A grid coarser than the paper's stands back from the border."""
    inset = max(0, (_PAPER_GRID / count - 1) / (2 * (_PAPER_GRID - 1))) * (among - 1)
    inset = min(inset, (among - count) / 2)
    return np.floor(np.linspace(inset, among - 1 - inset, count) + 0.5).astype(int)


def fiducial_graph(lattice: Lattice) -> np.ndarray:
    """The sites nearest to the usual facial points: the paper's other baseline, in its Figure 1."""
    points = [(46 + side * x, y) for x, y in _FIDUCIALS.values() for side in (-1, 1)]
    return np.unique(lattice.nearest(np.array(points) * lattice.scale))


def edges_of(points: np.ndarray) -> np.ndarray:
    """Index pairs (E, 2) of the neighbourhood H(l) in (3).

    Two nodes are joined when no third lies in or on the circle that has them as its diameter.
    This is the four-connected neighbourhood on a rectangular grid, and connects any graph.
    """
    gram = points.astype(np.float64) @ points.T
    own = gram.diagonal()
    first, second = np.triu_indices(len(points), 1)
    nearest = np.argsort(own - 2 * gram, axis=1)[:, :_LIKELY_BLOCKERS]
    # A few near nodes rule out most pairs, which leaves few to check against all.
    for third in (nearest[first], np.arange(len(points))[None]):
        a, b = first[:, None], second[:, None]
        inside = own[third] - gram[a, third] - gram[b, third] + gram[a, b] <= 0
        free = ~(inside & (third != a) & (third != b)).any(1)
        first, second = first[free], second[free]
    return np.column_stack([first, second])
