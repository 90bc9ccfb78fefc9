"""A saver that can leave the user's file and draft alone while another study has the window."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from egm_studio.gui.files.saver import Saver
from egm_studio.gui.files.selection_record import to_record
from egm_studio.gui.state import State


class ShelvingSaver(Saver):
    def __init__(self, window: QWidget, state: State) -> None:
        self._is_shelved = False
        super().__init__(window, state)

    def shelve(self, title: str) -> None:
        """Bring the draft up to date, and ignore the study and its history until `unshelve`."""
        self._wait()
        state = self._state
        if state.study and self._delay.isActive():
            self._delay.stop()
            self.draft.write(state.study, to_record(state.selection), self.name)
        self._is_shelved = True
        self._window.setWindowTitle(f"{title}[*] - EGM Studio")
        self._window.setWindowModified(False)

    def unshelve(self) -> None:
        self._is_shelved = False
        self._follow()

    def belong_to(self, path: Path | None, name: str = "") -> None:
        if not self._is_shelved:
            super().belong_to(path, name)

    def _follow(self) -> None:
        if not self._is_shelved:
            super()._follow()
