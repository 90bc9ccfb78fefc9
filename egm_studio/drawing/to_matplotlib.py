"""Figures as matplotlib figures, PNG, SVG, PDF and animated GIF. Safe on any thread."""

import io
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Transform
from PIL import Image

from egm_studio import jobs
from egm_studio.drawing import scene
from egm_studio.drawing.axes import Box, Viewport, spans
from egm_studio.drawing.frame import Frame, widest
from egm_studio.drawing.layers import Pen
from egm_studio.drawing.marks import OUTLINES, Dots, Fill, Label, Mark, Page, Raster, Stroke
from egm_studio.drawing.palette import colour
from egm_studio.errors import InputError

Inches = tuple[float, float]

_EM = 9.0  # Points, the unit of the page.
_GREYS = np.arange(0, 256, 3, dtype=np.uint8)
_UNDATED: dict[str, dict] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_SETTINGS: dict = {
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "egm-studio",
    "svg.image_inline": True,
    "savefig.bbox": None,
    "savefig.transparent": False,
    "savefig.facecolor": "auto",
}
_CJK_FONTS = (
    *("Noto Sans CJK JP", "Droid Sans Fallback", "Microsoft YaHei", "Malgun Gothic"),
    *("Hiragino Sans", "Arial Unicode MS"),
)
_lock = threading.RLock()


@contextmanager
def _drawing() -> Iterator[None]:
    """matplotlib takes these settings only globally, so they are held briefly, under a lock."""
    with _lock, warnings.catch_warnings(), matplotlib.rc_context(_SETTINGS):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def render(figure: scene.Figure, dark: bool = False, size: Inches | None = None) -> Figure:
    """Draw `figure`, by default at a size that suits its panels.

    Each panel has one Axes in its data coordinates, on which more can be drawn.
    """
    page = Page(_EM, dark, _measure)
    rows = figure.rows()
    top = 2.6 * _EM * bool(figure.title)
    with _drawing():
        width = 72 * size[0] if size else max(map(_natural_width, rows), default=72)
        heights = np.array([_natural_height(row, width, page) for row in rows])
        height = 72 * size[1] if size else max(top + heights.sum(), 36)
        edges = top + np.append(0, heights.cumsum() * (height - top) / (heights.sum() or 1))
        drawn = Figure((width / 72, height / 72), facecolor=colour("background", dark))
        drawn.set_layout_engine("none")
        FigureCanvasAgg(drawn)
        to_figure = Affine2D().scale(1 / width, -1 / height).translate(0, 1) + drawn.transFigure
        for row, upper, lower in zip(rows, edges, edges[1:], strict=False):
            for panel, (frame, view) in zip(
                row, _place(row, width, upper, lower, page), strict=True
            ):
                jobs.checkpoint()
                _draw_panel(_axes(drawn, view, width, height), panel, frame, view, to_figure)
        if figure.title:
            text = page.elide(figure.title, width - _EM, 1.25 * _EM, bold=True)
            title = _text(
                Label(text, width / 2, 1.5 * _EM, page.ink("text"), 1.25 * _EM, bold=True)
            )
            title.set_transform(to_figure)
            drawn.add_artist(title)
    return drawn


def to_bytes(
    figure: scene.Figure, kind: str, dark: bool = False, size: Inches | None = None, dpi: int = 300
) -> bytes:
    """The contents of a "png", "svg" or "pdf" file, the same for the same figure."""
    if kind not in _UNDATED:
        raise InputError(f"Figures are saved as PNG, SVG or PDF, not as {kind!r}.")
    drawn = render(figure, dark, size)
    if kind != "png":
        for image in drawn.findobj(AxesImage):
            image.set_interpolation("none")  # Embeds the pixels without resampling them.
    file = io.BytesIO()
    with _drawing():
        drawn.savefig(file, format=kind, dpi=dpi, metadata=_UNDATED[kind])
    return file.getvalue()


def to_gif(
    figures: Sequence[scene.Figure],
    seconds_each: float = 0.6,
    dark: bool = False,
    size: Inches | None = None,
    dpi: int = 130,
) -> bytes:
    """A looping animation at the size of the first figure, which lingers on the last."""
    if not figures:
        raise InputError("There is nothing to animate.")
    frames = []
    for done, figure in enumerate(figures):
        jobs.report("Drawing the animation", done, len(figures))
        drawn = render(figure, dark, size)
        size = size or (drawn.get_figwidth(), drawn.get_figheight())
        drawn.set_dpi(dpi)
        with _drawing():
            pixels, shape = FigureCanvasAgg(drawn).print_to_buffer()
        drawn.clear()
        image = Image.frombytes("RGBA", shape, pixels).convert("RGB")
        frames.append(_indexed(image))
    durations = [1000 * seconds_each] * (len(frames) - 1) + [3000 * seconds_each]
    file = io.BytesIO()
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    return file.getvalue()


def _indexed(image: Image.Image) -> Image.Image:
    """`image` in 256 colours, of which a fixed ramp of greys keeps faces smooth and steady."""
    hues = 256 - len(_GREYS)
    coloured = image.quantize(hues, Image.Quantize.FASTOCTREE)
    red, green, blue = map(np.asarray, image.split())
    grey = hues + np.rint(green * ((len(_GREYS) - 1) / 255)).astype(np.uint8)
    neutral = (red == green) & (green == blue)
    indexed = Image.fromarray(np.where(neutral, grey, np.asarray(coloured)))
    table = bytes(coloured.getpalette() or []).ljust(3 * hues)[: 3 * hues]
    indexed.putpalette(table + _GREYS.repeat(3).tobytes())
    return indexed


