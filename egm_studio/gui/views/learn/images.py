"""The images on which the graphs can be shown."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QItemSelectionModel, QModelIndex, QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QFormLayout, QVBoxLayout, QWidget

from egm_studio.gui.panels.editors import chooser, offer, show_value
from egm_studio.gui.state import State
from egm_studio.gui.thumbnails import ROLE_NAMES, FaceList, Thumbnail

if TYPE_CHECKING:
    from egm_studio.study.study import Study


class ImageChooser(QWidget):
    """Anyone's images by role. The current one is the selection's image; several can be `chosen`."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._paths: list[str] = []
        self.whose = chooser({}, self._choose_person)
        self.whose.setToolTip("Choose someone else to see the graphs matched onto an impostor")
        self.whose.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.list = FaceList(ems=3.6, wrapping=True)
        self.list.setSelectionMode(FaceList.SelectionMode.ExtendedSelection)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.selectionModel().currentChanged.connect(self._choose_image)
        heading = QFormLayout()
        heading.addRow("Show on images of", self.whose)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 2, 0, 2)
        column.setSpacing(2)
        column.addLayout(heading)
        column.addWidget(self.list)

    @property
    def chosen(self) -> list[str]:
        rows = sorted(index.row() for index in self.list.selectedIndexes())
        return [self._paths[row] for row in rows]

    def sizeHint(self) -> QSize:
        cell = self.list.cell_size()
        return QSize(5 * cell.width() + 26, 2 * cell.height() + self.whose.sizeHint().height() + 8)

    def show_image(self, study: Study, path: str) -> None:
        person, kept = study.faces[path].photo.person, self.chosen
        offer(self.whose, {name: name for name in study.people})
        show_value(self.whose, person)
        self._paths = _by_role(study, person)
        selection, model = self.list.selectionModel(), self.list.model()
        flags = QItemSelectionModel.SelectionFlag
        with QSignalBlocker(selection):
            self.list.show_thumbnails([Thumbnail.of(study, own) for own in self._paths])
            for own in set(self._paths).intersection(kept if path in kept else [path]):
                selection.select(model.index(self._paths.index(own), 0), flags.Select)
            selection.setCurrentIndex(model.index(self._paths.index(path), 0), flags.NoUpdate)
        self.list.scrollTo(selection.currentIndex())

    def _choose_person(self, person: str) -> None:
        if (study := self._state.shown) and person in study.people:
            self._state.select(image=_by_role(study, person)[0])

    def _choose_image(self, index: QModelIndex) -> None:
        if index.isValid():
            self._state.select(image=self._paths[index.row()])


def _by_role(study: Study, person: str) -> list[str]:
    order = tuple(ROLE_NAMES)
    paths = [photo.path for photo in study.people[person]]
    return sorted(paths, key=lambda path: order.index(study.split.role_of(path)))
