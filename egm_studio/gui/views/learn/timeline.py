"""The player for the steps of a learning."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QMouseEvent
from PySide6.QtWidgets import QHBoxLayout, QSlider, QStyle, QWidget

from egm_studio.gui.icons import icon
from egm_studio.gui.menus import tool_button
from egm_studio.gui.plain_text import plain_label

_STEP_MS = 650


class Timeline(QWidget):
    """Asks for a step through `moved`; its owner answers with `show_step`."""

    moved = Signal(int)

    def __init__(self, add_action: Callable[..., QAction]) -> None:
        super().__init__()
        self.slider = _Slider(Qt.Orientation.Horizontal, pageStep=2, accessibleName="Timeline")
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.label = plain_label()
        self._timer = QTimer(self, interval=_STEP_MS)
        self._timer.timeout.connect(self._advance)
        self._actions = [
            add_action("First step", lambda: self.go(0), "Home", "skip-previous"),
            add_action("Step back", lambda: self._step(-1), "Left", "step-backward"),
            add_action("Play or pause", self.toggle, "Space", "play"),
            add_action("Step forward", lambda: self._step(1), "Right", "step-forward"),
            add_action("Last step", lambda: self.go(self.slider.maximum()), "End", "skip-next"),
        ]
        self.buttons = [tool_button(action) for action in self._actions]
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 0, 8, 0)
        row.setSpacing(2)
        for button in self.buttons:
            row.addWidget(button)
        row.addSpacing(8)
        row.addWidget(self.slider, 3)
        row.addSpacing(8)
        row.addWidget(self.label, 2)
        self.label.setMinimumWidth(1)
        self.slider.valueChanged.connect(self.go)
        self.show_step(0, 0, "")

    @property
    def is_playing(self) -> bool:
        return self._timer.isActive()

    def show_step(self, step: int, count: int, text: str) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(max(count - 1, 0))
            self.slider.setValue(step)
        self.label.setText(text)
        for part in (self.slider, *self._actions):
            part.setEnabled(count > 1)

    def go(self, step: int) -> None:
        """Stop playing, and go to a step."""
        self.pause()
        self.moved.emit(min(max(step, 0), self.slider.maximum()))

    def toggle(self) -> None:
        if self.is_playing:
            self.pause()
            return
        if self.slider.value() == self.slider.maximum():
            self.moved.emit(0)
        self._timer.start()
        self._actions[2].setIcon(icon("pause"))

    def pause(self) -> None:
        if self.is_playing:
            self._timer.stop()
            self._actions[2].setIcon(icon("play"))

    def _step(self, by: int) -> None:
        self.go(self.slider.value() + by)

    def _advance(self) -> None:
        self.moved.emit(min(self.slider.value() + 1, self.slider.maximum()))
        if self.slider.value() == self.slider.maximum():
            self.pause()


class _Slider(QSlider):
    """A click goes to the step under the mouse, as in any player."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            steps = self.maximum()
            x = round(event.position().x())
            self.setValue(QStyle.sliderValueFromPosition(0, steps, x, self.width()))
