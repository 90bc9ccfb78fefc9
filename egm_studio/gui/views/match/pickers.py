"""The column in which the reference and the probe are chosen."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QModelIndex, QSignalBlocker, QSize, Signal
from PySide6.QtWidgets import QFormLayout, QVBoxLayout, QWidget

from egm_studio.engine.samples import Sample
from egm_studio.gui.panels.editors import chooser, offer, show_value
from egm_studio.gui.state import State
from egm_studio.gui.thumbnails import FaceList, Thumbnail
from egm_studio.study.figures.claim import reference_name
from egm_studio.study.study import Study

_NEAREST = ""
_HELD_OUT_FIRST = ("eval", None, "train", "test")


class Pickers(QWidget):
    """The probe is the selection's image. The reference is the view's own affair."""

    reference_chosen = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._study: Study | None = None
        self._paths: list[str] = []
        self.reference = chooser({_NEAREST: "Nearest"}, lambda _: self.reference_chosen.emit())
        self.reference.setToolTip("The training image whose graph is matched. The nearest decides.")
        self.whose = chooser({}, self._choose_person)
        self.whose.setToolTip("Whose image makes the claim. Anyone else is an impostor.")
        self.whose.setPlaceholderText("A file")
        self.list = FaceList(ems=3.4, wrapping=True)
        self.list.selectionModel().currentChanged.connect(self._choose_image)
        form = QFormLayout()
        form.addRow("Reference", self.reference)
        form.addRow("Probe", self.whose)
        form.setVerticalSpacing(4)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 8, 6, 0)
        column.addLayout(form)
        column.addWidget(self.list, 1)

    @property
    def chosen_reference(self) -> str | None:
        """A `reference_name`, or None for the nearest."""
        return self.reference.currentData() or None

    def sizeHint(self) -> QSize:
        """Four faces and a scroll bar wide."""
        return QSize(round(4.6 * self.list.cell_size().width()), super().sizeHint().height())

    def show_references(self, references: Sequence[Sample]) -> None:
        """The choice stays for as long as it is among them."""
        chosen, names = self.chosen_reference, [reference_name(sample) for sample in references]
        offer(self.reference, {_NEAREST: "Nearest"} | {name: name for name in names})
        show_value(self.reference, chosen if chosen in names else _NEAREST)
        popup = self.reference.view()
        popup.setMinimumWidth(popup.sizeHintForColumn(0) + 24)

    def show_probe(self, study: Study, image: str | Path | None) -> None:
        """List the images of whoever is in `image`; for no image of the set, the client's."""
        face = study.faces.get(image) if isinstance(image, str) else None
        person = face.photo.person if face else self._state.selection.person
        assert person
        paths, selection = _images(study, person), self.list.selectionModel()
        if study is not self._study:
            offer(self.whose, {name: name for name in study.people})
        show_value(self.whose, None if image and not face else person)
        with QSignalBlocker(selection):
            if study is not self._study or paths != self._paths:
                self.list.show_thumbnails([Thumbnail.of(study, path) for path in paths])
            row = paths.index(face.photo.path) if face else -1
            self.list.setCurrentIndex(self.list.model().index(row, 0))
        self._study, self._paths = study, paths
        self.list.scrollTo(self.list.currentIndex())
        self.list.viewport().update()

    def _choose_person(self, person: str) -> None:
        if (study := self._state.shown) and person in study.people:
            self._state.select(image=_images(study, person)[0])

    def _choose_image(self, index: QModelIndex) -> None:
        if index.isValid() and self._study is self._state.shown:
            self._state.select(image=self._paths[index.row()])


def _images(study: Study, person: str) -> list[str]:
    paths = (photo.path for photo in study.people[person])
    return sorted(paths, key=lambda path: _HELD_OUT_FIRST.index(study.split.role_of(path)))
