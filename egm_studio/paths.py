"""Paths as users type them, and as a file that is handed on may hold them."""

import os
import re
from pathlib import Path


def absolute(path: Path) -> Path:
    """Without `..`, but with links left as the user named them."""
    return Path(os.path.normpath(path.absolute()))


def typed_path(path: str | os.PathLike[str]) -> Path:
    """Absolute, with any `~` expanded. Path's own `expanduser` raises for a name such as `~old`."""
    return absolute(Path(os.path.expanduser(path)))  # noqa: PTH111


def without_home(text: str) -> str:
    """With `~` for the user's home folder, but not for a neighbour such as `ann.lee` of `ann`."""
    home = Path.home()
    if home == home.parent:
        return text
    spellings = {form for one in (home, home.resolve()) for form in (str(one), one.as_posix())}
    either = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    return re.sub(rf"(?<![\w.~-])(?:{either})(?![\w@+-]|\.\w| \w+[/\\])", "~", text)


def with_home(path: str) -> Path:
    """Undo `without_home` for a path."""
    return Path.home() / path[2:] if path == "~" or path.startswith("~/") else Path(path)
