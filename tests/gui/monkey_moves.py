"""What the monkey can do. Mouse and keys go through the window, as a real user's do."""

from functools import partial

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage, QKeySequence, QWheelEvent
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
    QMessageBox,
    QSplitterHandle,
    QTabBar,
    QTextBrowser,
    QWidget,
)

from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.views.playing.player import Player
from egm_studio.gui.widgets.drop_zone import DropZone
from egm_studio.gui.widgets.editors import Ticks
from tests.gui.own_photos import make_photos

_CONTROLS = QAbstractButton, QAbstractSlider, QComboBox, QLineEdit, QSplitterHandle, QTabBar
_KEYS = (
    *("Left", "Right", "Up", "Down", "Home", "End", "PgUp", "PgDown", "Space", "Del", "Return"),
    *("Esc", "Tab", "Backspace", "Ctrl+A", "Shift+Down", "Ctrl+Up", "Ctrl+Down", "F5"),
    *("Shift+Left", "Shift+Right", "F2", "F6", "Alt+V", *"VBXDPMRASNT0123[]+-"),
)
_TEXTS = "", "0", "1", "-1", "3, 5", "1e9", "nan", "0.5", "ann", "s1", "<b>$_", "=1+1"
_PATTERNS = "{person}/{shot}", "{person:1}*/#", "{person}_*", "{shot}/{person}", "{person", "{x}"
_PEOPLE = "ann", "bob", "cy", "di", "ed", "flo"
_MAIN_EDITORS = "preset", "preset", "run", "protocol", "train_on", "test_on", "balance"
_NO_KEY = Qt.KeyboardModifier.NoModifier


