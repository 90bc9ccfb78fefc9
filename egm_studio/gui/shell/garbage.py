"""Garbage collection on the GUI thread, in short steps.

Left to itself, Python collects in whichever thread is allocating, and a Qt object finalised in a
worker crashes the program. A full collection with numba and SciPy loaded also stalls the window,
so large crops of survivors, which are modules and compiled code, are frozen out of later ones.
Frozen objects are still freed by reference counting, and frozen cycles once the user looks away
or leaves a study.
"""

import gc

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

from egm_studio.memory import return_free_memory, share_one_heap

_INTERVAL_MS = 50
_FULL_EVERY = 40  # Steps.
_MOST_OBJECTS = 20_000  # About as many as can be traced within a frame.


class Collector(QObject):
    """Takes over from automatic collection until the last collector has stopped."""

    _running = 0

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._steps = self._survivors = 0
        self._frozen_since_thaw = self._is_thaw_due = False
        self._timer = QTimer(self, interval=_INTERVAL_MS)
        self._timer.timeout.connect(self._step)
        self._timer.start()
        Collector._running += 1
        share_one_heap(lasting=True)
        gc.disable()
        gc.freeze()

    def stop(self) -> None:
        if self._timer.isActive():
            self._timer.stop()
            Collector._running -= 1
            if not Collector._running:
                gc.unfreeze()
                gc.enable()

    def thaw_soon(self) -> None:
        """Let the next full collection take in what is frozen, at the cost of a brief stall."""
        self._is_thaw_due = True

    def _step(self) -> None:
        self._steps += 1
        if self._steps % _FULL_EVERY == _FULL_EVERY // 2:
            return_free_memory()
        # An estimate: `gc.get_objects` would break a tuple that a worker is still filling.
        self._survivors = max(0, self._survivors + gc.get_count()[0] - gc.collect(1))
        if self._steps % _FULL_EVERY and self._survivors < _MOST_OBJECTS:
            return
        unwatched = QGuiApplication.applicationState() != Qt.ApplicationState.ApplicationActive
        thaw = unwatched and self._frozen_since_thaw and self._steps % (150 * _FULL_EVERY) == 0
        thaw, self._is_thaw_due = thaw or self._is_thaw_due, False
        if thaw:
            gc.unfreeze()
        self._survivors = max(0, self._survivors - gc.collect())
        if thaw or self._survivors > _MOST_OBJECTS * 0.8:
            gc.freeze()
            self._survivors = 0
            self._frozen_since_thaw = not thaw
