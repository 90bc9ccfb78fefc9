"""A few people, each a row of faces beside a name."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from egm_studio.analysis.rereading import FACES_SHOWN, PEOPLE_SHOWN
from egm_studio.faces.face import Face
from egm_studio.gui.widgets.thumbnails import ASPECT, paint_face, write_line

_GAP = 3


class FaceRows(QWidget):
    """`ems` is a face's height."""

    def __init__(self, ems: float = 4.6) -> None:
        super().__init__()
        self.rows: Mapping[str, Sequence[Face]] = {}
        em = self.fontInfo().pixelSize()
        self._face = QRect(0, 0, round(ems * em * ASPECT), round(ems * em))
        self._step = self._face.width() + _GAP
        self.setMinimumWidth(FACES_SHOWN * self._step + round(1.1 * ems * em))
        self.setFixedHeight(PEOPLE_SHOWN * (self._face.height() + 2 * _GAP))

    def show_rows(self, rows: Mapping[str, Sequence[Face]]) -> None:
        self.rows = rows
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        for row, (name, faces) in enumerate(self.rows.items()):
            top = row * (self._face.height() + 2 * _GAP)
            for place, face in enumerate(faces[:FACES_SHOWN]):
                paint_face(painter, self._face.translated(place * self._step, top), face)
            left = min(len(faces), FACES_SHOWN) * self._step + _GAP
            room = QRect(left, top, self.width() - left, self._face.height())
            write_line(painter, room, name, "text", Qt.AlignmentFlag.AlignVCenter)
        painter.end()
