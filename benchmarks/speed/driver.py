"""The window at 1280x720 on the sample, for a benchmark to work in."""

from pathlib import Path
from typing import Any, Self

from PySide6.QtWidgets import QApplication

from benchmarks.speed.event_loop import keep_settings_in, wait_until
from egm_studio.gui.files.request import Request
from egm_studio.gui.shell.window import MainWindow
from egm_studio.gui.widgets import theme
from egm_studio.study.study import Study


class Driver:
    def __init__(self, scratch: Path) -> None:
        self._app: Any = QApplication.instance() or QApplication([])
        keep_settings_in(str(scratch))
        theme.apply_theme(self._app, "light")
        self.window = MainWindow(remembers_layout=False)
        self.runner = self.window.state.runner

    def __enter__(self) -> Self:
        self.window.show()
        self.window.start()
        self.window.documents.open_first(ask=False)
        self.settle()
        return self

    def __exit__(self, *_: object) -> None:
        self.window.state.begin(self.study)  # With no history, nothing is asked about saving.
        self.window.close()

    @property
    def study(self) -> Study:
        assert self.window.state.study
        return self.window.state.study

    def open(self, folder: Path) -> None:
        """Until it is loaded. Whatever the view in front computes of it may still go on."""
        self.window.state.begin(self.study)
        before = self.study.data
        self.window.documents.open(Request((folder,)))
        wait_until(lambda: self.study.data is not before and not self.runner.is_busy("load"))

    def settle(self) -> None:
        wait_until(lambda: self.window.is_complete and not self.runner.is_busy())

    def turn_to(self, view: str) -> Any:
        self.window.state.select(view=view)
        self.settle()
        return self.window.views[view]
