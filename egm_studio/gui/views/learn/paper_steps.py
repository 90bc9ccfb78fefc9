"""The paper's steps beside the slow motion, with the current one lit."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget


class PaperSteps(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The paper's steps")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setViewportMargins(10, 6, 6, 0)
        self.setWordWrap(True)

    def show_steps(self, steps: list[str]) -> None:
        self.clear()
        self.addItems(steps)

    def light(self, number: int) -> None:
        """The paper counts its steps from 1."""
        self.setCurrentRow(number - 1)
