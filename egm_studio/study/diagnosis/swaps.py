"""Giving one face a region of another."""

from functools import lru_cache

import numpy as np

from egm_studio.engine.samples import FACE_HEIGHT, FACE_MIDDLE, FACE_WIDTH
from egm_studio.errors import InputError
from egm_studio.study.choices.shapes import Stroke, covered
from egm_studio.study.regions import region_mask

SWAPPED = {
    "hair": "hair and forehead",
    "eyes": "eyes and glasses",
    "nose": "nose",
    "cheeks": "cheeks",
    "mouth": "mouth and beard",
    "background": "background",
}
"""Each region's name and title."""

Region = str | tuple[Stroke, ...]
"""One of `SWAPPED`, or the strokes of a painted one."""

_FEATHER = 1.5


@lru_cache(maxsize=64)
def region_pixels(region: Region, scale: int = 1) -> np.ndarray:
    """(112·scale, 92·scale), true in the region."""
    if isinstance(region, str):
        y, x = np.indices((FACE_HEIGHT * scale, FACE_WIDTH * scale)) / scale
        aside = np.abs(x - FACE_MIDDLE[0])
        # What is worn reaches past its region, and a graph may rest on the rim that a swap leaves.
        with_what_is_worn = {
            "hair": y < 38 + (aside / 16) ** 2,
            "eyes": (y >= 33) & (y < 65),
            "mouth": y > np.maximum(73 - (aside / 9) ** 2, 57),
        }
        return with_what_is_worn.get(region, region_mask([region], scale))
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
