"""Plain descriptions of figures, which the window draws and the exports reproduce.

A `Figure` is a grid of panels, and a panel is a stack of layers, the first at the bottom:

    power = ColourScale("viridis", (0, p.max()))
    ImagePanel(
        [Bitmap(face), Segments(nodes[edges]), Markers(nodes, values=p, scale=power)],
        title="Learned graph",
        colour_bar=ColourBar(power, "p"),
    )
    Plot([Line(far, frr, series(0), label="NMEGM")], Axis("FAR", "%", log=True), Axis("FRR", "%"))

- Colours are names from `palette`. All text is shown as it is, never as markup.
- Sizes and widths are multiples of a standard that suits the font and the panel.
- Points that are not finite are left out. On a log axis, zero lies beyond the low end.
- Markers and text lie above all other layers.
- A layer with a `label` is in the legend, even when it has no points. Keep such layers while
  scrubbing, so that the layout holds still.
- A layer is drawn again only if it is a new object: keep those that have not changed, and never
  write to their arrays.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Shape = Literal["circle", "ring", "plus", "cross", "square", "diamond", "triangle"]
Dash = Literal["solid", "dashed", "dotted", "dash-dot", "long-dash", "dash-dot-dot"]

LOWERED = "\ue000"  # A private-use character, so that nothing a user types is markup.


def subscript(text: str) -> str:
    """`text` lowered, for any text within a panel: `f"E{subscript('g')}(r)"`."""
    return LOWERED + text + LOWERED


@dataclass(frozen=True)
class ColourScale:
    """Maps values to colours. "diverging" is neutral midway: at 1 for (1/4, 4) with `log`."""

    name: Literal["viridis", "cost", "amount", "difference", "diverging"] = "viridis"
    limits: tuple[float, float] = (0.0, 1.0)
    log: bool = False


@dataclass(frozen=True)
class ColourBar:
    scale: ColourScale
    label: str = ""

    @property
    def axis(self) -> "Axis":
        """What the bar is read against. A scale with no range shows its one value."""
        low, high = self.scale.limits
        if (0 if self.scale.log else -np.inf) < low < high < np.inf:
            return Axis(self.label, log=self.scale.log, limits=(low, high))
        return Axis(self.label, limits=(0, 1), ticks=((0.5, f"{high:.3g}"),))


@dataclass(frozen=True)
class Axis:
    """A limit of None fits the data. `ticks` are (value, text), for DET axes and categories.

    A `compressed` axis is linear near 0 and logarithmic far from it, on both sides.
    """

    name: str = ""
    unit: str = ""
    _: KW_ONLY
    log: bool = False
    compressed: bool = False
    limits: tuple[float | None, float | None] = (None, None)
    ticks: tuple[tuple[float, str], ...] | None = None
    integer: bool = False

    @classmethod
    def of_names(cls, names: Sequence[str], name: str = "", *, downward: bool = False) -> Self:
        """The nth of `names` at n. On a y axis, `downward` puts the first at the top."""
        ends = -0.5, max(len(names), 1) - 0.5
        return cls(name, limits=ends[::-1] if downward else ends, ticks=tuple(enumerate(names)))

    @property
    def label(self) -> str:
        """The name, the unit, and the scale unless it is linear."""
        scale = "log scale" if self.log else "compressed" if self.compressed else ""
        name = f"{self.name} ({self.unit})" if self.unit else self.name
        return ", ".join(filter(None, (name, scale)))


@dataclass(frozen=True, eq=False)
class Bitmap:
    """Grey (h, w) or RGB (h, w, 3) `pixels`, 0 to 255. `padding` (h, w) is hatched where true."""

    pixels: NDArray
    padding: NDArray | None = None


@dataclass(frozen=True, eq=False)
class Heatmap:
    """`values` (rows, columns), clear where NaN.

    `extent` is the outer edges (x0, y0, x1, y1), with row 0 at y0. By default a cell is a pixel.
    `texts` (rows, columns) are written in the cells, where they fit.
    """

    values: NDArray
    scale: ColourScale
    _: KW_ONLY
    extent: tuple[float, float, float, float] | None = None
    opacity: float = 1.0
    smooth: bool = False
    texts: ArrayLike | None = None


@dataclass(frozen=True, eq=False)
class Region:
    """A tint over the pixels where `mask` (h, w) is true."""

    mask: NDArray
    colour: str = "warning"
    _: KW_ONLY
    label: str = ""


@dataclass(frozen=True, eq=False)
class Markers:
    """`points` (n, 2) in `colour`, or coloured by `values` (n,) on `scale`.

    `colour`, `size` and `opacity` are each one for all, or one for each point.
    """

    points: ArrayLike
    colour: str | Sequence[str] = "accent"
    _: KW_ONLY
    shape: Shape = "circle"
    size: float | NDArray = 1.0
    opacity: float | NDArray = 1.0
    values: ArrayLike | None = None
    scale: ColourScale = ColourScale()
    label: str = ""


@dataclass(frozen=True, eq=False)
class Segments:
    """Straight lines between `ends` (n, 2, 2): segment, end, (x, y)."""

    ends: ArrayLike
    colour: str = "edge"
    _: KW_ONLY
    width: float = 1.0
    opacity: float = 1.0
    label: str = ""


@dataclass(frozen=True, eq=False)
class Line:
    """A curve through `x` and `y` (n,), broken at NaN."""

    x: ArrayLike
    y: ArrayLike
    colour: str = "accent"
    _: KW_ONLY
    dash: Dash = "solid"
    width: float = 1.0
    marker: Shape | None = None
    label: str = ""


@dataclass(frozen=True, eq=False)
class Band:
    """A translucent area from `low` to `high` along `x`, all (n,)."""

    x: ArrayLike
    low: ArrayLike
    high: ArrayLike
    colour: str = "accent"
    _: KW_ONLY
    label: str = ""


@dataclass(frozen=True, eq=False)
class Histogram:
    """A translucent outline of `heights` (n,) between `edges` (n + 1,), so that two can overlap."""

    edges: ArrayLike
    heights: ArrayLike
    colour: str = "accent"
    _: KW_ONLY
    label: str = ""


@dataclass(frozen=True, eq=False)
class Bars:
    """Solid bars of `heights` (n,) centred on `x` (n,), `width` wide in the units of x.

    `intervals` (n, 2) are drawn as whiskers. `horizontal` bars have their `x` on the y axis.
    """

    x: ArrayLike
    heights: ArrayLike
    colour: str = "accent"
    _: KW_ONLY
    width: float = 0.8
    intervals: ArrayLike | None = None
    horizontal: bool = False
    label: str = ""


@dataclass(frozen=True, eq=False)
class Rule:
    """A line across the panel at x = `value`, or y if not `vertical`, with `text` beside it.

    Axes that fit the data make room for a rule, unless it is `draggable`.
    """

    value: float
    colour: str = "muted"
    _: KW_ONLY
    vertical: bool = True
    dash: Dash = "solid"
    text: str = ""
    draggable: bool = False


@dataclass(frozen=True, eq=False)
class Text:
    """One line on a small plate, at or beside the point (x, y)."""

    x: float
    y: float
    text: str
    colour: str = "text"
    _: KW_ONLY
    side: Literal["centre", "above", "below", "left", "right"] = "above"


Layer = (
    Bitmap | Heatmap | Region | Markers | Segments | Line | Band | Histogram | Bars | Rule | Text
)


@dataclass(frozen=True, eq=False)
class _Stack:
    """`badge` is a word beside the title that must not be missed, such as "synthetic"."""

    layers: Sequence[Layer]
    _: KW_ONLY
    title: str = ""
    caption: str = ""
    badge: str = ""
    colour_bar: ColourBar | None = None

    def under(self, *layers: Layer) -> Self:
        """With more layers on top."""
        return replace(self, layers=[*self.layers, *layers])


@dataclass(frozen=True, eq=False, kw_only=True)
class ImagePanel(_Stack):
    """Layers in pixel coordinates, y down, framed by the first picture, heatmap or region.

    `window` (x0, y0, x1, y1) is a part to show instead, such as a face without its padding.
    """

    window: tuple[float, float, float, float] | None = None


@dataclass(frozen=True, eq=False)
class Plot(_Stack):
    """Layers on a pair of axes, y up. `free_corner` is one at the right that a legend may cover."""

    x: Axis = Axis()
    y: Axis = Axis()
    _: KW_ONLY
    free_corner: Literal["upper", "lower"] | None = None


Panel = ImagePanel | Plot


@dataclass(frozen=True, eq=False)
class Figure:
    """Panels in rows of `columns` (all in one row if 0). A short last row fills the width."""

    panels: Sequence[Panel]
    columns: int = 0
    title: str = ""

    def rows(self) -> list[Sequence[Panel]]:
        columns = self.columns or len(self.panels) or 1
        return [self.panels[i : i + columns] for i in range(0, len(self.panels), columns)]


def circles(centre: ArrayLike, radii: ArrayLike, colour: str = "accent", **style: Any) -> Line:
    """Circles about `centre` (x, y), with `radii` in the units of the data."""
    turn = np.append(np.exp(2j * np.pi * np.linspace(0, 1, 65)), np.nan)
    points = (complex(*np.ravel(centre)) + np.multiply.outer(radii, turn)).ravel()
    return Line(points.real, points.imag, colour, **style)


def matrix(
    values: NDArray,
    rows: Sequence[str],
    columns: Sequence[str],
    bar: ColourBar,
    *,
    texts: ArrayLike | None = None,
    title: str = "",
) -> Plot:
    """A table of coloured cells, that of row r and column c centred on (c, r)."""
    cells = Heatmap(values, bar.scale, texts=texts)
    x, y = Axis.of_names(columns), Axis.of_names(rows, downward=True)
    return Plot([cells], x, y, title=title, colour_bar=bar)
