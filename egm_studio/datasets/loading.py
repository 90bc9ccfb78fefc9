"""Load photos as aligned faces."""

import hashlib
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from egm_studio.datasets.annotations import ordered_eyes
from egm_studio.errors import InputError
from egm_studio.faces import images
from egm_studio.faces.alignment import (
    CANVAS_EYES,
    DOUBTFUL,
    HEIGHT,
    WIDTH,
    align_by_eyes,
    fit_as_is,
)
from egm_studio.faces.eyes import cache as eye_cache
from egm_studio.faces.face import EyesFrom, Face
from egm_studio.faces.images import Picture
from egm_studio.faces.records import Eyes, Photo, Skipped
from egm_studio.jobs import parallel_map

_WORKING_SIDE = 1600
_MIN_EYE_DISTANCE = 4
_NEEDS_A_LOOK = 0.8 * DOUBTFUL


@dataclass(frozen=True)
class _Options:
    scale: int
    align: bool
    ignore_annotations: bool


def load_faces(
    root: Path,
    photos: Sequence[Photo],
    *,
    scale: int = 1,
    align: bool = True,
    ignore_annotations: bool = False,
) -> Iterator[Face | Skipped]:
    """One result for each photo, in order, computed in parallel as part of the current job.

    A damaged file is `Skipped`. Without `align`, images are only resized to the canvas.
    """
    options = _Options(scale, align, ignore_annotations)

    def load(photo: Photo) -> Face | Skipped:
        try:
            data = images.read_bytes(root / photo.path)
            picture = images.decode(data, _WORKING_SIDE)
            return _face(photo, picture, partial(images.decode, data), _hash(data), options)
        except InputError as error:
            return Skipped(photo.path, str(error))

    yield from parallel_map(load, photos, "Loading faces")


def face_from_array(
    pixels: ArrayLike,
    photo: Photo,
    *,
    scale: int = 1,
    align: bool = True,
    ignore_annotations: bool = False,
) -> Face:
    """The face in a grey or RGB array of any numeric type. Its fingerprint is of the pixels."""
    picture = images.from_array(pixels, _WORKING_SIDE)
    options = _Options(scale, align, ignore_annotations)
    return _face(photo, picture, partial(images.from_array, pixels), _pixel_hash(picture), options)


def stand_in(photo: Photo, scale: int) -> Face:
    """A plain grey picture with no face and no fingerprint, for a file that cannot be used."""
    grey = fit_as_is(np.full((HEIGHT, WIDTH), 128, np.uint8), scale)
    return Face(
        photo, grey.pixels, grey.inside, grey.to_photo, (WIDTH, HEIGHT), None, "none", 0, "", ""
    )


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _pixel_hash(picture: Picture) -> str:
    return _hash(f"{picture.size}".encode() + picture.pixels.tobytes())


def _face(
    photo: Photo,
    picture: Picture,
    at_longest_side: Callable[[int], Picture],
    fingerprint: str,
    options: _Options,
) -> Face:
    """`picture` is the photo at the working size; `at_longest_side` gives it larger."""
    eyes: Eyes | None = None
    eyes_from: EyesFrom = "as is"
    confidence, warning, pixel_hash = 1.0, "", _pixel_hash(picture)
    if options.align:
        supplied = None if options.ignore_annotations else photo.eyes
        warning = _fault(supplied, picture.size) if supplied else ""
        if supplied and not warning:
            eyes, eyes_from = ordered_eyes([*supplied[0], *supplied[1]]), "annotation"
        else:
            eyes, confidence = _find(picture, fingerprint) or (None, 0.0)
            eyes_from = "found" if eyes else "none"
            confidence = min(confidence, _NEEDS_A_LOOK) if warning else confidence

    if eyes:
        picture = _sharp_enough(picture, at_longest_side, eyes, options.scale)
        aligned = align_by_eyes(picture.pixels, _in_picture(picture, eyes), options.scale)
    else:
        aligned = fit_as_is(picture.pixels, options.scale)
    to_photo = aligned.to_photo
    if picture.is_reduced:
        to_photo = picture.to_photo[:2] @ np.vstack([to_photo, (0, 0, 1)])
    if not options.align:
        eyes = _mapped(to_photo, options.scale * np.array(CANVAS_EYES))
    return Face(
        photo=photo,
        pixels=aligned.pixels,
        inside=aligned.inside,
        to_photo=to_photo,
        size=picture.size,
        eyes=eyes,
        eyes_from=eyes_from,
        confidence=confidence,
        fingerprint=fingerprint,
        pixel_hash=pixel_hash,
        warning=warning,
    )


def _fault(eyes: Eyes, size: tuple[int, int]) -> str:
    """Why supplied eyes cannot be right, or "" if they can."""
    width, height = size
    if not all(-0.5 <= x <= width and -0.5 <= y <= height for x, y in eyes):
        return f"the supplied eyes lie outside the {width}x{height} image and were not used"
    if math.dist(*eyes) < _MIN_EYE_DISTANCE:
        return f"the supplied eyes are under {_MIN_EYE_DISTANCE} pixels apart and were not used"
    return ""


def _find(picture: Picture, fingerprint: str) -> tuple[Eyes, float] | None:
    def search() -> eye_cache.Finding:
        # Eyes that are supplied or remembered need none of the finder's heavy libraries.
        from egm_studio.faces.eyes import finder as eye_finder

        found = eye_finder.find_eyes(picture.pixels)
        return (_mapped(picture.to_photo, found.eyes), float(found.confidence)) if found else None

    return eye_cache.remembered(fingerprint, search)


def _sharp_enough(
    picture: Picture, at_longest_side: Callable[[int], Picture], eyes: Eyes, scale: int
) -> Picture:
    """A small face in a large photo needs more pixels than the working size leaves it."""
    full = max(picture.size)
    affordable_factor = max(1, int(math.dist(*eyes) / (scale * math.dist(*CANVAS_EYES))))
    if round(full / max(picture.pixels.shape)) <= affordable_factor:
        return picture
    return at_longest_side(math.ceil(full / affordable_factor))


def _in_picture(picture: Picture, eyes: Eyes) -> Eyes:
    return _mapped(np.linalg.inv(picture.to_photo), eyes) if picture.is_reduced else eyes


def _mapped(affine: NDArray[np.floating], eyes: Eyes | NDArray[np.float64]) -> Eyes:
    (a, b, c), (d, e, f) = affine[:2].tolist()
    return ordered_eyes([float(v) for x, y in eyes for v in (a * x + b * y + c, d * x + e * y + f)])
