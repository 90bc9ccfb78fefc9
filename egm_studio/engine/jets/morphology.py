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
    peaks, pits = lanes.empty(2, width + 2 * scales, scales + 1)
    _dilate_and_erode(images, *_runs(scales, element), element == "disc", peaks, pits, planes)
    return planes


@cache
def _runs(scales: int, element: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each element as pairs of upright runs: where each radius's end, their places and heights.

    A hemisphere falls away from its middle, so it is the upper envelope of nested flat runs.
    """
    ends, places, heights = [0], [], []
    for radius in range(1, scales + 1):
        for dx in range(radius + 1):
            tallest = math.isqrt(radius**2 - dx**2)
            for half_height in [tallest] if element == "disc" else range(tallest + 1):
                places.append(
                    [(scales + side * dx) * (scales + 1) + half_height for side in (-1, 1)]
                )
                depth = radius - math.sqrt(radius**2 - dx**2 - half_height**2)
                heights.append(0 if element == "disc" else -depth)
        ends.append(len(places))
    return np.array(ends, np.uint32), np.array(places, np.uint32), np.array(heights, np.float32)


@kernel
def _dilate_and_erode(
    images: np.ndarray,
    ends: np.ndarray,
    places: np.ndarray,
    heights: np.ndarray,
    is_flat: bool,
    peaks: np.ndarray,
    pits: np.ndarray,
    planes: np.ndarray,
) -> None:
    height, width, count, _ = planes.shape
    scales = count // 2
    for y in range(height):
        # The extremes of every run that is centred on this row.
        for padded_x in range(width + 2 * scales):
            x = min(max(padded_x - scales, 0), width - 1)
            peak = pit = load(images, y * width + x)
            for half_height in range(scales + 1):
                above = load(images, max(y - half_height, 0) * width + x)
                below = load(images, min(y + half_height, height - 1) * width + x)
                peak = maximum(peak, maximum(above, below))
                pit = minimum(pit, minimum(above, below))
                store(peaks, padded_x * (scales + 1) + half_height, peak)
                store(pits, padded_x * (scales + 1) + half_height, pit)
        for x in range(width):
            middle, column = (y * width + x) * count + scales, x * (scales + 1)
            store(planes, middle, load(images, y * width + x))
            for radius in range(1, scales + 1):
                dilated, eroded = splat(-np.inf), splat(np.inf)
                for run in range(ends[radius - 1], ends[radius]):
                    left, right = column + places[run, 0], column + places[run, 1]
                    peak = maximum(load(peaks, left), load(peaks, right))
                    pit = minimum(load(pits, left), load(pits, right))
                    if not is_flat:
                        peak, pit = peak + splat(heights[run]), pit - splat(heights[run])
                    dilated, eroded = maximum(dilated, peak), minimum(eroded, pit)
                store(planes, middle - radius, dilated)
                store(planes, middle + radius, eroded)
