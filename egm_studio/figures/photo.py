"""A photo as it was taken, to show a graph on, or its eyes and the part that is aligned."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from egm_studio.bundled import SAMPLE
from egm_studio.drawing.scene import Bitmap, ImagePanel, Layer, Markers, Segments
from egm_studio.errors import InputError
from egm_studio.faces.alignment import CANVAS_EYES, HEIGHT, WIDTH, align_by_eyes
from egm_studio.faces.face import Face
from egm_studio.faces.images import read_picture
from egm_studio.study.data.face_set import BORROWED
from egm_studio.study.learned import in_photo
from egm_studio.study.study import Study

_CORNERS = np.array([0, WIDTH, WIDTH + HEIGHT * 1j, HEIGHT * 1j]) - (0.5 + 0.5j)

_LONGEST_SIDE = 1200


@dataclass(frozen=True, eq=False)
class Photograph:
    """A photo, perhaps reduced, and the map (2, 3) to it from its aligned face."""

    picture: Bitmap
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
        return cls(Bitmap(read.pixels), from_face[:2])

    def place(self, points: np.ndarray) -> np.ndarray:
        """Points (..., 2) of the aligned face, in `picture`."""
        return in_photo(points, self.from_face)

    def on_face(self, offset: np.ndarray) -> np.ndarray:
        """A movement (2,) in `picture`, as one on the aligned face."""
        return np.linalg.solve(self.from_face[:, :2], offset)


@dataclass(frozen=True, eq=False)
class Original:
    """A photo reduced for the screen. `to_photo` (2, 3) takes its points to the full-size photo."""

    picture: Bitmap
    grey: NDArray[np.uint8]
    to_photo: NDArray[np.float64]

    @classmethod
    def read(cls, study: Study, face: Face) -> "Original":
        photo = Photograph.read(study, face)
        grey = np.asarray(Image.fromarray(photo.picture.pixels).convert("L"))
        to_face = np.linalg.inv(np.vstack([photo.from_face, (0, 0, 1)]))
        return cls(photo.picture, grey, face.to_photo @ to_face)

    def in_picture(self, points: ArrayLike) -> NDArray[np.float64]:
        """Points (n, 2) of the full-size photo, in the reduced one."""
        return (np.asarray(points) - self.to_photo[:, 2]) / self.to_photo.diagonal()

    def in_photo(self, points: ArrayLike) -> NDArray[np.float64]:
        return np.asarray(points) * self.to_photo.diagonal() + self.to_photo[:, 2]

    def aligned_by(self, eyes: NDArray[np.float64]) -> Bitmap:
        """The face that `eyes` (2, 2) in the reduced photo would give, the right eye first."""
        first, second = eyes.tolist()
        face = align_by_eyes(self.grey, (first, second))
        return Bitmap(face.pixels, None if face.inside.all() else ~face.inside)


def original_panel(
    original: Original, eyes: NDArray[np.float64] | None, unplaced: tuple[int, ...] = ()
) -> ImagePanel:
    """`eyes` (2, 2) are in the reduced photo. Those that are `unplaced` only wait to be dragged."""
    layers: list[Layer] = [original.picture]
    if eyes is not None:
        if not unplaced:
            layers.append(Segments(_outline(eyes), width=0.8))
        for index, eye in enumerate(eyes):
            colour = "warning" if index in unplaced else "added"
            layers.append(Markers([eye], colour, shape="ring", size=0.85))
    return ImagePanel(layers, title="Photo", badge="no face found" if unplaced else "")


def choice_panel(original: Original, candidates: NDArray[np.float64]) -> ImagePanel:
    """A frame about each of several faces, whose eyes (n, 2, 2) are in the reduced photo."""
    frames = Segments(np.concatenate([_outline(eyes) for eyes in candidates]), "warning", width=2)
    return ImagePanel([original.picture, frames], title="Photo", badge="pick a face")


def aligned_panel(face: Bitmap, by_eyes: bool, badge: str = "") -> ImagePanel:
    """With marks where the eyes belong, if the face was aligned by them."""
    eyes = np.multiply(CANVAS_EYES, face.pixels.shape[1] / WIDTH)
    marks = [Markers(eyes, "added", shape="plus", size=0.7)] if by_eyes else []
    return ImagePanel([face, *marks], title="Aligned" if by_eyes else "As it is", badge=badge)


def _outline(eyes: NDArray[np.float64]) -> NDArray[np.float64]:
    """(4, 2, 2): the sides of the canvas, laid on the photo."""
    first, second = (complex(*eye) for eye in eyes.tolist())
    canvas_first, canvas_second = (complex(*eye) for eye in CANVAS_EYES)
    corners = first + (_CORNERS - canvas_first) * (second - first) / (canvas_second - canvas_first)
    ends = np.stack([corners, np.roll(corners, 1)], axis=1)
    return np.stack([ends.real, ends.imag], axis=-1)
