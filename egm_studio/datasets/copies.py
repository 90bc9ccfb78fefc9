"""Use each image once, as a copy on both sides of a split would flatter the result."""

from collections.abc import Iterable, Iterator

from egm_studio.faces.face import Face
from egm_studio.faces.records import Photo, Skipped

_PRECEDENCE = {"train": 0, "eval": 1, "test": 2, None: 3}


class Copy(Skipped):
    """A file whose image is already in use under another name."""


def training_first(photos: Iterable[Photo]) -> list[Photo]:
    """The order to read in, so that a test image never displaces one that trains or evaluates."""
    return sorted(photos, key=lambda photo: _PRECEDENCE[photo.role])


def used_once(outcomes: Iterable[Face | Skipped]) -> Iterator[Face | Skipped]:
    """Each later copy of an image becomes a `Copy`.

    One that has a role but no face is never matched, so it cannot leak and keeps its claims.
    """
    originals: dict[str, Photo] = {}
    for outcome in outcomes:
        if isinstance(outcome, Face) and (outcome.eyes or not outcome.photo.role):
            photo = outcome.photo
            if (first := originals.setdefault(outcome.pixel_hash, photo)) is not photo:
                whose = "" if first.person == photo.person else f", filed under {first.person}"
                outcome = Copy(photo.path, f"the same image as {first.path}{whose}")
        yield outcome
