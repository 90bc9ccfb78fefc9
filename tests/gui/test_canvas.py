import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from egm_studio.drawing import palette, scene
from egm_studio.gui.canvas import layers as canvas_layers
from egm_studio.gui.canvas.look import Look
from egm_studio.gui.canvas.panel_view import Drag, PanelView
from egm_studio.gui.widgets import theme

LEFT = Qt.MouseButton.LeftButton
PIXELS = np.zeros((112, 92), np.uint8)
PIXELS[:50, 50:] = 255
PICTURE = scene.Bitmap(PIXELS)
FACE = scene.ImagePanel([PICTURE])
CURVE = scene.Line([0.01, 100], [0, 10])


def log_plot(*layers):
    return scene.Plot([CURVE, *layers], scene.Axis("FAR", "%", log=True), scene.Axis("FRR"))


@pytest.fixture
def show(qtbot, qapp):
    theme.apply_theme(qapp, "light")

    def show(panel):
        view = PanelView()
        qtbot.addWidget(view)
        view.resize(420, 400)
        view.show_panel(panel)
        with qtbot.waitExposed(view):
            view.show()
        return view

    yield show
    theme.set_font_scale(qapp, 1)
    theme.apply_theme(qapp, "system")


def colour_at(view, x, y):
    picture = view.grab()
    return picture.toImage().pixelColor(view.to_widget(x, y) * picture.devicePixelRatio()).name()


def zoom(view, x, y, notches=4):
    at = QPointF(view.to_widget(x, y))
    rest = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(at, at, QPoint(), QPoint(0, 120 * notches), *rest, False)
    QApplication.sendEvent(view, event)


def drag(qtbot, view, start, end):
    qtbot.mousePress(view, LEFT, pos=start)
    qtbot.mouseMove(view, (start + end) / 2)
    qtbot.mouseMove(view, end)
    qtbot.mouseRelease(view, LEFT, pos=end)


def near(one, other):
    return (one - other).manhattanLength() <= 3


def test_pixels_and_markers_land_on_their_coordinates(show):
    view = show(scene.ImagePanel([PICTURE, scene.Markers([(20, 90)], "added")]))
    assert [colour_at(view, *at) for at in [(52, 47), (47, 47), (52, 52)]] == [
        "#ffffff",
        "#000000",
        "#000000",
    ]
    assert colour_at(view, 20, 90) == palette.colour("added", dark=True)
    view.show_panel(FACE)
    assert colour_at(view, 20, 90) == "#000000"


def test_clicks_through_the_window_give_data_coordinates_on_a_log_axis(qtbot, show):
    view = show(log_plot())
    with qtbot.waitSignal(view.clicked) as click:
        qtbot.mouseClick(view.windowHandle(), LEFT, pos=view.to_widget(0.1, 7))
    assert click.args == pytest.approx([0.1, 7], rel=0.03)
    assert view.nearest([(10, 7), (0.11, 7)], *click.args) == 1
    assert view.nearest([(10, 7)], *click.args) is None
    with qtbot.assertNotEmitted(view.clicked):
        qtbot.mouseClick(view, LEFT, pos=QPoint(2, 2))


def test_hovering_and_leaving(qtbot, show):
    view = show(log_plot())
    with qtbot.waitSignal(view.hovered) as hover:
        qtbot.mouseMove(view.windowHandle(), view.to_widget(10, 3))
    assert hover.args == pytest.approx([10, 3], rel=0.03)
    with qtbot.waitSignal(view.left):
        qtbot.mouseMove(view.windowHandle(), QPoint(2, 2))


def test_a_rule_is_dragged(qtbot, show):
    view = show(log_plot(scene.Rule(1, draggable=True)))
    view.rule_dragged.connect(lambda x: view.show_panel(log_plot(scene.Rule(x, draggable=True))))
    with qtbot.waitSignal(view.rule_dragged), qtbot.assertNotEmitted(view.clicked):
        drag(qtbot, view, view.to_widget(1, 5), view.to_widget(10, 5))
    assert view.panel.layers[1].value == pytest.approx(10, rel=0.03)


def test_zoom_and_pan_are_linked_survive_updates_and_reset(qtbot, show):
    view, other = show(FACE), show(scene.ImagePanel([PICTURE], title="Takes room"))
    view.link_to(other)
    whole, centre = view.to_widget(30, 30), view.to_widget(46, 56)
    zoom(view, 46, 56)
    assert near(view.to_widget(46, 56), centre) and not near(view.to_widget(30, 30), whole)
    drag(qtbot, view, centre, centre + QPoint(30, 20))
    view.show_panel(scene.ImagePanel([scene.Bitmap(PIXELS)]))
    assert near(view.to_widget(46, 56), centre + QPoint(30, 20))
    assert other.to_widget(30, 30) == view.to_widget(30, 30)
    qtbot.mouseDClick(other, LEFT, pos=centre)
    assert view.to_widget(30, 30) == whole


def test_new_data_does_not_shift_a_zoomed_plot(show):
    view = show(log_plot())
    zoom(view, 1, 5)
    before = view.to_widget(2, 6)
    view.show_panel(log_plot(scene.Markers([(1, 500)])))
    assert view.to_widget(2, 6) == before


