"""The list of people, each with a row of their faces."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QRect, QSize, QStringListModel, Qt, QTimer
from PySide6.QtGui import QHelpEvent, QPainter
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QListView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from egm_studio.faces.face import Face
from egm_studio.gui.shell.state import State
from egm_studio.gui.widgets import theme
from egm_studio.gui.widgets.plain_text import plain_label, tooltip_text
from egm_studio.gui.widgets.thumbnails import ASPECT, ROLE_COLOURS, ROLE_NAMES, Index, Thumbnail

_PAD = 5
_ARRIVALS_MS = 100
_FACE_EMS = 3.1


class PeoplePanel(QWidget):
    """Choosing a row selects the person. Faces appear one by one while a set loads."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._people = _People(state)
        self.filter = QLineEdit(placeholderText="Find a person", clearButtonEnabled=True)
        self.list = QListView(uniformItemSizes=True)
        self.list.setModel(self._people)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setItemDelegate(_Row(self._people))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        key = QHBoxLayout()
        for role in ("train", "eval", "test"):
            key.addWidget(_Swatch(ROLE_COLOURS[role]))
            key.addWidget(plain_label(role, "muted"), 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 0, 2, 4)
        column.addWidget(self.filter)
        column.addWidget(self.list)
        column.addLayout(key)

        self.filter.textChanged.connect(self._list_again)
        self.filter.returnPressed.connect(lambda: self._choose(self._people.index(0)))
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
        return QSize(15 * self.fontInfo().pixelSize(), 400)

    def _list_again(self) -> None:
        if self._state.is_ready:
            self._people.list(self.filter.text().strip().casefold())
            self._show_selection()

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
        self.arriving: dict[str, list[Face]] | None = {}
        self._study = state.shown
        self._arrivals = QTimer(self, singleShot=True, interval=_ARRIVALS_MS)
        self._arrivals.timeout.connect(lambda: self._name([*(self.arriving or self.names)]))

    def start_loading(self) -> None:
        self._name([])
        self.arriving = {}

    def add(self, face: object) -> None:
        if not isinstance(face, Face) or self.arriving is None:
            return
        self.arriving.setdefault(face.photo.person, []).append(face)
        if not self._arrivals.isActive():
            self._arrivals.start()

    def list(self, wanted: str) -> None:
        self._study, self.arriving = self._state.shown, None
        assert self._study
        self._name([name for name in self._study.people if wanted in name.casefold()])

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

    def thumbnails(self, name: str, most: int) -> tuple[Thumbnail, ...]:
        """Training images first."""
        if self.arriving is not None or not self._study:
            return tuple(Thumbnail(face) for face in (self.arriving or {})[name][:most])
        role_of, order = self._study.split.role_of, tuple(ROLE_NAMES)
        photos = sorted(self._study.people[name], key=lambda p: order.index(role_of(p.path)))
        return tuple(Thumbnail.of(self._study, photo.path) for photo in photos[:most])

    def roles(self, name: str) -> Counter[str | None]:
        if self.arriving is not None or not self._study:
            return Counter()
        return Counter(self._study.split.role_of(photo.path) for photo in self._study.people[name])

    def tooltip(self, name: str) -> str:
        counts = (f"{count} {ROLE_NAMES[kind]}" for kind, count in self.roles(name).items())
        return tooltip_text(f"{name}: {', '.join(counts)}")


class _Row(QStyledItemDelegate):
    def __init__(self, people: _People) -> None:
        super().__init__(people)
        self._people = people

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, option.fontMetrics.height() + _face_height(option) + 2 * _PAD)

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
        inner = option.rect.adjusted(_PAD, _PAD - 2, -_PAD, -_PAD)
        roles = self._people.roles(name)
        part = "client" if roles["train"] else "impostor" if roles.keys() - {None} else ""
        painter.save()
        painter.setPen(theme.colour("muted"))
        painter.drawText(inner, Qt.AlignmentFlag.AlignRight, part)
        painter.setPen(theme.colour("text"))
        room = inner.width() - metrics.horizontalAdvance(part + " ")
        painter.drawText(inner, metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, room))
        height = _face_height(option)
        width = round(height * ASPECT) - 2
        for place, thumbnail in enumerate(
            self._people.thumbnails(name, inner.width() // (width + 2))
        ):
            left, top = inner.left() + place * (width + 2), inner.bottom() - height + 1
            thumbnail.paint(painter, QRect(left, top, width, height))
        painter.restore()


def _face_height(option: QStyleOptionViewItem) -> int:
    return round(_FACE_EMS * option.fontMetrics.ascent())


class _Swatch(QWidget):
    def __init__(self, colour: str) -> None:
        super().__init__()
        self._colour = colour
        self.setFixedSize(14, 4)

    def paintEvent(self, event: object) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour(self._colour))
