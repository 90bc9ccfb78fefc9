"""Keep the figures and faces that were exported into a folder of photos out of its people."""

import re
from collections.abc import Sequence
from pathlib import Path

from egm_studio.bundled import EXPORT_MARK
from egm_studio.faces.records import Skipped
from egm_studio.jobs import checkpoint

# The figures of release 0.1.0 say only that Matplotlib drew them, at 300 dots an inch.
_MARK = re.compile(
    EXPORT_MARK.encode() + rb"|Software\0Matplotlib.{0,200}pHYs\0\0\x2e\x23", re.DOTALL
)
_HEADER_BYTES = 4096
_SUFFIXES = (".png", ".gif", ".jpg", ".jpeg")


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
    # The animation of release 0.1.0 is known only by its name, and by the block that loops it.
    is_old_animation = file.name.endswith("timeline.gif") and b"NETSCAPE2.0" in header
    return is_old_animation or bool(_MARK.search(header))
