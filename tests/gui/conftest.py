"""A real main window on the sample, and the means to drive it as a user does."""

import pytest
from PySide6.QtCore import Qt

from egm_studio.engine.presets import TITLES
from egm_studio.gui.shell.window import MainWindow
from egm_studio.gui.widgets import theme
from tests.gui.actions import action_named

PATIENCE_MS = 120_000  # The first test of a fresh clone waits for the compiler.


class User:
    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.state = qtbot, window, window.state

    def wait(self):
        """Until the window has nothing left to compute."""
        self.qtbot.wait(1)
        self.qtbot.waitUntil(
            lambda: self.window.is_complete and not self.state.runner.is_busy(), timeout=PATIENCE_MS
        )

    def press(self, keys):
        self.qtbot.keySequence(self.window.focusWidget() or self.window, keys)
        self.wait()

    def click(self, widget, pos=None, button=Qt.MouseButton.LeftButton):
        self.qtbot.mouseClick(widget, button, pos=pos or widget.rect().center())
        self.wait()

    def click_at(self, panel_view, x, y):
        self.click(panel_view, panel_view.to_widget(x, y))

    def click_row(self, item_view, row):
        index = item_view.model().index(row, 0)
        item_view.scrollTo(index)
        self.click(item_view.viewport(), item_view.visualRect(index).center())

    def drag(self, panel_view, *points):
        first, *rest = (panel_view.to_widget(x, y) for x, y in points)
        self.qtbot.mousePress(panel_view, Qt.MouseButton.LeftButton, pos=first)
        for point in rest:
            self.qtbot.mouseMove(panel_view, point)
        self.qtbot.mouseRelease(panel_view, Qt.MouseButton.LeftButton, pos=rest[-1])
        self.wait()

    def choose(self, menu_entry):
        action_named(self.window, menu_entry).trigger()
        self.wait()

    def click_menu(self, *path):
        """Click through the menu bar, on the entries that begin with these texts."""
        menu = self.window.menuBar()
        for text in path:
            action = next(a for a in menu.actions() if a.text().replace("&", "").startswith(text))
            place = menu.actionGeometry(action).center()
            self.qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=place)
            if menu := action.menu():
                self.qtbot.waitUntil(menu.isVisible)
        self.wait()

    def pick(self, combo_box, text):
        """Choose from a drop-down list with the keyboard. A preset may go by its short name."""
        text = TITLES.get(text, text)
        assert combo_box.findText(text) >= 0
        combo_box.showPopup()
        steps = combo_box.findText(text) - combo_box.view().currentIndex().row()
        for _ in range(abs(steps)):
            self.qtbot.keyClick(combo_box.view(), Qt.Key.Key_Down if steps > 0 else Qt.Key.Key_Up)
        self.qtbot.keyClick(combo_box.view(), Qt.Key.Key_Return)
        self.wait()

    def type_into(self, editor, text):
        editor.setFocus()
        editor.selectAll()
        self.qtbot.keyClicks(editor, text)
        self.qtbot.keyClick(editor, Qt.Key.Key_Return)
        self.wait()

    def go_to(self, view):
        bar = self.window.tabs.tabBar()
        self.click(bar, bar.tabRect(list(self.window.views).index(view)).center())
        return self.window.views[view]


@pytest.fixture
def open_window(qtbot, qapp):
    """Starts a window with the arguments of `Documents.open_first`, and returns its `User`."""
    windows = []

    def start(*args, **kwargs):
        theme.apply_theme(qapp, "light")
        window = MainWindow()
        windows.append(window)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        window.start()
        window.documents.open_first(*args, **kwargs)
        user = User(qtbot, window)
        user.wait()
        return user

    yield start
    for window in windows:
        window.state.history.setClean()
        window.close()
        window.deleteLater()


@pytest.fixture
def user(open_window):
    return open_window()
