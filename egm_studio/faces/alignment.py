"""Bring a photo onto the face canvas: by its eyes, or as it is."""

import math
from collections.abc import Callable, Sequence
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

SHADOW_STEPS = 8
_DEEP_SHADOW, _SHADOWED_SHARE = 16, 0.05  # A grey level, and a share of the face.

# Photo pixels per canvas pixel above which interpolation alone would alias visibly.
_ALIASING_STEP = 1.25


@dataclass(frozen=True, eq=False)
class Aligned:
    """A face on the canvas, `scale` times (HEIGHT, WIDTH).

    `inside` is False where `pixels` only repeats the photo's edge. `to_photo` (2, 3) takes a canvas
    point (x, y, 1) to the photo's (x, y). A face in deep shadow also has `shadows`: its dark values
    in `SHADOW_STEPS` to a grey level, as averaging a photo's pixels gives finer shades than it has.
    """

    pixels: NDArray[np.uint8]
    inside: NDArray[np.bool_]
    to_photo: NDArray[np.float64]
    shadows: NDArray[np.uint8] | None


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
    pixels, shadows = _shaded(grey, lambda photo: _resample(photo, step, origin, shape))
    return Aligned(pixels, _inside(grey, to_photo, shape), to_photo, shadows)


def fit_as_is(grey: NDArray[np.uint8], scale: int = 1) -> Aligned:
    """Stretch the whole of an already aligned image over the canvas."""
    size, bicubic = (WIDTH * scale, HEIGHT * scale), Image.Resampling.BICUBIC
    pixels, shadows = _shaded(
        grey, lambda photo: np.array(Image.fromarray(photo).resize(size, bicubic))
    )
    to_photo = stretching(size, grey.shape[::-1])[:2]
    return Aligned(pixels, np.ones(pixels.shape, bool), to_photo, shadows)


def stretching(size: Sequence[int], other: Sequence[int]) -> NDArray[np.float64]:
    """(3, 3): takes (x, y, 1) in an image of `size` (width, height) to it resized to `other`."""
    x, y = other[0] / size[0], other[1] / size[1]
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def _shaded(
    grey: NDArray[np.uint8], onto_canvas: Callable[[NDArray[np.uint8]], NDArray[np.uint8]]
) -> tuple[NDArray[np.uint8], NDArray[np.uint8] | None]:
    """`Aligned.pixels` and `Aligned.shadows`."""
    pixels = onto_canvas(grey)
    height, width = pixels.shape
    if np.mean(pixels[height // 3 :, width // 4 : -width // 4] < _DEEP_SHADOW) < _SHADOWED_SHARE:
        return pixels, None
    return pixels, onto_canvas(np.minimum(grey, 255 // SHADOW_STEPS) * np.uint8(SHADOW_STEPS))


def _resample(
    grey: NDArray[np.uint8], step: complex, origin: complex, shape: tuple[int, int]
) -> NDArray[np.uint8]:
    """Read canvas point z = x + iy from `grey` at `origin + step * z`."""
    from skimage.transform import warp  # Slow to import, so the window paints first.

    height, width = shape
    corners = [origin + step * complex(x, y) for x in (0, width) for y in (0, height)]
    shrink = abs(step) if abs(step) > _ALIASING_STEP else 1.0
    rows = _under([z.imag for z in corners], 4 * shrink, grey.shape[0])
    columns = _under([z.real for z in corners], 4 * shrink, grey.shape[1])
    part = small = grey[rows, columns]
    if shrink > 1:
        size = (math.ceil(part.shape[1] / shrink), math.ceil(part.shape[0] / shrink))
        small = np.asarray(Image.fromarray(part).resize(size, Image.Resampling.BICUBIC))
    x, y = origin.real - columns.start, origin.imag - rows.start
    to_part = np.array([[step.real, -step.imag, x], [step.imag, step.real, y], [0, 0, 1]])
    to_small = stretching(part.shape[::-1], small.shape[::-1]) @ to_part
    warped = warp(1.0 * small, to_small, output_shape=shape, order=3, mode="edge", clip=False)
    # Processors differ in a float's last bits, which must not decide where an exact half goes.
    return (warped + 0.500001).clip(0, 255).astype(np.uint8)


def _under(corners: list[float], margin: float, length: int) -> slice:
    """The pixels of one axis that the canvas needs, so that work follows the face's size."""
    start = min(max(math.floor(min(corners) - margin), 0), length - 1)
    return slice(start, min(max(math.ceil(max(corners) + margin), start + 1), length))


def _inside(
    grey: NDArray[np.uint8], to_photo: NDArray[np.float64], shape: tuple[int, int]
) -> NDArray[np.bool_]:
    x, y = np.arange(shape[1], dtype=np.float32), np.arange(shape[0], dtype=np.float32)[:, None]
    inside = np.ones(shape, bool)
    for (per_x, per_y, offset), length in zip(to_photo.tolist(), grey.shape[::-1], strict=True):
        inside &= np.abs(per_x * x + (per_y * y + (offset - (length - 1) / 2))) <= length / 2
    return inside
