"""Making and writing exported files on the worker, and saying where they went."""

import os
from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from egm_studio.export.material import Material
from egm_studio.export.registry import Files, make
from egm_studio.gui.shell.state import State
from egm_studio.gui.widgets.dialogs import ask_folder, ask_save_path, confirm
from egm_studio.jobs import checkpoint
from egm_studio.study.exports.files import check_writable, write_together
from egm_studio.wording import counted, some_of

_NAMED_AT_MOST = 4
_KINDS = {
    ".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF document", ".gif": "Animated GIF",
    ".csv": "CSV table", ".md": "Markdown", ".tex": "LaTeX", ".html": "Web page",
}  # fmt: skip


class ExportWriter:
    """Nothing is written until all of an export is made, so Cancel leaves the disk as it was."""

    def __init__(self, window: QWidget, state: State) -> None:
        self._window, self._state = window, state
        self._numbers = count()

    def export(self, title: str, owner: str, material: Material, files: Files, *notes: str) -> None:
        """Ask for a file if `files` are one in several formats, and otherwise for a folder.

        The suggested name starts with `owner`. `notes` are told once it is written.
        """

        def done(text: str, folder: Path) -> None:
            told = (f"{note.rstrip('.')}." for note in (text, *notes, *material.notes))
            url = QUrl.fromLocalFile(folder)
            self._state.notify(" ".join(told), "Show folder", lambda: QDesktopServices.openUrl(url))

        if len({Path(name).with_suffix("") for name in files}) > 1:
            if folder := ask_folder(self._window, title):
                self._to_folder(folder, material, files, done)
            return
        by_suffix = {Path(name).suffix: content for name, content in files.items()}
        suggested = "-".join(filter(None, [owner, next(iter(files))]))
        if not (path := ask_save_path(self._window, title, _filters(by_suffix), suggested)):
            return

        def write() -> None:
            check_writable(path, force=True)
            made = make(material, {path.name: by_suffix[path.suffix.lower()]})
            checkpoint()
            write_together({path: made[path.name]})

        self.run(write, lambda _: done(f"Exported {path}", path.parent))

    def _to_folder(
        self, folder: Path, material: Material, files: Files, done: Callable[[str, Path], None]
    ) -> None:
        def look() -> list[str]:
            for name in files:
                check_writable(folder / name, force=True)
            return [name for name in files if os.path.lexists(folder / name)]

        def write(old: list[str]) -> str:
            made = make(material, files)
            checkpoint()
            for name in made:  # Only the old files were asked about.
                check_writable(folder / name, force=name in old)
            write_together({folder / name: content for name, content in made.items()})
            written = sum(content is not None for content in made.values())
            return f"Exported {counted(written, 'file')} to {folder}"

        def ask(old: list[str]) -> None:
            if not old or confirm(self._window, _question(folder, old), "Replace"):
                self.run(lambda: write(old), lambda text: done(text, folder))

        self.run(look, ask)

    def run(self, work: Callable[[], Any], done: Callable[[Any], object]) -> None:
        """Each export has a channel of its own, so that the next does not cancel it."""

        def fail(message: str) -> None:
            self._state.notify(f"The export failed. {message}", until="dismissed")

        self._state.runner.submit(f"export/{next(self._numbers)}", work, done, on_error=fail)


def _filters(suffixes: Iterable[str]) -> str:
    return ";;".join(f"{_KINDS.get(suffix, 'File')} (*{suffix})" for suffix in suffixes)


def _question(folder: Path, old: list[str]) -> str:
    return (
        f"{folder} already holds {some_of(old, _NAMED_AT_MOST)}.\n\nEach is replaced, or removed "
        "if this export has no such file, so that old and new results are not mixed."
    )
