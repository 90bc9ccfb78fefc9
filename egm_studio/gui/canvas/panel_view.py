"""The widget that shows one panel."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyqtgraph as pg
import shiboken6
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QPoint, QPointF, QSize, Qt, Signal
from PySide6.QtGui import QFontInfo, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QStackedLayout, QWidget

from egm_studio.drawing import scene
from egm_studio.drawing.axes import Box, Span, Viewport, spans
from egm_studio.drawing.frame import Frame, Margins, widest
from egm_studio.drawing.marks import Page
from egm_studio.gui.canvas.painting import measure
from egm_studio.gui.canvas.surface import Surface
from egm_studio.gui.widgets import theme
from egm_studio.gui.widgets.plain_text import plain_label

_CLICK_SLOP = 4  # Pixels that the mouse may move in a click.
_CLOSEST = 1 / 200  # The smallest share of a panel that can fill the view.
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
    - `rule_dragged(value)` while a draggable rule is held, and `rule_released(value)`. Answer by
      showing the panel with the rule in its new place.
    - Set `claim_drag` to a function of where a left-button drag starts, which returns a `Drag` to
      take it over or None to let it pan. The middle button always pans.

    In tests, click with `qtbot.mouseClick(view, button, pos=view.to_widget(x, y))`.
    """

    clicked = Signal(float, float)
    hovered = Signal(float, float)
    left = Signal()
    rule_dragged = Signal(float)
    rule_released = Signal(float)

    def __init__(self, parent: QWidget | None = None, zoomable: bool = True) -> None:
        """A view that is not `zoomable` leaves the wheel to a scroll area around it."""
        super().__init__(parent)
        self.claim_drag: Callable[[float, float], Drag | None] = lambda x, y: None
        self._zoomable = zoomable
        self._panel: scene.Panel | None = None
        self._whole = Span(0, 1), Span(0, 1)
        self._frame: Frame | None = None
        self._margins: Margins | None = None
        self._view: Viewport | None = None
        self._linked = [self]
        self._aligned: list[PanelView] = []
        self._alternatives: list[scene.Panel] = []
        self._pressed: QPointF | None = None
        self._drag: Drag | None = None
        self._panning = self._hovering = self._over_rule = False

        self._message = plain_label(role="muted", wrap=True)
        self._message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._message.setMargin(12)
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
        return (self._frame.x, self._frame.y) if self._frame and self._is_zoomed() else None

    def show_panel(self, panel: scene.Panel) -> None:
        """Show `panel` and end the outdated state."""
        axes = _quantities(panel)
        if self._panel and _quantities(self._panel) != axes:
            self._zoom.setRange(xRange=(0, 1), yRange=(0, 1))
        if not (axes and self._frame and self._is_zoomed()):  # New data must not shift a zoom.
            self._whole = spans(panel)
        self._panel = panel
        self._lay_out()
        self.set_outdated(False)
        self._stack.setCurrentWidget(self._surface)

    def show_message(self, text: str) -> None:
        """Show `text` in place of a panel."""
        self._panel = self._frame = self._margins = self._view = None
        self._message.setText(text)
        self._stack.setCurrentWidget(self._message)

    def set_outdated(self, outdated: bool = True) -> None:
        """Dim the panel until the next one is shown."""
        if self._panel:
            self._surface.set_dimmed(outdated)

    def reset_view(self) -> None:
        self._zoom.setRange(xRange=(0, 1), yRange=(0, 1))
        self._share_zoom()

    def link_to(self, other: "PanelView") -> None:
        """Pan and zoom together from now on, with equal margins so that faces are of one size."""
        group = list(dict.fromkeys(self._linked + other._linked))
        for view in group:
            view._linked = group
        if other._panel:
            other._share_zoom()

    def align_with(self, others: list["PanelView"]) -> None:
        """Leave the same margins as those of `others` that show the same kind of panel."""
        self._aligned = others
        self._draw()

    def keep_room_for(self, panels: list[scene.Panel]) -> None:
        """From the next panel on, leave margins that suit all of these, so that nothing jumps."""
        self._alternatives, self._frame = panels, None

    def to_widget(self, x: float, y: float) -> QPoint:
        assert self._view, "no panel is shown"
        return QPointF(*self._view.to_page(x, y)).toPoint()

    def nearest(self, points: ArrayLike, x: float, y: float, ems: float = 1.2) -> int | None:
        """The index of the one of `points` (n, 2) nearest on screen to (x, y), if within `ems`."""
        if not self._view or not np.size(points):
            return None
        offsets = self._view.to_page(*np.reshape(points, (-1, 2)).T) - self._view.to_page(x, y)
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

    @cached_property
    def _zoom(self) -> pg.ViewBox:
        """A part of the unit square, so that it carries over between pictures."""
        zoom = pg.ViewBox(enableMenu=False, defaultPadding=0)
        zoom.setLimits(xMin=0, xMax=1, yMin=0, yMax=1)
        zoom.setRange(xRange=(0, 1), yRange=(0, 1))
        self._surface.addItem(zoom)
        zoom.hide()
        return zoom

    def _em(self) -> int:
        return QFontInfo(self.font()).pixelSize()

    def _is_zoomed(self) -> bool:
        start, end = self._zoom.viewRange()[0]
        return end - start < 0.999

    def _share_zoom(self) -> None:
        across, up = self._zoom.viewRange()
        for view in filter(shiboken6.isValid, self._linked):
            view._zoom.setRange(xRange=across, yRange=up)
            if view._panel and not view._is_zoomed():
                view._whole = spans(view._panel)
            view._lay_out()

    def _peers(self) -> list["PanelView"]:
        views = filter(shiboken6.isValid, self._linked + self._aligned)
        return [view for view in views if type(view._panel) is type(self._panel)]

    def _lay_out(self) -> None:
        if not self._panel:
            return
        page = Page(self._em(), theme.is_dark(), measure)
        x, y = self._whole
        if self._is_zoomed():
            across, up = self._zoom.viewRange()
            x, y = x.part(*across), y.part(*up)
        frame = Frame.of(self._panel, Box(0, 0, self.width(), self.height()), page, x, y)
        before = self._margins
        if frame != self._frame:
            others = (Frame.of(other, frame.cell, page, x, y) for other in self._alternatives)
            self._frame, self._margins = frame, widest(one.margins() for one in (frame, *others))
        for view in [self] if self._margins == before else self._peers():
            view._draw()

    def _draw(self) -> None:
        if self._panel and self._frame:
            margins = widest(view._margins for view in self._peers() if view._margins)
            self._view = self._frame.viewport(margins)
            self._surface.draw(self._panel.layers, self._frame, self._view)

    def resizeEvent(self, event: QEvent) -> None:
        self._lay_out()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in _RESTYLED:
            self._lay_out()

    def _inside(self, at: QPointF) -> bool:
        return bool(self._view and self._view.area.holds(at.x(), at.y()))

    def _data(self, at: QPointF) -> tuple[float, float]:
        """The data under `at`, or under the nearest point of the panel."""
        assert self._view
        area = self._view.area
        x, y = min(max(at.x(), area.left), area.right), min(max(at.y(), area.top), area.bottom)
        return self._view.to_data(x, y)

    def _rule_at(self, at: QPointF) -> scene.Rule | None:
        for layer in reversed(self._panel.layers if self._panel else []):
            if self._view and isinstance(layer, scene.Rule) and layer.draggable:
                x, y = self._data(at)
                point = (layer.value, y) if layer.vertical else (x, layer.value)
                gap = self._view.to_page(*point) - (at.x(), at.y())
                if np.hypot(*gap) <= 0.6 * self._em():
                    return layer
        return None

    def _claimed(self, start: QPointF) -> Drag | None:
        if rule := self._rule_at(start):
            return Drag(
                lambda x, y: self.rule_dragged.emit(x if rule.vertical else y),
                lambda x, y: self.rule_released.emit(x if rule.vertical else y),
            )
        return self.claim_drag(*self._data(start)) if self._inside(start) else None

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
        elif self._view:
            moved = at - self._pressed
            if not (self._drag or self._panning) and moved.manhattanLength() >= _CLICK_SLOP:
                self._drag = self._claimed(self._pressed)
                self._panning = not self._drag
            if self._drag:
                self._drag.move(*self._data(at))
            elif self._panning:
                area, (start, end) = self._view.area, self._zoom.viewRange()[0]
                x, y = -moved.x() / area.width, moved.y() / area.height
                self._zoom.translateBy(x=x * (end - start), y=y * (end - start))
                self._pressed = at
                self._share_zoom()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            return
        drag, click = self._drag, self._pressed is not None and not self._panning
        self._pressed, self._drag, self._panning = None, None, False
        if drag and self._view:
            drag.finish(*self._data(event.position()))
        elif click and self._inside(event.position()):
            self.clicked.emit(*self._data(event.position()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.reset_view()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not (self._zoomable and self._view):
            event.ignore()
            return
        (left, right), (bottom, top) = self._zoom.viewRange()
        shown = replace(self._view, x=Span(left, right), y=Span(bottom, top))
        factor = max(0.8 ** (event.angleDelta().y() / 120), _CLOSEST / (right - left))
        centre = shown.to_data(event.position().x(), event.position().y())
        self._zoom.scaleBy((factor, factor), QPointF(*centre))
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
            self.hovered.emit(*self._data(at))
        elif was_hovering:
            self.left.emit()