def _natural_width(row: Sequence[scene.Panel]) -> float:
    each = 290 if any(isinstance(panel, scene.Plot) for panel in row) else 210
    return max(min(each * len(row), 870), 110 * len(row), 1.25 * each)


def _natural_height(row: Sequence[scene.Panel], width: float, page: Page) -> float:
    """A height at which images fill their cells' width."""
    plot = min(0.8 * width / len(row), 230)
    heights = []
    for frame, view in _place(row, width, 0, 1e4, page):
        margins = frame.margins()
        image = min(view.area.height, 300) + margins.top + margins.bottom
        heights.append(image if view.on_image else max(plot, margins.top + margins.bottom + 90))
    return max(heights)


def _place(
    row: Sequence[scene.Panel], width: float, top: float, bottom: float, page: Page
) -> list[tuple[Frame, Viewport]]:
    each = width / len(row)
    frames = [
        Frame.of(panel, Box(i * each, top, (i + 1) * each, bottom), page, *spans(panel))
        for i, panel in enumerate(row)
    ]
    return [
        (frame, frame.viewport(widest(f.margins() for f in frames if _alike(f, frame))))
        for frame in frames
    ]


def _alike(one: Frame, other: Frame) -> bool:
    return bool(one.axes) == bool(other.axes)


def _axes(drawn: Figure, view: Viewport, width: float, height: float) -> Axes:
    area = view.area
    axes = drawn.add_axes(
        (area.left / width, 1 - area.bottom / height, area.width / width, area.height / height),
        xscale="log" if view.x.log else "linear",
        yscale="log" if view.y.log else "linear",
        xlim=(view.x.start, view.x.end),
        ylim=(view.y.start, view.y.end),
    )
    axes.set_axis_off()
    return axes


def _draw_panel(
    axes: Axes, panel: scene.Panel, frame: Frame, view: Viewport, to_figure: Transform
) -> None:
    pen = Pen(view, frame.page)
    layers = [mark for layer in panel.layers for mark in pen.marks(layer)]
    for marks in (frame.under(view), layers, frame.over(view)):
        for mark in marks:
            if isinstance(mark, Stroke | Fill | Dots) and not len(mark.points):
                continue
            artist = _artist(mark, axes, to_figure)
            if not isinstance(mark, Dots):
                artist.set_transform(to_figure)
            axes.add_artist(artist)
            artist.set_zorder(0)
            artist.set_clip_on(marks is layers and not isinstance(mark, Dots | Label))


def _artist(mark: Mark, axes: Axes, to_figure: Transform) -> Artist:
    match mark:
        case Stroke() if mark.points.ndim == 3:
            ink = _unit(mark.colour)
            return LineCollection(list(mark.points), colors=[ink], linewidths=mark.width)
        case Stroke():
            return Line2D(
                *mark.points.T,
                color=_unit(mark.colour),
                linewidth=mark.width,
                linestyle=(0, mark.dashes) if mark.dashes else "-",
                solid_capstyle="butt",
            )
        case Fill():
            return Polygon(mark.points, facecolor=_unit(mark.colour), edgecolor="none")
        case Dots():
            rings = [np.vstack([ring, ring[:1]]) * (1, -1) for ring in OUTLINES[mark.shape]]
            return PathCollection(
                [Path.make_compound_path(*(Path(ring, closed=True) for ring in rings))],
                sizes=[mark.size**2],
                offsets=mark.points,
                offset_transform=to_figure,
                transform=Affine2D(),
                facecolors=mark.colours / 255,
                edgecolors=[_unit(mark.rim)],
                linewidths=mark.rim_width,
            )
        case Raster(pixels, box):
            return AxesImage(
                axes,
                data=pixels,
                extent=(box.left, box.right, box.bottom, box.top),
                origin="upper",
                interpolation="hanning" if mark.smooth else "nearest",
            )
        case Label():
            return _text(mark)


def _text(label: Label) -> Text:
    drop = 0.36 * label.size  # From the middle of a digit to its baseline.
    return Text(
        label.x + drop * label.upright,
        label.y + drop * (not label.upright),
        label.text,
        color=_unit(label.colour),
        fontproperties=_font(label.text, label.size, label.bold),
        horizontalalignment=("left", "center", "right")[round(2 * label.align)],
        verticalalignment="baseline",
        rotation=90 * label.upright,
        rotation_mode="anchor",
        parse_math=False,
        usetex=False,
    )


def _unit(rgba: tuple[int, int, int, int]) -> tuple[float, float, float, float]:
    return rgba[0] / 255, rgba[1] / 255, rgba[2] / 255, rgba[3] / 255


def _font(text: str, size: float, bold: bool) -> font_manager.FontProperties:
    families = ["DejaVu Sans", "sans-serif"]
    if max(text, default="") >= "\u2e80":
        installed = font_manager.get_font_names()
        families[1:1] = [name for name in _CJK_FONTS if name in installed]
        bold = False  # Few of those fonts have a bold face.
    return font_manager.FontProperties(
        family=families, size=size, weight="bold" if bold else "normal"
    )


@lru_cache(maxsize=4096)
def _measure(text: str, size: float, bold: bool) -> float:
    return text_to_path.get_text_width_height_descent(text, _font(text, size, bold), False)[0]
