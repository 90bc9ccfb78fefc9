"""The list of people, each with a row of their faces."""

from collections import Counter
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QListView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from egm_studio.faces.face import Face
from egm_studio.gui import theme
from egm_studio.gui.plain_text import plain_label, tooltip_text
from egm_studio.gui.state import State
from egm_studio.gui.thumbnails import ASPECT, ROLE_COLOURS, ROLE_NAMES, Index, Thumbnail

_PAD = 5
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


class _People(QAbstractListModel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state = state
        self.names: list[str] = []
        self.arriving: dict[str, list[Face]] | None = {}
        self._study = state.shown

    def start_loading(self) -> None:
        self.beginResetModel()
        self.names, self.arriving = [], {}
        self.endResetModel()

    def add(self, face: object) -> None:
        if not isinstance(face, Face) or self.arriving is None:
            return
        if face.photo.person not in self.arriving:
            self.beginInsertRows(QModelIndex(), len(self.names), len(self.names))
            self.names.append(face.photo.person)
            self.arriving[face.photo.person] = []
            self.endInsertRows()
        self.arriving[face.photo.person].append(face)
        self.dataChanged.emit(self.index(0), self.index(len(self.names) - 1))

    def list(self, wanted: str) -> None:
        self._study, self.arriving = self._state.shown, None
        assert self._study
        names = [name for name in self._study.people if wanted in name.casefold()]
        if names == self.names:  # Keeps the scroll position.
            self.dataChanged.emit(self.index(0), self.index(len(names) - 1))
            return
        self.beginResetModel()
        self.names = names
        self.endResetModel()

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

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.names)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        name = self.names[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            counts = (f"{count} {ROLE_NAMES[kind]}" for kind, count in self.roles(name).items())
            return tooltip_text(f"{name}: {', '.join(counts)}")
        return name if role == Qt.ItemDataRole.AccessibleTextRole else None


class _Row(QStyledItemDelegate):
    def __init__(self, people: _People) -> None:
        super().__init__(people)
        self._people = people

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, option.fontMetrics.height() + _face_height(option) + 2 * _PAD)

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
