"""The pyqtgraph view behind a panel, which redraws only what has changed."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPixmapCache
from PySide6.QtWidgets import QWidget

from egm_studio.drawing.axes import Viewport
from egm_studio.drawing.frame import Frame
from egm_studio.drawing.layers import Pen
from egm_studio.drawing.scene import Layer
from egm_studio.gui.canvas.painting import MarksItem

_CACHE_KB = 192 * 1024  # Room for a picture of every layer on a large HiDPI screen.


class Surface(pg.GraphicsView):
    """One item for each layer, made once and reused. Mouse and keys go to the parent."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, background=None)
        QPixmapCache.setCacheLimit(_CACHE_KB)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.setCacheMode(self.CacheModeFlag.CacheNone)  # It would keep the old scheme's ground.
        self._under, self._over = self._new_item(), self._new_item()
        self._under.setZValue(-1)
        self._drawn: dict[Layer, MarksItem] = {}
        self._spare: list[MarksItem] = []
        self._frame: Frame | None = None
        self._view: Viewport | None = None
        self.dimmed = False

    def set_dimmed(self, dimmed: bool) -> None:
        if dimmed != self.dimmed:
            self.dimmed = dimmed
            self.viewport().update()

    def drawBackground(self, painter: QPainter, exposed: QRectF) -> None:
        if self._frame:
            painter.fillRect(exposed, QColor(*self._frame.page.ink("background")))

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        if self.dimmed and self._frame:
            painter.fillRect(exposed, QColor(*self._frame.page.ink("background", 0.55)))

    def draw(self, layers: Sequence[Layer], frame: Frame, view: Viewport) -> None:
        moved = self._frame is None or view != self._view or frame.page != self._frame.page
        if moved or frame != self._frame:
            self._under.set_marks(frame.under(view), frame.cell)
            self._over.set_marks(frame.over(view), view.area)
        self._frame, self._view = frame, view
        for layer in [layer for layer in self._drawn if layer not in layers]:
            self._spare.append(self._drawn.pop(layer))
        pen = Pen(view, frame.page)
        for depth, layer in enumerate(layers):
            if moved or layer not in self._drawn:
                if layer not in self._drawn:
                    self._drawn[layer] = self._spare.pop() if self._spare else self._new_item()
                self._drawn[layer].set_marks(pen.marks(layer), frame.cell, view.area)
            self._drawn[layer].setZValue(depth)
        self._over.setZValue(len(layers))
        for item in self._spare:
            item.set_marks((), frame.cell)

    def _new_item(self) -> MarksItem:
        item = MarksItem()
        self.addItem(item)
        return item
