"""Files dropped anywhere on the window, and pictures dropped on a `DropZone`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QWidget
from shiboken6 import isValid

from egm_studio.gui.widgets.drop_zone import DropZone, files_in, images_in


class DropTarget(QObject):
    """It also watches the native window, where a drag passes before a text field can take it."""

    def __init__(self, window: QWidget, dropped: Callable[[list[Path]], object]) -> None:
        super().__init__(window)
        self._window, self._dropped = window, dropped
        self._zone: DropZone | None = None
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and isinstance(watched, QWidget):
            watched.windowHandle().installEventFilter(self)
        if event.type() == QEvent.Type.DragLeave:
            self._aim_at(None)
        if not isinstance(event, QDropEvent) or QApplication.activeModalWidget():
            return False
        data = event.mimeData()
        self._aim_at(DropZone.around(self._window.childAt(event.position().toPoint())))
        # A picture that is not let in here could not be moved on to a zone.
        may_pass = event.type() == QEvent.Type.DragEnter or self._zone
        if not (files_in(data) or (data.hasImage() and may_pass)):
            self._aim_at(None)
            return False
        # If the drop were a move, the file manager would delete the photos.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if event.type() == QEvent.Type.Drop:
            # The file manager waits for this event, so any question must come after it.
            if zone := self._zone:
                QTimer.singleShot(0, zone, partial(zone.given.emit, images_in(data)))
            else:
                QTimer.singleShot(0, self, partial(self._dropped, files_in(data)))
            self._aim_at(None)
        return True

    def _aim_at(self, zone: DropZone | None) -> None:
        for one in (self._zone, zone) if zone is not self._zone else ():
            if one and isValid(one):
                one.show_target(one is zone)
        self._zone = zone
