"""What the monkey can do. Mouse and keys go through the window, as a real user's do."""

from functools import partial

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QCheckBox,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QSplitterHandle,
    QTabBar,
    QWidget,
)

from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.views.playing.player import Player
from egm_studio.gui.widgets.editors import Ticks
from tests.gui.own_photos import make_photos

_CONTROLS = QAbstractButton, QAbstractSlider, QComboBox, QLineEdit, QSplitterHandle, QTabBar
_KEYS = (
    *("Left", "Right", "Up", "Down", "Home", "End", "PgUp", "PgDown", "Space", "Del", "Return"),
    *("Esc", "Tab", "Backspace", "Ctrl+A", "Shift+Down", "Ctrl+Up", "Ctrl+Down", "F5"),
    *"VBXDPMRA0123[]",
)
_TEXTS = "", "0", "1", "-1", "3, 5", "1e9", "nan", "0.5", "ann", "s1", "<b>$_", "=1+1"
_NO_KEY = Qt.KeyboardModifier.NoModifier


class Moves:
    """Each move returns a line for the trail that is printed after a fault."""

    def __init__(self, random, folder):
        self._random, self._folder = random, folder
        self.small_set = make_photos(folder / "small", people=("ann", "bob", "cy", "di", "ed"))
        self._other_sets = [
            make_photos(folder / "one person", people=("fay",), shots=2),
            make_photos(folder / "flat", "{person}_{shot}", ("a$b$", "c&d", "e"), shots=3),
        ]
        (self._other_sets[1] / "e_4.pgm").write_bytes(b"P5 92 112 255 " + bytes(92 * 112))
        (self._other_sets[1] / "e_5.pgm").write_bytes(b"not an image")
        (folder / "out").mkdir()

    def make_one(self, window):
        weights = {
            self._click: 26, self._drag: 11, self._hover: 4, self._wheel: 4, self._key: 11,
            self._type: 2, self._menu: 19, self._set: 8, self._undo: 5, self._cancel: 2,
            self._turn: 6, self._reopen: 1, self._resize: 0.7, self._quit: 0.1,
        }  # fmt: skip
        self._window = window
        if not QApplication.activePopupWidget():
            window.activateWindow()
        (move,) = self._random.choices(list(weights), list(weights.values()))
        return f"{window.state.selection.view}: {move.__name__[1:]} {move()}"

    def close_popups(self):
        while popup := QApplication.activePopupWidget():
            popup.close()

    def let_go(self, window):
        """Stop whatever moves by itself or follows the mouse."""
        self.close_popups()
        for player in window.findChildren(Player):
            player.pause()
        for canvas in window.findChildren(PanelView):
            QApplication.sendEvent(canvas, QEvent(QEvent.Type.Leave))

    def answer_dialog(self):
        """A file dialog is never clicked in, so it never leaves the monkey's folder."""
        random = self._random
        if dialog := QApplication.activeModalWidget():
            buttons = [one for one in dialog.findChildren(QAbstractButton) if one.isVisible()]
            if random.random() < 0.2 or not buttons:
                dialog.reject()
            elif isinstance(dialog, QFileDialog):
                dialog.findChild(QLineEdit, "fileNameEdit").setText(str(self._path_for(dialog)))
                _soon(dialog, dialog.accept)
            else:
                _soon(dialog, random.choice(buttons).click)
        elif popup := QApplication.activePopupWidget():
            keys = [Qt.Key.Key_Down] * random.randrange(6)
            for key in (*keys, random.choice((Qt.Key.Key_Return, Qt.Key.Key_Escape))):
                _soon(popup, partial(QTest.keyClick, popup.focusWidget() or popup, key))

    def _path_for(self, dialog):
        choose, out = self._random.choice, self._folder / "out"
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            return out / choose(("one", "two", "one.egm", "one.svg", "one.tex"))
        if dialog.fileMode() == QFileDialog.FileMode.Directory:
            exporting = dialog.windowTitle().startswith("Export")
            return out if exporting else choose([self.small_set, *self._other_sets, out])
        photos = sorted(choose([self.small_set, *self._other_sets]).rglob("*.*"))
        return choose(choose([photos, sorted(out.glob("*.*")) or photos]))

    def _target(self, kinds=None):
        kinds = kinds or self._random.choice((PanelView, PanelView, QAbstractItemView, _CONTROLS))
        widgets = [
            widget
            for widget in self._window.findChildren(QWidget)
            if isinstance(widget, kinds)
            and widget.window() is self._window
            and not widget.visibleRegion().isEmpty()
        ]
        return self._random.choice(widgets or [self._window.tabs])

    def _point(self, widget):
        """Mostly near the middle, where the faces and the curves are."""
        area, draw = widget.visibleRegion().boundingRect(), self._random.triangular
        x, y = draw(area.left(), area.right()), draw(area.top(), area.bottom())
        return widget.mapTo(self._window, QPoint(round(x), round(y)))

    def _click(self):
        widget, buttons = self._target(), Qt.MouseButton
        at, handle = self._point(widget), self._window.windowHandle()
        click = self._random.choice([QTest.mouseClick] * 9 + [QTest.mouseDClick])
        button = self._random.choice([buttons.LeftButton] * 12 + [buttons.RightButton])
        held = self._random.choice([_NO_KEY] * 9 + [Qt.KeyboardModifier.ShiftModifier])
        told = f"{_name(widget)} {at.toTuple()}"
        click(handle, button, held, at)
        return told

    def _drag(self):
        widget = self._target(self._random.choice((PanelView, PanelView, None)))
        points, handle = [self._point(widget) for _ in range(4)], self._window.windowHandle()
        told = f"{_name(widget)} {points[0].toTuple()}"
        QTest.mousePress(handle, Qt.MouseButton.LeftButton, _NO_KEY, points[0])
        for point in points[1:]:
            QTest.mouseMove(handle, point)
            if self._random.random() < 0.05:
                told += f", meanwhile {self._random.choice((self._key, self._undo))()}"
        QTest.mouseRelease(handle, Qt.MouseButton.LeftButton, _NO_KEY, points[-1])
        return told

    def _hover(self):
        widget = self._target()
        for _ in range(3):
            QTest.mouseMove(self._window.windowHandle(), self._point(widget))
        return _name(widget)

    def _wheel(self):
        widget = self._target()
        at, turn = QPointF(self._point(widget)), self._random.choice((-1200, -120, 120, 360, 3600))
        event = QWheelEvent(
            at, self._window.mapToGlobal(at), QPoint(), QPoint(0, turn), Qt.MouseButton.NoButton,
            _NO_KEY, Qt.ScrollPhase.NoScrollPhase, False,
        )  # fmt: skip
        QApplication.sendEvent(self._window.windowHandle(), event)
        return f"{_name(widget)} {turn}"

    def _press(self, keys):
        QTest.keySequence(self._window.windowHandle(), QKeySequence(keys))
        return keys

    def _key(self):
        return self._press(self._random.choice(_KEYS))

    def _undo(self):
        return self._press(self._random.choice(("Ctrl+Z", "Ctrl+Z", "Ctrl+Y")))

    def _cancel(self):
        return self._press("Ctrl+.")

    def _turn(self):
        return self._press(f"Ctrl+{self._random.choice('111223345')}")

    def _reopen(self):
        return self._press(self._random.choice(("Ctrl+S", "Ctrl+S", "Ctrl+O", "Ctrl+Shift+O")))

    def _quit(self):
        return self._window.close()

    def _type(self):
        widget, text = self._target(QLineEdit), self._random.choice(_TEXTS)
        if isinstance(widget, QLineEdit):
            _enter(widget, text)
        return f"{_name(widget)} {text!r}"

    def _menu(self):
        menus = self._window.menus
        offered = [
            (menu, action)
            for menu, action in menus.actions()
            if action.isEnabled() and action.isVisible() and action.text() != "Quit"
        ]
        menu, action = self._random.choice(offered)
        told = f"{menu}/{action.text()}"
        action.trigger()
        return told

    def _set(self):
        editors = self._window.method.editors
        name = self._random.choice([*editors, *["preset"] * (len(editors) // 4)])
        if not (editor := editors[name]).isEnabled():
            return "nothing"
        if isinstance(editor, QCheckBox):
            editor.click()
            return name
        if isinstance(editor, QComboBox):
            editor.setCurrentIndex(self._random.randrange(editor.count()))
            return f"{name} {editor.currentText()}"
        if isinstance(editor, Ticks):
            if not editor.isVisible():
                return "nothing"
            value = self._random.choice(editor.menu().actions())
            value.trigger()
            return f"{name} {value.text()}"
        low, high, now = editor.minimum(), editor.maximum(), editor.value()
        value = self._random.choice((low, high, now + 1, now / 2, 2 * now))
        editor.setValue(value)
        return f"{name} {value}"

    def _resize(self):
        size = self._random.choice(((1280, 720), (1920, 1080), (300, 200), (1600, 500)))
        self._window.showNormal()
        self._window.resize(*size)
        return size


def _soon(window, act):
    """A timer cannot fire again inside its own call, and `act` may open another dialog."""
    QTimer.singleShot(0, window, lambda: window.isVisible() and act())


def _enter(editor, text):
    editor.setFocus()
    editor.selectAll()
    QTest.keyClick(editor, Qt.Key.Key_Backspace)
    QTest.keyClicks(editor, text)
    QTest.keyClick(editor, Qt.Key.Key_Return)


def _name(widget):
    text = widget.text() if isinstance(widget, QAbstractButton) else widget.accessibleName()
    return f"{type(widget.parent()).__name__}.{type(widget).__name__} {text}"
