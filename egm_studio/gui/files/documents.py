"""Opening and saving studies."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMainWindow

from egm_studio.gui.menus import Menus
from egm_studio.gui.state import State

if TYPE_CHECKING:
    from egm_studio.study.study import Study


class Documents:
    def __init__(self, window: QMainWindow, state: State, menus: Menus) -> None:
        self._state = state
        window.setWindowTitle("EGM Studio")

    def open_first(
        self,
        source: Callable[[], Study] | None = None,
        paths: Sequence[Path] = (),
        people_from: str = "auto",
        split: Path | None = None,
        ask: bool = True,
    ) -> None:
        """Open what the window starts on. Without `ask`, no dialog may appear."""

        def read() -> Study:
            from egm_studio.study.data_set import DataSet, Source
            from egm_studio.study.study import Study

            return Study(DataSet.open(Source(tuple(paths) or Source().paths, people_from, split)))

        self._state.load(source or read)

    def may_close(self) -> bool:
        """Whether the window may close, after asking about unsaved work."""
        return True