def test_a_claimed_drag_does_not_pan(qtbot, show):
    view, heard = show(FACE), []
    zoom(view, 46, 56)
    start = view.to_widget(40, 50)

    def claim(*at):
        heard.append(at)
        return Drag(lambda *at: heard.append(at), lambda *at: heard.append(at))

    view.claim_drag = claim
    drag(qtbot, view, start, view.to_widget(50, 60))
    assert np.allclose(heard, [(40, 50), (45, 55), (50, 60), (50, 60)], atol=0.3)
    assert view.to_widget(40, 50) == start


def test_moving_nodes_reuse_their_items_and_leave_the_picture_alone(show, monkeypatch):
    view = show(scene.ImagePanel([PICTURE, scene.Markers([(9, 9)])]))
    items = set(view._surface.scene().items())
    monkeypatch.setattr(canvas_layers, "pixels_of", None)
    points, colours = [(20, 70), (20, 90), (60, 90)], ["added", "erased", "added"]
    nodes = scene.Markers(points, colours, size=[1, 4, 1], opacity=[1, 1, 0.5])
    view.show_panel(scene.ImagePanel([PICTURE, nodes]))
    assert set(view._surface.scene().items()) == items
    assert colour_at(view, 9, 9) == colour_at(view, 23, 70) == "#000000"
    assert colour_at(view, 23, 90) == palette.colour("erased", dark=True)
    assert int(colour_at(view, 60, 90)[3:5], 16) == pytest.approx(0xFF / 2, abs=3)


def test_users_text_is_never_markup(qapp):
    look = Look(13, dark=False)
    assert look.width("<b>x</b>") > 4 * look.width("x")


def test_a_log_axis_has_round_ticks_and_says_so(show):
    axis = show(log_plot())._surface._x
    assert [text for _, text in axis._tickLevels[0]] == ["0.01", "0.1", "1", "10", "100"]
    assert axis.label.toPlainText().strip() == "FAR (%), log scale"


def test_outdated_and_message_states(qtbot, show):
    view = show(FACE)
    view.set_outdated()
    assert view.outdated and colour_at(view, 10, 10) != "#000000"
    view.show_panel(FACE)
    assert not view.outdated and colour_at(view, 10, 10) == "#000000"
    view.show_message("<b>Nobody</b>")
    assert (view.panel, view.message) == (None, "<b>Nobody</b>")
    with qtbot.assertNotEmitted(view.clicked):
        qtbot.mouseClick(view, LEFT)


def test_follows_the_scheme_and_the_font(qapp, show):
    view = show(log_plot(scene.Markers([(10, 2)], "genuine")))
    assert colour_at(view, 10, 2) == palette.colour("genuine", dark=False)
    theme.apply_theme(qapp, "dark")
    assert colour_at(view, 10, 2) == palette.colour("genuine", dark=True)
    assert colour_at(view, 0.03, 9) == palette.colour("background", dark=True)
    origin = view.to_widget(0.01, 0)
    theme.set_font_scale(qapp, 1.6)
    assert view.to_widget(0.01, 0).x() > origin.x() + 15


def test_a_click_on_a_matrix_names_its_cell(qtbot, show):
    bar = scene.ColourBar(scene.ColourScale(limits=(0, 5)))
    view = show(scene.matrix(np.arange(6).reshape(2, 3), ["a", "b"], ["x", "y", "z"], bar))
    assert view.to_widget(0, 0).y() < view.to_widget(0, 1).y()
    assert colour_at(view, 2, 1) == "#fde725"
    with qtbot.waitSignal(view.cell_clicked) as click:
        qtbot.mouseClick(view, LEFT, pos=view.to_widget(2.3, 0.6))
    assert click.args == [1, 2]


def test_redraw_soak(qapp, show):
    rng = np.random.default_rng(0)
    view = show(FACE)
    for frame in range(150):
        points = rng.uniform(0, 90, (rng.integers(20), 2))
        x, y = points.T
        layers = [
            scene.Heatmap(rng.random((4, 4)), scene.ColourScale(), smooth=frame % 9 == 0),
            scene.Region(rng.random((8, 8)) > 0.5, label="<b>"),
            scene.Markers(points, values=x / 90, shape="ring", label="nodes"),
            scene.Segments(np.stack([points, points + 3], axis=1)),
            scene.Line(x, np.where(y > 80, np.nan, y), marker="cross"),
            scene.Band(x, y, y + 1),
            scene.Bars(x, y),
            scene.Histogram(np.arange(len(y) + 1), y),
            scene.Rule(frame % 90, text="here"),
            scene.Text(40, 40, str(frame)),
        ]
        layers = [layer for layer in layers if rng.random() < 0.4]
        view.show_panel(log_plot(*layers) if frame // 20 % 2 else scene.ImagePanel(layers))
        if frame % 7 == 0:
            zoom(view, 10, 10, int(rng.integers(-9, 30)))
            view.resize(*rng.integers(90, 400, 2).tolist())
        qapp.processEvents()
    assert len(view._surface.scene().items()) < 40


def test_a_curve_that_overflows_its_axes_replaces_the_last(show):
    def plot(height, width):
        axis = scene.Axis("rate", limits=(0, 50))
        line = scene.Line([0, 0, 100, 100], [100, height, height, 0], "genuine", width=width)
        return scene.Plot([line], axis, axis)

    view = show(plot(10, 4))
    assert colour_at(view, 25, 10) == palette.colour("genuine", dark=False)
    view.show_panel(plot(33, 2))
    assert (
        colour_at(view, 25, 33) == palette.colour("genuine", dark=False) != colour_at(view, 25, 10)
    )
