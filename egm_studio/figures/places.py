"""Places on the aligned face, in words. Left and right are those of the picture."""

import numpy as np

from egm_studio.engine.samples import FACE_MIDDLE
from egm_studio.study.regions import REGIONS, region_of

# In pixels of the 92x112 face.
_MIDDLE_HALF_WIDTH, _MOUTH_HALF_WIDTH, _BROWS_BOTTOM, _MOUTH_BOTTOM = 8, 21, 43, 91


def place_name(point: np.ndarray, scale: int = 1) -> str:
    """Such as "the left cheek", for a point (x, y) of a face `scale` times the usual size."""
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
