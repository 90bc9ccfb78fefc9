"""Copies of unsaved work, which outlive a crash, and the offer to recover them.

Each window has at most one draft, and holds a lock on it. A draft that nobody holds is an orphan.
"""

from __future__ import annotations

import os
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QLockFile, QObject, Signal
from PySide6.QtWidgets import QMenu

from egm_studio import jobs
from egm_studio.errors import InputError
from egm_studio.gui.shell.state import State
from egm_studio.gui.widgets.dialogs import confirm
from egm_studio.gui.widgets.plain_text import menu_text

_CHANNEL = "orphans"

if TYPE_CHECKING:
    from egm_studio.study.study import Study


def drafts_folder() -> Path:
    import platformdirs

    chosen = os.environ.get("EGM_STUDIO_CACHE")
    home = Path(chosen) if chosen else platformdirs.user_data_path("egm-studio", appauthor=False)
    return home / "unsaved"


@dataclass(frozen=True)
class Orphan:
    file: Path
    written: datetime

    @property
    def name(self) -> str:
        return self.file.stem.partition(" ")[2]

    @property
    def title(self) -> str:
        return f"{self.name} ({self.written:%d %b %Y, %H:%M})"


def find_orphans() -> list[Orphan]:
    """The newest first."""
    orphans = []
    for file in drafts_folder().glob("*.egm"):
        if lock := _lock(file):
            with suppress(OSError):
                orphans.append(Orphan(file, datetime.fromtimestamp(file.stat().st_mtime)))
            lock.unlock()
    return sorted(orphans, key=lambda orphan: orphan.written, reverse=True)


def delete_orphans(orphans: list[Orphan]) -> None:
    """Except those that another window has recovered since."""
    for orphan in orphans:
        if lock := _lock(orphan.file):
            _delete(orphan.file, lock)


class Draft(QObject):
    """This window's draft. Emits `failed(message)` if it cannot be written.

    It has a thread of its own, so that Cancel does not stop it and a slow write cannot bring back
    a draft that was discarded after it.
    """

    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="egm_draft")
        self._held: tuple[Path, QLockFile] | None = None  # Only that thread touches this.
        self._in_use = False
        self._unwanted = threading.Event()

    def write(self, study: Study, view: dict[str, Any], name: str) -> None:
        self._in_use = True
        self._thread.submit(self._write, study, view, name, self._unwanted)

    def take_over(self, orphan: Orphan) -> None:
        """Make a recovered draft this window's own, unless another window was quicker."""
        self.discard()
        self._in_use = True
        self._thread.submit(self._hold, orphan.file)

    def discard(self) -> None:
        if self._in_use:
            self._unwanted.set()
            self._in_use, self._unwanted = False, threading.Event()
            self._thread.submit(self._discard)

    def close(self) -> None:
        """Discard it, and wait until it is gone."""
        self.discard()
        self._thread.submit(lambda: None).result()

    def _hold(self, file: Path) -> None:
        lock = _lock(file)
        self._held = (file, lock) if lock else None

    def _write(self, study: Study, view: dict[str, Any], name: str, stop: threading.Event) -> None:
        from egm_studio.study.exports.files import safe_file_name
        from egm_studio.study.file.writing import save_study
        from egm_studio.study.fold import Results

        try:
            if not self._held:
                drafts_folder().mkdir(parents=True, exist_ok=True)
                self._hold(drafts_folder() / f"{uuid.uuid4().hex} {safe_file_name(name)}.egm")
            if not self._held:
                raise InputError(f"{drafts_folder()} cannot be written")
            # Results can be computed again, and without them a draft is small and quick.
            with suppress(jobs.Cancelled), jobs.watching(jobs.Job(stop=stop)):
                save_study(replace(study, results=Results()), self._held[0], view)
        except Exception as error:
            self.failed.emit(str(error))

    def _discard(self) -> None:
        if self._held:
            _delete(*self._held)
            self._held = None


def _lock(file: Path) -> QLockFile | None:
    lock = QLockFile(f"{file}.lock")
    lock.setStaleLockTime(0)  # A lock then lasts as long as its process, however long that is.
    return lock if lock.tryLock(0) else None


def _delete(file: Path, lock: QLockFile) -> None:
    with suppress(OSError):
        file.unlink()
    lock.unlock()


class Recovery:
    """`menu` lists the orphans, and is hidden while there are none."""

    def __init__(self, state: State, menu: QMenu, recover: Callable[[Orphan], object]) -> None:
        self._state, self._menu, self._recover = state, menu, recover
        self._orphans: list[Orphan] = []
        self._show([])

    def offer(self) -> None:
        """Look for orphans, and mention the newest. They stay until saved or discarded."""

        def mention(orphans: list[Orphan]) -> None:
            self._show(orphans)
            if orphans:
                self._state.notify(
                    f"Unsaved work on {orphans[0].title} was left when EGM Studio last stopped. "
                    "It is kept under File > Recover unsaved work.",
                    "Recover",
                    lambda: self._recover(orphans[0]),
                    until="dismissed",
                )

        self._state.runner.submit(_CHANNEL, find_orphans, mention)

    def withdraw(self, orphan: Orphan) -> None:
        self._show([other for other in self._orphans if other != orphan])

    def _show(self, orphans: list[Orphan]) -> None:
        self._orphans = orphans
        for action in self._menu.actions():
            self._menu.removeAction(action)
            action.deleteLater()
        for orphan in orphans:
            self._menu.addAction(menu_text(orphan.title), partial(self._recover, orphan))
        if orphans:
            self._menu.addSeparator()
            self._menu.addAction("Discard all of it…", self._discard)
        self._menu.menuAction().setVisible(bool(orphans))

    def _discard(self) -> None:
        orphans = self._orphans
        titles = "\n".join(orphan.title for orphan in orphans)
        if confirm(
            self._menu.window(), f"Discard this unsaved work for good?\n\n{titles}", "Discard"
        ):
            self._state.runner.submit(
                _CHANNEL, lambda: delete_orphans(orphans), lambda _: self._show([])
            )
