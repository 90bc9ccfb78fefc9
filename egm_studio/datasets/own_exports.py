"""Keep the figures and faces that were exported into a folder of photos out of its people."""

from collections.abc import Sequence
from pathlib import Path

from egm_studio.faces.records import Skipped
from egm_studio.jobs import checkpoint

EXPORT_MARK = "EGM Studio"
"""Every exported image has this in its header: as a PNG's software, or a GIF's comment."""

# The figures of release 0.1.0 have only the mark of the library that drew them.
_MARKS = (EXPORT_MARK.encode(), b"Software\0Matplotlib")
_HEADER_BYTES = 4096
_SUFFIXES = (".png", ".gif")


def without_exports(root: Path, paths: Sequence[str]) -> tuple[list[str], list[Skipped]]:
    """Exports are kept only where there is nothing else, as in a folder of aligned faces."""
    exports = {path for path in paths if path.lower().endswith(_SUFFIXES) and _marked(root / path)}
    if len(exports) == len(paths):
        return list(paths), []
    return (
        [path for path in paths if path not in exports],
        [Skipped(path, "an exported picture, not a photo") for path in exports],
    )


def _marked(file: Path) -> bool:
    checkpoint()
    try:
        with file.open("rb") as opened:
            header = opened.read(_HEADER_BYTES)
    except OSError:  # Loading it will say why.
        return False
    return any(mark in header for mark in _MARKS)
