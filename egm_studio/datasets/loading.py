"""Load photos as aligned faces."""

import hashlib
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from os.path import isfile
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from egm_studio.bundled import SAMPLE
from egm_studio.errors import InputError
from egm_studio.faces.alignment import (
    CANVAS_EYES,
    DOUBTFUL,
    HEIGHT,
    WIDTH,
    align_by_eyes,
    fit_as_is,
)
from egm_studio.faces.eyes import cache as eye_cache
from egm_studio.faces.face import SEVERAL_FACES, Face, Reading, Sketch
from egm_studio.faces.images import Picture, deep_values, read_bytes, read_picture
from egm_studio.faces.levels import Levels
from egm_studio.faces.records import Eyes, Photo, Skipped
from egm_studio.jobs import parallel_map

_WORKING_SIDE = 1600
_THUMBNAIL = (32, 32)
_MIN_EYE_DISTANCE = 4
_NEEDS_A_LOOK = 0.8 * DOUBTFUL
_TRIED_FOR_LEVELS = 256


@dataclass(eq=False)
class Loader:
    """Reads a set's `photos` from the folder `root`, or from `arrays` by path.

    A photo with one of the `readings` keeps the eyes that it had, unless it has changed.
    """

    root: Path
    photos: Sequence[Photo]
    arrays: Mapping[str, ArrayLike] = field(default_factory=dict)
    readings: Mapping[str, Reading] = field(default_factory=dict)
    ignore_annotations: bool = False

    def __post_init__(self) -> None:
        self.levels = Levels(self._deep_images)

    def faces(self, scale: int = 1, align: bool = True) -> Iterator[Face | Skipped]:
        """One outcome for each photo, in order, computed in parallel as part of the current job.

        A damaged file is `Skipped`. Without `align`, images are only resized to the canvas.
        """

        def load(photo: Photo) -> Face | Skipped:
            source, known = self.source(photo.path), self.readings.get(photo.path)
            if known and isinstance(source, Path) and not isfile(source):  # noqa: PTH113
                return Skipped(photo.path, "missing since the study was saved")
            eyes = None if self.ignore_annotations else photo.eyes
            return self._outcome(photo, source, scale, align, eyes, known)

        yield from parallel_map(load, self.photos, "Loading faces")

    def placed(self, photo: Photo, eyes: Eyes, scale: int) -> Face | Skipped:
        """A photo of the set, aligned by the eyes that the user gave it."""
        return self._outcome(photo, self.source(photo.path), scale, True, eyes)

    def probe(self, photo: Photo, image: Path | NDArray, scale: int, align: bool) -> Face | Skipped:
        """An image from outside the set."""
        return self._outcome(photo, image, scale, align, None)

    def source(self, path: str) -> Path | NDArray:
        return np.asarray(self.arrays[path]) if self.arrays else self.root / path

    def picture(self, path: str) -> Picture:
        """A photo of the set in grey, at the size at which it is searched."""
        return read_picture(self.source(path), _WORKING_SIDE, self.levels)

    def _deep_images(self) -> Iterator[NDArray]:
        """From all over the set. Where roles are given, only training images have a say."""
        photos = [photo for photo in self.photos if photo.role == "train"] or self.photos
        shuffled = sorted(photos, key=lambda photo: _hash(ascii(photo.path).encode()))
        for photo in shuffled[:_TRIED_FOR_LEVELS]:
            with suppress(InputError):
                if (values := deep_values(self.source(photo.path))) is not None:
                    yield values

    def _outcome(
        self,
        photo: Photo,
        source: Path | NDArray,
        scale: int,
        align: bool,
        supplied: Eyes | None,
        known: Reading | None = None,
    ) -> Face | Skipped:
        try:
            data = read_bytes(source) if isinstance(source, Path) else source
            read = partial(read_picture, data, levels=self.levels)
            picture = read(_WORKING_SIDE)
            sketch = _sketch(picture)
            reading = Reading(_hash(data) if isinstance(data, bytes) else sketch.pixel_hash)
            candidates: tuple[Eyes, ...] = ()
            if align and known and _still_holds(known, reading.fingerprint):
                reading = known
            elif align:
                reading, candidates = self._eyes(reading.fingerprint, picture, sketch, supplied)
            if reading.eyes and (side := _side_needed(picture, reading.eyes, scale)):
                picture = read(side)
        except InputError as error:
            if isinstance(source, Path):
                return Skipped(photo.path, str(error))
            raise InputError(f"{photo.path} cannot be used: {error}") from None
        return replace(_face(photo, picture, reading, scale), sketch=sketch, candidates=candidates)

    def _eyes(
        self, fingerprint: str, picture: Picture, sketch: Sketch, supplied: Eyes | None
    ) -> tuple[Reading, tuple[Eyes, ...]]:
        """The eyes to align by and, where there are several faces to choose from, theirs."""
        warning = _fault(supplied, picture.size) if supplied else ""
        if supplied and not warning:
            first, second = sorted((float(x), float(y)) for x, y in supplied)
            # The sample is known to be upright, which spares its start the finder's libraries.
            if self.root != SAMPLE and not _is_upright(picture, (first, second)):
                first, second = second, first
            return Reading(fingerprint, (first, second), "annotation"), ()
        faces = eye_cache.remembered(sketch.pixel_hash, partial(_search, picture))
        if len(faces) == 1:
            confidence = min(faces[0].confidence, _NEEDS_A_LOOK if warning else 1)
            return Reading(fingerprint, faces[0].eyes, "found", confidence, warning), ()
        reading = Reading(fingerprint, None, "none", 0, SEVERAL_FACES if faces else warning)
        return reading, tuple(face.eyes for face in faces)


