"""Paints one person's card: the face with its graph, above two lines of text."""

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QPainter, QPixmap

from egm_studio.analysis.overview import Card, OwnErrors
from egm_studio.drawing.axes import spans
from egm_studio.figures.overview import card_panel, finding_text, order_text
from egm_studio.gui.canvas.layers import Layers
from egm_studio.gui.canvas.look import SMALL, Look
from egm_studio.gui.widgets.thumbnails import ASPECT

# In ems.
_MARGIN, _LINE = 0.4, 1.3


def card_size(width: int, em: float) -> QSize:
    face = (width - 2 * _MARGIN * em) / ASPECT
    return QSize(width, round(face + 2 * (_MARGIN + _LINE) * em))


def face_box(size: QSize, em: float) -> QRectF:
    margin = round(_MARGIN * em)
    return QRectF(0, 0, *size.toTuple()).adjusted(margin, margin, -margin, -margin - 2 * _LINE * em)


def card_pixmap(
    card: Card,
    errors: OwnErrors | None,
    order: str,
    size: QSize,
    look: Look,
    ratio: float,
    layers: Layers,
) -> QPixmap:
    """The card on a clear ground, for a screen with `ratio` pixels to the point."""
    panel, room = card_panel(card), face_box(size, look.em)
    shape = QSizeF(*card.face.pixels.shape[::-1])
    face = QRectF(QPointF(), shape.scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
    face.moveCenter(room.center())
    layers.box.setGeometry(face)
    layers.box.set_whole(*spans(panel))
    layers.show(panel, look, ratio)
    pixmap = QPixmap(size * ratio)
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill("transparent")
    whole = QRectF(QPointF(), size)
    with QPainter(pixmap) as painter:
        layers.box.scene().render(painter, whole, whole)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _write(painter, card, errors, order, face, look)
    return pixmap


def _write(
    painter: QPainter, card: Card, errors: OwnErrors | None, order: str, face: QRectF, look: Look
) -> None:
    first, second = (face.bottom() + (line + 0.7) * _LINE * look.em for line in (0, 1))
    value, finding = order_text(card, order), finding_text(card, errors, order)
    taken = look.width(value)
    if card.synthetic:  # The badge takes the value's place.
        plate = look.plate("synthetic", QPointF(0, first))
        plate.moveRight(face.right())
        look.paint_badge(painter, "synthetic", plate)
        value, taken = "", plate.width()
    name = look.elided(card.person, face.width() - taken - 0.3 * look.em, 1, bold=True)
    small = SMALL * min(1, face.width() / look.width(finding or " "))
    left, right = face.left(), face.right()
    look.write(painter, name, QPointF(left, first), look.ink("text"), align=0, size=1, bold=True)
    look.write(painter, value, QPointF(right, first), look.ink("accent"), align=1)
    look.write(painter, finding, QPointF(left, second), look.ink("muted"), align=0, size=small)
