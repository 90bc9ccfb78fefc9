"""The named regions of the aligned face. They are fixed places, and every pixel is in one."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from egm_studio.engine.samples import FACE_HEIGHT, FACE_MIDDLE, FACE_WIDTH

_MIDDLE_HALF_WIDTH, _MOUTH_HALF_WIDTH, _BROWS_BOTTOM, _MOUTH_BOTTOM = 8, 21, 43, 91

REGIONS = ("hair", "forehead", "eyes", "nose", "cheeks", "mouth", "background")
"""The eyes include the brows, and the mouth the chin and beard."""

# In pixels of the 92x112 face, whose eyes lie at y = 48.
_BROWS_TOP, _EYES_BOTTOM, _NOSE_BOTTOM, _NOSE_HALF_WIDTH = 35, 60, 75, 12
_HAIRLINE = 32, 27  # The half axes of the ellipse above the brows that is skin in most photos.


@cache
def region_map(scale: int = 1) -> NDArray[np.intp]:
    """The index into `REGIONS` of each pixel (112·scale, 92·scale)."""
    y, x = np.indices((FACE_HEIGHT * scale, FACE_WIDTH * scale)) / scale
    aside = np.abs(x - FACE_MIDDLE[0])
    width, height = _HAIRLINE
    first_that_holds = {
        "hair": (y < _BROWS_TOP) & (np.hypot(aside / width, (_BROWS_TOP - y) / height) > 1),
        "forehead": y < _BROWS_TOP,
        "background": (aside / 40) ** 2 + (np.maximum(y - 62, 0) / 54) ** 2 > 1,
        "eyes": y < _EYES_BOTTOM,
        "mouth": y >= _NOSE_BOTTOM,
        "nose": aside <= _NOSE_HALF_WIDTH,
    }
    numbers = [REGIONS.index(name) for name in first_that_holds]
    return np.select(list(first_that_holds.values()), numbers, REGIONS.index("cheeks"))


def region_of(points: NDArray) -> NDArray[np.intp]:
    """The index into `REGIONS` for each of `points` (..., 2) on the 92x112 face."""
    pixels = np.clip(np.round(points).astype(int), 0, (FACE_WIDTH - 1, FACE_HEIGHT - 1))
    return region_map()[pixels[..., 1], pixels[..., 0]]


def region_mask(names: Iterable[str], scale: int = 1) -> NDArray[np.bool_]:
    """The pixels (112·scale, 92·scale) of these regions."""
    return np.isin(region_map(scale), [REGIONS.index(name) for name in names])


def region_shares(points: NDArray) -> NDArray[np.float64]:
    """The share of `points` (n, 2) on the 92x112 face that lies in each of `REGIONS`."""
    return np.bincount(region_of(points), minlength=len(REGIONS)) / len(points)


def place_name(point: np.ndarray, scale: int = 1) -> str:
    """Such as "the left cheek" (of the picture), for a point (x, y) of a face at `scale`."""
    x, y = standard = np.divide(point, scale)
    part, across = REGIONS[int(region_of(standard))], x - FACE_MIDDLE[0]
    side = "" if abs(across) <= _MIDDLE_HALF_WIDTH else "left " if across < 0 else "right "
    match part:
        case "hair":
            part = "hairline"
        case "background":
            part = "edge of the face"
        case "eyes" if not side:
            part = "bridge of the nose"
        case "eyes":
            part = "brow" if y < _BROWS_BOTTOM else "eye"
        case "mouth" if y > _MOUTH_BOTTOM:
            part = "jaw" if side else "chin"
        case "cheeks" | "mouth" if part == "cheeks" or abs(across) > _MOUTH_HALF_WIDTH:
            part = "cheek"
        case "forehead" | "nose" | "mouth" if side:
            part = f"side of the {part}"
    return f"the {side}{part}"


def place_names(points: np.ndarray, scale: int = 1) -> str:
    """Each place once, such as "the chin and the left eye"."""
    *first, last = dict.fromkeys(place_name(point, scale) for point in points)
    return f"{', '.join(first)} and {last}" if first else last
