"""A pointer moved by keys, so that all that the mouse does on a panel can be done without one."""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.widgets import theme
from egm_studio.gui.widgets.keys import ARROWS, ENTER, is_plain, overrides

_Key, _Button, _Modifier = Qt.Key, Qt.MouseButton, Qt.KeyboardModifier
_ZOOMS: dict[int, int] = {_Key.Key_Plus: 120, _Key.Key_Equal: 120, _Key.Key_Minus: -120}
_KEYS = *ARROWS, *_ZOOMS, *ENTER
_SIDE, _STEP, _STRIDE = 25, 4, 12


def add_key_pointers(window: QWidget) -> None:
    """To each panel that takes no keys of its own, in its place in the order of Tab."""
    for panel in window.findChildren(PanelView):
        if panel.focusPolicy() == Qt.FocusPolicy.NoFocus:
            panel.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            QWidget.setTabOrder(panel, KeyPointer(panel))
            panel.setFocusPolicy(Qt.FocusPolicy.NoFocus)


class KeyPointer(QWidget):
    """Tab reaches it, and only then does it show. Its parent gets ordinary mouse events.

    The arrows move it, Enter clicks, arrows with Shift drag, and + and - zoom.
    """

    def __init__(self, panel: QWidget) -> None:
        super().__init__(panel)
        self._panel = panel
        self._is_dragging = False
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName("Pointer: arrows move, Enter clicks, Shift with arrows drags")
        self.resize(0, 0)
        self.show()

    def focusInEvent(self, event: QEvent) -> None:
        is_placed = self.pos() != QPoint() and self._panel.rect().contains(self.pos())
        self.resize(_SIDE, _SIDE)
        self.raise_()
        if not is_placed:
            self._go(self._panel.rect().center())

    def focusOutEvent(self, event: QEvent) -> None:
        self._let_go()
        self.resize(0, 0)

    def event(self, event: QEvent) -> bool:
        return overrides(event, _KEYS) or super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, at = event.key(), self.geometry().center()
        if not is_plain(event, _KEYS):
            event.ignore()
        elif key in ARROWS:
            if event.modifiers() & _Modifier.ShiftModifier:
                self._hold()
            else:
                self._let_go()
            self._go(at + QPoint(*ARROWS[key]) * (_STRIDE if event.isAutoRepeat() else _STEP))
            self._send(QEvent.Type.MouseMove, _Button.NoButton)
        elif key in ENTER:
            self._hold()
            self._let_go()
        else:
            wheel = QWheelEvent(
                QPointF(at), QPointF(self._panel.mapToGlobal(at)), QPoint(), QPoint(0, _ZOOMS[key]),
                _Button.NoButton, _Modifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False,
            )  # fmt: skip
            QApplication.sendEvent(self._panel, wheel)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == _Key.Key_Shift:
            self._let_go()

    def paintEvent(self, event: QEvent) -> None:
        middle = _SIDE // 2
        with QPainter(self) as painter:
            for colour, width in (("background", 4), ("selected", 2)):
                painter.setPen(QPen(theme.colour(colour), width))
                painter.drawLine(2, middle, _SIDE - 2, middle)
                painter.drawLine(middle, 2, middle, _SIDE - 2)

    def _go(self, to: QPoint) -> None:
        x, y = min(max(to.x(), 0), self._panel.width()), min(max(to.y(), 0), self._panel.height())
        self.move(x - _SIDE // 2, y - _SIDE // 2)

    def _hold(self) -> None:
        if not self._is_dragging:
            self._is_dragging = True
            self._send(QEvent.Type.MouseButtonPress, _Button.LeftButton)

    def _let_go(self) -> None:
        if self._is_dragging:
            self._is_dragging = False
            self._send(QEvent.Type.MouseButtonRelease, _Button.LeftButton)

    def _send(self, kind: QEvent.Type, button: Qt.MouseButton) -> None:
        at = QPointF(self.pos() + QPoint(_SIDE // 2, _SIDE // 2))
        held = _Button.LeftButton if self._is_dragging else _Button.NoButton
        mouse = QMouseEvent(
            kind, at, self._panel.mapToGlobal(at), button, held, _Modifier.NoModifier
        )
        QApplication.sendEvent(self._panel, mouse)
