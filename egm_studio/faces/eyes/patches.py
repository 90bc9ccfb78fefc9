"""Cut patches from a photo at any size and angle, and describe them by their gradients.

Points are complex numbers x + iy. A *pose* is a guess at a face: a row of its two eyes. *Face
units* put the eyes at -0.5 and +0.5, with the chin towards +i.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from egm_studio.compiled import kernel

Points = NDArray[np.complex128]
Floats = NDArray[np.float32]
Sums = NDArray[np.int32]

_CELL = 4
_DIRECTIONS = 8


@dataclass(frozen=True)
class View:
    """A square of `cells` x `cells` histograms, `span` face units wide, about `centre`."""

    centre: complex
    span: float
    cells: int

    def describe(self, sums: Sums, poses: Points, mirrored: bool = False) -> Floats:
        """One row of features a pose. A mirrored view shows the second eye in the first's place."""
        middle, axis = poses.mean(axis=1), poses[:, 1] - poses[:, 0]
        hand = -1 if mirrored else 1
        centres = middle + axis * complex(hand * self.centre.real, self.centre.imag)
        step = axis * self.span / (self.cells * _CELL)
        return _describe(sums, centres, hand * step, 1j * step, self.cells)


@kernel
def summed_area(grey: NDArray[np.uint8]) -> Sums:
    """`sums[y, x]` is the sum of `grey[:y, :x]`. Exact up to 8 megapixels."""
    height, width = grey.shape
    sums = np.zeros((height + 1, width + 1), np.int32)
    for y in range(height):
        row = 0
        for x in range(width):
            row += grey[y, x]
            sums[y + 1, x + 1] = sums[y, x + 1] + row
    return sums


@kernel
def sample(
    sums: Sums, centre: complex, across: complex, down: complex, height: int, width: int
) -> Floats:
    """A patch whose pixels lie `across` and `down` apart, each the mean of a box of that size.

    This needs no pyramid against aliasing, and a box of one pixel is bilinear interpolation.
    Edges are replicated.
    """

    def sum_to(x: float, y: float) -> float:
        # Unsigned indices spare numba its test for negative ones.
        left, top, one = np.uint32(x), np.uint32(y), np.uint32(1)
        right, bottom = left + one, top + one
        upper = sums[top, left] + (x - left) * (sums[top, right] - sums[top, left])
        lower = sums[bottom, left] + (x - left) * (sums[bottom, right] - sums[bottom, left])
        return upper + (y - top) * (lower - upper)

    rows, columns = sums.shape[0] - 1, sums.shape[1] - 1
    box = min(max(abs(across), 1.0), min(rows, columns) - 0.01)
    last_x, last_y, per_area = columns - box - 0.001, rows - box - 0.001, 1 / (box * box)
    first = centre - (across * (width - 1) + down * (height - 1) + (box - 1) * (1 + 1j)) / 2
    patch = np.empty((height, width), np.float32)
    for row in range(height):
        start = first + down * row
        for column in range(width):
            x = min(max(start.real + across.real * column, 0.0), last_x)
            y = min(max(start.imag + across.imag * column, 0.0), last_y)
            total = (
                sum_to(x + box, y + box) - sum_to(x, y + box) - sum_to(x + box, y) + sum_to(x, y)
            )
            patch[row, column] = max(total * per_area, 0.0)
    return patch


@kernel
def _describe(sums: Sums, centres: Points, across: Points, down: Points, cells: int) -> Floats:
    features = np.empty((len(centres), cells, cells, _DIRECTIONS), np.float32)
    side = cells * _CELL + 2
    for i in range(len(centres)):
        patch = sample(sums, centres[i], across[i], down[i], side, side)
        _normalise(_histograms(np.sqrt(patch + np.float32(1)), cells), features[i])
    return features.reshape(len(centres), cells * cells * _DIRECTIONS)


@kernel
def _histograms(patch: Floats, cells: int) -> Floats:
    """Gradient strength by cell and direction, with a border of one cell for the spill.

    A gradient is split between the nearest axis and diagonal, and between the four nearest cells.
    """
    histograms = np.zeros((cells + 2, cells + 2, _DIRECTIONS), np.float32)
    line = np.empty((cells + 2, _DIRECTIONS), np.float32)
    for y in range(cells * _CELL):
        line[:] = 0
        for x in range(cells * _CELL):
            dx = patch[y + 1, x + 2] - patch[y + 1, x]
            dy = patch[y + 2, x + 1] - patch[y, x + 1]
            straight, slanted = abs(abs(dx) - abs(dy)), 1.41421 * min(abs(dx), abs(dy))
            axis = np.uint32(dx < 0) if abs(dx) > abs(dy) else np.uint32(2 + (dy < 0))
            diagonal = np.uint32(4 + (dx < 0) + 2 * (dy < 0))
            place = (x + 0.5) / _CELL + 0.5
            cell = np.uint32(place)
            share, following = place - cell, cell + np.uint32(1)
            line[cell, axis] += (1 - share) * straight
            line[following, axis] += share * straight
            line[cell, diagonal] += (1 - share) * slanted
            line[following, diagonal] += share * slanted
        place = (y + 0.5) / _CELL + 0.5
        row, lower = int(place), np.float32(place % 1)
        for column in range(cells + 2):
            for direction in range(_DIRECTIONS):
                strength = line[column, direction]
                histograms[row, column, direction] += strength - lower * strength
                histograms[row + 1, column, direction] += lower * strength
    return histograms


@kernel
def _normalise(histograms: Floats, features: Floats) -> None:
    """Divide each cell by its neighbourhood's strength, so that a cheek in shadow counts too."""
    cells = len(features)
    strength, total = np.zeros((cells + 2, cells + 2), np.float32), np.float32(0)
    for y in range(cells + 2):
        for x in range(cells + 2):
            for direction in range(_DIRECTIONS):
                strength[y, x] += histograms[y, x, direction]
            total += strength[y, x]
    # Not `mean`, whose compiled form would import SciPy's linear algebra.
    floor = 0.15 * np.float32(total / strength.size) + 0.1
    for y in range(cells):
        for x in range(cells):
            around = 3.0 * strength[y + 1, x + 1]
            for dy in range(3):
                for dx in range(3):
                    around += strength[y + dy, x + dx]
            gain = np.float32(_DIRECTIONS / (around / 12 + floor))
            for direction in range(_DIRECTIONS):
                value = histograms[y + 1, x + 1, direction] * gain
                features[y, x, direction] = math.sqrt(value) - 0.75
