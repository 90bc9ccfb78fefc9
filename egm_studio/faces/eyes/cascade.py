"""Propose places where a face may be, with the LBP cascade that ships with scikit-image.

The cascade is run here and not by scikit-image because a window that passes most of its stages is
still worth a look: those are the turned, shadowed and bespectacled faces.
"""

import cmath
import math
from functools import cache
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from skimage.data import lbp_frontal_face_cascade_filename

from egm_studio.compiled import kernel
from egm_studio.faces.eyes.patches import Floats, Points, Sums

_WINDOW = 24
# Where the eyes are in a window that fires, from its centre: the mean over the sample's faces.
_WINDOW_EYES = np.array([-4.6 - 2.2j, 4.6 - 2.2j])
_TILTS = tuple(math.radians(degrees) for degrees in (-22, 0, 22))
# How far a window's centre stays from the photo's edge, in window pixels.
_MARGIN = 6
_LEAST_STAGES = 7


class _Cascade(NamedTuple):
    stage_ends: NDArray[np.int64]
    stage_thresholds: NDArray[np.float64]
    blocks: NDArray[np.int64]  # (stumps, 4): x, y, width and height of the first of 3 x 3 blocks
    votes: Floats  # (stumps, 256), by the blocks' binary pattern


def propose(sums: Sums, eye_distances: list[float], most: int) -> Points:
    """Up to `most` poses of about these sizes, those with the cascade's strongest support first."""
    height, width = sums.shape[0] - 1, sums.shape[1] - 1
    centre = complex(width - 1, height - 1) / 2
    cascade = _cascade()
    poses, stages = [], []
    for eye_distance in eye_distances:
        size = eye_distance / abs(_WINDOW_EYES[1] - _WINDOW_EYES[0])
        reach = (max(width / size / 2 - _MARGIN, 2.0), max(height / size / 2 - _MARGIN, 2.0))
        for tilt in _TILTS:
            places, passed = _scan(sums, centre, cmath.rect(size, tilt), reach, *cascade)
            poses.append(places[:, None] + cmath.rect(size, tilt) * _WINDOW_EYES)
            stages.append(passed)
    support = 1.35 ** (np.concatenate(stages) - len(cascade.stage_ends))
    order = np.argsort(-support, kind="stable")
    return _merge(np.concatenate(poses)[order], support[order], most)


