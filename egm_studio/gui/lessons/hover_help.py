"""Whatever has no tooltip of its own explains the glossary's terms that it names."""

from typing import cast

from PySide6.QtCore import QEvent, QObject, QPoint
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QHeaderView,
    QTabBar,
    QToolTip,
    QWidget,
)

from egm_studio.drawing.scene import Plot
from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.canvas.surface import Surface
from egm_studio.gui.widgets.glossary import explained


class HoverHelp(QObject):
    """Qt hands a request for a tooltip up to the window if no widget on the way has answered it."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        window.installEventFilter(self)
        cast(QApplication, QApplication.instance()).focusChanged.connect(self._follow_focus)

    def _follow_focus(self, _: QWidget | None, now: QWidget | None) -> None:
        """A dialog is a window of its own, so its requests never reach the main one."""
        if now and isinstance(dialog := now.window(), QDialog):
            dialog.installEventFilter(self)

    def eventFilter(self, window: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QHelpEvent) and isinstance(window, QWidget)):
            return False
        at = event.globalPos()
        widget = window.childAt(window.mapFromGlobal(at))
        if widget and (tip := explained(_words_at(widget, widget.mapFromGlobal(at)))):
            QToolTip.showText(at, tip, widget)
            return True
        return False


def _words_at(widget: QWidget, at: QPoint) -> str:
    if isinstance(header := widget.parent(), QHeaderView):
        return str(header.model().headerData(header.logicalIndexAt(at), header.orientation()))
    if isinstance(table := widget.parent(), QAbstractItemView) and widget is table.viewport():
        return words if isinstance(words := table.indexAt(at).data(), str) else ""
    if isinstance(widget, QTabBar):
        return widget.tabText(widget.tabAt(at))
    if isinstance(widget, QComboBox):
        return widget.currentText()
    if isinstance(widget, PanelView):
        return _words_around(widget, at)
    return text() if callable(text := getattr(widget, "text", None)) else ""


def _words_around(view: PanelView, at: QPoint) -> str:
    """The words on the side of a panel where the mouse is. No tip may cover its data."""
    panel, surface = view.panel, view.findChild(Surface)
    if not (panel and surface) or surface.box.holds(at.x(), at.y()):
        return ""
    box = surface.box.sceneBoundingRect()
    x, y = (panel.x.name, panel.y.name) if isinstance(panel, Plot) else ("", "")
    keys = [getattr(layer, "label", "") for layer in panel.layers]
    if at.y() < box.top():
        return " ".join([panel.title, *keys])
    if at.y() > box.bottom():
        return " ".join([x, panel.caption, *([] if x else keys)])
    return y if at.x() < box.left() else panel.colour_bar.label if panel.colour_bar else ""
