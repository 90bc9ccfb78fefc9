"""Bring a photo onto the face canvas: by its eyes, or as it is."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from egm_studio.errors import InputError
from egm_studio.faces.records import Eyes

WIDTH, HEIGHT = 92, 112
CANVAS_EYES: Eyes = ((29.0, 48.0), (63.0, 48.0))

DOUBTFUL = 0.5
"""Found eyes with a confidence below this deserve a look."""

# Photo pixels per canvas pixel above which interpolation alone would alias visibly.
_ALIASING_STEP = 1.25


@dataclass(frozen=True, eq=False)
class Aligned:
    """A face on the canvas, `scale` times (HEIGHT, WIDTH).

    `inside` is False where `pixels` only repeats the photo's edge. `to_photo` (2, 3) takes a canvas
    point (x, y, 1) to the photo's (x, y).
    """

    pixels: NDArray[np.uint8]
    inside: NDArray[np.bool_]
    to_photo: NDArray[np.float64]


def align_by_eyes(grey: NDArray[np.uint8], eyes: Eyes, scale: int = 1) -> Aligned:
    """Turn, resize and shift `grey` so that its `eyes` land on `scale` times CANVAS_EYES."""
    first, second = (complex(*eye) for eye in eyes)
    if not 0 < abs(second - first) < math.inf:
        raise InputError("The eyes must be two different points.")
    target_first, target_second = (scale * complex(*eye) for eye in CANVAS_EYES)
    step = (second - first) / (target_second - target_first)
    origin = first - step * target_first
    to_photo = np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])
    shape = (HEIGHT * scale, WIDTH * scale)
    return Aligned(_resample(grey, step, origin, shape), _inside(grey, to_photo, shape), to_photo)


def fit_as_is(grey: NDArray[np.uint8], scale: int = 1) -> Aligned:
    """Stretch the whole of an already aligned image over the canvas."""
    resized = Image.fromarray(grey).resize(
        (WIDTH * scale, HEIGHT * scale), Image.Resampling.BICUBIC
    )
    step_x, step_y = grey.shape[1] / resized.width, grey.shape[0] / resized.height
    to_photo = np.array([[step_x, 0, (step_x - 1) / 2], [0, step_y, (step_y - 1) / 2]])
    pixels = np.array(resized)
    return Aligned(pixels, np.ones(pixels.shape, bool), to_photo)


def _resample(
    grey: NDArray[np.uint8], step: complex, origin: complex, shape: tuple[int, int]
) -> NDArray[np.uint8]:
    """Read canvas point z = x + iy from `grey` at `origin + step * z`."""
    height, width = shape
    # Pillow counts from the corner of the first pixel, not from its centre.
    origin += (0.5 + 0.5j) * (1 - step)
    corners = [origin + step * complex(x, y) for x in (0, width) for y in (0, height)]
    shrink = abs(step) if abs(step) > _ALIASING_STEP else 1.0
    rows, row_window, top, step_y = _cover([z.imag for z in corners], grey.shape[0], shrink)
    columns, column_window, left, step_x = _cover([z.real for z in corners], grey.shape[1], shrink)
    part = grey[rows, columns]
    if shrink > 1:
        size = (math.ceil(part.shape[1] / shrink), math.ceil(part.shape[0] / shrink))
        part = np.asarray(Image.fromarray(part).resize(size, Image.Resampling.BICUBIC))
    padded = part.take(row_window, axis=0, mode="clip").take(column_window, axis=1, mode="clip")
    across = (step.real / step_x, -step.imag / step_x, (origin.real - left) / step_x)
    down = (step.imag / step_y, step.real / step_y, (origin.imag - top) / step_y)
    warped = Image.fromarray(padded).transform(
        (width, height), Image.Transform.AFFINE, across + down, Image.Resampling.BICUBIC
    )
    return np.array(warped)


def _cover(
    corners: list[float], length: int, shrink: float
) -> tuple[slice, NDArray[np.int64], float, float]:
    """Plan one axis, so that work and memory follow the face's size and not the photo's.

    Returns the part of the photo to shrink; the indices into the shrunken part (some out of range)
    of a window over `corners`; and where that window starts and its pixel size, in photo pixels.
    """
    low, high = min(corners) - 3 * shrink, max(corners) + 3 * shrink
    start = min(max(math.floor(low), 0), length - 1)
    stop = min(max(math.ceil(high), start + 1), length)
    count = math.ceil((stop - start) / shrink)
    step = (stop - start) / count if count > 1 else shrink
    first, last = math.floor((low - start) / step), math.ceil((high - start) / step)
    return slice(start, stop), np.arange(first, last), start + first * step, step


def _inside(
    grey: NDArray[np.uint8], to_photo: NDArray[np.float64], shape: tuple[int, int]
) -> NDArray[np.bool_]:
    x, y = np.arange(shape[1], dtype=np.float32), np.arange(shape[0], dtype=np.float32)[:, None]
    inside = np.ones(shape, bool)
    for (per_x, per_y, offset), length in zip(to_photo.tolist(), grey.shape[::-1], strict=True):
        inside &= np.abs(per_x * x + (per_y * y + (offset - (length - 1) / 2))) <= length / 2
    return inside