@cache
def _cascade() -> _Cascade:
    root = ElementTree.parse(lbp_frontal_face_cascade_filename())

    def numbers(tag: str) -> NDArray[np.float64]:
        return np.array([str(node.text).split() for node in root.iterfind(f".//{tag}")], float)

    stumps, leaves = numbers("internalNodes").astype(np.int64), numbers("leafValues")
    patterns = np.arange(256)
    takes_first = (stumps[:, 3 + patterns // 32] >> (patterns % 32)) & 1
    return _Cascade(
        np.cumsum(numbers("stages/_/maxWeakCount").astype(np.int64)),
        numbers("stageThreshold").ravel(),
        numbers("rect").astype(np.int64)[stumps[:, 2]],
        np.ascontiguousarray(np.where(takes_first, leaves[:, :1], leaves[:, 1:]), np.float32),
    )


@kernel
def _scan(
    photo: Sums,
    centre: complex,
    step: complex,
    reach: tuple[float, float],
    stage_ends: NDArray[np.int64],
    stage_thresholds: NDArray[np.float64],
    blocks: NDArray[np.int64],
    votes: Floats,
) -> tuple[Points, NDArray[np.int64]]:
    """Centres of the promising windows at one size and tilt, and the stages that each passed.

    `reach` bounds the centres along the photo's axes, in window pixels from its `centre`.
    """
    turn = step / abs(step)
    half_x = int(reach[0] * abs(turn.real) + reach[1] * abs(turn.imag))
    half_y = int(reach[0] * abs(turn.imag) + reach[1] * abs(turn.real))
    sums = _turned(photo, centre, step, 2 * half_y + _WINDOW, 2 * half_x + _WINDOW)
    flat, stride = sums.ravel(), sums.shape[1]

    # Nested functions are inlined. Separate kernels would count references to `flat` at each call.
    def block(corner: int, right: int, down: int) -> int:
        upper = flat[np.uint64(corner + right)] - flat[np.uint64(corner)]
        return flat[np.uint64(corner + down + right)] - flat[np.uint64(corner + down)] - upper

    def pattern(corner: int, right: int, down: int) -> np.uint8:
        """Which of 8 blocks are as bright as the one in their midst, clockwise from top left."""
        middle = block(corner + right + down, right, down)
        return np.uint8(
            128 * (block(corner, right, down) >= middle)
            + 64 * (block(corner + right, right, down) >= middle)
            + 32 * (block(corner + 2 * right, right, down) >= middle)
            + 16 * (block(corner + 2 * right + down, right, down) >= middle)
            + 8 * (block(corner + 2 * right + 2 * down, right, down) >= middle)
            + 4 * (block(corner + right + 2 * down, right, down) >= middle)
            + 2 * (block(corner + 2 * down, right, down) >= middle)
            + (block(corner + down, right, down) >= middle)
        )

    places = np.empty((half_y + 1) * (half_x + 1), np.complex128)
    passed = np.empty(len(places), np.int64)
    found = 0
    for y in range(0, 2 * half_y + 1, 2):
        for x in range(0, 2 * half_x + 1, 2):
            offset = turn * complex(x - half_x, y - half_y)
            if abs(offset.real) > reach[0] or abs(offset.imag) > reach[1]:
                continue
            stage = stump = 0
            while stage < len(stage_ends):
                total = 0.0
                while stump < stage_ends[stage]:
                    corner = (y + blocks[stump, 1]) * stride + x + blocks[stump, 0]
                    right, down = blocks[stump, 2], blocks[stump, 3] * stride
                    total += votes[stump, pattern(corner, right, down)]
                    stump += 1
                if total < stage_thresholds[stage]:
                    break
                stage += 1
            if stage >= _LEAST_STAGES:
                places[found], passed[found] = centre + abs(step) * offset, stage
                found += 1
    return places[:found].copy(), passed[:found].copy()


@kernel
def _turned(photo: Sums, centre: complex, step: complex, height: int, width: int) -> Sums:
    """Summed areas of a turned and shrunken photo, from boxes of whole pixels.

    The cascade only compares blocks, so it can do without `patches.sample`'s costly precision.
    """
    box = np.uint32(max(abs(step) + 0.5, 1))
    last_x, last_y = float(photo.shape[1] - 1 - box), float(photo.shape[0] - 1 - box)
    first = centre - step * complex(width - 1, height - 1) / 2 + (1 - box / 2) * (1 + 1j)
    gain = 4 / float(box * box)  # Two more bits, for dim photos.
    sums = np.zeros((height + 1, width + 1), np.int32)
    for row in range(height):
        start, total = first + 1j * step * row, 0
        for column in range(width):
            x = np.uint32(max(min(start.real + step.real * column, last_x), 0.0))
            y = np.uint32(max(min(start.imag + step.imag * column, last_y), 0.0))
            area = photo[y + box, x + box] - photo[y + box, x] - photo[y, x + box] + photo[y, x]
            total += int(area * gain)
            sums[row + 1, column + 1] = sums[row, column + 1] + total
    return sums


@kernel
def _merge(poses: Points, support: NDArray[np.floating], most: int) -> Points:
    """Average the poses (best first) that lie near a better one; keep the best supported groups."""
    leaders = np.empty((4 * most, 2), np.complex128)
    totals = np.zeros((4 * most, 2), np.complex128)
    weights = np.zeros(4 * most)
    groups = 0
    for i in range(len(poses)):
        near = 0.45 * abs(poses[i, 1] - poses[i, 0])
        group = 0
        while group < groups and (
            abs(poses[i, 0] - leaders[group, 0]) > near
            or abs(poses[i, 1] - leaders[group, 1]) > near
        ):
            group += 1
        if group < len(leaders):
            for eye in range(2):
                if group == groups:
                    leaders[group, eye] = poses[i, eye]
                totals[group, eye] += support[i] * poses[i, eye]
            weights[group] += support[i]
            groups = max(groups, group + 1)
    merged = np.empty((min(groups, most), 2), np.complex128)
    for i in range(len(merged)):
        group = int(weights.argmax())
        for eye in range(2):
            merged[i, eye] = totals[group, eye] / weights[group]
        weights[group] = 0
    return merged
