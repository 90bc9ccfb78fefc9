"""What can be done to the photos that are chosen on the sheet."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Literal

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from egm_studio.analysis.review import is_doubtful
from egm_studio.faces.records import Role
from egm_studio.gui.views.photos.sheet import Sheet
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.editors import chooser, show_value
from egm_studio.gui.widgets.layouts import FLUSH, hbox, vbox
from egm_studio.study.choices.edits import Edits
from egm_studio.wording import counted

Use = Role | Literal["excluded", "default"]

_MENU = "Edit/Photos"
# Each use's name, its menu entry and its key.
_USES: dict[Use, tuple[str, str, str]] = {
    "train": ("Training", "Use for training", "1"),
    "eval": ("Evaluation", "Use for evaluation", "2"),
    "test": ("Test", "Use for testing", "3"),
    "excluded": ("Excluded", "Exclude", "0"),
    "default": ("As the split decides", "Let the split decide", ""),
}


class PhotoActions(QWidget):
    """The menu entries, their keys, the sheet's context menu, and controls for the same.

    They work only while the view is in front, so that no key edits a photo that is out of sight.
    """

    def __init__(self, view: View, sheet: Sheet) -> None:
        super().__init__()
        self._sheet, self._state = sheet, view.state
        self._uses = [
            view.add_action(_MENU, text, partial(self._use, use), shortcut=key)
            for use, (_, text, key) in _USES.items()
        ]
        self._accept = view.add_action(
            _MENU, "Accept the eyes", self._accept_eyes, shortcut="A", tip="These eyes are right"
        )
        self._reset = view.add_action(
            _MENU, "Reset the eyes", self._reset_eyes, tip="Go back to the supplied or found eyes"
        )
        self.menu = QMenu(self)
        self.menu.addActions(self._uses)
        self.menu.addSeparator()
        self.menu.addActions([self._accept, self._reset])
        self.role = chooser({use: name for use, (name, *_) in _USES.items()}, self._use, "Role")
        self.role.setPlaceholderText("Several roles")
        self.role.setToolTip("The role of the chosen photos (1, 2 or 3; Delete excludes)")
        self.accept, self.reset = QPushButton("Accept eyes"), QPushButton("Reset eyes")
        for button, action in ((self.accept, self._accept), (self.reset, self._reset)):
            button.setToolTip(action.toolTip())
            button.clicked.connect(action.trigger)
        vbox(hbox(self.accept, self.reset), self.role, on=self, margins=FLUSH)
        sheet.delete_pressed.connect(self._toggle_excluded)
        sheet.customContextMenuRequested.connect(self._pop_up)
        sheet.selectionModel().selectionChanged.connect(self.follow)
        self.follow()

    def follow(self) -> None:
        """Offer what suits the chosen photos."""
        sheet = self._sheet
        chosen = [] if sheet.arriving else sheet.chosen
        self._is_live = live = bool(chosen) and sheet.isVisible() and not sheet.outdated
        doubtful = any(entry.face.eyes and is_doubtful(entry.face) for entry in chosen)
        corrected = any(entry.corrected for entry in chosen)
        for action in self._uses:
            action.setEnabled(live)
        self._accept.setEnabled(live and doubtful)
        self._reset.setEnabled(live and corrected)
        self.accept.setVisible(doubtful)
        self.reset.setVisible(corrected and not doubtful)
        self.role.setVisible(bool(chosen))
        uses = {"excluded" if entry.excluded else entry.role or "default" for entry in chosen}
        show_value(self.role, uses.pop() if len(uses) == 1 else "")

    def _pop_up(self, at: QPoint) -> None:
        self.menu.popup(self._sheet.viewport().mapToGlobal(at))

    def _toggle_excluded(self) -> None:
        chosen = self._sheet.chosen
        if self._is_live and all(entry.excluded for entry in chosen):
            paths = [entry.path for entry in chosen]
            label = f"Include {counted(len(paths), 'photo')}"
            self._state.edit(label, lambda edits: edits.with_excluded(paths, False))
        else:
            self._use("excluded")

    def _use(self, use: Use) -> None:
        paths = [entry.path for entry in self._sheet.chosen]

        def change(edits: Edits) -> Edits:
            if use == "excluded":
                return edits.with_excluded(paths)
            if use == "default":
                return edits.with_excluded(paths, False).but(roles=_without(edits.roles, paths))
            return edits.with_role(paths, use)

        if self._is_live:
            verb = "Exclude" if use == "excluded" else "Change the role of"
            self._state.edit(f"{verb} {counted(len(paths), 'photo')}", change)
        self.follow()

    def _accept_eyes(self) -> None:
        faces = (entry.face for entry in self._sheet.chosen)
        eyes = {face.photo.path: face.eyes for face in faces if face.eyes and is_doubtful(face)}
        self._state.edit("Accept eyes", lambda edits: edits.but(eyes=edits.eyes | eyes))

    def _reset_eyes(self) -> None:
        paths = [entry.path for entry in self._sheet.chosen]
        self._state.edit("Reset eyes", lambda edits: edits.but(eyes=_without(edits.eyes, paths)))


def _without(by_path: Mapping[str, object], paths: Iterable[str]) -> dict[str, object]:
    dropped = set(paths)
    return {path: value for path, value in by_path.items() if path not in dropped}
