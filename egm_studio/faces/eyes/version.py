"""Which eye finder this is, told without loading it."""

import hashlib
from functools import cache
from importlib.metadata import version

from egm_studio.bundled import RESOURCES

MODEL_FILE = RESOURCES / "eye_finder.npz"


@cache
def finder_version() -> str:
    """Changes with the release and with the model, either of which may move the eyes."""
    return f"{version('egm-studio')} {hashlib.sha256(MODEL_FILE.read_bytes()).hexdigest()}"
