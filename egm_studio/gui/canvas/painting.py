"""Paints marks with Qt."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsItem

from egm_studio.drawing.axes import Box
from egm_studio.drawing.marks import OUTLINES, Dots, Fill, Label, Mark, Raster, Stroke
from egm_studio.drawing.palette import Rgba
from egm_studio.drawing.scene import Shape

_FAR = 1e6  # Qt's rasteriser overflows on coordinates much beyond this.
_SHORT = 48  # Qt strokes many short paths far faster than one long one.


def rectangle(box: Box) -> QRectF:
    return QRectF(box.left, box.top, box.width, box.height)


@lru_cache(maxsize=64)
def _font(size: float, bold: bool) -> QFont:
    font = QFont()
    font.setPixelSize(max(1, round(size)))
    font.setBold(bold)
    return font


@lru_cache(maxsize=4096)
def measure(text: str, size: float, bold: bool) -> float:
    return QFontMetricsF(_font(size, bold)).horizontalAdvance(text)


class MarksItem(pg.GraphicsObject):
    """Marks in the view's pixels. Qt keeps their picture, so repainting them is one copy."""

    def __init__(self) -> None:
        super().__init__()
        self._marks: Sequence[Mark] = ()
        self._bounds = QRectF()
        self._clip: Box | None = None
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def set_marks(self, marks: Sequence[Mark], bounds: Box, clip: Box | None = None) -> None:
        """Show `marks` within `bounds`, and all but their dots and labels within `clip`."""
        if (area := rectangle(bounds) if marks else QRectF()) != self._bounds:
            self.prepareGeometryChange()
            self._bounds = area
        self._marks, self._clip = marks, clip
        self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for mark in self._marks:
            painter.save()
            if self._clip and not isinstance(mark, Dots | Label):
                painter.setClipRect(rectangle(self._clip), Qt.ClipOperation.IntersectClip)
            _paint(painter, mark)
            painter.restore()


def _paint(painter: QPainter, mark: Mark) -> None:
    match mark:
        case Stroke():
            _stroke(painter, mark)
        case Fill():
            painter.fillPath(_path(mark.points), QColor(*mark.colour))
        case Dots():
            ratio = painter.device().devicePixelRatioF()
            side = 2 * int(mark.size + mark.rim_width + 1)
            look = mark.shape, mark.size, mark.rim, mark.rim_width, side, ratio
            corners = (mark.points - side / 2).tolist()
            for (x, y), colour in zip(corners, mark.colours.tolist(), strict=True):
                painter.drawImage(QPointF(x, y), _sprite(tuple(colour), *look))
        case Raster():
            pixels = np.ascontiguousarray(mark.pixels)
            height, width = pixels.shape[:2]
            image = QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, mark.smooth)
            native = image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
            painter.drawImage(rectangle(mark.box), native)
        case Label():
            painter.setFont(_font(mark.size, mark.bold))
            painter.setPen(QColor(*mark.colour))
            painter.translate(round(mark.x), round(mark.y))
            if mark.upright:
                painter.rotate(-90)
            width = measure(mark.text, mark.size, mark.bold)
            painter.drawText(round(-mark.align * width), round(0.36 * mark.size), mark.text)


def _path(points: np.ndarray) -> QPainterPath:
    return pg.arrayToQPath(*points.clip(-_FAR, _FAR).T, connect="finite")


def _stroke(painter: QPainter, stroke: Stroke) -> None:
    pen = QPen(QColor(*stroke.colour), stroke.width)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    if stroke.dashes:
        pen.setDashPattern(stroke.dashes)
    painter.setPen(pen)
    if stroke.points.ndim == 3:
        painter.drawLines([QLineF(*ends) for ends in stroke.points.reshape(-1, 4).tolist()])
    elif stroke.dashes:
        painter.drawPath(_path(stroke.points))
    else:
        for start in range(0, len(stroke.points) - 1, _SHORT):
            painter.drawPath(_path(stroke.points[start : start + _SHORT + 2]))


@lru_cache(maxsize=2048)
def _sprite(
    colour: Rgba, shape: Shape, size: float, rim: Rgba, rim_width: float, side: int, ratio: float
) -> QImage:
    pixels = round(side * ratio)
    image = QImage(pixels, pixels, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    painter = QPainter(image)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.translate(side / 2, side / 2)
    painter.setPen(QPen(QColor(*rim), rim_width))
    painter.setBrush(QColor(*colour))
    painter.drawPath(_outline(shape, size))
    painter.end()
    return image


@lru_cache(maxsize=64)
def _outline(shape: Shape, size: float) -> QPainterPath:
    path = QPainterPath()
    for ring in OUTLINES[shape]:
        path.addPolygon([QPointF(x, y) for x, y in (size * ring).tolist()])
        path.closeSubpath()
    return path
