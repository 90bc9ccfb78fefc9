"""The pyqtgraph view behind a panel: its layers, with the title, axes and legend around them."""

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPixmapCache
from PySide6.QtWidgets import QWidget

from egm_studio.drawing import scene
from egm_studio.drawing.axes import spans
from egm_studio.drawing.palette import colours_of
from egm_studio.gui.canvas.guides import ROW, AxisItem, Legend, legend_rows
from egm_studio.gui.canvas.layers import Layers
from egm_studio.gui.canvas.look import Look, Painted
from egm_studio.gui.widgets.icons import to_pixmap

_CACHE_KB = 192 * 1024  # Room for a picture of every layer on a large HiDPI screen.
_PAD, _HEADING, _TITLE, _BAR = 0.4, 1.7, 1.05, 0.7  # In ems.


class Surface(pg.GraphicsView):
    """Mouse and keys go to the parent, whose size and type it takes."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, background=None)
        QPixmapCache.setCacheLimit(_CACHE_KB)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.setCacheMode(self.CacheModeFlag.CacheNone)  # It would keep the old scheme's ground.
        self.scene().setItemIndexMethod(self.scene().ItemIndexMethod.NoIndex)
        self._owner, self._layers = parent, Layers(self.scene())
        self.box = self._layers.box
        self._x, self._y, self._bar_axis = map(AxisItem, ("bottom", "left", "right"))
        self._legend, self._words = Legend(), Painted()
        for item in (self._x, self._y, self._bar_axis, self._legend, self._words):
            self.addItem(item)
        for axis in (self._x, self._y):
            axis.linkToView(self.box)
            axis.setGrid(255)
        self._words.setZValue(1000)
        self._look = Look.of(parent)
        self._worded: object = None
        self.dimmed = False

    def set_dimmed(self, dimmed: bool) -> None:
        if dimmed != self.dimmed:
            self.dimmed = dimmed
            self.viewport().update()

    def drawBackground(self, painter: QPainter, exposed: QRectF) -> None:
        painter.fillRect(exposed, self._look.ink("background"))

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        if self.dimmed:
            painter.fillRect(exposed, self._look.ink("background", 0.55))

    @property
    def _cell(self) -> QRectF:
        pad = _PAD * Look.of(self._owner).em
        return QRectF(self._owner.rect()).adjusted(pad, pad, -pad, -pad)

    def margins(self, panel: scene.Panel) -> NDArray:
        """The room (left, top, right, bottom) that `panel` needs around its layers."""
        look, cell = Look.of(self._owner), self._cell
        rows, inside = legend_rows(panel, cell, look)
        em, legend = look.em, 0 if inside else ROW * look.em * len(rows)
        left = right = 0.0
        top = _HEADING * em * bool(panel.title or panel.badge)
        bottom = look.paragraph(panel.caption, cell.width()).size().height() if panel.caption else 0
        if isinstance(panel, scene.Plot):
            x, y = self.box.in_sight
            top, right = top + legend + 0.5 * em, 0.9 * em
            left = self._y.thickness(panel.y, y, cell.height() - top - bottom - 2 * ROW * em, look)
            bottom += self._x.thickness(panel.x, x, cell.width() - left - self._bar(panel), look)
        elif legend or bottom:
            bottom += legend + 0.25 * em
        return np.array([left, top, max(right, self._bar(panel)), bottom])

    def draw(self, panel: scene.Panel, margins: NDArray) -> None:
        """Within `margins`, which may be wider than its own so as to match other panels."""
        look, cell, (x, y) = Look.of(self._owner), self._cell, self.box.in_sight
        if look != self._look:
            self._look = look
            self.viewport().update()
        left, top, right, bottom = margins
        width, height = max(cell.width() - left - right, 4), max(cell.height() - top - bottom, 4)
        if on_image := isinstance(panel, scene.ImagePanel):
            shape = abs((x.end - x.start) / (y.end - y.start))
            fitted = min(width, height * shape)
            left, top = (
                (cell.width() - fitted - self._bar(panel)) / 2,
                top + (height - fitted / shape) / 2,
            )
            width, height = fitted, max(fitted / shape, 1)
        area = QRectF(*np.rint([cell.left() + left, cell.top() + top, max(width, 1), height]))
        self.box.setGeometry(area)
        self._layers.show(panel, look, self.devicePixelRatioF())

        rows, inside = legend_rows(panel, cell, look)
        self._legend.show_rows(rows, look, on_image)
        legend = ROW * look.em * len(rows)
        if isinstance(panel, scene.Plot):
            deep = self._x.thickness(panel.x, x, area.width(), look)
            wide = min(left, self._y.thickness(panel.y, y, area.height(), look))
            self._x.show_axis(
                panel.x, x, QRectF(area.left(), area.bottom(), area.width(), deep), look
            )
            self._y.show_axis(
                panel.y, y, QRectF(area.left() - wide, area.top(), wide, area.height()), look
            )
            heading, legend_top, below = cell.top(), area.top() - legend - look.em / 2, deep
        else:
            self._x.hide()
            self._y.hide()
            heading, legend_top = area.top() - _HEADING * look.em, area.bottom() + look.em / 4
            below = legend + look.em / 4
        self._legend.setPos(self._centred(self._legend.width(), area), legend_top)
        if inside and isinstance(panel, scene.Plot):
            y_in = area.top() + 2 if panel.free_corner == "upper" else area.bottom() - legend - 4
            self._legend.setPos(area.right() - self._legend.width() - 2, y_in)
        self._write(panel, area, heading, area.bottom() + below)

    def _bar(self, panel: scene.Panel) -> float:
        """The width of the colour bar, with its gap and its axis."""
        if not panel.colour_bar:
            return 0
        look, axis = Look.of(self._owner), panel.colour_bar.axis
        span, _ = spans(scene.Plot([], axis))
        length = 0.6 * self._cell.height()
        return (0.5 + _BAR) * look.em + self._bar_axis.thickness(axis, span, length, look)

    def _centred(self, width: float, area: QRectF) -> float:
        """Where something starts that is centred on `area`, but kept in the cell."""
        cell = self._cell
        return round(max(cell.left(), min(area.center().x() - width / 2, cell.right() - width)))

    def _write(self, panel: scene.Panel, area: QRectF, heading: float, below: float) -> None:
        """The title, the badge and its rim around a picture, the caption and the colour bar."""
        look, cell, bar, em = self._look, self._cell, panel.colour_bar, self._look.em
        rimmed = bool(panel.badge) and isinstance(panel, scene.ImagePanel)
        worded = panel.title, panel.badge, panel.caption, bar, rimmed, area, cell, below, look
        if worded == self._worded:
            return
        self._worded = worded
        badge = look.elided(panel.badge, cell.width() - em)
        plate = look.plate(badge, QPointF(0, heading + 0.7 * em))
        taken = plate.width() + em / 2 if badge else 0
        title = look.elided(panel.title, cell.width() - taken, _TITLE, bold=True)
        width = look.width(title, _TITLE, bold=True) + taken
        start = QPointF(self._centred(width, area), plate.center().y())
        plate.moveRight(start.x() + width)
        room = min(cell.width(), look.width(panel.caption) + 2)
        caption, corner = (
            look.paragraph(panel.caption, room),
            QPointF(self._centred(room, area), below),
        )
        strip = QRectF(area.right() + em / 2, area.top(), _BAR * em, area.height())
        self._bar_axis.setVisible(bool(bar))
        if bar:
            ramp = to_pixmap(
                colours_of(np.linspace([1], [0], 256), scene.ColourScale(bar.scale.name))
            )
            beside = QRectF(
                strip.topRight(), QPointF(area.right() + self._bar(panel), area.bottom())
            )
            self._bar_axis.show_axis(bar.axis, spans(scene.Plot([], bar.axis))[0], beside, look)

        def paint(painter: QPainter) -> None:
            look.write(painter, title, start, look.ink("text"), align=0, size=_TITLE, bold=True)
            painter.setFont(look.font())
            painter.setPen(look.ink("muted"))
            painter.drawStaticText(corner.toPoint(), caption)
            if bar:
                painter.drawPixmap(strip.toRect(), ramp)
            if rimmed:
                painter.setPen(Look(em, dark=True).pen("warning", 0.16 * em))
                painter.drawRect(area)
            if badge:
                look.paint_badge(painter, badge, plate)

        self._words.set_painting(QRectF(self._owner.rect()), paint)
