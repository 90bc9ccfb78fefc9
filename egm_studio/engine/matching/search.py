"""The places that a node may take under (5): a translation s plus its own move δ."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np


@dataclass(frozen=True, eq=False)
class Search:
    """`shifts` (S, 2) and `moves` (K, 2) run from the shortest up, which is how ties are settled.

    `window` (W, 2) holds each distinct s + δ once, and `reach[s, k]` is its index there.
    """

    shifts: np.ndarray
    moves: np.ndarray
    window: np.ndarray
    reach: np.ndarray


@lru_cache(maxsize=16)
def search_space(max_shift: int, max_move: int, move_step: int = 1) -> Search:
    """Translations within ±`max_shift` on each axis, and moves within a disc of `max_move`."""
    shifts = _square(max_shift)
    moves = _square(max_move // move_step) * move_step
    moves = moves[(moves**2).sum(1) <= max_move**2]
    sums = (shifts[:, None] + moves).reshape(-1, 2)
    # Sorted by row, so that a window is read in the order of memory.
    by_row, reach = np.unique(sums[:, ::-1], axis=0, return_inverse=True)
    window = np.ascontiguousarray(by_row[:, ::-1])
    return Search(shifts, moves, window, reach.reshape(len(shifts), -1).astype(np.uint16))


def _square(radius: int) -> np.ndarray:
    span = range(-radius, radius + 1)
    points = np.array([(x, y) for y in span for x in span], np.int64)
    return points[np.argsort((points**2).sum(1), kind="stable")]
