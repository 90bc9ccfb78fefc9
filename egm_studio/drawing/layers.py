"""The marks that each kind of layer makes."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from egm_studio.drawing import scene
from egm_studio.drawing.axes import Box, Viewport, extent
from egm_studio.drawing.marks import Dots, Fill, Mark, Page, Raster, Stroke
from egm_studio.drawing.palette import Rgba, colours_of, rgba
from egm_studio.drawing.rasters import pixels_of

_DASHES = {"solid": (), "dashed": (3.5, 2.0), "dotted": (1.0, 1.4)}
_SIDES = {"centre": (0, 0), "above": (0, -1), "below": (0, 1), "left": (-1, 0), "right": (1, 0)}


class Pen:
    """Turns layers into marks for one viewport of one page."""

    def __init__(self, view: Viewport, page: Page) -> None:
        self._view, self._page = view, page
        self._dark = page.dark or view.on_image
        # Nodes grow with the face, so that a graph keeps its look from a thumbnail to a projector.
        face = min(view.area.width, view.area.height)
        self._dot = min(max(0.034 * face, 0.42 * page.em), 1.5 * page.em)
        if not view.on_image:
            self._dot = 0.68 * page.em

    def marks(self, layer: scene.Layer) -> list[Mark]:
        to_page, em = self._view.to_page, self._page.em
        match layer:
            case scene.Picture() | scene.Heatmap() | scene.Region():
                return [self._raster(layer)]
            case scene.Markers():
                points = to_page(*np.reshape(layer.points, (-1, 2)).T)
                colours: ArrayLike = self._ink(layer.colour)
                if layer.values is not None:
                    colours = colours_of(layer.values, layer.scale)
                return [self.dots(points, colours, layer.shape, layer.size * self._dot)]
            case scene.Segments():
                ends = to_page(*np.reshape(layer.ends, (-1, 2)).T).reshape(-1, 2, 2)
                ends = ends[np.isfinite(ends).all(axis=(1, 2))]
                return self.stroke(ends, layer.colour, 0.13 * self._dot * layer.width)
            case scene.Line():
                points = to_page(layer.x, layer.y)
                width = 0.16 * em * layer.width
                marks = self.stroke(_thinned(points, em / 40), layer.colour, width, layer.dash)
                if layer.marker:
                    marks.append(self.dots(points, self._ink(layer.colour), layer.marker, 0.6 * em))
                return marks
            case scene.Band():
                sides = np.stack([to_page(layer.x, layer.low), to_page(layer.x, layer.high)])
                low, high = sides[:, np.isfinite(sides).all(axis=(0, 2))]
                outline = _thinned(np.vstack([low, high[::-1]]), em / 40)
                return [Fill(outline, self._ink(layer.colour, 0.18))]
            case scene.Histogram():
                outline = self._steps(layer.edges, layer.heights)
                fill = Fill(outline, self._ink(layer.colour, 0.3))
                return [fill, *self.stroke(outline, layer.colour, 0.11 * em)]
            case scene.Bars():
                edges = np.add.outer(layer.x, [-layer.width / 2, layer.width / 2]).ravel()
                heights = np.repeat(layer.heights, 2)[:-1]
                heights[1::2] = 0
                return [Fill(self._steps(edges, heights), self._ink(layer.colour, 0.9))]
            case scene.Rule():
                return self._rule(layer)
            case scene.Text():
                x, y = to_page(layer.x, layer.y)
                return self._plate(layer.text, x, y, layer.colour, layer.side)

    def stroke(
        self, points: NDArray, colour: str, width: float, dash: scene.Dash = "solid"
    ) -> list[Mark]:
        line = Stroke(points, self._ink(colour), width, _DASHES[dash])
        if not self._view.on_image:
            return [line]
        return [Stroke(points, self._ink("outline", 0.3), width + 0.14 * self._dot), line]

    def dots(self, points: NDArray, colours: ArrayLike, shape: scene.Shape, size: float) -> Dots:
        inside = self._view.area.holds(*points.T)
        each = np.broadcast_to(colours, (len(points), 4))
        rim = self._ink("outline" if self._view.on_image else "background", 0.9)
        return Dots(points[inside], each[inside], shape, size, rim, 0.1 * min(size, self._dot))

    def _ink(self, name: str, opacity: float = 1.0) -> Rgba:
        return rgba(name, self._dark, opacity)

    def _raster(self, layer: scene.Picture | scene.Heatmap | scene.Region) -> Raster:
        x0, y0, x1, y1 = extent(layer)
        (left, top), (right, bottom) = self._view.to_page([x0, x1], [y0, y1])
        pixels = pixels_of(layer)[:: 1 if top < bottom else -1, :: 1 if left < right else -1]
        box = Box(min(left, right), min(top, bottom), max(left, right), max(top, bottom))
        return Raster(pixels, box, not isinstance(layer, scene.Heatmap) or layer.smooth)

    def _steps(self, edges: ArrayLike, heights: ArrayLike) -> NDArray:
        if not np.size(heights):
            return np.empty((0, 2))
        levels = np.nan_to_num(np.asarray(heights, float), posinf=0, neginf=0)
        return self._view.to_page(np.repeat(edges, 2), np.pad(np.repeat(levels, 2), 1))

    def _rule(self, rule: scene.Rule) -> list[Mark]:
        area, em = self._view.area, self._page.em
        x, y = self._view.to_page(rule.value, rule.value)
        if rule.vertical:
            ends = np.array([(x, area.top), (x, area.bottom)])
            side = "left" if x > area.left + 0.6 * area.width else "right"
        else:
            ends = np.array([(area.left, y), (area.right, y)])
            side = "below" if y < area.top + 2.2 * em else "above"
        if not area.holds(*ends[0]):
            return []
        marks = self.stroke(ends, rule.colour, 0.11 * em, rule.dash)
        if rule.draggable:
            marks.append(self.dots(ends[:1], self._ink(rule.colour), "diamond", 0.75 * em))
        return marks + self._plate(rule.text, ends[0, 0], ends[0, 1], rule.colour, side)

    def _plate(self, text: str, x: float, y: float, colour: str, side: str) -> list[Mark]:
        page, area = self._page, self._view.area
        if not text or not area.holds(x, y):
            return []
        across, down = _SIDES[side]
        x += across * (page.plate_width(text) / 2 + 0.7 * self._dot)
        y += down * (0.7 * page.em + 0.7 * self._dot)
        return page.plate(text, x, y, area, self._ink(colour), self._ink("background", 0.8))


def _thinned(points: NDArray, cell: float) -> NDArray:
    """`points` without those that fall in the same tiny cell as the one before."""
    cells = np.rint(points / cell)
    moved = np.ones(len(points), bool)
    moved[1:-1] = (cells[1:-1, 0] != cells[:-2, 0]) | (cells[1:-1, 1] != cells[:-2, 1])
    return points[moved]
