"""Remember the eyes found in a file, so that a set reopens at once.

Each result is a small file of its own, replaced atomically, so runs can share the cache. Whatever
cannot be read or written is simply found again.
"""

import hashlib
import json
import math
import os
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs

from egm_studio.faces.eyes.version import finder_version
from egm_studio.faces.records import Eyes, ordered_eyes

Finding = tuple[Eyes, float] | None
"""The eyes and the confidence in them, or None for no face."""


def cache_folder() -> Path:
    chosen = os.environ.get("EGM_STUDIO_CACHE")
    return Path(chosen) if chosen else platformdirs.user_cache_path("egm-studio", appauthor=False)


def remembered(fingerprint: str, find: Callable[[], Finding]) -> Finding:
    """What `find` gave for this file and finder before, or else what it gives now."""
    key = hashlib.sha256(f"{fingerprint} {finder_version()}".encode()).hexdigest()[:32]
    file = cache_folder() / "eyes" / key[:2] / f"{key}.json"
    with suppress(OSError, ValueError, TypeError, KeyError, OverflowError):
        return _parse(file.read_bytes())
    finding = find()
    record = {"face": finding and [*finding[0][0], *finding[0][1], finding[1]]}
    draft = file.with_suffix(f".{uuid.uuid4().hex}")
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_text(json.dumps(record), encoding="utf-8")
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
    return finding


def _parse(data: bytes) -> Finding:
    if (face := json.loads(data)["face"]) is None:
        return None
    *numbers, confidence = map(float, face)
    finite = len(numbers) == 4 and all(map(math.isfinite, numbers))
    if not (finite and numbers[:2] != numbers[2:] and 0 <= confidence <= 1):
        raise ValueError("not a pair of eyes")
    return ordered_eyes(numbers), confidence
