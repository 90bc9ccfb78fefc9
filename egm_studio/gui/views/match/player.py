"""A slider that can play itself: through annealing's sweeps, or through a jet's planes."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QSlider, QWidget

from egm_studio.gui.icons import icon
from egm_studio.gui.menus import tool_button
from egm_studio.gui.plain_text import plain_label

_PLAY_MS = 7000
_SHORTEST_FRAME_MS = 16


class Player(QWidget):
    """`action` is the one that calls `toggle`. It shows whether the player is playing."""

    moved = Signal()

    def __init__(self, action: QAction) -> None:
        super().__init__()
        self._action = action
        self.button = tool_button(action)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Sweep or plane")
        self.slider.valueChanged.connect(self.moved)
        self.slider.actionTriggered.connect(self.pause)
        self.slider.sliderPressed.connect(self.pause)
        self.label = plain_label()
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 0, 16, 0)
        row.addWidget(self.button)
        row.addWidget(self.label)
        row.addWidget(self.slider, 1)

    @property
    def frame(self) -> int:
        return self.slider.value()

    @property
    def is_playing(self) -> bool:
        return self._timer.isActive()

    def set_frames(self, count: int, frame: int) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(count - 1)
            self.slider.setValue(frame)

    def play(self) -> None:
        """From where it stands or, at the end, from the start."""
        if self.frame == self.slider.maximum():
            self.slider.setValue(0)
        self._timer.start(max(_PLAY_MS // (self.slider.maximum() + 1), _SHORTEST_FRAME_MS))
        self._action.setIcon(icon("pause"))

    def pause(self) -> None:
        self._timer.stop()
        self._action.setIcon(icon("play"))

    def hideEvent(self, event: object) -> None:
        self.pause()

    def _advance(self) -> None:
        self.slider.setValue(self.frame + 1)
        if self.frame == self.slider.maximum():
            self.pause()
