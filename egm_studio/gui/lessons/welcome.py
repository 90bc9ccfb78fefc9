"""The one line that tells a newcomer about the lessons."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QSettings

if TYPE_CHECKING:
    from egm_studio.gui.lessons.teacher import Teacher
    from egm_studio.gui.shell.window import MainWindow

_SAID = "help/welcomed"
_WELCOME = "New to elastic graph matching? The Help menu has short lessons."


def welcome_once(window: MainWindow) -> None:
    """Say it when the window is first ready and has nothing more pressing to say."""

    def is_teaching() -> bool:
        return cast("Teacher", window.parts["help"]).lesson is not None

    def say() -> None:
        is_calm = window.is_complete and window.state.is_ready and window.messages.isHidden()
        if is_calm and not (QSettings().contains(_SAID) or is_teaching()):
            QSettings().setValue(_SAID, True)
            start = window.menus["Help"].actions()[0].trigger
            window.state.notify(_WELCOME, "Start the first", start, "dismissed")

    def withdraw() -> None:
        if window.messages.label.text() == _WELCOME:
            window.messages.dismiss()

    window.appearance.presenting.toggled.connect(withdraw)
    window.completed.connect(say)
    window.state.ready.connect(say)
