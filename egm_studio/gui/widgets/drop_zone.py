"""A part of the window that takes photos for a purpose of its own."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QMimeData, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication, QWidget

from egm_studio.gui.widgets import theme


class DropZone(QWidget):
    """`given` has the files and arrays that were dropped on it, or pasted while it had the focus.

    The window's `DropTarget` sees every drag first, and passes it on.
    """

    given = Signal(list)

    def __init__(self, dashed: bool = False) -> None:
        super().__init__()
        self._dashed, self._is_target = dashed, False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @staticmethod
    def around(widget: QWidget | None) -> "DropZone | None":
        while widget is not None and not isinstance(widget, DropZone):
            widget = widget.parentWidget()
        return widget

    def show_target(self, is_target: bool) -> None:
        self._is_target = is_target
        self.update()

    def paste(self) -> None:
        self.given.emit(images_in(QApplication.clipboard().mimeData()))

    def paintEvent(self, event: QPaintEvent) -> None:
        is_lit = self._is_target or self.hasFocus()
        style = Qt.PenStyle.DashLine if self._dashed else Qt.PenStyle.SolidLine
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.colour("accent" if is_lit else "border"), 1.5, style))
            painter.setBrush(theme.colour("highlight" if self._is_target else "background"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 6, 6)


def files_in(data: QMimeData) -> list[Path]:
    """Those on this machine. A web address is never fetched."""
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def images_in(data: QMimeData | None) -> list[Path | NDArray]:
    """Files or, failing that, the pixels of a copied picture."""
    if data is None:
        return []
    if files := files_in(data):
        return [*files]
    if not data.hasImage() or (image := QImage(data.imageData())).isNull():
        return []
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return [np.array(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)]
