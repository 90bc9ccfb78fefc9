"""Qt's box and stacked layouts, each made in one expression from its parts."""

from collections.abc import Sequence
from typing import TypeVar

from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""Something to lay out, perhaps with its share of the spare room. None is empty spare room."""
Margins = tuple[int, int, int, int]
FLUSH: Margins = 0, 0, 0, 0
Box = TypeVar("Box", bound=QBoxLayout)


def hbox(
    *parts: Part, on: QWidget | None = None, margins: Margins | None = None, spacing: int = -1
) -> QHBoxLayout:
    """Side by side, as the layout of the widget `on` or for use in another layout."""
    return _filled(QHBoxLayout(on) if on else QHBoxLayout(), parts, margins, spacing)


def vbox(
    *parts: Part, on: QWidget | None = None, margins: Margins | None = None, spacing: int = -1
) -> QVBoxLayout:
    """As `hbox`, one above the other."""
    return _filled(QVBoxLayout(on) if on else QVBoxLayout(), parts, margins, spacing)


def stacked(*pages: QWidget) -> QStackedWidget:
    """One in sight at a time, beginning with the first."""
    stack = QStackedWidget()
    for page in pages:
        stack.addWidget(page)
    return stack


def scrolling(page: QWidget) -> QScrollArea:
    """An area that is as wide as its `page`, and lets the ground behind it show."""
    area = QScrollArea(widgetResizable=True)
    area.setWidget(page)
    area.viewport().setAutoFillBackground(False)
    page.setAutoFillBackground(False)
    return area


def _filled(box: Box, parts: Sequence[Part], margins: Margins | None, spacing: int) -> Box:
    box.setSpacing(spacing)
    if margins:
        box.setContentsMargins(*margins)
    for part in parts:
        item, share = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            box.addStretch()
        elif isinstance(item, QLayout):
            box.addLayout(item, share)
        else:
            box.addWidget(item, share)
    return box
