"""A photo's face on the canvas."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from egm_studio.faces.records import Eyes, Photo

EyesFrom = Literal["annotation", "found", "set mean", "as is", "none"]


@dataclass(frozen=True, eq=False)
class Face:
    """`pixels` is (112, 92) times the scale; `inside` is False where it repeats the photo's edge.

    `to_photo` (2, 3) takes a canvas point (x, y, 1) to the upright photo, whose (width, height) is
    `size`. If no face was found, `eyes` is None and `pixels` is only the resized photo, to be shown
    but never matched. `confidence` runs from 0 to 1, `fingerprint` is a hash of the file's bytes
    and `pixel_hash` one of its decoded image. `warning` says why supplied eyes were not used.
    """

    photo: Photo
    pixels: NDArray[np.uint8]
    inside: NDArray[np.bool_]
    to_photo: NDArray[np.float64]
    size: tuple[int, int]
    eyes: Eyes | None
    eyes_from: EyesFrom
    confidence: float
    fingerprint: str
    pixel_hash: str
    warning: str = ""
