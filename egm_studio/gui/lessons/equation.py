"""An equation, set by matplotlib on the worker and drawn as outlines in the window's ink."""

import threading
from functools import cache

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QSize, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

Outline = list[list[list[float]]]

_SIZE = 1.2  # Of the window's type: mathematical letters look smaller.
_lock = threading.Lock()  # matplotlib has one parser for all threads.


@cache
def typeset(mathtext: str, number: int | None) -> Outline:
    """Closed polygons in ems, y down. The first call imports matplotlib, so is for the worker."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.path import Path
    from matplotlib.textpath import text_to_path

    source = f"${mathtext}" + (rf"\quad ({number})$" if number else "$")
    with _lock:
        font = FontProperties(math_fontfamily="stix")
        vertices, codes = text_to_path.get_text_path(font, source, ismath=True)
    path, em = Path(vertices, codes), text_to_path.FONT_SCALE
    return [np.divide(polygon, (em, -em)).tolist() for polygon in path.to_polygons()]


class EquationView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._path = QPainterPath()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setToolTip("A number in brackets is the equation's in the paper: see Help > About")

    def show_outline(self, outline: Outline) -> None:
        self._path = QPainterPath()
        self._path.setFillRule(Qt.FillRule.WindingFill)
        for polygon in outline:
            self._path.addPolygon([QPointF(x, y) for x, y in polygon])
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return self._scaled().boundingRect().size().toSize() + QSize(2, 2)

    def changeEvent(self, event: QEvent) -> None:
        self.updateGeometry()

    def paintEvent(self, event: QPaintEvent) -> None:
        path = self._scaled()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(QPointF(self.width(), self.height()) / 2)
            fit = min(1, self.width() / self.sizeHint().width())
            painter.scale(fit, fit)
            painter.translate(-path.boundingRect().center())
            painter.fillPath(path, self.palette().windowText())

    def _scaled(self) -> QPainterPath:
        em = _SIZE * self.fontInfo().pixelSize()
        return QTransform.fromScale(em, em).map(self._path)
