"""The regions of the aligned face, and how one face is given another's."""

from functools import lru_cache

import numpy as np

from egm_studio.engine.samples import FACE_HEIGHT, FACE_MIDDLE, FACE_WIDTH
from egm_studio.errors import InputError
from egm_studio.study.shapes import Stroke, covered

REGIONS = {
    "hair": "hair and forehead",
    "eyes": "eyes and glasses",
    "nose": "nose",
    "cheeks": "cheeks",
    "mouth": "mouth and beard",
    "background": "background",
}
"""Each name with its title. They divide the face among them."""

Region = str | tuple[Stroke, ...]
"""One of `REGIONS`, or the strokes of a painted one."""

# In pixels of the 92x112 face, whose eyes lie at y = 48.
_BROWS_TOP, _EYES_BOTTOM, _NOSE_BOTTOM, _NOSE_HALF_WIDTH = 35, 60, 75, 12
_FEATHER = 1.5


def region_of(points: np.ndarray) -> np.ndarray:
    """The index into `REGIONS` of each of `points` (..., 2) on the 92x112 face."""
    aside, y = np.abs(points[..., 0] - FACE_MIDDLE[0]), points[..., 1]
    is_outside = (aside / 40) ** 2 + (np.maximum(y - 62, 0) / 54) ** 2 > 1
    first_that_holds = {
        "hair": y < _BROWS_TOP,
        "background": is_outside,
        "eyes": y < _EYES_BOTTOM,
        "mouth": y >= _NOSE_BOTTOM,
        "nose": aside <= _NOSE_HALF_WIDTH,
    }
    numbers = [list(REGIONS).index(name) for name in (*first_that_holds, "cheeks")]
    return np.select(list(first_that_holds.values()), numbers[:-1], numbers[-1])


@lru_cache(maxsize=64)
def region_pixels(region: Region, scale: int = 1) -> np.ndarray:
    """(112·scale, 92·scale), true in the region."""
    if isinstance(region, str):
        y, x = np.indices((FACE_HEIGHT * scale, FACE_WIDTH * scale)) / scale
        return region_of(np.stack([x, y], -1)) == list(REGIONS).index(region)
    pixels = np.any([covered(stroke, scale) for stroke in region], axis=0)
    if not pixels.any():
        raise InputError("The painted region covers no part of the face")
    return pixels


def swapped(face: np.ndarray, donor: np.ndarray, region: Region) -> np.ndarray:
    """`face` with the `donor`'s region, feathered in and as bright as the face along its edge."""
    share, edge = _feathered(region, face.shape[1] // FACE_WIDTH)
    gain = (face.take(edge).mean() + 1) / (donor.take(edge).mean() + 1) if len(edge) else 1
    return face + share * (np.minimum(donor * np.float32(gain), 255) - face)


@lru_cache(maxsize=64)
def _feathered(region: Region, scale: int) -> tuple[np.ndarray, np.ndarray]:
    """The donor's share in each pixel, and the flat indices of the pixels just outside."""
    from scipy.ndimage import gaussian_filter  # Slow to import, so the window paints first.

    pixels = region_pixels(region, scale)
    share = gaussian_filter(pixels.astype(np.float32), _FEATHER * scale)
    return share / share.max(), np.flatnonzero(~pixels & (share > 0.01))
