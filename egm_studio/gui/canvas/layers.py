"""A panel's layers as items in a pyqtgraph view box, which are made once and updated in place."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QTransform
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPixmapItem, QGraphicsScene

from egm_studio.drawing import palette, scene
from egm_studio.drawing.axes import Span, extent
from egm_studio.drawing.rasters import cell_texts, pixels_of
from egm_studio.gui.canvas.look import Look, Painted, sprite
from egm_studio.gui.widgets.icons import to_pixmap

_CLOSEST = 1 / 200  # The smallest share of a panel that can fill the view.
_SIDES = {"centre": (0, 0), "above": (0, -1), "below": (0, 1), "left": (-1, 0), "right": (1, 0)}


class DataBox(pg.ViewBox):
    """A view box that speaks in data coordinates, on log and compressed axes too."""

    def __init__(self) -> None:
        super().__init__(enableMenu=False, enableMouse=False, defaultPadding=0)
        self.disableAutoRange()
        self.setZValue(0)
        self.whole = Span(0, 1), Span(0, 1)

    def set_whole(self, x: Span, y: Span) -> None:
        """Let pan and zoom range over this much, and show the same share of it as before."""
        if (x, y) != self.whole:
            share, self.whole = self.share, (x, y)
            self.invertX(x.start > x.end)
            self.invertY(y.start > y.end)
            (left, right), (low, high) = sorted(x.ends), sorted(y.ends)
            self.setLimits(xMin=left, xMax=right, yMin=low, yMax=high)
            self.setLimits(minXRange=_CLOSEST * (right - left), minYRange=_CLOSEST * (high - low))
            self.share = share

    @property
    def share(self) -> NDArray:
        """The part in sight, as (first, last) shares of each axis: (0, 1) is all of it."""
        ends = np.array([span.ends for span in self.whole])
        return np.sort((self.viewRange() - ends[:, :1]) / np.diff(ends)).round(9)

    @share.setter
    def share(self, share: ArrayLike) -> None:
        ends = np.array([span.ends for span in self.whole])
        x, y = np.sort(ends[:, :1] + np.diff(ends) * np.asarray(share)).tolist()
        self.setRange(xRange=x, yRange=y, padding=0)

    @property
    def is_zoomed(self) -> bool:
        return bool(np.diff(self.share).min() < 0.999)

    @property
    def in_sight(self) -> tuple[Span, Span]:
        if self.viewRange() == [sorted(span.ends) for span in self.whole]:
            return self.whole
        (x, y), (across, up) = self.whole, self.share.tolist()
        return x.part(*across), y.part(*up)

    def straighten(self, x: ArrayLike, y: ArrayLike) -> tuple[NDArray, NDArray]:
        return self.whole[0].straighten(x), self.whole[1].straighten(y)

    def to_pixels(self, x: ArrayLike, y: ArrayLike) -> NDArray:
        """Points (..., 2) of the scene, with NaN for infinite values."""
        self.updateMatrix()
        to, (x, y) = self.childGroup.sceneTransform(), self.straighten(x, y)
        return np.stack([x * to.m11() + to.dx(), y * to.m22() + to.dy()], axis=-1)

    def to_data(self, at: QPointF) -> tuple[float, float]:
        """The data under `at`, or under the nearest point of the box."""
        point, (across, up) = self.mapSceneToView(at), self.viewRange()
        x, y = float(np.clip(point.x(), *across)), float(np.clip(point.y(), *up))
        return self.whole[0].unstraighten(x), self.whole[1].unstraighten(y)

    def holds(self, x: ArrayLike, y: ArrayLike) -> NDArray[np.bool_]:
        """Whether points of the scene lie in the box."""
        area = self.geometry()
        across = np.abs(np.subtract(x, area.center().x())) <= area.width() / 2 + 0.5
        return across & (np.abs(np.subtract(y, area.center().y())) <= area.height() / 2 + 0.5)


class Layers:
    """Keeps the items of each layer. Those of a layer that has gone serve the next one."""

    def __init__(self, stage: QGraphicsScene) -> None:
        self.box = DataBox()
        stage.addItem(self.box)
        self._stage = stage
        self._drawn: dict[scene.Layer, list[QGraphicsItem]] = {}
        self._spare: dict[type, list[QGraphicsItem]] = defaultdict(list)
        self._pixels: WeakKeyDictionary[scene.Layer, NDArray] = WeakKeyDictionary()
        self._view: object = None

    def show(self, panel: scene.Panel, look: Look, ratio: float = 1) -> None:
        """Draw the layers that are new, or all if the box has moved. `ratio` is the screen's."""
        box, self._on_image = self.box, isinstance(panel, scene.ImagePanel)
        self._look = Look(look.em, look.dark or self._on_image)
        face = min(box.geometry().width(), box.geometry().height())
        self._dot = palette.node_size(face, look.em) if self._on_image else 0.68 * look.em
        self._ratio = ratio
        view = box.geometry(), box.whole, box.viewRange(), self._look, self._on_image, ratio
        for layer in reversed(list(self._drawn)):
            if view != self._view or layer not in panel.layers:
                for item in reversed(self._drawn.pop(layer)):
                    self._spare[type(item)].append(item)
        self._view = view
        for depth, layer in enumerate(panel.layers, start=1):
            if layer not in self._drawn:
                self._drawn[layer] = list(self._items(layer))
            for number, item in enumerate(self._drawn[layer]):
                item.setZValue(depth + number / 8)
                item.show()
        for items in self._spare.values():
            for item in items:
                item.hide()

    def _take(self, kind: type) -> Any:
        if self._spare[kind]:
            item = self._spare[kind].pop()
            # Empties its cache. Of an item that overflows the view, Qt may repaint only an edge.
            item.setCacheMode(item.cacheMode())
            return item
        item = kind()
        if kind is Painted:  # Outside the box, which would cut markers on its edge in half.
            self._stage.addItem(item)
        else:
            item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
            item.setParentItem(self.box.childGroup)
        return item

    def _items(self, layer: scene.Layer) -> Iterator[QGraphicsItem]:
        em = self._look.em
        match layer:
            case scene.Bitmap() | scene.Heatmap() | scene.Region():
                yield self._raster(layer)
                if isinstance(layer, scene.Heatmap) and layer.texts is not None:
                    yield self._cell_texts(layer)
            case scene.Markers() if np.size(layer.points):
                yield self._markers(layer)
            case scene.Segments():
                yield self._segments(layer)
            case scene.Line():
                yield self._line(
                    layer.x, layer.y, layer.colour, 0.16 * em * layer.width, layer.dash
                )
                if layer.marker:
                    points = np.column_stack([layer.x, layer.y])
                    yield self._markers(scene.Markers(points, layer.colour, shape=layer.marker))
            case scene.Band():
                sides = np.array([layer.x, layer.low, layer.high], float)
                x, low, high = sides[:, np.isfinite(sides).all(axis=0)]
                yield self._area(np.r_[x, x[::-1]], np.r_[low, high[::-1]], layer.colour, 0.18)
            case scene.Histogram():
                outline = _steps(layer.edges, layer.heights)
                yield self._area(*outline, layer.colour, 0.3)
                yield self._line(*outline, layer.colour, 0.11 * em)
            case scene.Bars():
                yield from self._bars(layer)
            case scene.Rule():
                yield from self._rule(layer)
            case scene.Text():
                yield from self._plate(layer)

    def _curve(self, x: ArrayLike, y: ArrayLike, pen: QPen | None, **style: Any) -> QGraphicsItem:
        item = self._take(pg.PlotCurveItem)
        plain = {"connect": "finite", "shadowPen": None, "fillLevel": None, "brush": None}
        for one in filter(None, (pen, style.get("shadowPen"))):  # In the screen's own pixels.
            one.setCosmetic(True)
            one.setWidthF(one.widthF() * self._ratio)
        # Qt strokes many short lines far faster than one long path, but would restart the dashes.
        item.setSegmentedLineMode("on" if pen and not pen.dashPattern() else "off")
        item.setData(*self.box.straighten(x, y), pen=pen, antialias=True, **plain | style)
        return item

    def _line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: str,
        width: float,
        dash: scene.Dash = "solid",
        *,
        opacity: float = 1.0,
        joined: bool = True,
    ) -> QGraphicsItem:
        pen, halo = self._look.pen(colour, width, dash, opacity), None
        if joined and dash == "solid":
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        if self._on_image:
            halo = self._look.pen("outline", width + 0.14 * self._dot, opacity=0.3 * opacity)
        return self._curve(x, y, pen, shadowPen=halo, connect="finite" if joined else "pairs")

    def _area(self, x: NDArray, y: NDArray, colour: str, opacity: float) -> QGraphicsItem:
        return self._curve(x, y, None, fillLevel="enclosed", brush=self._look.ink(colour, opacity))

    def _segments(self, layer: scene.Segments) -> QGraphicsItem:
        ends = np.reshape(layer.ends, (-1, 2, 2))
        x, y = ends[np.isfinite(ends).all(axis=(1, 2))].reshape(-1, 2).T
        width = 0.13 * self._dot * layer.width
        return self._line(x, y, layer.colour, width, opacity=layer.opacity, joined=False)

    def _bars(self, layer: scene.Bars) -> Iterator[QGraphicsItem]:
        edges = np.add.outer(layer.x, [-layer.width / 2, layer.width / 2]).ravel()
        heights = np.repeat(layer.heights, 2)[:-1]
        heights[1::2] = 0
        order = -1 if layer.horizontal else 1
        x, y = _steps(edges, heights)[::order]
        yield self._area(x, y, layer.colour, 0.9)
        if layer.intervals is not None:
            ends = np.column_stack([np.repeat(layer.x, 2), np.ravel(layer.intervals)])
            yield self._segments(scene.Segments(ends[:, ::order], "text", width=1.3))

    def _raster(self, layer: scene.Bitmap | scene.Heatmap | scene.Region) -> QGraphicsItem:
        if layer not in self._pixels:  # A zoom draws it again in every frame.
            self._pixels[layer] = pixels_of(layer)
        item, pixmap = self._take(QGraphicsPixmapItem), to_pixmap(self._pixels[layer])
        (x0, x1), (y0, y1) = self.box.straighten(extent(layer)[::2], extent(layer)[1::2])
        blocky, modes = isinstance(layer, scene.Heatmap) and not layer.smooth, Qt.TransformationMode
        item.setTransformationMode(
            modes.FastTransformation if blocky else modes.SmoothTransformation
        )
        item.setShapeMode(QGraphicsPixmapItem.ShapeMode.BoundingRectShape)
        item.setPixmap(pixmap)
        across, down = (x1 - x0) / max(pixmap.width(), 1), (y1 - y0) / max(pixmap.height(), 1)
        item.setTransform(QTransform(across, 0, 0, down, x0, y0))
        return item

    def _painted(self, bounds: QRectF, paint: Callable[[QPainter], object]) -> QGraphicsItem:
        item = self._take(Painted)
        item.set_painting(bounds, paint)
        return item

    def _cell_texts(self, layer: scene.Heatmap) -> QGraphicsItem:
        look, box, texts = self._look, self.box, []
        corners = box.to_pixels(extent(layer)[::2], extent(layer)[1::2])
        width, height = np.ptp(corners, axis=0) / layer.values.shape[::-1]
        for x, y, text, dark in cell_texts(layer) if height > look.em else ():
            if box.holds(*(at := box.to_pixels(x, y))) and look.width(text) < width:
                texts.append((text, QPointF(*at), Look(look.em, dark).ink("selected")))

        def paint(painter: QPainter) -> None:
            for text in texts:
                look.write(painter, *text)

        return self._painted(box.geometry(), paint)

    def _markers(self, layer: scene.Markers) -> QGraphicsItem:
        """Stamped from sprites: a ScatterPlotItem is far slower at growing and fading them."""
        points, dark = self.box.to_pixels(*np.reshape(layer.points, (-1, 2)).T), self._look.dark
        sizes = self._dot * np.broadcast_to(layer.size, len(points))
        opacities = np.broadcast_to(layer.opacity, len(points))
        colours = palette.marker_colours(layer, dark)
        shown = self.box.holds(*points.T) & (sizes > 0) & (opacities > 0)
        if not shown.any():
            return self._painted(QRectF(), lambda painter: None)
        points, sizes = points[shown], sizes[shown]
        rim = palette.rgba("outline" if self._on_image else "background", dark, 0.9)
        # About two pixels of a sprite to one of the screen, so that growing nodes share sprites.
        stamped = 2 ** max(3, math.ceil(math.log2(max(1.4, self._ratio) * sizes.max())))
        edge = stamped / (10 if sizes.max() < 1.5 * self._dot else 16)
        sprites = [
            sprite(layer.shape, tuple(c), rim, stamped, edge) for c in colours[shown].tolist()
        ]
        sides = (sizes * sprites[0].width() / stamped)[:, None]
        squares = [QRectF(*row) for row in np.hstack([points - sides / 2, sides, sides]).tolist()]
        stamps = list(zip(squares, sprites, opacities[shown].tolist(), strict=True))

        def paint(painter: QPainter) -> None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            for square, image, opacity in stamps:
                painter.setOpacity(opacity)
                painter.drawImage(square, image)

        first, last = (points - sides).min(axis=0), (points + sides).max(axis=0)
        return self._painted(QRectF(QPointF(*first), QPointF(*last)), paint)

    def _rule(self, rule: scene.Rule) -> Iterator[QGraphicsItem]:
        (across, up), at = self.box.in_sight, rule.value
        if rule.vertical:
            x, y = (at, at), (up.end, up.start)
            side: Any = "left" if at > across.value(0.6) else "right"
        else:
            x, y = (across.start, across.end), (at, at)
            side = "below" if at > up.value(0.8) else "above"
        yield self._line(x, y, rule.colour, 0.11 * self._look.em, rule.dash, joined=False)
        if rule.draggable:
            yield self._markers(scene.Markers((x[0], y[0]), rule.colour, shape="diamond", size=1.1))
        yield from self._plate(scene.Text(x[0], y[0], rule.text, rule.colour, side=side))

    def _plate(self, layer: scene.Text) -> Iterator[QGraphicsItem]:
        look, at = self._look, self.box.to_pixels(layer.x, layer.y)
        if not layer.text or not self.box.holds(*at):
            return
        room = self.box.geometry().adjusted(3, 3, -3, -3)
        text = look.elided(layer.text, room.width() - look.em)
        half = np.array(look.plate(text, QPointF()).size().toTuple()) / 2
        at = at + np.array(_SIDES[layer.side]) * (half + 0.7 * self._dot)
        at = at.clip(room.topLeft().toTuple() + half, room.bottomRight().toTuple() - half)
        plate, inks = look.plate(text, QPointF(*at)), look.ink(layer.colour)
        ground = look.ink("background", 0.8)
        yield self._painted(plate, lambda on: look.paint_plate(on, text, plate, inks, ground))


def _steps(edges: ArrayLike, heights: ArrayLike) -> tuple[NDArray, NDArray]:
    if not np.size(heights):
        return np.empty(0), np.empty(0)
    levels = np.nan_to_num(np.asarray(heights, float), posinf=0, neginf=0)
    return np.repeat(edges, 2), np.pad(np.repeat(levels, 2), 1)
