"""Asking the user for files, and for decisions about them."""

import os
import re
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from egm_studio.gui.widgets.plain_text import message_box

_LAST_FOLDER = "files/folder"
_SUFFIX = re.compile(r"\*(\.\w+)")


def ask_save_path(parent: QWidget, title: str, filters: str, suggested_name: str) -> Path | None:
    """A file that the user agrees to write, with one of the suffixes of `filters`; or None.

    `filters` are Qt's, as in "PNG image (*.png);;PDF (*.pdf)". A name that has none of their
    suffixes gets that of the chosen filter. `suggested_name` is a file name or a whole path.
    """
    path = _last_folder() / suggested_name
    suffixes = _SUFFIX.findall(filters.lower())
    chosen = next((one for one in filters.split(";;") if f"*{path.suffix.lower()}" in one), "")
    while True:
        typed, chosen = QFileDialog.getSaveFileName(parent, title, str(path), filters, chosen)
        if not typed:
            return None
        path = _visited(Path(typed))
        if not suffixes or path.suffix.lower() in suffixes:
            return path
        path = Path(typed.rstrip(".") + (_SUFFIX.findall(chosen) or suffixes)[0])
        # The dialog has only asked about the name as it was typed.
        if not os.path.lexists(path) or confirm(parent, f"{path.name} exists already.", "Replace"):
            return path


def ask_folder(parent: QWidget, title: str) -> Path | None:
    folder = QFileDialog.getExistingDirectory(parent, title, str(_last_folder()))
    return _visited(Path(folder)) if folder else None


def ask_file(parent: QWidget, title: str, filters: str = "") -> Path | None:
    file, _ = QFileDialog.getOpenFileName(parent, title, str(_last_folder()), filters)
    return _visited(Path(file)) if file else None


def ask_files(parent: QWidget, title: str, filters: str = "") -> list[Path]:
    files, _ = QFileDialog.getOpenFileNames(parent, title, str(_last_folder()), filters)
    if files:
        _visited(Path(files[0]))
    return [Path(file) for file in files]


def confirm(parent: QWidget, text: str, verb: str) -> bool:
    """Whether the user presses the button `verb`, rather than Cancel, which is the default."""
    buttons = QMessageBox.StandardButton
    box = message_box(parent, text, buttons.Yes | buttons.Cancel)
    box.button(buttons.Yes).setText(verb)
    box.setDefaultButton(buttons.Cancel)
    return box.exec() == buttons.Yes


def _last_folder() -> Path:
    return Path(str(QSettings().value(_LAST_FOLDER, str(Path.home()))))


def _visited(path: Path) -> Path:
    QSettings().setValue(_LAST_FOLDER, str(path.parent))
    return path
