"""Clocks for a running window. As a program, it times the start of `egm-studio` as JSON.

It imports nothing of the engine, which the window must load for itself.
"""

import json
import sys
import time
from collections.abc import Callable

from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from egm_studio import jobs


class Stalls:
    """The `longest` time between two turns of the event loop."""

    def __init__(self) -> None:
        self.longest, self._last = 0.0, time.perf_counter()
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def stop(self) -> None:
        self._tick()
        self._timer.stop()

    def _tick(self) -> None:
        before, self._last = self._last, time.perf_counter()
        self.longest = max(self.longest, self._last - before)


def wait_until(is_done: Callable[[], object]) -> None:
    """Unlike `QTest.qWait`, this leaves the GIL to the workers. It ends with the job."""
    loop, timer, stop = QEventLoop(), QTimer(interval=2), jobs.current_job().stop
    timer.timeout.connect(lambda: (stop.is_set() or is_done()) and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()
    jobs.checkpoint()


def keep_settings_in(folder: str) -> None:
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)


def _time_the_start(launched: float, folder: str) -> None:
    from egm_studio.cli import main
    from egm_studio.gui.shell.window import MainWindow

    def follow(window: MainWindow) -> None:
        wait_until(lambda: getattr(window.views.get("Learn"), "scenes", None))
        window.repaint()
        print(json.dumps({"graph": time.time() - launched}))
        wait_until(lambda: window.is_complete and not window.state.runner.is_busy())
        QApplication.quit()

    def start(window: MainWindow) -> None:
        real_start(window)
        QTimer.singleShot(0, lambda: follow(window))

    real_start = MainWindow.start
    MainWindow.start = start  # type: ignore[assignment,method-assign]
    keep_settings_in(folder)
    del sys.argv[1:]
    main()


if __name__ == "__main__":
    _time_the_start(float(sys.argv[1]), sys.argv[2])
