"""`--screenshot`: the window's picture once its first graph is drawn."""

import sys
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

from egm_studio.bundled import EXPORT_MARK
from egm_studio.errors import InputError
from egm_studio.gui.shell.window import MainWindow

_POLL_MS = 30


def take_screenshot(window: MainWindow, file: Path) -> None:
    """Wait for the window, save it and close it. Raises `InputError` if it cannot show the data."""
    state, loop = window.state, QEventLoop()
    problems: list[str] = []
    state.refused.connect(problems.append)

    def look() -> None:
        if problems or (window.is_complete and not state.runner.is_busy()):
            loop.quit()

    timer = QTimer(interval=_POLL_MS)
    timer.timeout.connect(look)
    timer.start()
    # Nobody is there to see an error in a slot, after which the window would never be ready.
    usual, sys.excepthook = sys.excepthook, lambda _, error, __: problems.append(repr(error))
    loop.exec()
    timer.stop()
    sys.excepthook = usual
    picture = window.grab().toImage()
    picture.setText("Software", EXPORT_MARK)
    window.close()
    if problems or not state.shown:
        raise InputError(problems[0] if problems else window.messages.label.text())
    if not picture.save(str(file), None if file.suffix else "PNG"):  # type: ignore[arg-type]
        raise InputError(f"{file} cannot be written; give a .png or .jpg in a folder that exists")
