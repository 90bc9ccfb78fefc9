"""Propose places where a face may be, with the LBP cascade that ships with scikit-image.

The cascade is run here and not by scikit-image because a window that passes most of its stages is
still worth a look: those are the turned, shadowed and bespectacled faces.
"""

import cmath
import math
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from egm_studio.compiled import kernel
from egm_studio.faces.eye_patches import Floats, Points, Sums, sample, summed_area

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


def propose(
    sums: Sums, eye_distances: list[float], most: int
) -> tuple[Points, NDArray[np.float64]]:
    """Up to `most` poses of about these sizes, and the cascade's support for each, best first."""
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
    # Found without importing scikit-image, which takes longer than finding a set's eyes.
    package = find_spec("skimage")
    assert package and package.origin
    file = Path(package.origin).parent / "data" / "lbpcascade_frontalface_opencv.xml"
    root = ElementTree.parse(file)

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
    patch = sample(photo, centre, step, 1j * step, 2 * half_y + _WINDOW, 2 * half_x + _WINDOW)
    # Patterns compare sums, so stretching a dim photo only saves it from rounding.
    sums = summed_area((patch * (255 / max(patch.max(), 1.0))).astype(np.uint8))
    flat, stride = sums.ravel(), sums.shape[1]
    places = np.empty((2 * half_y + 1) * (half_x + 1), np.complex128)
    passed = np.empty(len(places), np.int64)
    found = 0
    for y in range(2 * half_y + 1):
        for x in range(y % 2, 2 * half_x + 1, 2):
            offset = turn * complex(x - half_x, y - half_y)
            if abs(offset.real) > reach[0] or abs(offset.imag) > reach[1]:
                continue
            stage = stump = 0
            while stage < len(stage_ends):
                total = 0.0
                while stump < stage_ends[stage]:
                    corner = (y + blocks[stump, 1]) * stride + x + blocks[stump, 0]
                    pattern = _pattern(flat, corner, blocks[stump, 2], blocks[stump, 3] * stride)
                    total += votes[stump, pattern]
                    stump += 1
                if total < stage_thresholds[stage]:
                    break
                stage += 1
            if stage >= _LEAST_STAGES:
                places[found], passed[found] = centre + abs(step) * offset, stage
                found += 1
    return places[:found].copy(), passed[:found].copy()


@kernel
def _pattern(sums: Sums, corner: int, right: int, down: int) -> np.uint8:
    """Which of 8 blocks are as bright as the one that they surround, clockwise from top left."""
    middle = _block(sums, corner + right + down, right, down)
    pattern = 0
    for x, y in ((0, 0), (1, 0), (2, 0), (2, 1), (2, 2), (1, 2), (0, 2), (0, 1)):
        pattern = 2 * pattern + (_block(sums, corner + x * right + y * down, right, down) >= middle)
    return np.uint8(pattern)


@kernel
def _block(sums: Sums, corner: int, right: int, down: int) -> int:
    upper = sums[np.uint64(corner + right)] - sums[np.uint64(corner)]
    return sums[np.uint64(corner + down + right)] - sums[np.uint64(corner + down)] - upper


@kernel
def _merge(
    poses: Points, support: NDArray[np.float64], most: int
) -> tuple[Points, NDArray[np.float64]]:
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
    merged_support = np.empty(len(merged))
    for i in range(len(merged)):
        group = int(weights.argmax())
        merged_support[i], weights[group] = weights[group], 0
        for eye in range(2):
            merged[i, eye] = totals[group, eye] / merged_support[i]
    return merged, merged_support
