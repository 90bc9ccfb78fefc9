"""The View menu's choices of look: panels, colour scheme and presentation mode."""

from collections.abc import Sequence
from functools import partial
from typing import cast, get_args

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QApplication, QDockWidget, QMainWindow

from egm_studio.gui import theme
from egm_studio.gui.menus import Menus

_PRESENTATION_SCALE = 1.4


class Appearance:
    def __init__(self, window: QMainWindow, menus: Menus, docks: Sequence[QDockWidget]) -> None:
        self._docks = docks
        self._hidden: list[QDockWidget] | None = None
        for dock in docks:
            menus["View"].addAction(dock.toggleViewAction())
        schemes = QActionGroup(window)
        for scheme in get_args(theme.Scheme):
            choose = partial(_choose_scheme, scheme)
            action = menus.add("View/Colours", scheme.title(), choose, checkable=True)
            action.setChecked(scheme == saved_scheme())
            schemes.addAction(action)
        self.presenting = menus.add(
            "View", "Presentation mode", self.present, "F9", "presentation",
            "Large type and no side panels", checkable=True,
        )  # fmt: skip
        menus.add("View", "Full screen", partial(_toggle_full_screen, window), "F11")

    def present(self, presenting: bool) -> None:
        """Enter or leave presentation mode. Leaving brings back the panels that it hid."""
        if presenting == (self._hidden is not None):
            return
        self.presenting.setChecked(presenting)
        changing = self._hidden or []
        if presenting:
            changing = [dock for dock in self._docks if not dock.isHidden()]
        self._hidden = changing if presenting else None
        for dock in changing:
            dock.setHidden(presenting)
        theme.set_font_scale(_application(), _PRESENTATION_SCALE if presenting else 1)


def saved_scheme() -> theme.Scheme:
    scheme = QSettings().value("window/scheme")
    return cast(theme.Scheme, scheme) if scheme in get_args(theme.Scheme) else "system"


def _choose_scheme(scheme: theme.Scheme, _checked: bool) -> None:
    QSettings().setValue("window/scheme", scheme)
    theme.apply_theme(_application(), scheme)


def _toggle_full_screen(window: QMainWindow) -> None:
    window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen)


def _application() -> QApplication:
    return cast(QApplication, QApplication.instance())
