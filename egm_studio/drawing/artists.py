"""Layers as ordinary matplotlib artists, in the sizes that rcParams give."""

from typing import Any

import numpy as np
from matplotlib import patheffects, rcParams, rcParamsDefault
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.path import Path
from matplotlib.transforms import Bbox, TransformedBbox
from numpy.typing import NDArray

from egm_studio.drawing import palette, scene
from egm_studio.drawing.axes import LETTER, extent
from egm_studio.drawing.rasters import cell_texts, pixels_of

UNHIDDEN = "\u200b"  # Goes before a label's leading underscore, which would hide it from legends.

_OVERHANG = Bbox.unit().padded(0.03)  # So that a marker on the very edge is whole.
_SIDES = {"centre": (0, 0), "above": (0, 1), "below": (0, -1), "left": (-1, 0), "right": (1, 0)}


def literal(text: str) -> str:
    """`text` as matplotlib must be given it to show it unchanged, but for its subscripts."""
    runs = text.replace("$", r"\$").split(scene.LOWERED)
    return "".join(rf"$_\mathregular{{{run}}}$" if i % 2 else run for i, run in enumerate(runs))


def marker_path(shape: scene.Shape) -> Path:
    rings = (np.append(ring, ring[0]) for ring in palette.OUTLINES[shape])
    return Path.make_compound_path(*(Path(np.c_[z.real, z.imag], closed=True) for z in rings))


def size_in_points(axes: Axes) -> NDArray:
    return np.multiply(axes.bbox.size, 72 / axes.figure.dpi)


