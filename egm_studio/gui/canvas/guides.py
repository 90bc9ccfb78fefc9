"""pyqtgraph's axes and legend, set up from a panel's values."""

import math
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter

from egm_studio.drawing import palette, scene
from egm_studio.drawing.axes import SLANT, Span, Ticks, fitted_ticks, number_text
from egm_studio.gui.canvas.look import SMALL, Look, markup, sprite

ROW = 1.4  # A line of text, in ems.
_REMEMBERED = 32
_ROOMY = 26, 16  # The ems across and down from which a plot has room for a legend in its corner.


class AxisItem(pg.AxisItem):
    """Knows its thickness before it is painted, and has round ticks on every kind of scale."""

    def __init__(self, side: str) -> None:
        self._slanted, self._overhang = False, 0.0
        self._shown: object = None
        self._thicknesses: dict[object, float] = {}
        super().__init__(side)
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=0, tickAlpha=255, tickLength=0, autoExpandTextSpace=False)
        self.setZValue(-1)  # Never cached: Qt would keep old ticks after a resize.

    def thickness(self, axis: scene.Axis, span: Span, length: float, look: Look) -> float:
        """Remembered, as every frame of an animation asks several times."""
        if len(self._thicknesses) > _REMEMBERED:
            self._thicknesses.clear()
        if (key := (axis, span, length, look)) not in self._thicknesses:
            self._thicknesses[key] = self._measure(*key)
        return self._thicknesses[key]

    def _measure(self, axis: scene.Axis, span: Span, length: float, look: Look) -> float:
        ticks, slanted = self._ticks(axis, span, length, look)
        widest = max((look.width(text) for _, text in ticks), default=0) / look.em
        if self.orientation != "bottom":
            ems = math.ceil(2 * widest) / 2 + 0.5  # In steps, so that it seldom changes.
        elif slanted:
            ems = widest * math.sin(math.radians(SLANT)) + ROW
        else:
            ems = ROW + any("\n" in text for _, text in ticks)
        return look.em * (ems + ROW * bool(axis.label))

    def show_axis(self, axis: scene.Axis, span: Span, place: QRectF, look: Look) -> None:
        if not self.isVisible():  # pyqtgraph's `show` has all the ticks laid out again.
            self.show()
        if (axis, span, place, look) == self._shown:
            return
        self._shown, self._overhang = (axis, span, place, look), 6 * look.em
        length = place.width() if self.orientation == "bottom" else place.height()
        ticks, self._slanted = self._ticks(axis, span, length, look)
        self.setRange(*span.ends)
        self.setTicks([[(float(span.straighten(value)), text) for value, text in ticks]])
        self.setStyle(tickFont=look.font(), tickTextOffset=round(0.35 * look.em))
        self.setPen(look.ink("disabled") if self.grid else pg.mkPen(None))
        self.setTickPen(look.ink("grid"))
        self.setTextPen(look.ink("muted"))
        self.label.setFont(look.font())
        name = markup(look.elided(axis.label, length + 2.5 * look.em))
        self.setLabel(name, color=look.ink("text").name())
        self.setWidth(place.width())
        self.setHeight(place.height())
        self.setGeometry(place)
        self.resizeEvent()

    def _ticks(self, axis: scene.Axis, span: Span, length: float, look: Look) -> tuple[Ticks, bool]:
        ems, level = max(length, 1) / (SMALL * look.em), self.orientation == "bottom"
        ticks = axis.ticks
        if ticks is None:
            values = self._round_values(span, ems if self.grid and not level else ems / 1.5)
            ticks = tuple((v, number_text(v)) for v in values if not (axis.integer and v % 1))
        return fitted_ticks(list(ticks), span, ems, level)

    def _round_values(self, span: Span, ems: float) -> list[float]:
        reach, (low, high) = abs(span.ends[1] - span.ends[0]), sorted((span.start, span.end))
        if span.log and reach > 0.9:
            powers = 10.0 ** np.arange(math.floor(math.log10(low)), math.log10(high))
            return (
                np.outer([*powers, 10 * powers[-1]], [1, 2, 5] if reach < min(2.5, ems / 5) else 1)
                .ravel()
                .tolist()
            )
        if span.compressed and reach > 3:
            sizes = np.outer(10.0 ** np.arange(7), [1, 3] if reach < ems / 2.2 else 1).ravel()
            return [0, *sizes, *-sizes]
        ((_, values),) = self.tickValues(low, high, 40 * ems)
        return [round(value, 12) + 0.0 for value in values]

    def boundingRect(self) -> QRectF:
        """With room for the texts at the ends, which pyqtgraph would leave out."""
        more = self._overhang
        return super().boundingRect().adjusted(-more, -more / 4, more, more / 4)

    def drawPicture(self, painter: QPainter, line: Any, ticks: Any, texts: Any) -> None:
        super().drawPicture(painter, line, ticks, [] if self._slanted else texts)
        for place, _, text in texts if self._slanted else ():
            painter.save()
            painter.translate(place.center().x(), place.top())
            painter.rotate(-SLANT)
            painter.drawText(round(-place.width()), round(0.55 * place.height()), text)
            painter.restore()