def stand_in(photo: Photo, scale: int) -> Face:
    """A plain grey picture with no face and no fingerprint, for a file that cannot be used."""
    grey = Picture(np.full((HEIGHT, WIDTH), 128, np.uint8), (WIDTH, HEIGHT))
    return _face(photo, grey, Reading("", None, "none", 0), scale)


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _sketch(picture: Picture) -> Sketch:
    small = Image.fromarray(picture.pixels).resize(_THUMBNAIL, reducing_gap=8)
    return Sketch(_hash(f"{picture.size}".encode() + picture.pixels.tobytes()), np.array(small))


def _still_holds(known: Reading, fingerprint: str) -> bool:
    """A reading keeps no candidates, so a photo of several faces is searched again."""
    searched = known.eyes_from != "as is" and known.warning != SEVERAL_FACES
    return searched and known.fingerprint == fingerprint


def _face(photo: Photo, picture: Picture, reading: Reading, scale: int) -> Face:
    if eyes := reading.eyes:
        aligned = align_by_eyes(picture.pixels, _in_picture(picture, eyes), scale)
    else:
        aligned = fit_as_is(picture.pixels, scale)
    to_photo = aligned.to_photo
    if picture.is_reduced:
        to_photo = picture.to_photo[:2] @ np.vstack([to_photo, (0, 0, 1)])
    if reading.eyes_from == "as is":
        reading = replace(reading, eyes=_mapped(to_photo, scale * np.array(CANVAS_EYES)))
    return Face(
        photo, aligned.pixels, aligned.inside, to_photo, picture.size,
        shadows=aligned.shadows, **vars(reading),
    )  # fmt: skip


def _fault(eyes: Eyes, size: tuple[int, int]) -> str:
    """Why supplied eyes cannot be right, or "" if they can."""
    width, height = size
    if not all(-0.5 <= x <= width and -0.5 <= y <= height for x, y in eyes):
        return f"the supplied eyes lie outside the {width}x{height} photo and were not used"
    if math.dist(*eyes) < _MIN_EYE_DISTANCE:
        return f"the supplied eyes are under {_MIN_EYE_DISTANCE} pixels apart and were not used"
    return ""


def _search(picture: Picture) -> list[eye_cache.FoundEyes]:
    from egm_studio.faces.eyes import finder  # Slow to import, and remembered eyes do without.

    faces = finder.find_eyes(picture.pixels)
    return [face._replace(eyes=_mapped(picture.to_photo, face.eyes)) for face in faces]


def _is_upright(picture: Picture, eyes: Eyes) -> bool:
    from egm_studio.faces.eyes import finder

    return finder.upright(picture.pixels, _in_picture(picture, eyes))


def _side_needed(picture: Picture, eyes: Eyes, scale: int) -> int | None:
    """The longest side to read again at, if a small face in a large photo has too few pixels."""
    full = max(picture.size)
    affordable_factor = max(1, int(math.dist(*eyes) / (scale * math.dist(*CANVAS_EYES))))
    if round(full / max(picture.pixels.shape)) <= affordable_factor:
        return None
    return math.ceil(full / affordable_factor)


def _in_picture(picture: Picture, eyes: Eyes) -> Eyes:
    return _mapped(np.linalg.inv(picture.to_photo), eyes) if picture.is_reduced else eyes


def _mapped(affine: NDArray[np.floating], eyes: Eyes | NDArray[np.float64]) -> Eyes:
    (a, b, c), (d, e, f) = affine[:2].tolist()
    first, second = ((float(a * x + b * y + c), float(d * x + e * y + f)) for x, y in eyes)
    return first, second