class Moves:
    """Each move returns a line for the trail that is printed after a fault."""

    def __init__(self, random, folder):
        self._random, self._folder, self._window = random, folder, None
        self.small_set = make_photos(folder / "small", people=_PEOPLE)
        _add_columns(self.small_set)
        self._other_sets = [
            make_photos(folder / "one person", people=("fay",), shots=2),
            make_photos(folder / "flat", "{person}_{shot}", ("a$b$", "c&d", "e"), shots=3),
        ]
        (self._other_sets[1] / "e_4.pgm").write_bytes(b"P5 92 112 255 " + bytes(92 * 112))
        (self._other_sets[1] / "e_5.pgm").write_bytes(b"not an image")
        (folder / "out").mkdir()

    def make_one(self, window):
        weights = {
            self._click: 30, self._drag: 11, self._hover: 4, self._wheel: 4, self._key: 13,
            self._type: 2, self._menu: 13, self._set: 7, self._undo: 5, self._cancel: 2,
            self._turn: 1, self._step: 2, self._drop: 2, self._paste: 1, self._reopen: 1,
            self._resize: 0.7, self._quit: 0.1,
        }  # fmt: skip
        return f"{window.state.selection.view}: {self._make(window, weights)}"

    def make_one_in(self, dialog):
        """A file dialog is never clicked in, so it never leaves the monkey's folder."""
        random, name = self._random, type(dialog).__name__
        is_question = isinstance(dialog, QFileDialog | QMessageBox)
        buttons = [one for one in dialog.findChildren(QAbstractButton) if one.isVisible()]
        if not is_question and random.random() < 0.85:
            weights = {self._click: 4, self._type: 3, self._key: 2, self._wheel: 1}
            return f"{name}: {self._make(dialog, weights)}"
        if random.random() < (0.2 if is_question else 0.4) or not buttons:
            _soon(dialog, dialog.reject)
            return f"{name}: reject"
        if isinstance(dialog, QFileDialog):
            path = self._path_for(dialog)
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            _soon(dialog, dialog.accept)
            return f"{name}: {path.relative_to(self._folder)}"
        button = random.choice(buttons)
        _soon(dialog, button.click)
        return f"{name}: {button.text()}"

    def any_photo(self):
        folder = self._random.choice([self.small_set, self.small_set, *self._other_sets])
        return self._random.choice(sorted(folder.rglob("*.*")))

    def _make(self, window, weights):
        if not QApplication.activePopupWidget():
            window.activateWindow()
        (move,) = self._random.choices(list(weights), list(weights.values()))
        outer, self._window = self._window, window  # A move may open a dialog, and wait for it.
        try:
            return f"{move.__name__[1:]} {move()}"
        finally:
            self._window = outer

    def close_popups(self):
        while popup := QApplication.activePopupWidget():
            popup.close()

    def let_go(self, window):
        """End whatever moves by itself or follows the mouse: no recomputation restores that."""
        self.close_popups()
        window.setFocus()  # A plot with the focus draws a pointer.
        if (ranks := window.views["Evaluate"].ranks).isVisible():
            ranks.choose(ranks.kinds.currentData())  # A chosen cell goes with its result.
        for player in filter(QWidget.isVisible, window.findChildren(Player)):
            player.go(player.slider.maximum())
        for canvas in window.findChildren(PanelView):
            QApplication.sendEvent(canvas, QEvent(QEvent.Type.Leave))

    def answer_popup(self, popup):
        keys = [Qt.Key.Key_Down] * self._random.randrange(6)
        for key in (*keys, self._random.choice((Qt.Key.Key_Return, Qt.Key.Key_Escape))):
            _soon(popup, partial(QTest.keyClick, popup.focusWidget() or popup, key))

    def _path_for(self, dialog):
        choose, out = self._random.choice, self._folder / "out"
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            return out / choose(("one", "two", "one.egm", "one.svg", "one.tex"))
        if dialog.fileMode() == QFileDialog.FileMode.Directory:
            exporting = dialog.windowTitle().startswith("Export")
            return out if exporting else choose([self.small_set, *self._other_sets, out])
        return choose(choose([[self.any_photo()], sorted(out.glob("*.*")) or [self.any_photo()]]))

    def _target(self, kinds=None):
        """Mostly within the view in front, as the side panels are there all the time."""
        window, random = self._window, self._random
        lists = QAbstractItemView, QTextBrowser
        kinds = kinds or random.choice((PanelView, PanelView, lists, _CONTROLS, _CONTROLS))
        part = getattr(window, "tabs", window) if random.random() < 0.6 else window
        widgets = [
            widget
            for widget in part.findChildren(QWidget)
            if isinstance(widget, kinds)
            and widget.window() is window
            and not widget.visibleRegion().isEmpty()
        ]
        return random.choice(widgets) if widgets else part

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
        told = _name(widget)
        for point in [self._point(widget) for _ in range(3)]:
            QTest.mouseMove(self._window.windowHandle(), point)
        return told

    def _wheel(self):
        widget = self._target()
        at, turn = QPointF(self._point(widget)), self._random.choice((-1200, -120, 120, 360, 3600))
        event = QWheelEvent(
            at, self._window.mapToGlobal(at), QPoint(), QPoint(0, turn), Qt.MouseButton.NoButton,
            _NO_KEY, Qt.ScrollPhase.NoScrollPhase, False,
        )  # fmt: skip
        told = f"{_name(widget)} {turn}"
        QApplication.sendEvent(self._window.windowHandle(), event)
        return told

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
        return self._press(f"Ctrl+{self._random.randint(1, len(self._window.views))}")

    def _step(self):
        return self._press(self._random.choice(("Ctrl+Down", "Ctrl+Up", "PgDown")))

    def _drop(self):
        widget, data = self._target(DropZone), self._photos_to_give()
        told, at = f"{_name(widget)} {data.urls()}", self._point(widget)
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(at, Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, _NO_KEY)
            QApplication.sendEvent(self._window.windowHandle(), event)
        return told

    def _paste(self):
        QApplication.clipboard().setImage(QImage(str(self.any_photo())))
        return self._press("Ctrl+V")

    def _photos_to_give(self):
        data, count = QMimeData(), self._random.choice((1, 1, 1, 3))
        data.setUrls([QUrl.fromLocalFile(self.any_photo()) for _ in range(count)])
        return data

    def _reopen(self):
        return self._press(self._random.choice(("Ctrl+S", "Ctrl+S", "Ctrl+O", "Ctrl+Shift+O")))

    def _quit(self):
        return self._window.close()

    def _type(self):
        widget = self._target(QLineEdit)
        text = self._random.choice(_PATTERNS if widget.accessibleName() == "Pattern" else _TEXTS)
        told = f"{_name(widget)} {text!r}"
        if isinstance(widget, QLineEdit):
            _enter(widget, text, confirm=self._random.random() < 0.7)
        return told

    def _menu(self):
        menus = self._window.menus
        offered = [
            (menu, action)
            for menu, action in menus.actions()
            if action.isEnabled() and action.isVisible() and action.text() != "Quit"
        ]
        # A menu first, or the long lists of exports and lessons would take most turns.
        titles = sorted({menu for menu, _ in offered})
        own = [title for title in titles if self._window.state.selection.view in title]
        title = self._random.choice(self._random.choice((own or titles, titles)))
        menu, action = self._random.choice([one for one in offered if one[0] == title])
        told = f"{menu}/{action.text()}"
        action.trigger()
        return told

    def _set(self):
        editors = self._window.method.editors
        name = self._random.choice([*editors, *_MAIN_EDITORS * 3])
        if not (editor := editors[name]).isEnabled() or editor.isHidden():
            return "nothing"
        if isinstance(editor, QCheckBox):
            editor.click()
            return name
        if isinstance(editor, QComboBox):
            editor.setCurrentIndex(self._random.randrange(editor.count()))
            return f"{name} {editor.currentText()}"
        if isinstance(editor, Ticks):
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


def _add_columns(folder):
    """One column differs within a person, and one between people."""
    lines = ["path,glasses,team"]
    for photo in sorted(folder.glob("*/*")):
        glasses, team = "yes" if int(photo.stem) > 4 else "no", _PEOPLE.index(photo.parent.name) % 2
        lines.append(f"{photo.relative_to(folder).as_posix()},{glasses},{team}")
    (folder / "columns.csv").write_text("\n".join(lines), encoding="utf-8")


def _soon(window, act):
    """Once the present move is over, as `act` may wait for an answer to the same dialog."""
    QTimer.singleShot(0, window, lambda: window.isVisible() and act())


def _enter(editor, text, confirm):
    editor.setFocus()
    editor.selectAll()
    QTest.keyClick(editor, Qt.Key.Key_Backspace)
    QTest.keyClicks(editor, text)
    if confirm:
        QTest.keyClick(editor, Qt.Key.Key_Return)


def _name(widget):
    text = widget.text() if isinstance(widget, QAbstractButton) else widget.accessibleName()
    return f"{type(widget.parent()).__name__}.{type(widget).__name__} {text}"