class Artists:
    """Draws layers on `axes`, whose limits are set already."""

    def __init__(self, axes: Axes, on_image: bool) -> None:
        self._axes, self._on_image = axes, on_image
        self._ground = to_rgb(axes.get_facecolor())
        self._dark = on_image or bool(palette.is_dark(255 * np.array(self._ground)))
        self._em = rcParams["font.size"]
        self._size = size_in_points(axes)
        self._dot = 1.1 * rcParams["lines.markersize"]
        if on_image:
            self._dot = palette.node_size(1.1 * self._size.min(), self._em)

    def draw(self, layer: scene.Layer) -> None:
        axes, width = self._axes, rcParams["lines.linewidth"]
        label = literal(getattr(layer, "label", ""))
        label = UNHIDDEN + label if label.startswith("_") else label
        match layer:
            case scene.Bitmap() | scene.Heatmap() | scene.Region():
                self._raster(layer, label)
            case scene.Markers():
                self._markers(layer, label)
            case scene.Segments():
                ends = np.reshape(layer.ends, (-1, 2, 2))
                style = self._stroke(layer.colour, 0.13 * self._dot * layer.width, layer.opacity)
                axes.add_collection(LineCollection(list(ends), label=label, **style), autolim=False)
            case scene.Line():
                style = self._stroke(layer.colour, width * layer.width, dash=layer.dash)
                if layer.marker:
                    style |= {"marker": marker_path(layer.marker), "mec": self._ground}
                    style["markeredgewidth"] = 0.08 * self._dot
                axes.plot(layer.x, layer.y, label=label, **style)
            case scene.Band():
                x, low, high = map(np.asarray, (layer.x, layer.low, layer.high))
                fill = self._ink(layer.colour, 0.18)
                axes.fill_between(x, low, high, facecolor=fill, linewidth=0, label=label)
            case scene.Histogram() if np.size(layer.heights) and np.isfinite(layer.edges).all():
                axes.stairs(
                    np.nan_to_num(layer.heights, posinf=0), layer.edges, fill=True, label=label,
                    facecolor=self._ink(layer.colour, 0.3), edgecolor=self._ink(layer.colour),
                    linewidth=0.7 * width,
                )  # fmt: skip
            case scene.Bars():
                self._bars(layer, label)
            case scene.Rule() if np.isfinite(layer.value):
                self._rule(layer)
            case scene.Text():
                self._plate(layer.text, (layer.x, layer.y), "data", layer.colour, layer.side)

    def _ink(self, name: str, opacity: float = 1.0) -> tuple[float, float, float, float]:
        """A cycle of colours that the user has set takes the place of the series' own."""
        colour, cycle = palette.colour(name, self._dark), rcParams["axes.prop_cycle"]
        if name.startswith("series-") and cycle != rcParamsDefault["axes.prop_cycle"]:
            colours = cycle.by_key().get("color", [colour])
            colour = colours[int(name.removeprefix("series-")) % len(colours)]
        return *to_rgb(colour), opacity

    def _stroke(
        self, colour: str, width: float, opacity: float = 1.0, dash: scene.Dash = "solid"
    ) -> dict[str, Any]:
        style = {"color": self._ink(colour, opacity), "linewidth": width}
        if dash != "solid":
            style["linestyle"] = 0, palette.DASHES[dash]
        if self._on_image:
            halo = self._ink("outline", 0.3 * opacity)
            wider = width + 0.14 * self._dot
            style["path_effects"] = [patheffects.withStroke(linewidth=wider, foreground=halo)]
        return style

    def _raster(self, layer: scene.Bitmap | scene.Heatmap | scene.Region, label: str) -> None:
        axes, (x0, y0, x1, y1) = self._axes, extent(layer)
        blocky = isinstance(layer, scene.Heatmap) and not layer.smooth
        axes.imshow(
            pixels_of(layer), extent=(x0, x1, y1, y0), origin="upper", aspect=axes.get_aspect(),
            interpolation="nearest" if blocky else "hanning", zorder=0.6,
        )  # fmt: skip
        if isinstance(layer, scene.Region) and label:
            axes.fill([], [], color=self._ink(layer.colour, 0.6), label=label)
        if isinstance(layer, scene.Heatmap):
            width, height = self._size / layer.values.shape[::-1] / (0.85 * self._em)
            for x, y, text, dark in cell_texts(layer):
                if height > 1 and width > LETTER * len(text):
                    axes.text(
                        x, y, literal(text), color=palette.colour("selected", dark), size="small",
                        ha="center", va="center_baseline", clip_on=True, usetex=False,
                    )  # fmt: skip

    def _markers(self, layer: scene.Markers, label: str) -> None:
        points, path = np.reshape(layer.points, (-1, 2)), marker_path(layer.shape)
        colours = palette.marker_colours(layer, self._dark) / 255
        if isinstance(layer.colour, str) and layer.values is None:
            colours[:] = self._ink(layer.colour)
        colours[:, 3] *= layer.opacity
        rims: Any = np.tile(
            self._ink("outline") if self._on_image else (*self._ground, 1), (len(points), 1)
        )
        rims[:, 3] = 0.9 * colours[:, 3]
        across = 2 * np.abs(path.vertices).max()  # matplotlib scales a marker to a width of 1.
        sizes = np.broadcast_to(layer.size, len(points)) * self._dot
        style: dict[str, Any] = {"marker": path, "zorder": 3}
        dots = self._axes.scatter(
            points[:, 0], points[:, 1], (across * sizes) ** 2, colours, edgecolors=rims,
            linewidths=0.1 * min(sizes.max(initial=0), self._dot), **style,
        )  # fmt: skip
        dots.set(clip_box=TransformedBbox(_OVERHANG, self._axes.transAxes), in_layout=False)
        if label:  # An entry of its own, as the points may be none, tiny, or of many colours.
            ink = self._ink(palette.key_colour(layer))
            rim = self._ink("outline") if self._on_image else ink
            size = (0.8 * self._em) ** 2
            self._axes.scatter([], [], size, color=ink, ec=rim, lw=0.4, label=label, **style)

    def _bars(self, layer: scene.Bars, label: str) -> None:
        axes, x = self._axes, np.asarray(layer.x, float)
        heights = np.nan_to_num(np.asarray(layer.heights, float), posinf=0, neginf=0)
        bar, whisker = (axes.barh, axes.hlines) if layer.horizontal else (axes.bar, axes.vlines)
        if (shown := np.isfinite(x)).any():
            ink = self._ink(layer.colour, 0.9)
            bar(x[shown], heights[shown], layer.width, color=ink, label=label)
        if layer.intervals is not None:
            low, high = np.reshape(layer.intervals, (-1, 2)).T
            whisker(x, low, high, **self._stroke("text", 0.7 * rcParams["lines.linewidth"]))

    def _rule(self, rule: scene.Rule) -> None:
        axes = self._axes
        style = self._stroke(rule.colour, 0.7 * rcParams["lines.linewidth"], dash=rule.dash)
        (axes.axvline if rule.vertical else axes.axhline)(rule.value, **style)
        x, y = (axes.transScale + axes.transLimits).transform((rule.value, rule.value))
        if rule.vertical:
            at, along = (rule.value, 1 - self._em / self._size[1]), ("data", "axes fraction")
            self._plate(rule.text, at, along, rule.colour, "left" if x > 0.6 else "right")
        else:
            at, along = (0.5, rule.value), ("axes fraction", "data")
            self._plate(rule.text, at, along, rule.colour, "below" if y > 0.8 else "above")

    def _plate(self, text: str, at: tuple, coordinates: Any, colour: str, side: str) -> None:
        if not text:
            return
        across, up = _SIDES[side]
        ground = self._ink("background", 0.8) if self._on_image else (*self._ground, 0.8)
        plate = self._axes.annotate(
            literal(text), at, (across * self._dot, up * self._dot), coordinates, "offset points",
            color=self._ink(colour), size="small", usetex=False, annotation_clip=True,
            ha=("center", "left", "right")[across], va=("center", "bottom", "top")[up],
            bbox={"boxstyle": "round,pad=0.25", "facecolor": ground, "linewidth": 0},
        )  # fmt: skip
        plate.set_in_layout(not self._on_image)
