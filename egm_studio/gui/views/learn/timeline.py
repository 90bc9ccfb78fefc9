"""The player for the steps of a learning."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction

from egm_studio.gui.shell.menus import tool_button
from egm_studio.gui.views.player import Player
from egm_studio.gui.widgets.readout import Readout


class Timeline(Player):
    """A player with buttons to step, and a `description` of the step."""

    def __init__(self, add_action: Callable[..., QAction]) -> None:
        actions = [
            add_action("First step", lambda: self.go(0), "Home", "skip-previous"),
            add_action("Step back", lambda: self.go(self.frame - 1), "Left", "step-backward"),
            add_action("Play or pause", lambda: self.toggle(), "Space", "play"),
            add_action("Step forward", lambda: self.go(self.frame + 1), "Right", "step-forward"),
            add_action("Last step", lambda: self.go(self.slider.maximum()), "End", "skip-next"),
        ]
        super().__init__(actions[2], "Timeline")
        self._actions = actions
        self.buttons = [*map(tool_button, actions[:2]), self.button, *map(tool_button, actions[3:])]
        for place in (0, 1, 3, 4):
            self.row.insertWidget(place, self.buttons[place])
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.description = Readout()
        self.row.addSpacing(8)
        self.row.addWidget(self.description, 1)

    def show_step(self, step: int, count: int, text: str) -> None:
        self.set_frames(count, step)
        self.description.setText(text)
        self.slider.setEnabled(count > 1)
        for action in self._actions:
            action.setEnabled(count > 1)
