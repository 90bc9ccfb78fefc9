"""What to open, and the list of what was opened lately."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMenu

from egm_studio.gui.widgets.plain_text import menu_text

_KEY = "files/recent"
_MOST_RECENT = 10
_MOST_PATHS = 100


@dataclass(frozen=True)
class Request:
    """The arguments of `study.opening.open_data`. With no `paths`, it is for the sample."""

    paths: tuple[Path, ...] = ()
    people_from: str = "auto"
    split: Path | None = None
    photos_at: Path | None = None

    @property
    def title(self) -> str:
        first, *others = self.paths
        more = f" and {len(others)} more" if others else ""
        split = f" with {self.split.name}" if self.split else ""
        return f"{first.name or first}{more}{split}  ({first.parent})"


class Recent:
    """Fills `menu`. The list is kept in the settings, so that all windows share it."""

    def __init__(self, menu: QMenu, reopen: Callable[[Request], object]) -> None:
        self._menu, self._reopen = menu, reopen
        menu.aboutToShow.connect(self._fill)
        self._fill()

    def add(self, request: Request) -> None:
        if 0 < len(request.paths) <= _MOST_PATHS:
            paths = tuple(path.absolute() for path in request.paths)
            split = request.split.absolute() if request.split else None
            others = [old for old in _stored() if (old.paths, old.split) != (paths, split)]
            self._store([Request(paths, request.people_from, split), *others][:_MOST_RECENT])

    def _store(self, requests: list[Request]) -> None:
        records = [[one.paths, one.people_from, one.split] for one in requests]
        QSettings().setValue(_KEY, json.dumps(records, default=str))
        self._menu.setEnabled(bool(requests))

    def _fill(self) -> None:
        self._menu.clear()
        requests = _stored()
        for request in requests:
            self._menu.addAction(menu_text(request.title), partial(self._reopen, request))
        if requests:
            self._menu.addSeparator()
            self._menu.addAction("Clear the list", lambda: self._store([]))
        self._menu.setEnabled(bool(requests))


def _stored() -> list[Request]:
    with suppress(ValueError, TypeError):
        return [
            Request(tuple(map(Path, paths)), str(people_from), split and Path(split))
            for paths, people_from, split in json.loads(str(QSettings().value(_KEY, "[]")))
            if paths
        ]
    return []
