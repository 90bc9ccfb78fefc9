"""Ways to show users' text, which Qt would otherwise read as HTML or as a menu mnemonic."""

import html
from collections.abc import Iterable
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QMessageBox, QWidget

Role = Literal["", "title", "heading", "muted", "warning"]


def plain_label(text: str = "", role: Role = "", wrap: bool = False) -> QLabel:
    """A label whose text, now and later, is never markup. The theme styles it by its `role`."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setProperty("role", role)
    return label


def message_label(text: str = "", margin: int = 0) -> QLabel:
    """A sentence that stands in the place of something that cannot be shown."""
    label = plain_label(text, "muted", wrap=True)
    label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    label.setMargin(margin)
    return label


class Notes(QLabel):
    """Warnings in plain text, which take no room while there are none."""

    def __init__(self, margins: tuple[int, int, int, int] = (0, 0, 0, 0)) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("role", "warning")
        self.setContentsMargins(*margins)
        self.hide()

    def show_notes(self, notes: Iterable[str], between: str = " ") -> None:
        self.setText(between.join(notes))
        self.setVisible(bool(self.text()))


def tooltip_text(text: str) -> str:
    """`text` for `setToolTip` or a tooltip role: shown as it is, and wrapped if long."""
    return f"<qt><div style='white-space: pre-wrap'>{html.escape(text)}</div></qt>" if text else ""


def menu_text(text: str) -> str:
    """`text` for an action, button, tab or group box."""
    return text.replace("&", "&&").replace("\t", " ")


def message_box(
    parent: QWidget | None,
    text: str,
    buttons: QMessageBox.StandardButton = QMessageBox.StandardButton.Ok,
    icon: QMessageBox.Icon = QMessageBox.Icon.Warning,
) -> QMessageBox:
    """A box to `open()` or `exec()`, which deletes itself when closed."""
    box = QMessageBox(icon, "EGM Studio", "", buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.finished.connect(box.deleteLater)
    return box
