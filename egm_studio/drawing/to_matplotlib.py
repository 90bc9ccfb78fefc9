"""Figures as matplotlib figures, PNG, SVG and PDF.

`render` follows the user's rcParams. Files have a style of their own, and are safe on any thread.
"""

import io
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import matplotlib.style
import numpy as np
from matplotlib import font_manager, rcParams, rcParamsDefault
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from egm_studio import jobs
from egm_studio.bundled import EXPORT_MARK
from egm_studio.drawing import scene
from egm_studio.drawing.artists import literal
from egm_studio.drawing.axes import spans
from egm_studio.drawing.palette import colour
from egm_studio.drawing.panels import draw_panel, wrapped
from egm_studio.drawing.sizes import Size
from egm_studio.errors import InputError

Inches = tuple[float, float]

_METADATA: dict[str, dict] = {
    "png": {"Software": EXPORT_MARK},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
_CJK_FONTS = (
    *("Noto Sans CJK JP", "Droid Sans Fallback", "Microsoft YaHei", "Malgun Gothic"),
    *("Hiragino Sans", "Arial Unicode MS"),
)
_lock = threading.RLock()


class NotebookFigure(Figure):
    """A figure that a notebook shows without pyplot or a magic."""

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format="png", dpi="figure")
        return file.getvalue()


def render(figure: scene.Figure, size: Inches | Size | None = None) -> Figure:
    """Draw `figure` with one Axes for each panel, by default at a size that suits them."""
    size = Size(*size) if isinstance(size, tuple) else size or Size()
    if size == Size() and rcParams["figure.figsize"] != rcParamsDefault["figure.figsize"]:
        size = Size(*rcParams["figure.figsize"])
    em = rcParams["font.size"] / 72
    width = size.width or em * max(map(_natural_width, figure.rows()), default=8)
    if size.width and not size.height:
        figure = _narrowed(figure, width / em)
    elif size.height and len(figure.panels) == 3 and width > 1.7 * size.height:
        figure = replace(figure, columns=3)  # On a slide, two rows would leave the faces small.
    rows = figure.rows()
    heights = [_natural_height(row, width / em / len(row), len(rows) == 1) for row in rows] or [4]
    height = size.height or em * (sum(heights) + 2.5 * bool(figure.title))
    drawn = NotebookFigure((width, height), layout="constrained")
    FigureCanvasAgg(drawn)
    even = len({len(row) for row in rows}) == 1
    if size.height:  # Where room is short, faces come before plots.
        faces = (any(isinstance(panel, scene.ImagePanel) for panel in row) for row in rows)
        heights = [h * (1.3 if face else 1) for h, face in zip(heights, faces, strict=False)] or [1]
    grid = drawn.add_gridspec(len(heights), len(rows[0]) if even else 1, height_ratios=heights)
    for number, row in enumerate(rows):
        cells, line = (grid, number) if even else (grid[number].subgridspec(1, len(row)), 0)
        for column, panel in enumerate(row):
            jobs.checkpoint()
            room = width / em / len(row) if len(figure.panels) > 1 else None
            draw_panel(drawn.add_subplot(cells[line, column]), panel, room)
    if figure.title:
        drawn.suptitle(literal(wrapped(figure.title, width / em / 1.35, 2)), usetex=False)
    return drawn


def to_bytes(figure: scene.Figure, kind: str, size: Inches | Size | None = None) -> bytes:
    """The contents of a "png", "svg" or "pdf" file, the same for the same figure."""
    if kind not in _METADATA:
        raise InputError(f"Figures are saved as PNG, SVG or PDF, not as {kind!r}.")
    file = io.BytesIO()
    with styled(size):
        drawn = render(figure, size)
        if kind != "png":
            for image in drawn.findobj(AxesImage):
                image.set_interpolation("none")  # Embeds the pixels without resampling them.
        settle(drawn)
        drawn.savefig(file, format=kind, metadata=_METADATA[kind])
    return file.getvalue()


