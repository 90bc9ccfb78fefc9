"""Clocks for a running window. As a program, it times the start of `egm-studio` as JSON.

It imports nothing of the engine, which the window must load for itself.
"""

import json
import sys
import time
from collections.abc import Callable

from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication


class Stalls:
    """The `longest` time between two turns of the event loop, and the most `cpu` spent in one."""

    def __init__(self) -> None:
        self.longest = self.cpu = 0.0
        self._last = time.perf_counter(), time.thread_time()
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def stop(self) -> None:
        self._tick()
        self._timer.stop()

    def _tick(self) -> None:
        (wall, cpu), self._last = self._last, (time.perf_counter(), time.thread_time())
        self.longest = max(self.longest, self._last[0] - wall)
        self.cpu = max(self.cpu, self._last[1] - cpu)


def wait_until(is_done: Callable[[], object]) -> None:
    """Unlike `QTest.qWait`, this leaves the GIL to the workers."""
    loop, timer = QEventLoop(), QTimer(interval=2)
    timer.timeout.connect(lambda: is_done() and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()


def keep_settings_in(folder: str) -> None:
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)


def _time_the_start(launched: float, folder: str) -> None:
    from egm_studio.cli import main
    from egm_studio.gui.shell.window import MainWindow

    def follow(window: MainWindow) -> None:
        said, stalls = set(), Stalls()

        def has_graph() -> bool:
            said.add(window.status.label.text())
            return bool(getattr(window.views.get("Learn"), "scenes", None))

        wait_until(has_graph)
        window.repaint()
        facts["graph"] = time.time() - launched
        wait_until(lambda: window.is_complete and not window.state.runner.is_busy())
        stalls.stop()
        print(json.dumps(facts | {"stall": stalls.longest, "cpu": stalls.cpu, "said": list(said)}))
        QApplication.quit()

    def paint(window: MainWindow, event: object) -> None:
        facts.setdefault("paint", time.time() - launched)

    def start(window: MainWindow) -> None:
        assert facts, "the engine is loaded before the window has painted"
        real_start(window)
        QTimer.singleShot(0, lambda: follow(window))

    facts: dict[str, object] = {}
    real_start = MainWindow.start
    MainWindow.paintEvent, MainWindow.start = paint, start  # type: ignore[assignment,method-assign]
    keep_settings_in(folder)
    main([])


if __name__ == "__main__":
    _time_the_start(float(sys.argv[1]), sys.argv[2])
