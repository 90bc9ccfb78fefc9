"""The widget that shows one panel."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shiboken6
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QEvent, QPoint, QPointF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QStackedLayout, QWidget

from egm_studio.drawing import scene
from egm_studio.drawing.axes import Span, extent, spans
from egm_studio.gui.canvas.layers import DataBox
from egm_studio.gui.canvas.surface import Surface
from egm_studio.gui.widgets.plain_text import message_label

_CLICK_SLOP = 4  # Pixels that the mouse may move in a click.
_WHOLE = (0, 1), (0, 1)
_RESTYLED = (QEvent.Type.PaletteChange, QEvent.Type.FontChange, QEvent.Type.StyleChange)


@dataclass(frozen=True)
class Drag:
    """What the owner of a claimed drag hears: each position, then the last, as data (x, y)."""

    move: Callable[[float, float], object]
    finish: Callable[[float, float], object] = lambda x, y: None


def _quantities(panel: scene.Panel) -> list[tuple[str, str, bool]]:
    axes = (panel.x, panel.y) if isinstance(panel, scene.Plot) else ()
    return [(axis.name, axis.unit, axis.log) for axis in axes]


class PanelView(QWidget):
    """Shows a panel of `egm_studio.drawing.scene`. Call `show_panel` as often as you like.

    The wheel zooms, dragging pans, and a double click shows the whole again. The zoom survives
    `show_panel` unless the axes show other quantities. Positions are in data coordinates, on log
    axes too:

    - `clicked(x, y)`, `hovered(x, y)` and `left()`, within the picture or the axes. `nearest`
      tells which of your points is meant.
    - `cell_clicked(row, column)` too, if the lowest layer is a heatmap, as in a `scene.matrix`.
    - `rule_dragged(value)` while a draggable rule is held. Answer by showing the panel with the
      rule in its new place.
    - Set `claim_drag` to a function of where a left-button drag starts, which returns a `Drag` to
      take it over or None to let it pan. The middle button always pans.

    In tests, click with `qtbot.mouseClick(view, button, pos=view.to_widget(x, y))`.
    """

    clicked = Signal(float, float)
    cell_clicked = Signal(int, int)
    hovered = Signal(float, float)
    left = Signal()
    rule_dragged = Signal(float)

    def __init__(self, parent: QWidget | None = None, zoomable: bool = True) -> None:
        """A view that is not `zoomable` leaves the wheel to a scroll area around it."""
        super().__init__(parent)
        self.claim_drag: Callable[[float, float], Drag | None] = lambda x, y: None
        self._zoomable = zoomable
        self._panel: scene.Panel | None = None
        self._margins = np.zeros(4)
        self._linked = [self]
        self._alternatives: list[scene.Panel] = []
        self._their_margins: list[NDArray] = []
        self._pressed: QPointF | None = None
        self._drag: Drag | None = None
        self._panning = self._hovering = self._over_rule = False

        self._message = message_label(margin=12)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self._message)
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(90, 90)

    @property
    def panel(self) -> scene.Panel | None:
        """What is shown, for export."""
        return self._panel

    @property
    def message(self) -> str:
        """The text that stands in for a panel, or "" while one is shown."""
        return "" if self._panel else self._message.text()

    @property
    def outdated(self) -> bool:
        return bool(self._panel) and self._surface.dimmed

    @property
    def zoomed_spans(self) -> tuple[Span, Span] | None:
        """The x and y that are in sight, unless that is the whole panel."""
        return self._box.in_sight if self._panel and self._box.is_zoomed else None

    def show_panel(self, panel: scene.Panel) -> None:
        """Show `panel` and end the outdated state."""
        axes = _quantities(panel)
        if self._panel and _quantities(self._panel) != axes:
            self._box.share = _WHOLE
        if not (axes and self._panel and self._box.is_zoomed):  # New data must not shift a zoom.
            self._box.set_whole(*spans(panel))
        self._panel = panel
        self._lay_out()
        self.set_outdated(False)
        self._stack.setCurrentWidget(self._surface)

    def show_message(self, text: str) -> None:
        """Show `text` in place of a panel."""
        self._panel = None
        self._message.setText(text)
        self._stack.setCurrentWidget(self._message)

    def set_outdated(self, outdated: bool = True) -> None:
        """Dim the panel until the next one is shown."""
        if self._panel:
            self._surface.set_dimmed(outdated)

    def reset_view(self) -> None:
        self._box.share = _WHOLE
        self._share_zoom()

    def link_to(self, other: "PanelView") -> None:
        """Pan and zoom together from now on, and at equal heights with equal margins too."""
        group = list(dict.fromkeys(self._linked + other._linked))
        for view in group:
            view._linked = group
        if other._panel:
            other._share_zoom()

    def keep_room_for(self, panels: list[scene.Panel]) -> None:
        """From the next panel on, leave margins that suit all of these, so that nothing jumps."""
        self._alternatives, self._their_margins = panels, []

    def bookmark(self) -> Callable[[], None]:
        """A function that brings the present zoom back, with its panel dimmed under it."""
        zoom = (self._panel, self._box.whole, self._box.share) if self.zoomed_spans else None

        def go_back() -> None:
            if zoom:
                self._panel, whole, share = zoom
                self._box.set_whole(*whole)
                self._box.share = share
                self._lay_out()
                self.set_outdated()
            elif self.zoomed_spans:
                self._box.share = _WHOLE

        return go_back

    def to_widget(self, x: float, y: float) -> QPoint:
        assert self._panel, "no panel is shown"
        return QPointF(*self._box.to_pixels(x, y)).toPoint()

    def nearest(self, points: ArrayLike, x: float, y: float, ems: float = 1.2) -> int | None:
        """The index of the one of `points` (n, 2) nearest on screen to (x, y), if within `ems`."""
        if not self._panel or not np.size(points):
            return None
        offsets = self._box.to_pixels(*np.reshape(points, (-1, 2)).T) - self._box.to_pixels(x, y)
        distances = np.nan_to_num(np.hypot(*offsets.T), nan=np.inf)
        return int(distances.argmin()) if distances.min() <= ems * self._em() else None

    def sizeHint(self) -> QSize:
        return QSize(360, 300)

    @cached_property
    def _surface(self) -> Surface:
        """Made with the first panel, as making those of all views at once would stall the start."""
        surface = Surface(self)
        self._stack.addWidget(surface)
        return surface

    @property
    def _box(self) -> DataBox:
        return self._surface.box

    def _em(self) -> int:
        return self.fontInfo().pixelSize()

    def _share_zoom(self) -> None:
        share = self._box.share
        for view in filter(shiboken6.isValid, self._linked):
            view._box.share = share
            if view._panel and not view._box.is_zoomed:
                view._box.set_whole(*spans(view._panel))
            view._lay_out()

    def _lay_out(self) -> None:
        """Draw the panel, and those linked to it if the margins that they share have changed."""
        if not self._panel:
            return
        before, measure = self._margins, self._surface.margins
        self._their_margins = self._their_margins or list(map(measure, self._alternatives))
        self._margins = np.max([measure(self._panel), *self._their_margins], axis=0)
        linked = filter(shiboken6.isValid, self._linked)
        peers = [view for view in linked if type(view._panel) is type(self._panel)]
        peers = [view for view in peers if abs(view.height() - self.height()) <= 1]
        margins = np.max([view._margins for view in peers], axis=0)
        for view in [self] if np.array_equal(before, self._margins) else peers:
            assert view._panel
            view._surface.draw(view._panel, margins)

    def resizeEvent(self, event: QEvent) -> None:
        self._their_margins = []
        self._lay_out()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in _RESTYLED:
            self.resizeEvent(event)

    def _inside(self, at: QPointF) -> bool:
        return bool(self._panel and self._box.holds(at.x(), at.y()))

    def _rule_at(self, at: QPointF) -> scene.Rule | None:
        for layer in reversed(self._panel.layers if self._panel else []):
            if isinstance(layer, scene.Rule) and layer.draggable:
                x, y = self._box.to_data(at)
                point = (layer.value, y) if layer.vertical else (x, layer.value)
                gap = self._box.to_pixels(*point) - (at.x(), at.y())
                if np.hypot(*gap) <= 0.6 * self._em():
                    return layer
        return None

    def _claimed(self, start: QPointF) -> Drag | None:
        if rule := self._rule_at(start):
            return Drag(lambda x, y: self.rule_dragged.emit(x if rule.vertical else y))
        return self.claim_drag(*self._box.to_data(start)) if self._inside(start) else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None and event.button() != Qt.MouseButton.RightButton:
            self._pressed = event.position()
            self._panning = event.button() != Qt.MouseButton.LeftButton

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if not event.buttons():  # A dialog can swallow the release.
            self._pressed, self._drag, self._panning = None, None, False
        if self._pressed is None:
            self._hover(at)
        elif self._panel:
            moved = at - self._pressed
            if not (self._drag or self._panning) and moved.manhattanLength() >= _CLICK_SLOP:
                self._drag = self._claimed(self._pressed)
                self._panning = not self._drag
            if self._drag:
                self._drag.move(*self._box.to_data(at))
            elif self._panning:
                box = self._box
                box.translateBy(box.mapSceneToView(self._pressed) - box.mapSceneToView(at))
                self._pressed = at
                self._share_zoom()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            return
        drag, click = self._drag, self._pressed is not None and not self._panning
        self._pressed, self._drag, self._panning = None, None, False
        if drag and self._panel:
            drag.finish(*self._box.to_data(event.position()))
        elif click and self._inside(event.position()):
            self._click(*self._box.to_data(event.position()))

    def _click(self, x: float, y: float) -> None:
        cells = self._panel.layers[0] if self._panel and self._panel.layers else None
        self.clicked.emit(x, y)
        if isinstance(cells, scene.Heatmap):
            (x0, y0, x1, y1), (rows, columns) = extent(cells), cells.values.shape
            row, column = rows * (y - y0) // (y1 - y0), columns * (x - x0) // (x1 - x0)
            if 0 <= row < rows and 0 <= column < columns:
                self.cell_clicked.emit(int(row), int(column))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.reset_view()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not (self._zoomable and self._panel):
            event.ignore()
            return
        factor = 0.8 ** (event.angleDelta().y() / 120)
        self._box.scaleBy((factor, factor), self._box.mapSceneToView(event.position()))
        self._share_zoom()

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(QPointF(-99, -99))

    def _hover(self, at: QPointF) -> None:
        if rule := self._rule_at(at):
            shapes = Qt.CursorShape
            self.setCursor(shapes.SplitHCursor if rule.vertical else shapes.SplitVCursor)
        elif self._over_rule:
            self.unsetCursor()
        self._over_rule = bool(rule)
        was_hovering, self._hovering = self._hovering, self._inside(at)
        if self._hovering:
            self.hovered.emit(*self._box.to_data(at))
        elif was_hovering:
            self.left.emit()
