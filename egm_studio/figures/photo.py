"""The original photo, so that a graph can be shown on it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from egm_studio.bundled import SAMPLE
from egm_studio.drawing.scene import Picture
from egm_studio.errors import InputError
from egm_studio.faces.face import Face
from egm_studio.faces.images import read_picture
from egm_studio.study.face_set import BORROWED
from egm_studio.study.learned import in_photo
from egm_studio.study.study import Study

_LONGEST_SIDE = 1200


@dataclass(frozen=True, eq=False)
class Photograph:
    """A photo, perhaps reduced, and the map (2, 3) to it from its aligned face."""

    picture: Picture
    from_face: np.ndarray

    @classmethod
    def read(cls, study: Study, face: Face, file: Path | None = None) -> "Photograph":
        """The photo of one of the study's faces, or of a face that came from another `file`."""
        path, data = face.photo.path, study.data
        if file is None and path.startswith(BORROWED):
            file = SAMPLE / path.removeprefix(BORROWED)
        try:
            source = file or data.loader.source(path)
            read = read_picture(source, _LONGEST_SIDE, data.loader.levels, colour=True)
        except InputError as error:
            raise InputError(f"{path} {error}") from None
        from_face = np.linalg.inv(read.to_photo) @ np.vstack([face.to_photo, (0, 0, 1)])
        return cls(Picture(read.pixels), from_face[:2])

    def place(self, points: np.ndarray) -> np.ndarray:
        """Points (..., 2) of the aligned face, in `picture`."""
        return in_photo(points, self.from_face)

    def on_face(self, offset: np.ndarray) -> np.ndarray:
        """A movement (2,) in `picture`, as one on the aligned face."""
        return np.linalg.solve(self.from_face[:, :2], offset)
