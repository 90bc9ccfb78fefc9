"""The View menu's choices of look: panels, colour scheme and presentation mode."""

from collections.abc import Callable
from functools import partial
from typing import cast, get_args

from PySide6.QtCore import QEvent, QSettings, Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import (
    QApplication,
    QDockWidget,
    QMainWindow,
    QTabWidget,
    QToolBar,
    QToolTip,
    QWidget,
)
from shiboken6 import isValid

from egm_studio.gui.shell.menus import Menus
from egm_studio.gui.shell.state import Selection, State
from egm_studio.gui.widgets import theme

_PRESENTATION_SCALE = 1.4
_NODE_SHARE = 0.24  # Of the window's width.
_WITHOUT_METHOD = ("Photos", "Classroom")
_HOW_TO_LEAVE = "Esc leaves presentation mode. Ctrl with a digit changes the view."


class Appearance:
    """The last of the `docks` holds the Method and Node panels. It leaves views that need neither.

    Presentation mode hides them, tool bars, and any widget whose property "chrome" is true.
    """

    def __init__(
        self, window: QMainWindow, state: State, menus: Menus, docks: list[QDockWidget]
    ) -> None:
        self._window, self._state, self._docks = window, state, docks
        self._stop_presenting: Callable[[], None] | None = None
        self._borrowers, self._is_method_away = 0, False
        self._put_away: list[QWidget] = []
        self._method_width = 0  # Set while the Node panel has widened its dock.
        state.selected.connect(self._follow_selection)
        cast(QTabWidget, docks[-1].widget()).currentChanged.connect(self._make_room)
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
            "Large type, and nothing but the view", checkable=True,
        )  # fmt: skip
        menus.add("View", "Full screen", partial(_toggle_full_screen, window), "F11")

    def present(self, presenting: bool) -> None:
        """Enter or leave presentation mode. Leaving brings the panels back as they were."""
        window, give_back = self._window, self._stop_presenting
        if presenting == bool(give_back):
            return
        self.presenting.setChecked(presenting)
        self._stop_presenting = self.borrow_docks() if presenting else None
        for dock in self._docks:
            dock.hide()
        if presenting:
            self._put_away = [one for one in window.findChildren(QWidget) if _is_chrome(one)]
            window.setFocus()  # Or the first control in sight would take it.
            QToolTip.showText(window.mapToGlobal(window.rect().center()), _HOW_TO_LEAVE, window)
        for widget in self._put_away:
            if isValid(widget):
                widget.setVisible(not presenting)
        theme.set_font_scale(_application(), _PRESENTATION_SCALE if presenting else 1)
        if give_back:
            # The widths are held to the layouts' limits, which must first hear of the font.
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            give_back()

    def borrow_docks(self) -> Callable[[], None]:
        """Leave the docks to the caller, who gives them back as they were with the function."""
        layout = self._window.saveState()
        self._borrowers += 1

        def give_back() -> None:
            self._borrowers -= 1
            self._window.restoreState(layout)
            self.suit_view(self._state.selection.view)

        return give_back

    def suit_view(self, view: str) -> None:
        """A Method panel that the user has closed stays closed."""
        dock, is_needless = self._docks[-1], view in _WITHOUT_METHOD
        if self._borrowers:
            return
        if is_needless and not dock.isHidden():
            self._is_method_away = True
            dock.hide()
        elif self._is_method_away and not is_needless:
            self._is_method_away = False
            dock.show()

    def _make_room(self, tab: int) -> None:
        """The Node panel's plots need more width than the settings on the first tab."""
        window, dock = self._window, self._docks[-1]
        wide = max(dock.width(), round(_NODE_SHARE * window.width()))
        width = wide if tab else self._method_width
        self._method_width = dock.width() if tab else 0
        window.resizeDocks([dock], [width], Qt.Orientation.Horizontal)

    def _follow_selection(self, before: Selection) -> None:
        """While presenting, the Node panel comes with a node and goes with it."""
        now = self._state.selection
        if now.view != before.view:
            self.suit_view(now.view)
        if self._stop_presenting and (now.node, now.view) != (before.node, before.view):
            self._docks[-1].setVisible(now.node is not None and now.view in ("Learn", "Match"))


def _is_chrome(widget: QWidget) -> bool:
    was_hidden = widget.isHidden() and widget.testAttribute(
        Qt.WidgetAttribute.WA_WState_ExplicitShowHide
    )
    return not was_hidden and (isinstance(widget, QToolBar) or bool(widget.property("chrome")))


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
