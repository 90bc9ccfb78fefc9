"""The five kinds of mark that a renderer draws, in page units with y down.

Scenes are reduced to these once, so the screen and the exports cannot drift apart.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from egm_studio.drawing.axes import Box
from egm_studio.drawing.palette import Rgba, rgba
from egm_studio.drawing.scene import LOWERED, Shape


@dataclass(frozen=True)
class Stroke:
    """A line through `points` (n, 2), broken at NaN, or separate segments (n, 2, 2).

    `dashes` are lengths on and off, in widths.
    """

    points: NDArray
    colour: Rgba
    width: float
    dashes: tuple[float, ...] = ()


@dataclass(frozen=True)
class Fill:
    points: NDArray
    colour: Rgba


@dataclass(frozen=True)
class Dots:
    """Shapes `size` across at `points` (n, 2), in `colours` (n, 4), with a `rim` around each."""

    points: NDArray
    colours: NDArray
    shape: Shape
    size: float
    rim: Rgba
    rim_width: float


@dataclass(frozen=True)
class Raster:
    """RGBA `pixels` (h, w, 4) that fill `box`."""

    pixels: NDArray
    box: Box
    smooth: bool


@dataclass(frozen=True)
class Label:
    """One line, centred on y. `align` is 0, 0.5 or 1 as x is its left end, middle or right end.

    An `upright` label is turned about (x, y) to read from the bottom up.
    """

    text: str
    x: float
    y: float
    colour: Rgba
    size: float
    align: float = 0.5
    bold: bool = False
    upright: bool = False


Mark = Stroke | Fill | Dots | Raster | Label


@dataclass(frozen=True)
class Page:
    """What is drawn on: the font size, the scheme and `measure(text, size, bold)`, a width."""

    em: float
    dark: bool
    measure: Callable[[str, float, bool], float]

    @property
    def small(self) -> float:
        return 0.9 * self.em

    def ink(self, name: str, opacity: float = 1.0) -> Rgba:
        return rgba(name, self.dark, opacity)

    def width(self, text: str, size: float, bold: bool = False) -> float:
        return sum(self.measure(*run, bold) for run in _runs(text, size))

    def typeset(self, mark: Mark) -> list[Mark]:
        """`mark`, or one label for each run if it is a label with subscripts."""
        if not isinstance(mark, Label) or LOWERED not in mark.text:
            return [mark]
        along = -mark.align * self.width(mark.text, mark.size, mark.bold)
        labels: list[Mark] = []
        for text, size in _runs(mark.text, mark.size):
            drop = 1.2 * (mark.size - size)
            along += self.measure(text, size, mark.bold)
            text = text.lstrip()  # SVG would drop a leading space.
            start = along - self.measure(text, size, mark.bold)
            right, down = (drop, -start) if mark.upright else (start, drop)
            labels.append(
                replace(mark, text=text, x=mark.x + right, y=mark.y + down, size=size, align=0)
            )
        return labels

    def elide(self, text: str, room: float, size: float, bold: bool = False) -> str:
        """`text` on one line, cut short if it is wider than `room`."""
        shown = text = " ".join(text.split())
        while text and (width := self.width(shown, size, bold)) > room:
            text = text[: max(0, min(len(text) - 1, int(len(text) * room / (width or 1))))]
            shown = text.rstrip() + "…"
        return shown

    def plate_width(self, text: str) -> float:
        return self.width(text, self.small) + 0.8 * self.em

    def badge(self, text: str, x: float, y: float, within: Box) -> list[Mark]:
        """A plate that cannot be missed, alike in both schemes."""
        return self.plate(text, x, y, within, rgba("outline", True), rgba("warning", True))

    def plate(
        self, text: str, x: float, y: float, within: Box, ink: Rgba, ground: Rgba
    ) -> list[Mark]:
        """`text` on a rounded plate centred as near (x, y) as `within` allows."""
        text = self.elide(text, within.width - 1.4 * self.em, self.small)
        half = np.array([self.plate_width(text) / 2, 0.7 * self.em])
        inset = half + 0.3 * self.em
        x, y = np.clip((x, y), within[:2] + inset, within[2:] - inset)
        radius = 0.3 * self.em
        corners = np.repeat([(1, 1), (-1, 1), (-1, -1), (1, -1)], 6, axis=0) * (half - radius)
        rounded = corners + radius * _circle(20)[[i - i // 6 for i in range(24)]]
        label = self.typeset(Label(text, x, y, ink, self.small))
        return [Fill(rounded + np.array([x, y]), ground), *label]


def _runs(text: str, size: float) -> list[tuple[str, float]]:
    runs = enumerate(text.split(LOWERED))
    return [(run, 0.76 * size if index % 2 else size) for index, run in runs if run]


def _circle(sides: int) -> NDArray:
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    return np.column_stack([np.cos(angles), np.sin(angles)])


_ARM = [(0.19, -0.19), (0.62, -0.19), (0.62, 0.19)]
_PLUS = np.array([complex(*point) * 1j**turn for turn in range(4) for point in _ARM])
_CROSS = _PLUS * np.exp(0.25j * np.pi)

# The closed outlines of each shape at size 1. A ring fits around a circle of the same size.
OUTLINES: dict[Shape, list[NDArray]] = {
    "circle": [0.5 * _circle(32)[:-1]],
    "ring": [1.0 * _circle(40)[:-1], 0.64 * _circle(40)[:0:-1]],
    "plus": [np.column_stack([_PLUS.real, _PLUS.imag])],
    "cross": [np.column_stack([_CROSS.real, _CROSS.imag])],
    "square": [0.45 * np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])],
    "diamond": [0.64 * _circle(4)[:-1]],
    "triangle": [np.array([(0, -0.66), (0.6, 0.42), (-0.6, 0.42)])],
}
