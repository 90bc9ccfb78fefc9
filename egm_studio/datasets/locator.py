"""Find the file that a typed path means."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from egm_studio.datasets.naming import caseless
from egm_studio.faces.image_formats import has_image_suffix, without_image_suffix
from egm_studio.paths import absolute

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


class Locator:
    """Resolves paths against the folder `base`, listing each folder at most once.

    Either slash and any letter case will do, and the image suffix may be left out.
    """

    def __init__(self, base: Path) -> None:
        self._base = str(base)
        self._name = caseless(base.name)
        self._listings: dict[str, dict[str, list[str]]] = {}

    def inside(self, typed: str) -> str | None:
        """The path of a file under `base`, relative to it and spelt as on the disk.

        An absolute path counts by its longest end that is found, as sets move between machines.
        """
        typed = typed.replace("\\", "/")
        parts = _parts(typed)
        if _ABSOLUTE.match(typed):
            starts = range(len(parts))
        else:
            starts = range(2 if parts and caseless(parts[0]) == self._name else 1)
        for start in starts:
            if found := self._descend(self._base, parts[start:]):
                return "/".join(found)
        return None

    def anywhere(self, typed: str) -> Path | None:
        """The file, which `..` or an absolute path may put outside `base`."""
        path = Path(self._base, typed.replace("\\", "/"))
        if Path(typed).is_absolute() or ".." in path.parts:
            path = absolute(path)
            if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for an overlong name.
                folder = self._descend(path.anchor, path.parts[1:])
                return Path(path.anchor, *folder) if folder else path
        relative = self.inside(typed)
        return Path(self._base, relative) if relative else None

    def _descend(self, folder: str, parts: Sequence[str]) -> list[str] | None:
        found = []
        for part in parts:
            names = self._listing(folder).get(caseless(part), [])
            same = [name for name in names if caseless(name) == caseless(part)] or names
            if part not in same and len(same) != 1:
                return None
            found.append(part if part in same else same[0])
            folder = folder.rstrip(os.sep) + os.sep + found[-1]
        return found if os.path.isfile(folder) else None  # noqa: PTH113

    def _listing(self, folder: str) -> dict[str, list[str]]:
        """The names in `folder`, under each form in which they may be typed."""
        if folder not in self._listings:
            forms = self._listings[folder] = defaultdict(list)
            try:
                names = os.listdir(folder)  # noqa: PTH208
            except OSError:
                names = []
            for name in names:
                folded = caseless(name)
                forms[folded].append(name)
                if has_image_suffix(name):
                    for form in {without_image_suffix(folded), folded.removesuffix(".bz2")}:
                        if form != folded:
                            forms[form].append(name)
        return self._listings[folder]


def _parts(typed: str) -> list[str]:
    parts: list[str] = []
    for part in typed.split("/"):
        if part == ".." and parts and parts[-1] != "..":
            parts.pop()
        elif part not in ("", "."):
            parts.append(part)
    return parts
