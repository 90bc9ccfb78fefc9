import subprocess
import sys

import numpy as np
import pytest
from matplotlib import colormaps

from egm_studio.drawing import palette, scene
from egm_studio.drawing.axes import Span, fitted_ticks, spans


@pytest.mark.parametrize("span", [Span(5, -3), Span(0.01, 9, True), Span(-90, 1, compressed=True)])
def test_straightening_is_undone(span):
    value = span.value(0.3)
    assert span.straighten(value) == pytest.approx(np.interp(0.3, [0, 1], span.ends))
    assert (span.value(0), span.value(1)) == pytest.approx((span.start, span.end))


def test_axes_fit_finite_data_and_fixed_rules_only():
    layers = [
        scene.Line([0, 1, 10, np.inf], [2, np.nan, 3, 3]),
        scene.Rule(7, vertical=False),
        scene.Rule(1e6, draggable=True),
    ]
    x, y = spans(scene.Plot(layers, scene.Axis(log=True), scene.Axis(limits=(0, None))))
    assert 0.8 < x.start < 1 and 10 < x.end < 12
    assert y.start == 0 and 7 < y.end < 8


def test_bars_make_room_for_their_intervals_either_way():
    for horizontal in (False, True):
        bars = scene.Bars([0, 1], [2, 3], intervals=[(1, 4), (2, 9)], horizontal=horizontal)
        length = spans(scene.Plot([bars]))[not horizontal]
        assert length.start == 0 and 9 < length.end < 10


def test_names_are_wrapped_then_slanted_then_thinned():
    ticks, span = [(n, f"light from {n}") for n in range(6)], Span(-0.5, 5.5)
    assert fitted_ticks(ticks, span, 90, level=True) == (ticks, False)
    assert fitted_ticks(ticks, span, 26, level=True)[0][0] == (0, "light\nfrom 0")
    assert fitted_ticks(ticks, span, 12, level=True) == (ticks, True)
    assert fitted_ticks(ticks, span, 5, level=True) == (ticks[::2], True)


def test_an_axis_that_is_not_linear_says_so():
    assert scene.Axis("FAR", "%", log=True).label == "FAR (%), log scale"
    assert scene.Axis("FAR", "%").label == "FAR (%)"


def test_circles_have_their_radii():
    line = scene.circles((3, 4), [1, 5])
    radii = np.hypot(line.x - 3, line.y - 4)
    assert set(radii[np.isfinite(radii)].round(9)) == {1, 5}


def test_viridis_follows_the_original():
    values = np.linspace(0, 1, 50)
    ours = palette.colours_of(values, scene.ColourScale("viridis"))
    assert np.abs(ours - 255 * colormaps["viridis"](values)).max() < 20


def test_colour_scales_clip_take_logs_and_leave_nan_clear():
    scale = scene.ColourScale("diverging", (0.25, 4), log=True)
    expected = palette.colours_of([0, 0.5, 1], scene.ColourScale("diverging"))
    assert np.array_equal(palette.colours_of([0, 1, np.inf], scale), expected)
    assert palette.colours_of([np.nan], scale)[0, 3] == 0


def test_curves_differ_in_dash_as_well_as_colour():
    looks = [(palette.series(index), palette.series_dash(index)) for index in range(36)]
    assert len(set(looks)) == 36 and len({dash for _, dash in looks[:6]}) == 6


def test_scenes_need_neither_matplotlib_nor_qt():
    code = "import sys, egm_studio.drawing.rasters; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numpy" in imported and not {"matplotlib", "PySide6"} & {*imported}
