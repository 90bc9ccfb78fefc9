"""A photo's face on the canvas."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from egm_studio.faces.alignment import SHADOW_STEPS
from egm_studio.faces.records import Eyes, Photo
from egm_studio.notebook import Cells, Tabled, picture

EyesFrom = Literal["annotation", "found", "set mean", "as is", "none"]
"""Only study files of version 1 hold "set mean"."""

SEVERAL_FACES = "it shows more than one face, and is left out until one is picked in Photos"


@dataclass(frozen=True)
class Reading:
    """What a photo gave when it was read. With `eyes_from` "as is", no eyes were looked for."""

    fingerprint: str
    eyes: Eyes | None = None
    eyes_from: EyesFrom = "as is"
    confidence: float = 1.0
    warning: str = ""


@dataclass(frozen=True)
class Sketch:
    """A hash of a photo's pixels, and the whole photo as a small square."""

    pixel_hash: str
    thumbnail: NDArray[np.uint8] = field(compare=False)


@dataclass(frozen=True, eq=False)
class Face(Tabled):
    """`pixels` is (112, 92) times the scale; `inside` is False where it repeats the photo's edge.

    `to_photo` (2, 3) takes a canvas point (x, y, 1) to the upright photo, whose (width, height) is
    `size`. If no face was found, `eyes` is None and `pixels` is only the resized photo, to be shown
    but never matched. `confidence` runs from 0 to 1, `fingerprint` is a hash of the file's bytes
    and `sketch` is what copies are known by. `warning` says why supplied eyes were not used, or
    that there are several equally good faces, whose eyes are then the `candidates`.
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
    sketch: Sketch | None = None
    warning: str = ""
    candidates: tuple[Eyes, ...] = ()
    shadows: NDArray[np.uint8] | None = None

    def unrounded(self) -> NDArray:
        """`pixels` with the finer shades of `Aligned.shadows`, wherever the two agree."""
        if self.shadows is None:
            return self.pixels
        finer = self.shadows / np.float32(SHADOW_STEPS)
        return np.where(np.abs(finer - self.pixels) < 1, finer, self.pixels)

    @property
    def identity(self) -> str:
        """The same for a file and for an array of its pixels, unlike the `fingerprint`."""
        return self.sketch.pixel_hash if self.sketch else self.fingerprint

    @property
    def reading(self) -> Reading:
        return Reading(self.fingerprint, self.eyes, self.eyes_from, self.confidence, self.warning)

    def __repr__(self) -> str:
        height, width = self.pixels.shape
        found = f"{width}x{height}" if self.eyes else self._lack
        return f"<Face of {self.photo.person} in {self.photo.path}: {found}>"

    @property
    def _lack(self) -> str:
        return "several faces" if self.candidates else "no face found"

    def _cells(self) -> Cells:
        eyes = " ".join(f"({x:.0f}, {y:.0f})" for x, y in self.eyes or ())
        return {
            "Face": picture(self.pixels),
            "Photo": self.photo.path,
            "Person": self.photo.person,
            "Eyes": eyes or self._lack,
            "From": self.eyes_from,
            "Warning": self.warning,
        }
