"""Ways to show users' text, which Qt would otherwise read as HTML or as a menu mnemonic."""

import html
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QMessageBox, QWidget

Role = Literal["", "title", "heading", "muted", "warning"]


def plain_label(text: str = "", role: Role = "", wrap: bool = False) -> QLabel:
    """A label whose text, now and later, is never markup. The theme styles it by its `role`."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setProperty("role", role)
    return label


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
