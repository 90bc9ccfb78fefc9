"""Remember the eyes found in a file, so that a set reopens at once.

Each result is a small file of its own. Whatever cannot be read or written is simply found again.
"""

import hashlib
import json
import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from typing import NamedTuple

from egm_studio.bundled import RESOURCES
from egm_studio.faces.records import Eyes
from egm_studio.user_cache import cache_folder, keep

MODEL_FILE = RESOURCES / "eye_finder.npz"


class FoundEyes(NamedTuple):
    """`confidence` runs from 0 to 1. It ranks finds (see `alignment.DOUBTFUL`); it is no rate."""

    eyes: Eyes
    confidence: float


@cache
def finder_version() -> str:
    """Changes with the release and with the model, either of which may move the eyes."""
    return f"{version('egm-studio')} {hashlib.sha256(MODEL_FILE.read_bytes()).hexdigest()}"


def remembered(pixel_hash: str, find: Callable[[], list[FoundEyes]]) -> list[FoundEyes]:
    """What `find` gave for these pixels and finder before, or else what it gives now."""
    key = hashlib.sha256(f"{pixel_hash} {finder_version()}".encode()).hexdigest()[:32]
    file = cache_folder() / "eyes" / key[:2] / f"{key}.json"
    with suppress(OSError, ValueError, TypeError, KeyError, OverflowError):
        return [_parsed(face) for face in json.loads(file.read_bytes())["faces"]]
    faces = find()
    record = {"faces": [[*first, *second, confidence] for (first, second), confidence in faces]}
    keep(file, json.dumps(record).encode())
    return faces


def _parsed(face: list[float]) -> FoundEyes:
    *numbers, confidence = map(float, face)
    finite = len(numbers) == 4 and all(map(math.isfinite, numbers))
    if not (finite and numbers[:2] != numbers[2:] and 0 <= confidence <= 1):
        raise ValueError("not a pair of eyes")
    return FoundEyes(((numbers[0], numbers[1]), (numbers[2], numbers[3])), confidence)
