"""The sentence above a view that says, in plain words, what it shows."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from egm_studio.gui.shell.state import State

CAPTIONS = {
    "Match": "A photo claims to show {person}. It is accepted if the nodes find places on it that "
    "are alike enough.",
    "Evaluate": "A strict threshold turns clients away, and a lax one lets impostors in. The "
    "nearer a curve is to the corner, the fewer errors its run makes.",
}


class ViewCaption(QLabel):
    def __init__(self, state: State, view: str) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self._state, self._caption = state, CAPTIONS[view]
        self.setProperty("chrome", True)
        state.selected.connect(self._show)
        self._show()

    def _show(self, _: object = None) -> None:
        person = self._state.selection.person or "someone"
        room = 12 * self.fontInfo().pixelSize()
        name = self.fontMetrics().elidedText(person, Qt.TextElideMode.ElideMiddle, room)
        self.setText(self._caption.format(person=name))
