"""Files dropped anywhere on the window."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QWidget


class DropTarget(QObject):
    """It also watches the native window, where a drag passes before a text field can take it."""

    def __init__(self, window: QWidget, dropped: Callable[[list[Path]], object]) -> None:
        super().__init__(window)
        self._dropped = dropped
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and isinstance(watched, QWidget):
            watched.windowHandle().installEventFilter(self)
        if not isinstance(event, QDropEvent) or QApplication.activeModalWidget():
            return False
        urls = event.mimeData().urls()
        if not any(url.isLocalFile() for url in urls):
            return False
        # If the drop were a move, the file manager would delete the photos.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if event.type() == QEvent.Type.Drop:
            paths = [Path(url.toLocalFile()) for url in urls if url.isLocalFile()]
            # The file manager waits for this event, so any question must come after it.
            QTimer.singleShot(0, self, lambda: self._dropped(paths))
        return True
