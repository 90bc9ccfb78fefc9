"""Making and writing exported files on the worker, and saying where they went."""

import os
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from egm_studio.export.subject import Subject
from egm_studio.gui.files.dialogs import ask_folder, ask_save_path, confirm
from egm_studio.gui.shell.state import State
from egm_studio.jobs import checkpoint, report
from egm_studio.study.exports.files import check_writable, write_atomically

_NAMED_AT_MOST = 4


class ExportWriter:
    """Nothing is written until all of an export is made, so Cancel leaves the disk as it was."""

    def __init__(self, window: QWidget, state: State) -> None:
        self._window, self._state = window, state
        self._numbers = count()

    def to_file(
        self,
        title: str,
        filters: str,
        suggested_name: str,
        content: Callable[[str], str | bytes],
        notes: Callable[[], list[str]] = list,
    ) -> None:
        """Ask for a file, and write `content(suffix)` to it. `notes` are then told to the user."""
        if not (path := ask_save_path(self._window, title, filters, suggested_name)):
            return

        def write() -> None:
            report(f"Exporting {path.name}")
            check_writable(path, force=True)
            made = content(path.suffix.lower())
            checkpoint()
            write_atomically(path, made)

        self.run(write, lambda _: self._announce(f"Exported {path}.", path.parent, notes()))

    def to_folder(self, title: str, subject: Subject, what: str, *kinds: str) -> None:
        """Ask for a folder, and write the files of `what` into it, figures in each of `kinds`."""
        if not (folder := ask_folder(self._window, title)):
            return

        def files() -> dict[str, Any]:
            from egm_studio.export.products import files_of

            each = [files_of(subject, what, kind) for kind in kinds] or [files_of(subject, what)]
            return {name: content for found in each for name, content in found.items()}

        def look() -> list[str]:
            report(title)
            for name in files():
                check_writable(folder / name, force=True)
            return [name for name in files() if os.path.lexists(folder / name)]

        def write(old: list[str]) -> int:
            from egm_studio.export.products import make

            return _replace(folder, make(subject, files()), old)

        def done(written: int) -> None:
            text = f"Exported {written} file{'s' * (written != 1)} to {folder}."
            self._announce(text, folder, subject.left_out)

        def ask(old: list[str]) -> None:
            if not old or confirm(self._window, _question(folder, old), "Replace"):
                self.run(lambda: write(old), done)

        self.run(look, ask)

    def run(self, work: Callable[[], Any], done: Callable[[Any], object]) -> None:
        """Each export has a channel of its own, so that the next does not cancel it."""

        def fail(message: str) -> None:
            self._state.notify(f"The export failed. {message}", until="dismissed")

        self._state.runner.submit(f"export/{next(self._numbers)}", work, done, on_error=fail)

    def _announce(self, text: str, folder: Path, notes: list[str]) -> None:
        sentences = " ".join([text, *(f"{note.rstrip('.')}." for note in notes)])
        url = QUrl.fromLocalFile(folder)
        self._state.notify(sentences, "Show folder", lambda: QDesktopServices.openUrl(url))


def _question(folder: Path, old: list[str]) -> str:
    more = len(old) - _NAMED_AT_MOST
    listed = ", ".join(old[:_NAMED_AT_MOST]) + f" and {more} more" * (more > 0)
    return (
        f"{folder} already holds {listed}.\n\nEach is replaced, or removed if this export has no "
        "such file, so that old and new results are not mixed."
    )


def _replace(folder: Path, made: Mapping[str, str | bytes | None], old: list[str]) -> int:
    """Only the `old` files were asked about. Returns how many are written."""
    checkpoint()
    new = {name: content for name, content in made.items() if content is not None}
    for name in new:
        check_writable(folder / name, force=name in old)
    for name, content in new.items():
        write_atomically(folder / name, content)
    for name in set(old) - set(new):
        (folder / name).unlink(missing_ok=True)
    return len(new)
