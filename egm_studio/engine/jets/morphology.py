"""Multiscale dilation-erosion, MDLA's (1) to (3)."""

import math
from functools import cache

import numpy as np

from egm_studio.compiled import kernel
from egm_studio.engine._blocks import lanes
from egm_studio.engine._blocks.lanes import load, maximum, minimum, splat, store
from egm_studio.engine.jets.compute import JetType

MORPHOLOGICAL = JetType(
    lambda images, count, settings: dilation_erosion(images, settings.scales, settings.element),
    length=lambda settings: 2 * settings.scales + 1,
)


def dilation_erosion(images: np.ndarray, scales: int, element: str = "disc") -> np.ndarray:
    """Planes (H, W, 2 * scales + 1, lanes) of `images` (H, W, lanes), with edges replicated.

    The order is that of MDLA's (3): dilations from the widest down, the image, then erosions.
    `element` is the flat "disc" or the scaled "hemisphere" of MDLA's (1).
    """
    height, width, _ = images.shape
    planes = lanes.empty(height, width, 2 * scales + 1)
    peaks, pits = lanes.empty(2, height + 2 * scales, scales + 1)
    _dilate_and_erode(images, *_runs(scales, element), peaks, pits, planes)
    return planes


@cache
def _runs(scales: int, element: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each element as horizontal runs: where each radius's runs end, their places and heights.

    A hemisphere falls away from its middle, so it is the upper envelope of nested flat runs.
    """
    ends, places, heights = [0], [], []
    for radius in range(1, scales + 1):
        for dy in range(-radius, radius + 1):
            widest = math.isqrt(radius**2 - dy**2)
            for half_width in [widest] if element == "disc" else range(widest + 1):
                places.append((dy + scales) * (scales + 1) + half_width)
                depth = radius - math.sqrt(radius**2 - dy**2 - half_width**2)
                heights.append(0 if element == "disc" else -depth)
        ends.append(len(places))
    return np.array(ends, np.uint32), np.array(places, np.uint32), np.array(heights, np.float32)


@kernel
def _dilate_and_erode(
    images: np.ndarray,
    ends: np.ndarray,
    places: np.ndarray,
    heights: np.ndarray,
    peaks: np.ndarray,
    pits: np.ndarray,
    planes: np.ndarray,
) -> None:
    height, width, count, _ = planes.shape
    scales = count // 2
    for x in range(width):
        # The extremes of every run that is centred on this column.
        for padded_y in range(height + 2 * scales):
            row = min(max(padded_y - scales, 0), height - 1) * width
            peak = pit = load(images, row + x)
            for half_width in range(scales + 1):
                left = load(images, row + max(x - half_width, 0))
                right = load(images, row + min(x + half_width, width - 1))
                peak = maximum(peak, maximum(left, right))
                pit = minimum(pit, minimum(left, right))
                store(peaks, padded_y * (scales + 1) + half_width, peak)
                store(pits, padded_y * (scales + 1) + half_width, pit)
        for y in range(height):
            middle = (y * width + x) * count + scales
            store(planes, middle, load(images, y * width + x))
            for radius in range(1, scales + 1):
                dilated, eroded = splat(-np.inf), splat(np.inf)
                for run in range(ends[radius - 1], ends[radius]):
                    place = y * (scales + 1) + places[run]
                    dilated = maximum(dilated, load(peaks, place) + splat(heights[run]))
                    eroded = minimum(eroded, load(pits, place) - splat(heights[run]))
                store(planes, middle - radius, dilated)
                store(planes, middle + radius, eroded)
