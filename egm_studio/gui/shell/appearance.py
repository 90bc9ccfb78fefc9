"""The View menu's choices of look: panels, colour scheme and presentation mode."""

from functools import partial
from typing import cast, get_args

from PySide6.QtCore import QByteArray, QEvent, QSettings, Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QApplication, QDockWidget, QMainWindow

from egm_studio.gui.shell.menus import Menus
from egm_studio.gui.shell.state import Selection, State
from egm_studio.gui.widgets import theme

_PRESENTATION_SCALE = 1.4


class Appearance:
    """The last of the `docks` holds the Node panel."""

    def __init__(
        self, window: QMainWindow, state: State, menus: Menus, docks: list[QDockWidget]
    ) -> None:
        self._window, self._state, self._docks = window, state, docks
        self._usual_layout: QByteArray | None = None  # Set while presenting.
        state.selected.connect(self._follow_node)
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
        """Enter or leave presentation mode. Leaving brings the panels back as they were."""
        window, usual = self._window, self._usual_layout
        if presenting == (usual is not None):
            return
        self.presenting.setChecked(presenting)
        self._usual_layout = window.saveState() if presenting else None
        for dock in self._docks:
            dock.hide()
        theme.set_font_scale(_application(), _PRESENTATION_SCALE if presenting else 1)
        if usual is not None:
            # The widths are held to the layouts' limits, which must first hear of the font.
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            window.restoreState(usual)

    def _follow_node(self, before: Selection) -> None:
        """While presenting, the Node panel comes with a node and goes with it."""
        now = self._state.selection
        if self._usual_layout is None or (now.node, now.view) == (before.node, before.view):
            return
        self._docks[-1].setVisible(now.node is not None and now.view in ("Learn", "Match"))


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
