import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import colormaps

from egm_studio.drawing import palette, scene
from egm_studio.drawing.axes import Box, Span, Viewport, spans, ticks
from egm_studio.drawing.frame import Frame
from egm_studio.drawing.marks import Label, Page

PAGE = Page(13, False, lambda text, size, bold: 0.6 * size * len(text))


def labels(panel, width=250, height=300):
    frame = Frame.of(panel, Box(0, 0, width, height), PAGE, *spans(panel))
    marks = frame.under(frame.viewport(frame.margins()))
    return [mark for mark in marks if isinstance(mark, Label)]


@settings(derandomize=True, deadline=None)
@given(st.floats(1e-6, 1e6), st.floats(1.01, 1e9), st.booleans(), st.floats(0, 10))
def test_ticks_are_few_inside_and_true_to_their_texts(low, ratio, log, most):
    span = Span(low, low * ratio, log)
    found = ticks(scene.Axis(), span, most)
    assert 1 <= len(found) <= max(most, 5) + 1
    for value, text in found:
        assert span.start * (1 - 1e-6) <= value <= span.end * (1 + 1e-6)
        if text.isascii():
            assert float(text) == pytest.approx(value, rel=1e-7)


def test_integer_ticks_skip_fractions():
    assert ticks(scene.Axis(integer=True), Span(-0.1, 2.1), 10) == [(0, "0"), (1, "1"), (2, "2")]


def test_page_and_data_coordinates_are_inverse():
    view = Viewport(Box(10, 20, 110, 220), Span(0.01, 100, log=True), Span(0, 4))
    assert view.to_page(1, 1) == pytest.approx((60, 170))
    assert view.to_data(60, 170) == pytest.approx((1, 1))


def test_axes_fit_finite_data_and_fixed_rules_only():
    layers = [
        scene.Line([0, 1, 10, np.inf], [2, np.nan, 3, 3]),
        scene.Rule(7, vertical=False),
        scene.Rule(1e6, draggable=True),
    ]
    x, y = spans(scene.Plot(layers, scene.Axis(log=True), scene.Axis(limits=(0, None))))
    assert 0.8 < x.start < 1 and 10 < x.end < 12
    assert y.start == 0 and 7 < y.end < 8


def test_long_texts_stay_inside_a_narrow_panel():
    long = "a rather long name " * 9
    lines = [scene.Line([0, 1], [0, i], label=f"{i} {long}") for i in range(12)]
    shown = labels(scene.Plot(lines, scene.Axis(long), scene.Axis(long), title=long, caption=long))
    for label in (label for label in shown if not label.upright):
        width = PAGE.width(label.text, label.size)
        assert 0 <= label.x - label.align * width <= 250 - width
        assert 0 < label.y < 300
    assert any(label.text.endswith("more") for label in shown)


@pytest.mark.parametrize("width", [130, 250, 600])
@pytest.mark.parametrize("title", ["", "Reference: s1/1.pgm"])
def test_a_badge_is_whole_and_clear_of_the_data_and_the_title(width, title):
    for kind in (scene.Plot, scene.ImagePanel):
        panel = kind([scene.Picture(np.zeros((9, 7)))], title=title, badge="synthetic")
        frame = Frame.of(panel, Box(0, 0, width, 300), PAGE, *spans(panel))
        shown = labels(panel, width)
        (badge,) = (label for label in shown if label.text == "synthetic")
        half = PAGE.plate_width("synthetic") / 2
        assert half <= badge.x <= width - half
        assert 0.7 * 13 <= badge.y <= frame.viewport(frame.margins()).area.top - 0.7 * 13
        for name in (label for label in shown if label.bold):
            end = name.x + PAGE.width(name.text, name.size) / 2
            assert end < badge.x - half or name.y + 1.4 * 13 < badge.y


def test_a_compressed_axis_is_inverted_and_widens_near_zero():
    span = Span(-90, 1, compressed=True)
    assert [span.value(float(span.share(x))) for x in (-90, -3, 1)] == pytest.approx([-90, -3, 1])
    assert span.share(0) < 0.85
    assert [text for _, text in ticks(scene.Axis(), span, 9)] == [
        "0",
        "1",
        "−1",
        "−3",
        "−10",
        "−30",
    ]


def test_only_a_requested_subscript_is_lowered():
    plot = scene.Plot([], title=f"E{scene.subscript('g')}", caption="a_b")
    shown = {label.text: label for label in labels(plot)}
    assert shown["g"].y > shown["E"].y and shown["g"].size < shown["E"].size
    assert "a_b" in shown


@pytest.mark.parametrize("name", ["viridis", "plasma", "magma"])
def test_colour_maps_follow_the_originals(name):
    values = np.linspace(0, 1, 50)
    ours = palette.colours_of(values, scene.ColourScale(name))
    assert np.abs(ours - 255 * colormaps[name](values)).max() < 20


def test_colour_scales_clip_take_logs_and_leave_nan_clear():
    scale = scene.ColourScale("diverging", (0.25, 4), log=True)
    expected = palette.colours_of([0, 0.5, 1], scene.ColourScale("diverging"))
    assert np.array_equal(palette.colours_of([0, 1, np.inf], scale), expected)
    assert palette.colours_of([np.nan], scale)[0, 3] == 0


def test_eighteen_series_differ():
    assert len({(palette.series(i), palette.series_dash(i)) for i in range(18)}) == 18


def test_layout_needs_neither_matplotlib_nor_qt():
    code = "import sys, egm_studio.drawing.frame; print({'matplotlib', 'PySide6'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
