"""The menu bar, which is also the one table of actions and their shortcuts."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QIcon, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMenuBar, QToolButton

from egm_studio.gui.widgets.icons import icon as named_icon
from egm_studio.gui.widgets.keys import overrides

_TITLES = ("&File", "&Edit", "&View", "&Learn", "&Match", "Ev&aluate", "&Help")


class Menus:
    """Menus are named as the user reads them: "File", or "File/Export" for a submenu."""

    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        window.setMenuBar(_MenuBar())
        self._menus = {title.replace("&", ""): window.menuBar().addMenu(title) for title in _TITLES}

    def __getitem__(self, name: str) -> QMenu:
        if name not in self._menus:
            parent, _, title = name.rpartition("/")
            self._menus[name] = self[parent].addMenu(title)
            self._menus[name].setToolTipsVisible(True)
        return self._menus[name]

    def add(
        self,
        menu: str,
        text: str,
        run: Callable[..., object],
        shortcut: str | QKeySequence.StandardKey = "",
        icon: str = "",
        tip: str = "",
        checkable: bool = False,
    ) -> QAction:
        """Append an action. If it is `checkable`, `run` is told whether it is now checked."""
        action = QAction(text, self._window, checkable=checkable)
        action.setShortcut(QKeySequence(shortcut))
        if shortcut == "Delete":  # The key that says "delete" on a MacBook is Backspace.
            action.setShortcuts([action.shortcut(), QKeySequence("Backspace")])
        if icon:
            action.setIcon(named_icon(icon))
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip((tip or action.iconText()) + (f" ({keys})" if keys else ""))
        action.triggered.connect(lambda: run(action.isChecked()) if checkable else run())
        self[menu].addAction(action)
        self._window.addAction(action)  # Its shortcut then works while the menu bar is hidden.
        return action

    def arm(self, action: QAction, is_armed: bool) -> None:
        """Whether an action's shortcut works. Its menu shows the shortcut either way."""
        contexts = Qt.ShortcutContext
        action.setShortcutContext(contexts.WindowShortcut if is_armed else contexts.WidgetShortcut)
        # The window itself has the focus in a presentation, and would then count as its widget.
        (self._window.addAction if is_armed else self._window.removeAction)(action)

    def actions(self) -> Iterator[tuple[str, QAction]]:
        """Every action, with the name of its menu."""
        for name, menu in self._menus.items():
            for action in menu.actions():
                if not action.isSeparator() and action not in self._submenus():
                    yield name, action

    def _submenus(self) -> list[QAction]:
        return [menu.menuAction() for menu in self._menus.values()]


class _MenuBar(QMenuBar):
    """While it has the focus, plain keys are its own and not the views' shortcuts."""

    def event(self, event: QEvent) -> bool:
        return overrides(event) or super().event(event)


def tool_button(action: QAction, with_text: bool = False) -> QToolButton:
    """A button for an action."""
    button = icon_button("", "", action.text() if with_text else "")
    button.setDefaultAction(action)
    return button


def menu_button(text: str, icon: str, tip: str, menu: QMenu) -> QToolButton:
    """A button that drops a menu down."""
    button = icon_button(icon, tip, text)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setMenu(menu)
    return button


def icon_button(icon: str, tip: str, text: str = "") -> QToolButton:
    """A flat button, which a click does not give the focus: Space stays the timeline's."""
    button = QToolButton()
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setIcon(named_icon(icon) if icon else QIcon())
    button.setToolTip(tip)
    if text:
        button.setText(text)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button
