"""The parts that the pages are made of. Each can be worked by keyboard."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTreeWidget

from egm_studio.engine.scoring.likeness import Likeness
from egm_studio.figures.reliance import outcome_colour, outcome_text
from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.shell.state import State
from egm_studio.gui.widgets.glossary import explained
from egm_studio.gui.widgets.keys import ARROWS, ENTER
from egm_studio.gui.widgets.thumbnails import ASPECT, FaceList, Thumbnail
from egm_studio.study.diagnosis.findings import Altered, Trial

PRESSING = *ENTER, Qt.Key.Key_Space


class KeyedPanel(PanelView):
    """A panel that takes the focus: an arrow key is `stepped(x, y)`, Enter or Space `entered`."""

    stepped = Signal(int, int)
    entered = Signal()
    focus_changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(zoomable=False)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := ARROWS.get(event.key()):
            self.stepped.emit(*step)
        elif event.key() in PRESSING:
            self.entered.emit()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self.focus_changed.emit()
        return super().event(event)


class AlteredPhotos(FaceList):
    """Photos of a trial, as large as fit in so many `rows` and `columns`. One opens its match."""

    def __init__(self, state: State, name: str, rows: int, columns: int) -> None:
        self._rows, self._columns = rows, columns
        super().__init__(wrapping=True)
        self._state, self._person = state, ""
        self.photos: Sequence[Altered] = ()
        self.setAccessibleName(name)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._open)

    def show_photos(self, photos: Sequence[Altered], trial: Trial, likeness: Likeness) -> None:
        self.photos, self._person = photos, trial.cell.person
        self.show_thumbnails(
            [
                Thumbnail(one.face, outcome_text(one, trial, likeness), outcome_colour(one, trial))
                for one in photos
            ]
        )

    def open(self, number: int) -> None:
        face = self.photos[number].face
        self._state.select(view="Match", person=self._person, image=face.photo.path, altered=face)

    def cell_size(self) -> QSize:
        room, line = self.viewport().size(), self.fontMetrics().height()
        face = min((room.width() - 2) // self._columns / ASPECT, room.height() // self._rows - line)
        return QSize(max(int(face * ASPECT), line), max(int(face), line) + line)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in PRESSING:
            self._open(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QEvent) -> None:
        across = (self.viewport().width() - 2) // self._columns
        self.setGridSize(QSize(max(across, 1), self.cell_size().height()))
        self.scheduleDelayedItemsLayout()

    def _open(self, index: QModelIndex) -> None:
        if index.isValid():
            self.open(index.row())


class FindingsTable(QTreeWidget):
    """Rows of plain text under `columns`, which maps each heading to its explanation.

    It is just high enough for so many `rows`, if their number is given.
    """

    def __init__(self, name: str, columns: dict[str, str], rows: int = 0) -> None:
        super().__init__()
        self._rows = rows
        if rows:
            self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self.setAccessibleName(name)
        self.setRootIsDecorated(False)
        self.setAllColumnsShowFocus(True)
        self.setHeaderLabels(list(columns))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        header = self.header()
        header.setStretchLastSection(False)
        header.setSectionsMovable(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for column, (heading, tip) in enumerate(columns.items()):
            self.headerItem().setToolTip(column, explained(heading, tip))

    @property
    def chosen(self) -> int:
        """The current row, or -1."""
        return self.currentIndex().row()

    def sizeHint(self) -> QSize:
        row = self.sizeHintForRow(0) if self.topLevelItemCount() else self.fontMetrics().height()
        return QSize(0, self.header().sizeHint().height() + self._rows * row + 2)

    def choose(self, row: int) -> None:
        self.setCurrentIndex(self.model().index(row, 0))