@contextmanager
def styled(size: Inches | Size | None) -> Iterator[None]:
    """The style of files. matplotlib takes its settings only globally, so a lock guards them."""
    size = size if isinstance(size, Size) else Size()
    em, installed = size.points, font_manager.get_font_names()
    ground, text, muted = (colour(name, dark=False) for name in ("background", "text", "muted"))
    groups: dict[str, dict] = {
        "font": {"size": em, "family": ["DejaVu Sans", *(f for f in _CJK_FONTS if f in installed)]},
        "text": {"color": text},
        "figure": {"facecolor": ground, "titleweight": "bold"},
        "figure.constrained_layout": {"w_pad": em / 160, "h_pad": em / 120},
        "axes": {"facecolor": ground, "edgecolor": muted, "linewidth": em / 14, "grid": True}
        | {"labelcolor": text, "titlesize": "medium", "titleweight": "bold", "axisbelow": True},
        "axes.spines": {"top": False, "right": False},
        "grid": {"color": colour("grid", dark=False), "linewidth": em / 14},
        "lines": {"linewidth": em / 6, "markersize": em / 1.6},
        "legend": {"fontsize": 0.9 * em, "edgecolor": "none", "handlelength": 2.6},
        "savefig": {"dpi": size.dpi},
        "pdf": {"fonttype": 42},
        "svg": {"fonttype": "none", "hashsalt": "egm-studio"},
    }
    for tick in ("xtick", "ytick"):
        groups[tick] = {"color": muted, "labelsize": 0.9 * em}
        groups[f"{tick}.major"] = {"size": em / 3, "width": em / 14}
    style = {f"{name}.{key}": one for name, group in groups.items() for key, one in group.items()}
    with _lock, warnings.catch_warnings(), matplotlib.style.context(["default", style]):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def settle(drawn: Figure) -> None:
    """Lay the figure out for good. The solver's last digits vary by run, so they are dropped."""
    if engine := drawn.get_layout_engine():
        for _ in range(2):  # Pictures keep their shape, and so move their legends and bars.
            engine.execute(drawn)
    drawn.set_layout_engine("none")
    for axes in drawn.axes:
        axes.set_position(np.round(axes.get_position(original=True).bounds, 5))


def _has_plot(row: Sequence[scene.Panel]) -> bool:
    return any(isinstance(panel, scene.Plot) for panel in row)


def _natural_width(row: Sequence[scene.Panel]) -> float:
    """In ems, as are the heights."""
    each = 32 if _has_plot(row) else 23
    return max(min(each * len(row), 96), 12 * len(row), 1.25 * each)


def _natural_height(row: Sequence[scene.Panel], each: float, is_alone: bool) -> float:
    """At which pictures fill a width of `each`, and named rows have a line each."""
    heights = []
    for panel in row:
        x, y = spans(panel)
        words = 2 * bool(panel.title) + 1.3 * len(wrapped(panel.caption, each).splitlines()) + 1
        if isinstance(panel, scene.Plot):
            plot = np.clip(0.8 * each, 15, 26) if is_alone else np.clip(0.5 * each, 15, 20)
            heights.append(words + max(plot, min(1.2 * len(panel.y.ticks or ()) + 6, 70)))
        else:
            face = each - 1 - 5 * any(other.colour_bar for other in row)
            legend = 1.5 * any(getattr(layer, "label", "") for layer in panel.layers)
            heights.append(
                words + legend + min(face * abs(np.diff(y.ends) / np.diff(x.ends))[0], 34)
            )
    return max(heights)


def _narrowed(figure: scene.Figure, ems: float) -> scene.Figure:
    """With no more columns than can be read at that width."""
    rows = figure.rows()
    fits = [int(ems // (20 if _has_plot(row) else 13)) for row in rows]
    tight = [most for row, most in zip(rows, fits, strict=True) if len(row) > most]
    return replace(figure, columns=max(1, min(tight))) if tight else figure
