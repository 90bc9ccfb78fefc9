"""The player of a learning, a match, an annealing or a jet's planes."""

import math
import time
from collections.abc import Callable, Sequence

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QMouseEvent
from PySide6.QtWidgets import QSlider, QStyle, QWidget

from egm_studio.drawing.animation import moment
from egm_studio.drawing.sizes import PACES
from egm_studio.gui.shell.menus import tool_button
from egm_studio.gui.widgets.editors import chooser, show_value
from egm_studio.gui.widgets.icons import icon
from egm_studio.gui.widgets.layouts import hbox

_TICK_MS = 16
_LONGEST_TICK = 0.1  # Seconds. A stall must not skip what was to be seen.


class Player(QWidget):
    """Moves `position` through beats, as `drawing.animation` describes them, by the clock.

    The object names of its controls start with `name`, as in "learn.play".
    """

    moved = Signal()

    def __init__(self, add_action: Callable[..., QAction], name: str) -> None:
        super().__init__()
        self.position, self._until, self._ticked = 0.0, 0, 0.0
        self._seconds: Sequence[float] = ()
        self._smooth = True
        self._actions = [
            add_action("First step", lambda: self.go(0), "Home", "skip-previous"),
            add_action("Step back", lambda: self.go(self.frame - 1), "Left", "step-backward"),
            add_action("Play", self.toggle, "Space", "play", "Play or pause"),
            add_action("Step forward", self.step, "Right", "step-forward"),
            add_action("Last step", lambda: self.go(self._last), "End", "skip-next"),
        ]
        back, self._play, forward = self._actions[1:4]
        self.back, self.forward = tool_button(back), tool_button(forward)
        self.button = tool_button(self._play, with_text=True)
        self.button.setProperty("role", "play")  # As wide as "Pause", so that the slider stays put.
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Step")
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.slider.valueChanged.connect(self.go)
        self.speed = chooser({pace: f"Speed {pace:g}×" for pace in PACES}, name="Speed")
        self.speed.setMinimumContentsLength(8)
        self.speed.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        show_value(self.speed, 1.0)
        self._timer = QTimer(self, interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self.row = hbox(on=self, margins=(8, 2, 8, 2))
        self.setObjectName(f"{name}.player")
        controls = self.button, self.back, self.forward, self.slider, self.speed
        parts = "play", "back", "forward", "slider", "speed"
        for control, part in zip(controls, parts, strict=True):
            control.setObjectName(f"{name}.{part}")
            self.row.addWidget(control, control is self.slider)

    @property
    def frame(self) -> int:
        """The beat that is playing, or has just been played."""
        return math.ceil(self.position)

    @property
    def pace(self) -> float:
        return float(self.speed.currentData())

    @property
    def is_playing(self) -> bool:
        return self._timer.isActive()

    def set_beats(self, seconds: Sequence[float], frame: int = 0, smooth: bool = True) -> None:
        """Stand at a frame of other beats, without a signal."""
        self.pause()
        self._seconds, self._smooth = seconds, smooth
        with QSignalBlocker(self), QSignalBlocker(self.slider):
            self.slider.setMaximum(self._last)
            self.go(frame)
        self.setEnabled(self._last > 0)
        for action in self._actions:
            action.setEnabled(self._last > 0)

    def go(self, frame: int) -> None:
        """Stop playing, and move to a frame."""
        self.pause()
        self._move(min(max(frame, 0), self._last))

    def step(self) -> None:
        """Play the next beat alone. Another step meanwhile cuts it short."""
        if not self._smooth or self.frame == self._last:
            self.go(self.frame + 1)
        else:
            self.go(self.frame)
            self.play(self.frame + 1)

    def toggle(self) -> None:
        (self.pause if self.is_playing else self.play)()

    def play(self, until: int | None = None) -> None:
        """From where it stands or, at the end, from the start."""
        if not self._last:
            return
        if self.position == self._last:
            self._move(0)
        self._until, self._ticked = until or self._last, time.monotonic()
        self._timer.start()
        self._offer("Pause")
        self._move(self.position + 1e-6)

    def pause(self) -> None:
        if self.is_playing:
            self._timer.stop()
            self._offer("Play")

    def advance(self, seconds: float) -> None:
        """Play on by so much time."""
        position = self.position + seconds * self.pace / self._seconds[self.frame]
        if moment(position) >= (self._until, 1):
            self.go(self._until)
        else:
            self._move(position)

    def hideEvent(self, event: object) -> None:
        self.pause()

    @property
    def _last(self) -> int:
        return max(len(self._seconds) - 1, 0)

    def _offer(self, verb: str) -> None:
        self._play.setText(verb)
        self._play.setIcon(icon(verb.lower()))

    def _tick(self) -> None:
        before, self._ticked = self._ticked, time.monotonic()
        self.advance(min(self._ticked - before, _LONGEST_TICK))

    def _move(self, position: float) -> None:
        seen = moment if self._smooth else math.ceil
        before, self.position = self.position, position
        with QSignalBlocker(self.slider):
            self.slider.setValue(self.frame)
        if seen(before) != seen(position):
            self.moved.emit()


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
