"""An animation as a GIF. Axes and legends are drawn once, and only the layers in each frame."""

import io
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from egm_studio import jobs
from egm_studio.bundled import EXPORT_MARK
from egm_studio.drawing import scene
from egm_studio.drawing.animation import Animation
from egm_studio.drawing.artists import Artists, literal
from egm_studio.drawing.axes import spans
from egm_studio.drawing.panels import draw_panel, wrapped
from egm_studio.drawing.sizes import SLIDES, Size
from egm_studio.drawing.to_matplotlib import settle, styled

_GREYS = np.arange(0, 256, 3, dtype=np.uint8)
_TITLE_LINES = 2


def to_gif(animation: Animation, pace: float = 1, slide: str = "720p") -> bytes:
    """A loop at one of `SLIDES`. All frames must have the same panels on the same axes."""
    size, timing = SLIDES[slide], animation.frames(pace)
    with styled(size):
        surround = _Surround(animation.figure_at(0), size)
    frames = []
    for done, (position, _) in enumerate(timing):
        jobs.report("Drawing the animation", done, len(timing))
        with styled(size):
            frames.append(_indexed(surround.frame(animation.figure_at(position))))
    file, durations = io.BytesIO(), [round(1000 * seconds, -1) for _, seconds in timing]
    frames[0].save(
        file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0,
        optimize=True, comment=EXPORT_MARK,
    )  # fmt: skip
    return file.getvalue()


class _Surround:
    """What `figure` has around its layers, as a picture to draw each frame's layers on."""

    def __init__(self, figure: scene.Figure, size: Size) -> None:
        assert size.width and size.height
        self._ems = 72 * size.width / size.points
        self._drawn = Figure((size.width, size.height), size.dpi, layout="constrained")
        self._canvas = FigureCanvasAgg(self._drawn)
        *_, main = (one for one in figure.panels if isinstance(one, scene.ImagePanel))
        others = [panel for panel in figure.panels if panel is not main]
        grid = self._drawn.add_gridspec(len(others) or 1, 2)
        for panel in figure.panels:  # As in the window, the face that matters has the full height.
            cell = grid[:, 1] if panel is main else grid[others.index(panel), 0]
            draw_panel(self._drawn.add_subplot(cell), _bare(panel), self._ems / 2)
        self._title = self._drawn.suptitle(
            "\n".join("X" * _TITLE_LINES), usetex=False, weight="normal", size="medium"
        )
        settle(self._drawn)
        self._title.set_text("")
        for axes in self._drawn.axes:
            for artist in (*axes.collections, *axes.lines, *axes.patches):
                artist.remove()
        self._canvas.draw()
        self._empty = self._canvas.copy_from_bbox(self._drawn.bbox)

    def frame(self, figure: scene.Figure) -> Image.Image:
        self._canvas.restore_region(self._empty)
        for axes, panel in zip(self._drawn.axes, figure.panels, strict=True):
            _stamp(axes, panel)
        self._title.set_text(literal(wrapped(figure.title, self._ems / 1.05, _TITLE_LINES)))
        self._drawn.draw_artist(self._title)
        return Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")


def _bare(panel: scene.Panel) -> scene.Panel:
    """With its present limits and the layers that its legend needs."""
    x, y = spans(panel)
    if isinstance(panel, scene.ImagePanel):
        return replace(panel, layers=[], caption="", window=(x.start, y.end, x.end, y.start))
    return replace(
        panel,
        layers=[layer for layer in panel.layers if getattr(layer, "label", "")],
        caption="",
        x=replace(panel.x, limits=(x.start, x.end)),
        y=replace(panel.y, limits=(y.start, y.end)),
    )


def _stamp(axes: Axes, panel: scene.Panel) -> None:
    standing, artists = set(axes.get_children()), Artists(axes, isinstance(panel, scene.ImagePanel))
    for layer in panel.layers:
        artists.draw(layer)
    passing = [artist for artist in axes.get_children() if artist not in standing]
    for artist in sorted(passing, key=lambda artist: artist.get_zorder()):
        axes.draw_artist(artist)
        artist.remove()


def _indexed(image: Image.Image) -> Image.Image:
    """`image` in 255 colours, of which a fixed ramp of greys keeps faces smooth and steady."""
    hues = 255 - len(_GREYS)  # The spare one stands for pixels that have not changed.
    coloured = image.quantize(hues, Image.Quantize.FASTOCTREE)
    red, green, blue = map(np.asarray, image.split())
    grey = hues + np.rint(green * ((len(_GREYS) - 1) / 255)).astype(np.uint8)
    neutral = (red == green) & (green == blue)
    indexed = Image.fromarray(np.where(neutral, grey, np.asarray(coloured)))
    table = bytes(coloured.getpalette() or []).ljust(3 * hues)[: 3 * hues]
    indexed.putpalette(table + _GREYS.repeat(3).tobytes())
    return indexed
