"""Paints one person's card: the face with its graph, above two lines of text."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QPainter, QPixmap

from egm_studio.analysis.overview import Card
from egm_studio.drawing.axes import Box, spans
from egm_studio.drawing.frame import Frame, Margins
from egm_studio.drawing.layers import Pen
from egm_studio.drawing.marks import Label, Mark, Page
from egm_studio.figures.overview import card_panel, error_text, gain_text, order_text
from egm_studio.gui.canvas.painting import MarksItem
from egm_studio.gui.widgets.thumbnails import ASPECT

# In ems.
_MARGIN, _LINE = 0.4, 1.3


def card_size(width: int, em: float) -> QSize:
    face = (width - 2 * _MARGIN * em) / ASPECT
    return QSize(width, round(face + 2 * (_MARGIN + _LINE) * em))


def face_box(size: QSize, em: float) -> Box:
    margin = round(_MARGIN * em)
    return Box(margin, margin, size.width() - margin, size.height() - margin - 2 * _LINE * em)


def card_pixmap(
    card: Card, error_rate: float | None, order: str, size: QSize, page: Page, ratio: float
) -> QPixmap:
    """The card on a clear ground, for a screen with `ratio` pixels to the point."""
    panel, box = card_panel(card), face_box(size, page.em)
    frame = Frame.of(panel, box, page, *spans(panel))
    view = frame.viewport(Margins(0, 0, 0, 0))
    pen = Pen(view, page)
    marks = [mark for layer in panel.layers for mark in pen.marks(layer)] + frame.over(view)
    item = MarksItem()
    item.set_marks(marks + _words(card, error_rate, order, view.area, page), box)
    pixmap = QPixmap(size * ratio)
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill("transparent")
    with QPainter(pixmap) as painter:
        item.paint(painter)
    return pixmap


def _words(card: Card, error_rate: float | None, order: str, face: Box, page: Page) -> list[Mark]:
    first, second = (face.bottom + (line + 0.7) * _LINE * page.em for line in (0, 1))
    value, gain, error = order_text(card, order), gain_text(card), error_text(error_rate)
    badge: list[Mark] = []
    taken = page.width(value, page.small)
    if card.synthetic:  # The badge takes the value's place, and a value that of the error.
        value, error, taken = "", value or error, page.plate_width("synthetic")
        row = Box(face.left - page.em, face.top, face.right + page.em, second + page.em)
        badge = page.badge("synthetic", face.right - taken / 2, first, row)
    room = face.width - taken - 0.3 * page.em
    name = page.elide(card.person, room, page.em, bold=True)
    small = page.small * min(1, face.width / page.width(f"{gain}  {error}", page.small))
    labels = [
        Label(name, face.left, first, page.ink("text"), page.em, 0, bold=True),
        Label(value, face.right, first, page.ink("accent"), page.small, 1),
        Label(
            gain, face.left, second, page.ink("warning" if card.overfitted else "text"), small, 0
        ),
        Label(error, face.right, second, page.ink("muted"), small, 1),
    ]
    return badge + [run for label in labels for run in page.typeset(label)]
