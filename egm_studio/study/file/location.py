"""Finding a saved study's photos again, and telling which of them have changed."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from egm_studio.bundled import SAMPLE
from egm_studio.errors import InputError
from egm_studio.faces.images import read_bytes
from egm_studio.jobs import parallel_map
from egm_studio.paths import absolute, with_home, without_home
from egm_studio.study.file.document import DataRecord, Location, PhotoRecord

State = Literal["same", "changed", "missing"]

_PHOTOS_TRIED = 20


class PhotosNotFound(InputError):
    """None of a study's photos is in `folder`. `example` is the path of one, from that folder.

    Examples
    --------
    >>> issubclass(egm.PhotosNotFound, egm.InputError)
    True
    """

    def __init__(self, study_file: Path, folder: str, example: str) -> None:
        super().__init__(
            f"The photos of {study_file.name}, such as {example}, are not in {folder}; "
            "say where they are with --photos DIR"
        )
        self.folder, self.example = folder, example


def route(target: Path, start: Path) -> str | None:
    """The relative path from the folder `start`, if there is one that names no home folder."""
    if without_home(str(target)) != str(target) and without_home(str(start)) == str(start):
        return None
    try:
        return Path(os.path.relpath(target, start)).as_posix()
    except ValueError:
        return None


def find_folder(data: DataRecord, study_file: Path, photos_at: Path | None) -> Path:
    """Where the photos are. Of two places that have some, the one with more of them unchanged."""
    if photos_at is not None or not isinstance(data.location, Location):
        places = [SAMPLE if photos_at is None else photos_at]
        expected = str(places[0])
    else:
        expected, relative = data.location.absolute, data.location.relative
        places = [] if relative is None else [absolute(study_file.parent / relative)]
        places += [with_home(expected)] if with_home(expected).is_absolute() else []
    places = [
        place
        for place in dict.fromkeys(places)
        if any(_is_there(place, photo) for photo in data.photos)
    ]
    if not places:
        raise PhotosNotFound(study_file, expected, data.photos[0].path)
    if len(places) == 1:
        return places[0]
    tried = data.photos[:: 1 + len(data.photos) // _PHOTOS_TRIED]
    return max(places, key=lambda place: states(place, tried).count("same"))


def states(folder: Path, photos: Sequence[PhotoRecord]) -> list[State]:
    """How each file compares with its fingerprint."""

    def state(photo: PhotoRecord) -> State:
        if photo.reading is None:
            return "same"
        if not _is_there(folder, photo):
            return "missing"
        try:
            fingerprint = hashlib.sha256(read_bytes(folder / photo.path)).hexdigest()
        except InputError:
            return "missing"
        return "same" if fingerprint == photo.reading.fingerprint else "changed"

    return list(parallel_map(state, photos, "Checking the photos"))


def _is_there(folder: Path, photo: PhotoRecord) -> bool:
    return os.path.isfile(folder / photo.path)  # noqa: PTH113 - Path.is_file can raise.
