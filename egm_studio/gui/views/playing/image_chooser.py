"""Choosing the selection's image among anyone's."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QItemSelectionModel, QModelIndex, QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QFormLayout, QWidget

from egm_studio.faces.records import Role
from egm_studio.gui.shell.state import State
from egm_studio.gui.widgets.editors import chooser, offer, show_value
from egm_studio.gui.widgets.layouts import vbox
from egm_studio.gui.widgets.thumbnails import FaceList, Thumbnail
from egm_studio.study.study import Study


class ImageChooser(QWidget):
    """`whose` picks a person, and `list` shows their images in the `order` of their roles."""

    def __init__(
        self, state: State, label: str, tip: str, order: Sequence[Role | None], across: int
    ) -> None:
        super().__init__()
        self._state, self._order, self._across = state, order, across
        self._study: Study | None = None
        self._paths: list[str] = []
        self.whose = chooser({}, self._choose_person)
        self.whose.setToolTip(tip)
        self.whose.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.list = FaceList(ems=3.5, wrapping=True)
        self.list.selectionModel().currentChanged.connect(self._choose_image)
        self.form = QFormLayout()
        self.form.addRow(label, self.whose)
        self.form.setVerticalSpacing(4)
        self.form.setHorizontalSpacing(4)
        vbox(self.form, (self.list, 1), on=self, margins=(6, 4, 4, 0), spacing=2)

    @property
    def chosen(self) -> list[str]:
        """The paths that are selected in the list."""
        return [self._paths[index.row()] for index in sorted(self.list.selectedIndexes())]

    def sizeHint(self) -> QSize:
        """Room for so many faces `across` and a scroll bar."""
        return QSize(self._across * self.list.cell_size().width() + 28, super().sizeHint().height())

    def resizeEvent(self, event: object) -> None:
        self.updateGeometry()  # The faces grow with the window.

    def show_image(self, study: Study, image: str | Path | None) -> None:
        """List the images of whoever is in `image`; for no image of the set, the client's."""
        face = study.faces.get(image) if isinstance(image, str) else None
        person = face.photo.person if face else self._state.selection.person
        assert person
        paths, kept = self._images(study, person), self.chosen
        if not self._study or study.people.keys() != self._study.people.keys():
            self.whose.setPlaceholderText("A file")
            offer(self.whose, {name: name for name in study.people})
        show_value(self.whose, None if image and not face else person)
        selection, model = self.list.selectionModel(), self.list.model()
        flags = QItemSelectionModel.SelectionFlag
        with QSignalBlocker(selection):
            if study is not self._study or paths != self._paths:
                self.list.show_thumbnails([Thumbnail.of(study, path) for path in paths])
            selection.clear()
            for row, path in enumerate(paths):
                if path == image:
                    selection.setCurrentIndex(model.index(row, 0), flags.Select)
                elif path in kept and image in kept:
                    selection.select(model.index(row, 0), flags.Select)
        self._study, self._paths = study, paths
        self.list.scrollTo(selection.currentIndex())
        self.list.viewport().update()

    def _images(self, study: Study, person: str) -> list[str]:
        paths = (photo.path for photo in study.people[person])
        return sorted(paths, key=lambda path: self._order.index(study.split.role_of(path)))

    def _choose_person(self, person: str) -> None:
        if (study := self._state.shown) and person in study.people:
            self._state.select(image=self._images(study, person)[0])

    def _choose_image(self, index: QModelIndex) -> None:
        if index.isValid() and self._study is self._state.shown:
            self._state.select(image=self._paths[index.row()])
