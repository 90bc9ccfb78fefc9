"""Where the files that ship with the package are, and how it signs those that it writes."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the folders inside the package; a checkout has them beside it.
_HOME = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent

RESOURCES = _HOME / "resources"
MANUAL = _HOME / "docs"
SAMPLE = _HOME / "sample_data" / "orl"


EXPORT_MARK = "EGM Studio"
"""In the header of every exported image, so that one left among the photos is no person."""
