"""Where in memory the jets are that a search meets."""

import numpy as np
from numba.extending import register_jitable

from egm_studio.compiled import kernel
from egm_studio.engine._blocks import lanes
from egm_studio.engine._blocks.lanes import EVERY_LANE, dot_products_with, store
from egm_studio.engine.jets.compute import jet_length_of, jets_at, packing_of

_PIXELS_AT_ONCE = 64  # They stay in the processor's cache from being joined until they are mapped.


def jets_around(
    block: np.ndarray, nodes: np.ndarray, window: np.ndarray, matrix: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """An array of lanes (pixels, M, lanes), and where each place's jet starts in it, (W, L).

    A place beyond the image takes the jet at the nearest edge. The jets have been multiplied by any
    lower triangular `matrix`.
    """
    source, rows = _read(block, nodes, window, matrix)
    return source, rows * source.shape[1]


def jets_found(
    block: np.ndarray, nodes: np.ndarray, offsets: np.ndarray, wanted: np.ndarray = EVERY_LANE
) -> np.ndarray:
    """The jets (R, L, M, `wanted` lanes) at `nodes` (L, 2) moved by `offsets` (R, L, wanted, 2)."""
    points = (nodes[:, None] + offsets).reshape(-1, 2)
    source, rows = _read(block, points, np.zeros((1, 2), np.int64), None)
    jets = np.empty((len(offsets), len(nodes), source.shape[1], len(wanted)), np.float32)
    _gather(source, rows.reshape(*offsets.shape[:2], -1), wanted, jets)
    return jets


def _read(
    block: np.ndarray, nodes: np.ndarray, window: np.ndarray, matrix: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Jets (rows, M, lanes), and the row of each place (W, L)."""
    pixels = _pixels(len(block), block.shape[1], packing_of(block).step, nodes, window)
    if matrix is None and jet_length_of(block) == block.shape[2]:
        return np.asarray(block).reshape(-1, *block.shape[2:]), pixels
    scratch = getattr(block, "scratch", {})
    made = scratch.get(_Made)
    if made is None or made.matrix is not matrix:
        made = scratch[_Made] = _Made(block, matrix)
    return made.jets, made.rows_of(block, pixels)


class _Made:
    """A block's jets, joined and mapped as they are first needed. All clients then share them."""

    def __init__(self, block: np.ndarray, matrix: np.ndarray | None) -> None:
        pixels = block.shape[0] * block.shape[1]
        self.matrix, self.jets = matrix, lanes.empty(pixels, jet_length_of(block))
        self._rows, self._count = np.full(pixels, -1), 0

    def rows_of(self, block: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        new = np.flatnonzero(np.bincount(pixels[self._rows[pixels] < 0]))
        self._rows[new] = self._count + np.arange(len(new))
        for first in range(0, len(new), _PIXELS_AT_ONCE):
            y, x = np.divmod(new[first : first + _PIXELS_AT_ONCE], block.shape[1])
            jets = jets_at(np.column_stack([x, y]) * packing_of(block).step, block)
            target = self.jets[self._count : self._count + len(jets)]
            if self.matrix is None:
                target[:] = jets
            else:
                _multiply(self.matrix, jets, target)
            self._count += len(jets)
        return self._rows[pixels]


@kernel
def _pixels(
    height: int, width: int, step: int, nodes: np.ndarray, window: np.ndarray
) -> np.ndarray:
    pixels = np.empty((len(window), len(nodes)), np.int64)
    xs, ys = nodes[:, 0].copy(), nodes[:, 1].copy()  # In order, so that the loop is vectorised.
    halving = step - 1  # A shift is far quicker than a division.
    for place in range(len(window)):
        dx, dy = window[place, 0], window[place, 1]
        for node in range(len(nodes)):
            x, y = (xs[node] + dx) >> halving, (ys[node] + dy) >> halving
            pixels[place, node] = min(max(y, 0), height - 1) * width + min(max(x, 0), width - 1)
    return pixels


@kernel
def _multiply(matrix: np.ndarray, jets: np.ndarray, mapped: np.ndarray) -> None:
    """Four jets by four rows at a time."""
    count, length, _ = jets.shape
    for first in range(0, count, 4):
        group = four_from(first, count, length)
        for top in range(0, length, 4):
            rows = four_from(top, length, length)
            sums = dot_products_with(jets, group, matrix, rows, min(top + 4, length))
            for down in range(4):
                for across in range(4):
                    row = min(top + down, length - 1)
                    store(mapped, group[across] + row, sums[down][across])


@register_jitable(forceinline=True, _nrt=False)
def four_from(first: int, count: int, step: int) -> tuple[int, int, int, int]:
    """Four numbers under `count`, times `step`. The last fills a short group."""
    last = count - 1
    return (
        first * step,
        min(first + 1, last) * step,
        min(first + 2, last) * step,
        min(first + 3, last) * step,
    )


@kernel
def _gather(source: np.ndarray, rows: np.ndarray, wanted: np.ndarray, jets: np.ndarray) -> None:
    for node in range(rows.shape[1]):
        for reference in range(len(rows)):
            for column in range(len(wanted)):
                lane, row = np.uint64(wanted[column]), np.uint64(rows[reference, node, column])
                for m in range(source.shape[1]):
                    jets[reference, node, m, column] = source[row, m, lane]
