"""What range a panel shows, where its ticks fall, and where data lands on the page."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from egm_studio.drawing import scene

_PADDING = 0.04
_LINEAR = 0.5  # A compressed axis is nearly linear within this of 0.
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Box(NamedTuple):
    """A rectangle on the page, y down."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def holds(self, x: ArrayLike, y: ArrayLike) -> NDArray[np.bool_]:
        across = np.abs(np.subtract(x, (self.left + self.right) / 2)) <= self.width / 2 + 0.5
        down = np.abs(np.subtract(y, (self.top + self.bottom) / 2)) <= self.height / 2 + 0.5
        return across & down


@dataclass(frozen=True)
class Span:
    """The values at the start and the end of an axis."""

    start: float
    end: float
    log: bool = False
    compressed: bool = False

    def share(self, values: ArrayLike) -> NDArray:
        """How far along `values` lie, 0 at the start and 1 at the end."""
        if self.compressed:
            return self.straightened.share(np.arcsinh(np.divide(values, _LINEAR)))
        if self.log:
            ratio = np.maximum(values, 1e-150) / self.start
            return np.log(ratio) / math.log(self.end / self.start)
        return (np.asarray(values, float) - self.start) / (self.end - self.start)

    def value(self, share: float) -> float:
        if self.compressed:
            return _LINEAR * math.sinh(np.clip(self.straightened.value(share), -100, 100))
        if self.log:
            return self.start * (self.end / self.start) ** share
        return self.start + share * (self.end - self.start)

    def part(self, first: float, last: float) -> "Span":
        return replace(self, start=self.value(first), end=self.value(last))

    @property
    def straightened(self) -> "Span":
        """A compressed span in the units in which it is linear."""
        return Span(math.asinh(self.start / _LINEAR), math.asinh(self.end / _LINEAR))


@dataclass(frozen=True)
class Viewport:
    """Data on the page: `x` runs from the left of `area` to its right, `y` from bottom to top."""

    area: Box
    x: Span
    y: Span
    on_image: bool = False

    def to_page(self, x: ArrayLike, y: ArrayLike) -> NDArray:
        """Page points (..., 2), with NaN for infinite values."""
        across = self.area.left + self.x.share(x) * self.area.width
        down = self.area.bottom - self.y.share(y) * self.area.height
        points = np.stack(np.broadcast_arrays(across, down), axis=-1)
        return np.where(np.isfinite(points), points, np.nan)

    def to_data(self, x: float, y: float) -> tuple[float, float]:
        return (
            self.x.value((x - self.area.left) / self.area.width),
            self.y.value((self.area.bottom - y) / self.area.height),
        )


def extent(layer: scene.Picture | scene.Heatmap | scene.Region) -> tuple[float, ...]:
    """The outer edges (x0, y0, x1, y1) of a layer of pixels."""
    match layer:
        case scene.Picture(cells) | scene.Region(cells) | scene.Heatmap(cells):
            whole = (-0.5, -0.5, cells.shape[1] - 0.5, cells.shape[0] - 0.5)
    return (layer.extent if isinstance(layer, scene.Heatmap) else None) or whole


def spans(panel: scene.Panel) -> tuple[Span, Span]:
    """The x and y ranges that show the whole of `panel`."""
    if isinstance(panel, scene.Plot):
        return _fit(panel, panel.x, 0), _fit(panel, panel.y, 1)
    for layer in panel.layers:
        if isinstance(layer, scene.Picture | scene.Heatmap | scene.Region):
            x0, y0, x1, y1 = extent(layer)
            return Span(x0, x1), Span(y1, y0)
    y = _fit(panel, scene.Axis(), 1)
    return _fit(panel, scene.Axis(), 0), Span(y.end, y.start)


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
        case scene.Bars():
            sides = np.add.outer(layer.x, [-layer.width / 2, layer.width / 2])
            return np.append(layer.heights, 0) if dimension else sides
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
    pinned = first is not None or (dimension == 1 and standing and low == 0)
    return Span(low, high, axis.log, axis.compressed).part(
        0 if pinned else -_PADDING, 1 if last is not None else 1 + _PADDING
    )


def ticks(axis: scene.Axis, span: Span, most: float) -> list[tuple[float, str]]:
    """Round values within `span` and their texts, about `most` of them at most."""
    low, high = sorted((span.start, span.end))
    most = max(most, 2.5)
    if axis.ticks is not None:
        found = list(axis.ticks)
    elif span.compressed and span.straightened.end - span.straightened.start >= 3:
        sizes = [step * 10.0**power for power in range(7) for step in (1, 3)]
        found = [(value, _number_text(value)) for value in (0, *sizes, *np.negative(sizes))]
    elif span.log and high / low >= 8:
        decades = math.log10(high / low)
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        stride = math.ceil(decades / most)
        steps = (1, 2, 5) if decades < 1.5 or 3 * decades <= min(most, 7.5) else (1,)
        found = [
            (step * 10.0**power, _power_text(step, power, -4 <= powers[0] <= powers[-1] <= 5))
            for power in powers
            for step in steps
            if power % stride == 0
        ]
    else:
        power = 10.0 ** math.floor(math.log10((high - low) / most))
        step = next(m * power for m in (1, 2, 5, 10) if m * power * most >= high - low)
        if math.floor(high / step) - math.ceil(low / step) < 1:
            step /= 2  # A single tick would give no scale.
        step = math.ceil(step) if axis.integer else step
        multiples = range(math.floor(low / step), math.ceil(high / step) + 1)
        found = [(i * step, _number_text(i * step)) for i in multiples]
    return [(value, text) for value, text in found if -1e-9 <= span.share(value) <= 1 + 1e-9]


def _number_text(value: float) -> str:
    return f"{value:.8g}".replace("-", "−")


def _power_text(step: int, power: int, in_full: bool) -> str:
    if in_full:
        return _number_text(step * 10.0**power)
    return ("" if step == 1 else f"{step}×") + "10" + str(power).translate(_SUPERSCRIPT)
