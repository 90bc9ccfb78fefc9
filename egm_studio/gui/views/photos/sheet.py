"""The contact sheet: every photo's aligned face, with its role and any doubt about it."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QFont, QHelpEvent, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QToolTip

from egm_studio.analysis.review import Entry
from egm_studio.gui.widgets import theme
from egm_studio.gui.widgets.plain_text import tooltip_text
from egm_studio.gui.widgets.thumbnails import (
    ASPECT,
    ROLE_COLOURS,
    FaceGrid,
    Index,
    face_em,
    paint_face,
    paint_ground,
    write_line,
)

_FACE_EMS = 6.6
_MARGIN = 4
_ARRIVALS_MS = 100
_DELETING = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)


class Sheet(FaceGrid):
    """`placeholder` is shown while there are no `entries`."""

    delete_pressed = Signal()
    own_keys = *FaceGrid.own_keys, Qt.Key.Key_Space, *_DELETING

    def __init__(self) -> None:
        super().__init__("Contact sheet")
        self.entries: list[Entry] = []
        self.placeholder = ""
        self.arriving = False
        self._rows: dict[str, int] = {}
        self._arrivals = QTimer(self, singleShot=True, interval=_ARRIVALS_MS)
        self._arrivals.timeout.connect(self._list_arrivals)
        self.setItemDelegate(_Cell(self))
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

    @property
    def current(self) -> Entry | None:
        row = self.currentIndex().row()
        return self.entries[row] if 0 <= row < len(self.entries) else None

    @property
    def chosen(self) -> list[Entry]:
        selection = self.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        return [entry for span in spans for entry in self.entries[span.top() : span.bottom() + 1]]

    def show_entries(self, entries: Sequence[Entry]) -> None:
        """The selection and the scroll position stay if the photos are the same."""
        paths = [entry.path for entry in entries]
        self._arrivals.stop()
        self.entries, self.arriving = list(entries), False
        if paths != list(self._rows) or len(paths) != self.labels.rowCount():
            self._rows = {path: row for row, path in enumerate(paths)}
            self.labels.setStringList(paths)
        self.set_outdated(False)

    def start_arrivals(self) -> None:
        self.show_entries([])
        self.arriving = True

    def add_arrival(self, entry: Entry) -> None:
        self.entries.append(entry)
        if not self._arrivals.isActive():
            self._arrivals.start()

    def go_to(self, path: str) -> bool:
        """Choose this photo, if it is on the sheet."""
        if path in self._rows and not (self.current and self.current.path == path):
            self.go_to_row(self._rows[path])
        return path in self._rows

    def go_to_row(self, row: int) -> None:
        selection = self.selectionModel()
        index = self.labels.index(min(max(row, 0), len(self.entries) - 1))
        selection.setCurrentIndex(index, selection.SelectionFlag.ClearAndSelect)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _DELETING:
            self.delete_pressed.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.entries:
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.colour("muted"))
                centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                room = self.viewport().rect().adjusted(12, 0, -12, 0)
                painter.drawText(room, centred, self.placeholder)

    def fit_cells(self) -> None:
        """Size the faces so that whole columns fill the width, with or without the scroll bar."""
        room = self.maximumViewportSize().width() - self.verticalScrollBar().sizeHint().width() - 2
        wanted = _FACE_EMS * ASPECT * face_em(self) + 2 * _MARGIN
        width = max(room // max(1, round(room / wanted)), 4 * _MARGIN)
        face = round((width - 2 * _MARGIN) / ASPECT)
        self.setGridSize(QSize(width, face + 2 * self.fontMetrics().height() + 2 * _MARGIN))

    def _list_arrivals(self) -> None:
        listed = self.labels.rowCount()
        self.labels.insertRows(listed, len(self.entries) - listed)


class _Cell(QStyledItemDelegate):
    def __init__(self, sheet: Sheet) -> None:
        super().__init__(sheet)
        self._sheet = sheet

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._sheet.gridSize()

    def helpEvent(
        self, event: QHelpEvent, view: object, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        if index.isValid():
            entry = self._sheet.entries[index.row()]
            text = tooltip_text(f"{entry.face.photo.person}: {entry.path}\n{entry.remark}")
            QToolTip.showText(event.globalPos(), text, self._sheet)
        return index.isValid()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        sheet, line = self._sheet, option.fontMetrics.height()
        entry = sheet.entries[index.row()]
        cell = option.rect.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        face = cell.adjusted(0, 0, 0, -2 * line)
        below = QRect(face.left(), face.bottom() + 1, face.width(), line)
        font = QFont(option.font)
        font.setPointSizeF(0.88 * font.pointSizeF())
        painter.save()
        painter.setFont(font)
        if option.state & QStyle.StateFlag.State_Selected:
            paint_ground(painter, option.rect, "highlight", "accent", 4)
        opacity = 0.45 if sheet.outdated else 1.0
        painter.setOpacity(opacity * (0.3 if entry.excluded else 1))
        paint_face(painter, face, entry.face)
        painter.setOpacity(opacity)
        if flag := _flag(entry):
            plate = QRect(face.left(), face.top(), face.width(), line)
            painter.fillRect(plate, theme.colour(flag[1]))
            write_line(painter, plate, flag[0], "background")
        write_line(painter, below, entry.face.photo.person, "text")
        if not sheet.arriving:
            bar = max(3, line // 4)
            colour = ROLE_COLOURS[entry.role]
            painter.fillRect(face.adjusted(0, face.height() - bar, 0, 0), theme.colour(colour))
            role = entry.role or ("excluded" if entry.excluded else "unused")
            write_line(
                painter, below.translated(0, line - 2), role, colour if entry.role else "muted"
            )
        painter.restore()


def _flag(entry: Entry) -> tuple[str, str] | None:
    """A word across the top of the face, and its colour."""
    if entry.face.candidates:
        return "which face?", "warning"
    if not entry.face.eyes:
        return "no face", "warning"
    if entry.synthetic:
        return "synthetic", "warning"
    if entry.needs_a_look:
        return "check eyes", "warning"
    return ("corrected", "muted") if entry.corrected else None
