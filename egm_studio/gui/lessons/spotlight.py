"""What a lesson does to the window: it rings what a step names, and puts the rest away."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from string import ascii_uppercase
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QEvent, QObject, QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLabel, QTabBar, QToolBar, QToolButton, QWidget
from shiboken6 import isValid

from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.widgets import theme

if TYPE_CHECKING:
    from egm_studio.gui.shell.window import MainWindow

_PADDING = 4
_SHOWN_IF_NAMED = (
    *("learn.images", "learn.player", "learn.slow_motion"),
    *("match.photos", "match.player", "evaluate.axes"),
)
_SHOWN_WITH_A_PLAYER = (
    *("learn.words", "learn.energy"),
    *("match.verdict", "match.top_plot", "match.bottom_plot"),
)


def part_named(window: QWidget, name: str) -> QWidget:
    part = window.findChild(QWidget, name)
    assert part, name
    return part


def lettered(names: Sequence[str]) -> dict[str, str]:
    """The letter that ties each part to the text. On a small control it would hide too much."""
    large = (name for name in names if not name.endswith((".play", ".threshold")))
    return dict(zip(large, ascii_uppercase, strict=False))


class Spotlight(QObject):
    """While it is on, the Node panel comes with a node and goes with it."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._names: Sequence[str] | None = None
        self._is_tidy = True
        self._rings: list[_Ring] = []
        self._put_away: dict[QWidget, bool] = {}  # Whether each is to be shown again.
        self._layout: tuple[Callable[[], None], int] | None = None
        window.state.selected.connect(self._follow_node)
        window.appearance.presenting.toggled.connect(self._make_way)

    def point_at(self, names: Sequence[str]) -> None:
        self._drop_rings()
        self._names = names
        letters = lettered(names)
        self._rings = [_Ring(part_named(self._window, n), letters.get(n, "")) for n in names]
        self._tidy()

    def show_all_panels(self, shown: bool) -> None:
        self._is_tidy = not shown
        self._tidy() if self._is_tidy else self._bring_back()

    def turn_off(self) -> None:
        self._names = None
        self._drop_rings()
        self._bring_back()

    def eventFilter(self, part: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShowToParent and isinstance(part, QWidget):
            self._put_away[part] = True
            part.hide()
        return False

    def _drop_rings(self) -> None:
        for ring in self._rings:
            ring.remove()
        self._rings = []

    def _tidy(self) -> None:
        window = self._window
        if self._names is None or not self._is_tidy:
            return
        self._layout = self._layout or (
            window.appearance.borrow_docks(),
            window.side.currentIndex(),
        )
        unwanted = set(self._unwanted(self._names))
        for part in self._put_away.keys() - unwanted:
            self._release(part)
        for part in unwanted - self._put_away.keys():
            is_explicit = part.testAttribute(Qt.WidgetAttribute.WA_WState_ExplicitShowHide)
            self._put_away[part] = not (part.isHidden() and is_explicit)
            part.hide()
            part.installEventFilter(self)
        window.docks[0].hide()
        self._follow_node()

    def _unwanted(self, names: Sequence[str]) -> Iterator[QWidget]:
        window, optional = self._window, list(_SHOWN_IF_NAMED)
        if not any(name.endswith(".play") for name in names):
            optional += _SHOWN_WITH_A_PLAYER
        parts = [part_named(window, name) for name in optional] + [window.side.tabBar()]
        parts += [one for one in window.tabs.findChildren(QLabel) if one.buddy() in parts]
        for part in window.tabs.findChildren(QWidget):
            is_mode = isinstance(part, QToolButton) and part.parent() is window.views["Match"]
            if is_mode or isinstance(part, QToolBar | QTabBar) or part.property("chrome"):
                parts.append(part)
        named = [part_named(window, name) for name in names]
        return (part for part in parts if not any(map(part.isAncestorOf, named)))

    def _release(self, part: QWidget) -> None:
        was_shown = self._put_away.pop(part)
        if isValid(part):
            part.removeEventFilter(self)
            part.setVisible(was_shown)

    def _bring_back(self) -> None:
        for part in list(self._put_away):
            self._release(part)
        if self._layout:
            (give_back, tab), self._layout = self._layout, None
            self._window.side.setCurrentIndex(tab)
            give_back()

    def _make_way(self) -> None:
        """Presentation mode, which is about to change, must find the window as it left it."""
        self._bring_back()
        QTimer.singleShot(0, self, self._tidy)

    def _follow_node(self) -> None:
        if self._layout:
            window, selection = self._window, self._window.state.selection
            has_node = selection.node is not None and selection.view == "Learn"
            window.docks[1].setVisible(has_node)
            if has_node:
                window.side.setCurrentIndex(0)  # The dock widens as the Node panel comes forward.
                window.side.setCurrentWidget(cast(QWidget, window.parts["node"]))


class _Ring(QWidget):
    """A line just inside a part's edge, with the letter that the text gives it."""

    def __init__(self, part: QWidget, letter: str) -> None:
        super().__init__(part)
        self._letter, self._part, self._margins = letter, part, part.contentsMargins()
        if part.layout() and not isinstance(part, PanelView):  # Its words may reach its edges.
            part.setContentsMargins(self._margins + _PADDING)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(part.size())
        part.installEventFilter(self)
        self.show()

    def remove(self) -> None:
        self._part.setContentsMargins(self._margins)
        self._part.removeEventFilter(self)
        self.hide()
        self.deleteLater()

    def eventFilter(self, part: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.resize(self._part.size())
        elif event.type() == QEvent.Type.LayoutRequest:  # A panel raises its canvas to show it.
            self.raise_()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        ink, box = theme.colour("selected"), QRectF(self.rect()).adjusted(1.5, 1.5, -1.5, -1.5)
        side = self.fontMetrics().height() + 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(ink, 2))
            painter.drawRoundedRect(box, 6, 6)
            if self._letter:
                tag = QRectF(box.right() - side, box.top(), side, side)
                painter.setBrush(ink)
                painter.drawRoundedRect(tag, 4, 4)
                painter.setPen(theme.colour("background"))
                painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, self._letter)
