"""The list of people, each with a face."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QSize, QStringListModel, Qt, QTimer
from PySide6.QtGui import QHelpEvent, QPainter
from PySide6.QtWidgets import (
    QLineEdit,
    QListView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
    QWidget,
)

from egm_studio.faces.face import Face
from egm_studio.gui.shell.state import State
from egm_studio.gui.widgets.glossary import explained
from egm_studio.gui.widgets.layouts import vbox
from egm_studio.gui.widgets.thumbnails import ASPECT, ROLE_NAMES, Index, paint_face, write_line

_PAD = 3
_ARRIVALS_MS = 100
_FACE_EMS = 3.4
_CANDIDATES = 4  # For a row's face, which is chosen whenever it is painted.


class PeoplePanel(QWidget):
    """Choosing a row selects the person. Faces appear one by one while a set loads."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._people = _People(state)
        self.filter = QLineEdit(placeholderText="Find", clearButtonEnabled=True)
        self.list = QListView(uniformItemSizes=True)
        for widget, name in ((self.filter, "filter"), (self.list, "list")):
            widget.setObjectName(f"people.{name}")
        self.filter.setAccessibleName("Find a person")
        self.list.setAccessibleName("People")
        self.list.setModel(self._people)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setItemDelegate(_Row(self._people))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        vbox(self.filter, self.list, on=self, margins=(6, 0, 2, 4))

        self.filter.textChanged.connect(self._list_again)
        self.filter.returnPressed.connect(self._take_first)
        self.list.selectionModel().currentChanged.connect(self._choose)
        state.loading.connect(self._people.start_loading)
        state.face_arrived.connect(self._people.add)
        state.ready.connect(self._list_again)
        state.selected.connect(self._show_selection)

    @property
    def names(self) -> list[str]:
        """The people who pass the filter."""
        return self._people.names

    def step(self, rows: int) -> None:
        """Choose a later or an earlier person."""
        self._choose(self._people.index(self.list.currentIndex().row() + rows))

    def sizeHint(self) -> QSize:
        return QSize(10 * self.fontInfo().pixelSize(), 400)

    def _list_again(self) -> None:
        if self._state.is_ready:
            self._people.list(self.filter.text().strip().casefold())
            self._show_selection()

    def _take_first(self) -> None:
        """The search is over: everyone comes back, and keys such as Space reach the view again."""
        if self.names:
            self._choose(self._people.index(0))
            self.filter.clear()
            self.list.setFocus()

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid() and self._people.arriving is None:
            self._state.select(person=self.names[index.row()])

    def _show_selection(self) -> None:
        if self._state.selection.person in self.names:
            row = self.names.index(self._state.selection.person or "")
            self.list.setCurrentIndex(self._people.index(row))


class _People(QStringListModel):
    """Laying out asks a model about every row, so that part of it must not be in Python."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state = state
        self.names: list[str] = []
        self.arriving: dict[str, Face] | None = {}
        self._study = state.shown
        self._arrivals = QTimer(self, singleShot=True, interval=_ARRIVALS_MS)
        self._arrivals.timeout.connect(lambda: self._name([*(self.arriving or self.names)]))

    def start_loading(self) -> None:
        self._name([])
        self.arriving = {}

    def add(self, face: object) -> None:
        if not isinstance(face, Face) or self.arriving is None:
            return
        shown = self.arriving.get(face.photo.person, face)
        self.arriving[face.photo.person] = max(shown, face, key=_contrast)
        if not self._arrivals.isActive():
            self._arrivals.start()

    def list(self, wanted: str) -> None:
        self._study, self.arriving = self._state.shown, None
        assert self._study
        people = self._study.face_set(self._study.settings).own_people
        self._name([name for name in people if wanted in name.casefold()])

    def _name(self, names: Sequence[str]) -> None:
        """The scroll position stays if the names only grow."""
        before, self.names = self.names, [*names]
        if not before or self.names[: len(before)] != before:
            self.setStringList(self.names)
            return
        self.insertRows(len(before), len(names) - len(before))
        for row in range(len(before), len(names)):
            self.setData(self.index(row), names[row])
        self.dataChanged.emit(self.index(0), self.index(len(names) - 1))

    def face(self, name: str) -> Face:
        """From a training photo, if there is one."""
        if self.arriving is not None or not self._study:
            return (self.arriving or {})[name]
        photos = self._study.split.training(name) or self._study.people[name]
        return max((self._study.faces[one.path] for one in photos[:_CANDIDATES]), key=_contrast)

    def roles(self, name: str) -> Counter[str | None]:
        if self.arriving is not None or not self._study:
            return Counter()
        return Counter(self._study.split.role_of(photo.path) for photo in self._study.people[name])

    def part(self, name: str) -> str:
        roles = self.roles(name)
        return "client" if roles["train"] else "impostor" if roles.keys() - {None} else ""

    def tooltip(self, name: str) -> str:
        counts = (f"{count} {ROLE_NAMES[kind]}" for kind, count in self.roles(name).items())
        return explained(self.part(name), f"{name}: {', '.join(counts)}")


def _contrast(face: Face) -> float:
    """A person's first photo may be all but black."""
    return float(face.pixels.std()) if face.eyes else 0


class _Row(QStyledItemDelegate):
    def __init__(self, people: _People) -> None:
        super().__init__(people)
        self._people = people

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, round(_FACE_EMS * option.fontMetrics.ascent()) + 2 * _PAD)

    def displayText(self, value: object, locale: object) -> str:
        """The name is drawn in `paint`."""
        return ""

    def helpEvent(
        self, event: QHelpEvent, view: QWidget, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        if index.isValid():
            QToolTip.showText(event.globalPos(), self._people.tooltip(index.data()), view)
        return index.isValid()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        name, metrics = self._people.names[index.row()], option.fontMetrics
        inner = option.rect.adjusted(_PAD, _PAD, -_PAD, -_PAD)
        width = round(inner.height() * ASPECT)
        painter.save()
        paint_face(painter, inner.adjusted(0, 0, width - inner.width(), 0), self._people.face(name))
        line = inner.adjusted(width + 2 * _PAD, inner.height() // 2 - metrics.height(), 0, 0)
        for text, colour in ((name, "text"), (self._people.part(name), "muted")):
            write_line(painter, line, text, colour, Qt.AlignmentFlag.AlignTop)
            line.translate(0, metrics.height())
        painter.restore()
