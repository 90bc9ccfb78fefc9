"""What range a panel shows, and how named ticks fit along it. Both renderers go by these."""

import math
import textwrap
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from egm_studio.drawing import scene

Ticks = list[tuple[float, str]]

LINEAR_WIDTH = 0.5  # A compressed axis is nearly linear within this of 0.
LETTER = 0.58  # The usual width of a character, in ems.
SLANT = 45  # Degrees, of names that have no room to lie level.
_PADDING = 0.04


@dataclass(frozen=True)
class Span:
    """The values at the start and the end of an axis."""

    start: float
    end: float
    log: bool = False
    compressed: bool = False

    def straighten(self, values: ArrayLike) -> NDArray:
        """`values` in the units in which the axis is linear, with NaN for infinite ones."""
        values = np.where(np.isfinite(values), values, np.nan)
        if self.compressed:
            return np.arcsinh(values / LINEAR_WIDTH)
        return np.log10(np.where(values <= 0, self.start / 1e9, values)) if self.log else values

    def unstraighten(self, place: float) -> float:
        if self.compressed:
            return LINEAR_WIDTH * math.sinh(place)
        return 10**place if self.log else place

    @cached_property
    def ends(self) -> list[float]:
        """The start and the end, straightened."""
        return self.straighten([self.start, self.end]).tolist()

    def value(self, share: float) -> float:
        """What lies that far along: 0 is the start, and 1 the end."""
        start, end = self.ends
        return self.unstraighten(start + share * (end - start))

    def part(self, first: float, last: float) -> "Span":
        return replace(self, start=self.value(first), end=self.value(last))


def extent(layer: scene.Bitmap | scene.Heatmap | scene.Region) -> tuple[float, ...]:
    """The outer edges (x0, y0, x1, y1) of a layer of pixels."""
    match layer:
        case scene.Bitmap(cells) | scene.Region(cells) | scene.Heatmap(cells):
            whole = (-0.5, -0.5, cells.shape[1] - 0.5, cells.shape[0] - 0.5)
    return (layer.extent if isinstance(layer, scene.Heatmap) else None) or whole


def spans(panel: scene.Panel) -> tuple[Span, Span]:
    """The x and y ranges that show the whole of `panel`."""
    if isinstance(panel, scene.Plot):
        return _fit(panel, panel.x, 0), _fit(panel, panel.y, 1)
    pixels = scene.Bitmap | scene.Heatmap | scene.Region
    edges = (extent(layer) for layer in panel.layers if isinstance(layer, pixels))
    if window := panel.window or next(edges, None):
        x0, y0, x1, y1 = window
        return Span(x0, x1), Span(y1, y0)
    return _fit(panel, scene.Axis(), 0), _fit(panel, scene.Axis(), 1).part(1, 0)


def _reach(layer: scene.Layer, dimension: int) -> ArrayLike:
    """The values of x (dimension 0) or y (1) that `layer` needs room for."""
    match layer:
        case scene.Markers(points) | scene.Segments(points):
            return np.reshape(points, (-1, 2))[:, dimension]
        case scene.Line() | scene.Text():
            return layer.y if dimension else layer.x
        case scene.Band():
            return np.append(layer.low, layer.high) if dimension else layer.x
        case scene.Histogram():
            return np.append(layer.heights, 0) if dimension else layer.edges
        case scene.Bars() if dimension == layer.horizontal:
            return np.add.outer(layer.x, [-layer.width / 2, layer.width / 2])
        case scene.Bars():
            whiskers: ArrayLike = [] if layer.intervals is None else layer.intervals
            return np.concatenate([layer.heights, whiskers, 0], axis=None)
        case scene.Rule():
            return [layer.value] if layer.vertical != dimension and not layer.draggable else []
    return extent(layer)[dimension::2]


def _fit(panel: scene.Panel, axis: scene.Axis, dimension: int) -> Span:
    floor = 0 if axis.log else -math.inf
    first, last = (
        limit if limit is not None and floor < limit < math.inf else None for limit in axis.limits
    )
    if first is not None and last is not None and first != last:
        return Span(first, last, axis.log, axis.compressed)
    ends = [limit for limit in (first, last) if limit is not None]
    for layer in panel.layers:
        values = np.asarray(_reach(layer, dimension), float)
        values = values[(values > floor) & (values < math.inf)]
        if values.size:
            ends += [float(values.min()), float(values.max())]
    low, high = (min(ends), max(ends)) if ends else (1.0, 10.0) if axis.log else (0.0, 1.0)
    low, high = low if first is None else first, high if last is None else last
    if math.isclose(low, high, abs_tol=1e-100):
        room = abs(low) / 2 or 1.0
        return Span(
            low if first is not None else low - room, high + room, axis.log, axis.compressed
        )
    standing = any(isinstance(layer, scene.Histogram | scene.Bars) for layer in panel.layers)
    pinned = first is not None or (standing and low == 0)
    return Span(low, high, axis.log, axis.compressed).part(
        0 if pinned else -_PADDING, 1 if last is not None else 1 + _PADDING
    )


def fitted_ticks(ticks: Ticks, span: Span, ems: float, level: bool) -> tuple[Ticks, bool]:
    """Those of `ticks` that an axis `ems` long has room for, and whether to slant their texts.

    Along a `level` axis, names are wrapped or else slanted. Numbers are only thinned out.
    """
    start, end = span.ends
    shares = (span.straighten([value for value, _ in ticks]) - start) / (end - start)
    inside = [i for i in np.argsort(shares) if -1e-9 <= shares[i] <= 1 + 1e-9]
    places, texts = ems * shares[inside], [shortened(ticks[i][1], 28) for i in inside]
    slanted = False
    if level and any(map(str.isalpha, "".join(texts))):
        most = max(1, int((np.diff(places).min(initial=ems) - 0.4) / LETTER))
        lines = [textwrap.wrap(text, most, break_long_words=False) or [""] for text in texts]
        slanted = any(len(rows) > 2 or max(map(len, rows)) > most for rows in lines)
        texts = texts if slanted else list(map("\n".join, lines))
    kept: Ticks = []
    taken = -math.inf
    for index, place, text in zip(inside, places, texts, strict=True):
        width = LETTER * max(map(len, text.split("\n"))) + 0.4
        room = 1.35 if slanted else width if level else 1.05
        if place - room / 2 >= taken - 1e-6:
            kept.append((ticks[index][0], text))
            taken = place + room / 2
    return kept, slanted


def number_text(value: float) -> str:
    return f"{value:.8g}".replace("-", "−")


def shortened(text: str, most: int) -> str:
    """On one line and without its middle, as names tend to differ at their ends."""
    text, half = " ".join(text.split()), max(most // 2, 2)
    return text if len(text) <= max(most, 4) else f"{text[: half - 1]}…{text[-half:]}"
