"""A panel on ordinary matplotlib axes, with matplotlib's own ticks, legend and colour bar."""

import math
import textwrap
from typing import Any

import numpy as np
from matplotlib import rcParams, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.legend import Legend
from matplotlib.transforms import ScaledTranslation

from egm_studio.drawing import palette, scene
from egm_studio.drawing.artists import UNHIDDEN, Artists, literal, size_in_points
from egm_studio.drawing.axes import (
    LETTER,
    LINEAR_WIDTH,
    SLANT,
    Span,
    fitted_ticks,
    number_text,
    shortened,
    spans,
)

_LEGEND_ROW = 1.35  # In ems.


def draw_panel(axes: Axes, panel: scene.Panel, room: float | None = None) -> None:
    """Draw on `axes`. A panel that shares its figure has `room` ems of the width.

    Such a plot is small, so its legend stands above it instead of among the data.
    """
    em = rcParams["font.size"]
    width, height = size_in_points(axes) / em
    beside_others, room = room is not None, room or 1.2 * width
    x, y = spans(panel)
    if isinstance(panel, scene.Plot):
        _scale(axes, panel.x, panel.y)
        _mark_axis(axes.xaxis, panel.x, x, width)
        _mark_axis(axes.yaxis, panel.y, y, height)
    else:
        axes.set_aspect("equal")
        axes.set_axis_off()
    axes.set(xlim=(x.start, x.end), ylim=(y.start, y.end))
    artists = Artists(axes, on_image=isinstance(panel, scene.ImagePanel))
    for layer in panel.layers:
        artists.draw(layer)

    above = 0.0
    lowest: Any = axes.xaxis.get_tightbbox if axes.axison else axes
    if isinstance(panel, scene.ImagePanel):
        lowest = _legend(axes, room, loc="upper center", bbox_to_anchor=(0.5, 0))[0] or axes
    elif beside_others:
        above = (
            _LEGEND_ROW * _legend(axes, room - 4, loc="lower center", bbox_to_anchor=(0.5, 1))[1]
        )
    else:
        legend, _ = _legend(axes, room)
        if legend and isinstance(panel, scene.Plot) and panel.free_corner:
            legend.set_loc(f"{panel.free_corner} right")  # type: ignore[arg-type]
    if panel.badge:
        axes.annotate(
            literal(panel.badge), (0.5, 1), (0, (above + 0.6) * em), "axes fraction",
            "offset points", ha="center", va="bottom", size="small", usetex=False,
            color=palette.colour("outline", dark=True),
            bbox={"boxstyle": "round", "facecolor": palette.colour("warning", True), "lw": 0},
        )  # fmt: skip
        above += 1.7
    if panel.title:
        pad = rcParams["axes.titlepad"] + above * em
        axes.set_title(literal(wrapped(panel.title, room / 1.2, 2)), pad=pad, usetex=False)
    if panel.caption:
        axes.annotate(
            literal(wrapped(panel.caption, room)), (0.5, 0), (0, -0.4 * em),
            ("axes fraction", lowest), "offset points",
            ha="center", va="top", size="small", alpha=0.75, usetex=False,
        )  # fmt: skip
    if panel.colour_bar:
        _colour_bar(axes, panel.colour_bar, height)


def wrapped(text: str, ems: float, lines: int = 4) -> str:
    most = max(8, int(ems / (0.9 * LETTER)))
    return "\n".join(
        textwrap.fill(paragraph, most, max_lines=lines, placeholder="…")
        for paragraph in text.splitlines()
    )


def _scale(axes: Axes, x: scene.Axis, y: scene.Axis) -> None:
    for set_scale, axis in ((axes.set_xscale, x), (axes.set_yscale, y)):
        if axis.compressed:
            set_scale("asinh", linear_width=LINEAR_WIDTH)
        elif axis.log:
            set_scale("log")


def _mark_axis(drawn: Axis, axis: scene.Axis, span: Span, ems: float) -> None:
    """Name an axis `ems` long, and have it show plain, round numbers or its own ticks."""
    drawn.set_label_text(literal(wrapped(axis.label, 1.1 * ems, 2)), usetex=False)
    if axis.ticks is not None:
        level = drawn.axis_name == "x"  # type: ignore[attr-defined]
        ticks, slanted = fitted_ticks(list(axis.ticks), span, ems / 0.9, level)
        slant: dict[str, Any] = {"rotation": SLANT, "ha": "right", "rotation_mode": "anchor"}
        texts = [literal(text) for _, text in ticks]
        drawn.set_ticks(
            [value for value, _ in ticks], texts, usetex=False, **(slant if slanted else {})
        )
    elif axis.log or axis.compressed:
        reach = abs(span.ends[1] - span.ends[0])
        if axis.compressed:
            steps = (1, 3) if reach < ems / 3 else (1,)
            symmetric = ticker.SymmetricalLogLocator(subs=steps, linthresh=1, base=10)
            drawn.set_major_locator(symmetric if reach > 3 else ticker.AutoLocator())
        elif reach < 2.5:
            few = ticker.MaxNLocator(4, steps=[1, 2, 5, 10])
            drawn.set_major_locator(few if reach < 0.9 else ticker.LogLocator(subs=(1, 2, 5)))
        drawn.set_major_formatter(lambda value, _: number_text(value))
        drawn.set_minor_locator(ticker.NullLocator())
    else:
        drawn.set_major_locator(
            ticker.MaxNLocator("auto", steps=[1, 2, 5, 10], integer=axis.integer)
        )


def _legend(axes: Axes, room: float, **place: Any) -> tuple[Legend | None, int]:
    """The legend and its rows. Given a `place` outside the axes, it spreads over the `room`."""
    handles, labels = axes.get_legend_handles_labels()
    entries = dict(zip(labels, handles, strict=True))
    if not entries:
        return None, 0
    texts = [text if "$" in text else shortened(text, int(room / LETTER)) for text in entries]
    columns = 1
    if place:
        swatch = 2.0 if any(line.get_label() in entries for line in axes.lines) else 0.9
        widths = sorted((0.9 * (LETTER * len(text) + swatch + 1.1) for text in texts), reverse=True)
        columns = max(1, int(np.searchsorted(np.cumsum(widths), room)))
        place |= {"frameon": False, "borderaxespad": 0.1, "handlelength": swatch}
        place |= {"handletextpad": 0.4, "columnspacing": 0.9, "labelspacing": 0.3}
    rows = math.ceil(len(texts) / columns)
    legend = axes.legend(entries.values(), texts, ncols=math.ceil(len(texts) / rows), **place)
    for text in legend.get_texts():
        text.set(text=text.get_text().removeprefix(UNHIDDEN), usetex=False)
    return legend, rows


def _colour_bar(axes: Axes, bar: scene.ColourBar, ems: float) -> None:
    """Inset, so that it stays as tall as a picture that keeps its shape."""
    span, _ = spans(scene.Plot([], bar.axis))
    ramp = palette.colours_of(np.linspace(0, 1, 256), scene.ColourScale(bar.scale.name))
    norm = (LogNorm if span.log else Normalize)(span.start, span.end)
    gap = ScaledTranslation(rcParams["font.size"] / 144, 0, axes.figure.dpi_scale_trans)
    beside = axes.inset_axes((1, 0, 0.3, 1), transform=axes.transAxes + gap)
    beside.set_box_aspect(max(ems, 8) / 0.7)
    beside.set_anchor("W")
    drawn = axes.figure.colorbar(ScalarMappable(norm, ListedColormap(ramp / 255)), beside)
    drawn.outline.set(visible=False)
    _mark_axis(beside.yaxis, bar.axis, span, ems)
