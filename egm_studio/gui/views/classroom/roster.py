"""Who is enrolled: a card for each person, and a place to add the next."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from egm_studio.faces.face import Face
from egm_studio.gui.shell.menus import icon_button
from egm_studio.gui.widgets.dialogs import ask_files
from egm_studio.gui.widgets.drop_zone import DropZone, images_in
from egm_studio.gui.widgets.layouts import FLUSH, hbox, scrolling, vbox
from egm_studio.gui.widgets.plain_text import Notes, plain_label
from egm_studio.gui.widgets.thumbnails import FaceList, Thumbnail

_FIRST = (
    "Start a classroom: drop or paste a few photos of one person here. They stay on this machine."
)
_NEXT = "Drop or paste a few photos of another person here."


def photo_buttons(zone: DropZone, texts: tuple[str, str] = ("", "")) -> list[QToolButton]:
    """The ways to give a zone photos without dragging: from a file dialog, and by pasting."""

    def choose() -> None:
        if files := ask_files(zone, "Choose photos"):
            zone.given.emit(files)

    buttons = []
    for icon, tip, text, act in (
        ("folder-open-outline", "Choose photos", texts[0], choose),
        ("content-paste", "Paste a copied photo", texts[1], zone.paste),
    ):
        buttons.append(button := icon_button(icon, tip, text))
        button.setAccessibleName(tip)
        button.clicked.connect(act)
    return buttons


class _Name(QLineEdit):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A pasted photo is meant for the card, even while its name is being typed."""
        is_paste = event.matches(QKeySequence.StandardKey.Paste)
        zone = DropZone.around(self)
        if is_paste and zone and images_in(QApplication.clipboard().mimeData()):
            zone.paste()
        else:
            super().keyPressEvent(event)


class PersonCard(DropZone):
    """One person's `name` over their `faces`."""

    def __init__(self, person: str) -> None:
        super().__init__()
        self.name = _Name(person)
        self.name.setAccessibleName("Name")
        self.faces = FaceList(4)
        self.faces.setSelectionMode(FaceList.SelectionMode.ExtendedSelection)
        self.faces.setToolTip("Select photos to give them another name, or to remove them.")
        self.paths: list[str] = []
        top = hbox(self.name, *photo_buttons(self))
        vbox(top, self.faces, on=self, margins=(6, 6, 6, 4), spacing=2)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.faces.setFixedHeight(self.faces.cell_size().height())
        self.faces.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def selected(self) -> list[str]:
        return [self.paths[index.row()] for index in self.faces.selectedIndexes()]

    def show_faces(self, faces: Sequence[Face]) -> None:
        self.paths = [face.photo.path for face in faces]
        self.faces.show_thumbnails(
            [Thumbnail(face, colour="training" if face.eyes else "warning") for face in faces]
        )


class Roster(QWidget):
    """`added` gives photos, and the paths of the person whom they join: none for a newcomer."""

    added = Signal(list, list)
    renamed = Signal(list, str)
    removed = Signal(list)

    def __init__(self) -> None:
        super().__init__()
        self.cards: dict[str, PersonCard] = {}
        self.newcomer = DropZone(dashed=True)
        self.newcomer.given.connect(lambda images: self.added.emit(images, []))
        self._invitation = plain_label(_FIRST, wrap=True)
        self._invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.advice = Notes()
        self.other_name = QLineEdit(placeholderText="These photos show…")
        self.other_name.returnPressed.connect(self._rename_selected)
        self.remove = QPushButton("Remove")
        self.remove.clicked.connect(lambda: self.removed.emit(self._selected))
        buttons = hbox(*photo_buttons(self.newcomer, ("Choose…", "Paste")))
        buttons.setAlignment(Qt.AlignmentFlag.AlignCenter)
        inside = vbox(self._invitation, buttons, on=self.newcomer)
        inside.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        cards, self._selection = QWidget(), QWidget()
        self._list = vbox(None, on=cards, margins=FLUSH)
        self._scroll = scrolling(cards)
        self._scroll.setFrameShape(QScrollArea.Shape.NoFrame)
        hbox(self.other_name, self.remove, on=self._selection, margins=FLUSH)
        vbox((self._scroll, 1), self._selection, self.advice, self.newcomer, on=self, margins=FLUSH)
        self.show_people({}, [])

    def show_people(self, people: dict[str, list[Face]], advice: Sequence[str]) -> None:
        """A card that stays keeps what is being typed in it. A single new one asks for its name."""
        new = [person for person in people if person not in self.cards]
        known = {path for card in self.cards.values() for path in card.paths}
        for person in self.cards.keys() - people.keys():
            card = self.cards.pop(person)
            card.name.blockSignals(True)
            card.hide()
            card.deleteLater()
        for place, (person, faces) in enumerate(people.items()):
            if person in new:
                self.cards[person] = self._card(person)
            self._list.insertWidget(place, self.cards[person])
            self.cards[person].show_faces(faces)
        self._invitation.setText(_NEXT if people else _FIRST)
        self._scroll.setVisible(bool(people))
        self.advice.show_notes(advice[:3], "\n")
        self._selection.hide()
        if len(new) == 1 and known.isdisjoint((card := self.cards[new[0]]).paths):
            card.show()
            card.name.setFocus()
            card.name.selectAll()
            QApplication.sendPostedEvents()  # The card has no place to scroll to until laid out.
            self._scroll.ensureWidgetVisible(card)

    @property
    def _selected(self) -> list[str]:
        return [path for card in self.cards.values() for path in card.selected]

    def _card(self, person: str) -> PersonCard:
        card = PersonCard(person)
        card.given.connect(lambda images: self.added.emit(images, card.paths))
        card.name.editingFinished.connect(partial(self._rename, card, person))
        card.faces.selectionModel().selectionChanged.connect(partial(self._select_in, card))
        return card

    def _rename(self, card: PersonCard, person: str) -> None:
        if not card.name.text().strip():
            card.name.setText(person)
        elif card.name.isModified():
            card.name.setModified(False)
            self.renamed.emit(card.paths, card.name.text())

    def _rename_selected(self) -> None:
        if name := self.other_name.text().strip():
            self.other_name.clear()
            self.renamed.emit(self._selected, name)

    def _select_in(self, card: PersonCard, *_: object) -> None:
        for other in self.cards.values() if card.selected else ():
            if other is not card:
                other.faces.clearSelection()
        self._selection.setVisible(bool(self._selected))