class Key(NamedTuple):
    """A legend's entry: a line if it has a dash, and a marker if it has a shape."""

    label: str
    colour: str
    dash: scene.Dash | None = None
    shape: scene.Shape | None = None

    @property
    def ems(self) -> float:
        """The width of its sample."""
        return 2.3 if self.dash else 1.0


def _keys(panel: scene.Panel) -> tuple[Key, ...]:
    keys = []
    for layer in panel.layers:
        match layer:
            case scene.Line():
                keys.append(Key(layer.label, layer.colour, layer.dash, layer.marker))
            case scene.Segments():
                keys.append(Key(layer.label, layer.colour, "solid"))
            case scene.Markers():
                keys.append(Key(layer.label, palette.key_colour(layer), None, layer.shape))
            case scene.Band() | scene.Histogram() | scene.Bars() | scene.Region():
                keys.append(Key(layer.label, layer.colour, None, "square"))
    return tuple(key for key in dict.fromkeys(keys) if key.label)


def legend_rows(panel: scene.Panel, cell: QRectF, look: Look) -> tuple[list[tuple[Key, ...]], bool]:
    """The keys in rows, and whether they stand in the plot's free corner.

    Otherwise the rows are as few as fit the `cell`. Either way they take about half its height at
    most, and long labels lose their middles.
    """
    em, keys = look.em, _keys(panel)
    inside = isinstance(panel, scene.Plot) and bool(panel.free_corner)
    inside &= cell.width() > _ROOMY[0] * em and cell.height() > _ROOMY[1] * em
    room = (0.75 if inside else 1) * cell.width() - 4 * em
    keys = tuple(key._replace(label=look.elided(key.label, room)) for key in keys)
    widths = [look.width(key.label) + (key.ems + 1.3) * em for key in keys]
    columns = 1 if inside else len(keys) or 1
    while columns > 1 and sum(max(widths[i::columns]) for i in range(columns)) > cell.width():
        columns -= 1
    rows = [keys[first : first + columns] for first in range(0, len(keys), columns)]
    most = max(2, int((0.55 if inside else 0.4) * cell.height() / (ROW * em)))
    if len(rows) > most:
        rows[most - 1 :] = [(Key(f"and {sum(map(len, rows[most - 1 :]))} more", "background"),)]
    return rows, inside


class Legend(pg.LegendItem):
    """With samples that grow with the type."""

    def __init__(self) -> None:
        super().__init__()
        self.setZValue(999)
        self.layout.setContentsMargins(0, 0, 0, 0)
        self._shown: object = None

    def show_rows(self, rows: list[tuple[Key, ...]], look: Look, on_image: bool) -> None:
        if (rows, look, on_image) == self._shown:
            return
        self._shown = rows, look, on_image
        self.clear()
        self.setBrush(look.ink("background", 0.85))
        self.columnCount = len(rows[0]) if rows else 1
        self.layout.setHorizontalSpacing(0.3 * look.em)
        self.opts |= {
            "labelTextColor": look.ink("text"),
            "labelTextSize": f"{look.font().pixelSize()}px",
        }
        for key in (key for row in rows for key in row):
            self.addItem(_Sample(key, look, on_image), markup(key.label))
            label = self.items[-1][1]
            label.item.document().setDocumentMargin(0)
            label.updateMin()
            label.setMaximumSize(label.minimumSize())
            self.layout.setAlignment(label, Qt.AlignmentFlag.AlignVCenter)
        for column in range(1, 2 * self.columnCount - 1, 2):
            self.layout.setColumnSpacing(column, 1.2 * look.em)
        self.layout.activate()
        self.resize(self.layout.preferredSize())

    def updateSize(self) -> None:
        """Left to the layout, once all entries are in."""


class _Sample(pg.ItemSample):
    def __init__(self, key: Key, look: Look, on_image: bool) -> None:
        super().__init__(key)
        self._look, self._on_image = look, on_image
        self.setFixedWidth(key.ems * look.em)
        self.setFixedHeight(ROW * look.em)

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, self.maximumWidth(), self.maximumHeight())

    def paint(self, painter: QPainter, *_: object) -> None:
        key, em, box = self.item, self._look.em, self.boundingRect()
        look, y = Look(em, self._look.dark or self._on_image), box.center().y()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        if key.dash:
            if self._on_image:
                painter.setPen(look.pen("outline", 0.3 * em, opacity=0.3))
                painter.drawLine(QLineF(0, y, box.right(), y))
            painter.setPen(look.pen(key.colour, 0.16 * em, key.dash))
            painter.drawLine(QLineF(0, y, box.right(), y))
        if key.shape:
            size = round((0.95 if key.shape == "ring" else 1.55) * em)
            rim = palette.rgba("outline" if self._on_image else "background", look.dark, 0.9)
            image = sprite(key.shape, palette.rgba(key.colour, look.dark), rim, size, size / 10)
            square = QRectF(0, 0, image.width() / 2, image.height() / 2)
            square.moveCenter(box.center())
            painter.drawImage(square, image)
