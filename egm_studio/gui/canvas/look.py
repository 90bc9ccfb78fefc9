"""Text and markers as Qt paints them, in the scheme and the size of type that are in force."""

import html
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPainter,
    QPainterPath,
    QPen,
    QStaticText,
    QTextOption,
)
from PySide6.QtWidgets import QWidget

from egm_studio.drawing import palette
from egm_studio.drawing.scene import LOWERED, Dash, Shape
from egm_studio.gui.widgets import theme

SMALL = 0.9  # All type but titles, in ems.


def markup(text: str) -> str:
    """`text` as HTML that shows it unchanged, but for its subscripts."""
    runs = html.escape(text).replace("\n", "<br>").split(LOWERED)
    return "".join(f"<sub>{run}</sub>" if index % 2 else run for index, run in enumerate(runs))


@dataclass(frozen=True)
class Look:
    """The height of the type in pixels, and the scheme."""

    em: float
    dark: bool

    @classmethod
    def of(cls, widget: QWidget) -> "Look":
        return cls(widget.fontInfo().pixelSize(), theme.is_dark())

    def ink(self, name: str, opacity: float = 1.0) -> QColor:
        return QColor(*palette.rgba(name, self.dark, opacity))

    def pen(self, name: str, width: float, dash: Dash = "solid", opacity: float = 1.0) -> QPen:
        pen = pg.mkPen(self.ink(name, opacity), width=width, dash=palette.DASHES[dash] or None)
        pen.setCosmetic(False)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        return pen

    def font(self, size: float = SMALL, bold: bool = False) -> QFont:
        font = QFont()
        font.setPixelSize(max(1, round(size * self.em)))
        font.setBold(bold)
        return font

    def width(self, text: str, size: float = SMALL, bold: bool = False) -> float:
        return _typeset(self, text, size, bold).size().width()

    def elided(self, text: str, room: float, size: float = SMALL, bold: bool = False) -> str:
        """On one line, and without its middle if it is wider than `room`."""
        text = " ".join(text.split())
        if self.width(text, size, bold) <= room:
            return text
        metrics = QFontMetricsF(self.font(size, bold))
        return metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, room)

    def paragraph(self, text: str, room: float) -> QStaticText:
        """Centred and wrapped, on about three lines at most."""
        lines = text.splitlines()[:3]
        text = "\n".join(self.elided(line, 2.7 * room / len(lines) + room / 3) for line in lines)
        return _typeset(self, text, SMALL, False, room)

    def write(
        self,
        painter: QPainter,
        text: str,
        at: QPointF,
        ink: QColor,
        *,
        align: float = 0.5,
        size: float = SMALL,
        bold: bool = False,
    ) -> None:
        """One line, centred on y. `align` is 0, 0.5 or 1 as x is its left, middle or right."""
        line = _typeset(self, text, size, bold)
        painter.setFont(self.font(size, bold))
        painter.setPen(ink)
        corner = at - QPointF(align * line.size().width(), line.size().height() / 2)
        painter.drawStaticText(corner.toPoint(), line)

    def plate(self, text: str, centre: QPointF) -> QRectF:
        """The room of `text` on a rounded plate."""
        plate = QRectF(0, 0, self.width(text) + 0.8 * self.em, 1.4 * self.em)
        plate.moveCenter(centre)
        return plate

    def paint_plate(
        self, painter: QPainter, text: str, plate: QRectF, ink: QColor, ground: QColor
    ) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ground)
        painter.drawRoundedRect(plate, 0.3 * self.em, 0.3 * self.em)
        self.write(painter, text, plate.center(), ink)

    def paint_badge(self, painter: QPainter, text: str, plate: QRectF) -> None:
        """A plate that cannot be missed, alike in both schemes."""
        bright = Look(self.em, dark=True)
        self.paint_plate(painter, text, plate, bright.ink("outline"), bright.ink("warning"))


class Painted(pg.GraphicsObject):
    """Whatever a function paints, in the view's pixels."""

    def __init__(self) -> None:
        super().__init__()
        self._bounds = QRectF()
        self._paint: Callable[[QPainter], object] = lambda painter: None

    def set_painting(self, bounds: QRectF, paint: Callable[[QPainter], object]) -> None:
        self.prepareGeometryChange()
        self._bounds, self._paint = bounds, paint
        self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self._paint(painter)


@lru_cache(maxsize=2048)
def _typeset(look: Look, text: str, size: float, bold: bool, room: float = -1) -> QStaticText:
    wrap = "pre-wrap" if room > 0 else "pre"
    typeset = QStaticText(f"<div style='white-space: {wrap}'>{markup(text)}</div>")
    typeset.setTextFormat(Qt.TextFormat.RichText)
    if room > 0:
        typeset.setTextWidth(room)
        typeset.setTextOption(QTextOption(Qt.AlignmentFlag.AlignHCenter))
    typeset.prepare(font=look.font(size, bold))
    return typeset


@lru_cache(maxsize=4096)
def sprite(shape: Shape, colour: palette.Rgba, rim: palette.Rgba, size: int, edge: float) -> QImage:
    """A marker `size` pixels across with a rim `edge` wide, amid a clear square."""
    side = int(2 * size * abs(palette.OUTLINES[shape][0]).max() + edge) + 4
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(side / 2, side / 2)
        painter.scale(size, -size)
        painter.setPen(QPen(QColor(*rim), edge / size))
        painter.setBrush(QColor(*colour))
        painter.drawPath(_outline(shape))
    return image


@lru_cache
def _outline(shape: Shape) -> QPainterPath:
    path = QPainterPath()
    for ring in palette.OUTLINES[shape]:
        path.addPolygon([QPointF(point.real, point.imag) for point in ring])
        path.closeSubpath()
    return path
