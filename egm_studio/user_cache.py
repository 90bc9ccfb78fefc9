"""The per-user folder of what is slow to find again. Any of it may be deleted at any time."""

import os
import uuid
from contextlib import suppress
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    chosen = os.environ.get("EGM_STUDIO_CACHE")
    return Path(chosen) if chosen else platformdirs.user_cache_path("egm-studio", appauthor=False)


def keep(file: Path, content: bytes) -> None:
    """Replace `file` atomically, so that runs can share the cache. Failing to is no error."""
    draft = file.with_suffix(f".{uuid.uuid4().hex}")
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
