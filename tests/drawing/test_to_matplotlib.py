from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest

from egm_studio.drawing import palette, scene
from egm_studio.drawing.sizes import Size
from egm_studio.drawing.to_matplotlib import render, to_bytes
from egm_studio.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")

NAMES = ["a_b$", "$x$", "<b>", "_first", "山田", "$\\oops{$", "सीता"]
FACE = scene.Bitmap(np.arange(120, dtype=np.uint8).reshape(12, 10), np.eye(12, 10, dtype=bool))
FIGURE = scene.Figure(
    [
        scene.ImagePanel([FACE, scene.Markers([(2, 3)])], badge="synthetic"),
        scene.Plot([scene.Line([0, 1], [0, 1], label=name) for name in NAMES]),
    ],
    title="=1+1 & $y$",
)


def colour_at(drawn, x, y):
    drawn.canvas.draw()
    across, up = drawn.axes[0].transData.transform((x, y))
    return tuple(np.asarray(drawn.canvas.buffer_rgba())[-1 - int(up), int(across)])


def test_users_text_stays_text():
    texts = set(ElementTree.fromstring(to_bytes(FIGURE, "svg")).itertext())
    assert {*NAMES, FIGURE.title, "synthetic"} <= texts


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_files_are_identical_from_any_thread_and_leave_no_settings_behind(kind):
    before = matplotlib.rcParams.copy()
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: to_bytes(FIGURE, kind, Size(dpi=50)), range(2))
    assert first == second
    assert matplotlib.rcParams.copy() == before


def test_pdf_embeds_truetype_and_no_jpeg():
    pdf = to_bytes(FIGURE, "pdf")
    assert b"/FontFile2" in pdf and b"/Subtype /Image" in pdf
    assert b"/Type3" not in pdf and b"/DCTDecode" not in pdf


def test_pixels_and_markers_land_on_their_coordinates():
    pixels = np.zeros((12, 10), np.uint8)
    pixels[:5, 5:] = 255
    panel = scene.ImagePanel([scene.Bitmap(pixels), scene.Markers([(2, 9)], "added")])
    drawn = render(scene.Figure([panel]))
    assert colour_at(drawn, 8, 1)[0] == 255
    assert colour_at(drawn, 8, 9)[0] == colour_at(drawn, 1, 1)[0] == 0
    assert colour_at(drawn, 2, 9) == palette.rgba("added", dark=True)


def test_row_zero_of_a_heatmap_is_at_the_bottom_of_a_plot():
    scale = scene.ColourScale()
    heatmap = scene.Heatmap(np.array([[0.0], [1.0]]), scale, extent=(0, 10, 1, 20))
    drawn = render(scene.Figure([scene.Plot([heatmap])]))
    assert colour_at(drawn, 0.5, 12) == tuple(palette.colours_of([0], scale)[0])


@pytest.mark.parametrize("values", [[], [0.0], [np.nan, np.inf], [5, 5]])
@pytest.mark.parametrize("log", [False, True])
def test_degenerate_data_is_drawn_without_complaint(values, log):
    points = np.column_stack([values, values])
    scale = scene.ColourScale(limits=(0, 0), log=log)
    layers = [
        scene.Line(values, values, marker="circle"),
        scene.Band(values, values, values),
        scene.Bars(values, values),
        scene.Histogram([0, *values], values),
        scene.Markers(points, values=values, scale=scale),
        scene.Segments(np.stack([points, points], axis=1)),
        scene.Rule(np.inf, text="none"),
    ]
    axis = scene.Axis(log=log)
    plot = scene.Plot(layers, axis, axis, colour_bar=scene.ColourBar(scale))
    assert (
        to_bytes(scene.Figure([plot, scene.ImagePanel(layers)]), "png", Size(dpi=30))[1:4] == b"PNG"
    )


def test_a_plot_is_ordinary_axes_that_obey_rcparams():
    lines = [scene.Line([1, 10], [0, 1], palette.series(0), label="one")]
    figure = scene.Figure([scene.Plot(lines, scene.Axis("FAR", "%", log=True), title="ROC")])
    style = {"font.size": 17, "lines.linewidth": 4, "axes.prop_cycle": "cycler(color=['red'])"}
    with matplotlib.rc_context(style):
        (axes,) = render(figure).axes
    (line,) = axes.lines
    assert (axes.get_xscale(), axes.get_xlabel()) == ("log", "FAR (%), log scale")
    assert (axes.xaxis.label.get_size(), line.get_linewidth()) == (17, 4)
    assert line.get_color() == (1, 0, 0, 1) and list(line.get_xdata()) == [1, 10]
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["one"]


def test_files_ignore_the_users_rcparams():
    plain = to_bytes(FIGURE, "svg")
    with matplotlib.rc_context({"font.size": 20, "text.usetex": True, "savefig.bbox": "tight"}):
        assert to_bytes(FIGURE, "svg") == plain


def test_a_matrix_names_its_rows_from_the_top_and_writes_in_its_cells():
    bar = scene.ColourBar(scene.ColourScale("diverging", (-1, 1)))
    values, texts = np.array([[-1, 0], [1, np.nan]]), [["a", "b"], ["c", "d"]]
    drawn = render(scene.Figure([scene.matrix(values, NAMES[:2], ["x", "y"], bar, texts=texts)]))
    assert colour_at(drawn, 0.3, 1.3) == tuple(palette.colours_of([1], bar.scale)[0])
    assert drawn.axes[0].yaxis_inverted()
    assert [text.get_text() for text in drawn.axes[0].texts] == ["a", "b", "c"]


def test_an_unknown_format_is_named():
    with pytest.raises(InputError, match="bmp"):
        to_bytes(FIGURE, "bmp")
