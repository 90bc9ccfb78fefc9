"""A slider that can play itself: through a learning, an annealing or a jet's planes."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QMouseEvent
from PySide6.QtWidgets import QHBoxLayout, QSlider, QStyle, QWidget

from egm_studio.gui.shell.menus import tool_button
from egm_studio.gui.widgets.icons import icon
from egm_studio.gui.widgets.plain_text import plain_label

_PLAY_MS = 7000
_FRAME_MS_LIMITS = 16, 650


class Player(QWidget):
    """Playback is paced here, never by a worker. `action` calls `toggle` and shows the state."""

    moved = Signal()

    def __init__(self, action: QAction, name: str) -> None:
        super().__init__()
        self._action = action
        self.button = tool_button(action)
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName(name)
        self.slider.valueChanged.connect(self.moved)
        self.slider.actionTriggered.connect(self.pause)
        self.label = plain_label()
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(8, 0, 16, 0)
        self.row.setSpacing(4)
        self.row.addWidget(self.button)
        self.row.addWidget(self.label)
        self.row.addWidget(self.slider, 1)

    @property
    def frame(self) -> int:
        return self.slider.value()

    @property
    def is_playing(self) -> bool:
        return self._timer.isActive()

    def set_frames(self, count: int, frame: int) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(max(count - 1, 0))
            self.slider.setValue(frame)

    def go(self, frame: int) -> None:
        """Stop playing, and move to a frame."""
        self.pause()
        self.slider.setValue(frame)

    def toggle(self) -> None:
        (self.pause if self.is_playing else self.play)()

    def play(self) -> None:
        """From where it stands or, at the end, from the start."""
        if self.frame == self.slider.maximum():
            self.slider.setValue(0)
        shortest, longest = _FRAME_MS_LIMITS
        self._timer.start(min(max(_PLAY_MS // (self.slider.maximum() + 1), shortest), longest))
        self._action.setIcon(icon("pause"))

    def pause(self) -> None:
        if self.is_playing:
            self._timer.stop()
            self._action.setIcon(icon("play"))

    def hideEvent(self, event: object) -> None:
        self.pause()

    def _advance(self) -> None:
        self.slider.setValue(self.frame + 1)
        if self.frame == self.slider.maximum():
            self.pause()


class _Slider(QSlider):
    """A click goes to the frame under the mouse, as in any player."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            x = round(event.position().x())
            self.setSliderPosition(
                QStyle.sliderValueFromPosition(0, self.maximum(), x, self.width())
            )
