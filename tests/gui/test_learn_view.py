import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from egm_studio.drawing.scene import Bitmap, Heatmap, Line, Markers, Region, Rule, Segments, Text
from egm_studio.study.choices.shapes import covered, widened
from tests.gui.actions import action_named


@pytest.fixture
def learn(user):
    return user.window.views["Learn"]


def layers(view, kind):
    return [layer for layer in view.panel.layers if isinstance(layer, kind)]


def nodes_drawn(canvas):
    coloured = [layer.points for layer in layers(canvas, Markers) if layer.values is not None]
    return {tuple(point) for point in np.concatenate(coloured).tolist()}


def curve(learn, label):
    return list(next(line.y for line in layers(learn.energy, Line) if line.label == label))


def as_set(points):
    return set(map(tuple, points.tolist()))


def test_opens_on_the_sample_with_both_graphs(user, learn):
    learned = user.state.study.learn(user.state.selection.person)
    assert len(user.window.people.names) == 40
    assert len(nodes_drawn(learn.beside)) == 64
    assert len(layers(learn.beside, Segments)[0].ends) == 2 * 8 * 7
    assert nodes_drawn(learn.face) == as_set(learned.nodes) != nodes_drawn(learn.beside)
    assert curve(learn, "training") == learned.energy
    assert curve(learn, "evaluation") == learned.held_out_energy
    assert curve(learn, "lattice optimum") == [learned.optimum_energy] * 2
    roles = [thumbnail.caption for thumbnail in learn.images.list.thumbnails]
    assert roles == ["train"] * 3 + ["eval"] * 2 + ["test"] * 5


def test_the_timeline_by_keys_and_mouse(user, learn, qtbot):
    learned, player = learn.scenes.learned, learn.player
    steps, sites = learned.steps, learned.sites
    assert "Each dot is a node" in learn.words.text() and not learn.strip.isVisible()
    for _ in range(2):
        qtbot.keyClick(player.speed, Qt.Key.Key_Down)
    assert player.pace == 4
    user.press("Home")
    assert nodes_drawn(learn.face) == as_set(sites[steps[0].nodes]) and learn.strip.isVisible()
    assert curve(learn, "training") == learned.energy[:1]
    user.press("Right")
    assert player.button.text() == "Pause"
    qtbot.waitUntil(lambda: not player.is_playing)
    assert player.button.text() == "Play"
    assert nodes_drawn(learn.face) == as_set(sites[steps[1].nodes])
    assert f"adds {len(steps[1].added)} neighbours" in learn.words.text()
    assert layers(learn.energy, Rule)[0].value == 0.5
    user.click(player.forward)
    assert curve(learn, "training") == learned.energy[:2]
    user.press("Left")
    assert learn.step == 1
    slider = player.slider
    user.click(slider, QPoint(slider.width() // 2, 5))
    assert learn.step == (len(steps) - 1) // 2
    height = learned.energy[0]
    user.drag(learn.energy, (learn.step / 2, height), (0.3, height), (1, height))
    assert learn.step == slider.value() == 2
    user.press("Space")
    qtbot.waitUntil(lambda: learn.step >= 4)
    user.press("Space")
    assert not player.is_playing
    user.press("End")
    assert nodes_drawn(learn.face) == as_set(learned.nodes) and learn.images.isVisible()

    user.press("S")
    lit = []
    for _ in range(6):
        lit.append(learn.paper_steps.currentItem().text()[0])
        user.press("Right")
    assert lit == list("123456") and learn.paper_steps.isVisible() and learn.step == 1
    user.press("S")
    assert player.frame == 1 and not learn.paper_steps.isVisible()


def test_nodes_are_chosen_and_moved_by_keyboard(user, learn):
    learned = learn.scenes.learned
    nodes = sorted(learned.graphs[-1], key=lambda site: -learned.power[site])
    for keys, place in (("N", 0), ("N", 1), ("Shift+N", 0), ("Shift+N", -1)):
        user.press(keys)
        assert user.state.selection.node == nodes[place]
    user.press("Shift+Down")
    moved = user.state.selection.node
    dx, dy = learned.sites[moved] - learned.sites[nodes[-1]]
    assert dx == 0 < dy and learn.scenes.learned.pinned[moved]
    assert nodes[-1] not in learn.scenes.learned.graphs[-1]


def test_zoom_is_linked(learn):
    def span(canvas):
        return (canvas.to_widget(60, 50) - canvas.to_widget(40, 50)).x()

    before, at = span(learn.beside), QPointF(learn.face.to_widget(46, 50))
    still = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(learn.face, QWheelEvent(at, at, QPoint(), QPoint(0, 360), *still, False))
    assert span(learn.beside) > 1.5 * before
    assert learn.beside.zoomed_spans == learn.face.zoomed_spans


def test_graphs_are_matched_onto_any_image(user, learn):
    at_rest = nodes_drawn(learn.face)
    user.click_row(learn.images.list, 3)
    assert nodes_drawn(learn.face) != at_rest
    genuine = float(learn.face.panel.caption.split()[-1].replace(",", ""))
    user.pick(learn.images.whose, "s3")
    shown = user.state.study.faces[user.state.selection.image]
    assert (shown.photo.person, user.state.selection.person) == ("s3", "s1")
    assert layers(learn.beside, Bitmap)[0].pixels is shown.pixels
    assert float(learn.face.panel.caption.split()[-1].replace(",", "")) > genuine
    assert learn.face.panel.title == f"s1's graph on {shown.photo.path}"


def test_only_the_latest_request_is_shown(user, learn, qtbot):
    for _ in range(4):
        qtbot.keyClick(user.window.people.list, Qt.Key.Key_Down)
        assert learn.face.outdated and learn.scenes is None
    user.wait()
    assert learn.scenes.learned.person == "s5" and not learn.face.outdated


def test_settings_recompute_and_a_refusal_is_a_message(user, learn):
    editors = user.window.method.editors
    user.type_into(editors["nodes"], "16")
    assert len(nodes_drawn(learn.face)) == 16
    user.type_into(editors["spacing"], "30")
    assert "does not fit" in learn.face.message
    user.window.people.list.setFocus()
    user.press("Ctrl+Z")
    assert editors["spacing"].value() == 3 and len(nodes_drawn(learn.face)) == 16
    user.pick(editors["preset"], "eigenfaces")
    assert "no graph: see Match or Evaluate" in learn.face.message
    hair = action_named(user.window, "Hair")
    assert not (hair.isEnabled() or learn.toolbar.isEnabled())
    user.pick(editors["preset"], "e-nmegm")
    assert hair.isEnabled() and learn.toolbar.isEnabled()


def test_cancel_leaves_the_view_marked_until_recomputed(user, learn, qtbot):
    user.state.change("Slow", user.state.study.using(geometry="paper", scales=14))
    qtbot.waitUntil(user.window.status.cancel_button.isVisible, timeout=20_000)
    user.click(user.window.status.cancel_button)
    assert learn.face.outdated and "Cancelled" in user.window.messages.label.text()
    user.click(user.window.messages.button)
    assert layers(learn.face, Bitmap)[0].pixels.shape == (336, 276)


def test_a_brush_stroke_keeps_out_every_node_whose_jet_touches_it(user, learn):
    before = learn.scenes.learned.nodes
    x, y = np.median(before, axis=0)
    user.press("B")
    user.drag(learn.face, (x - 12, y), (x, y), (x + 12, y))
    (mask,) = user.state.study.edits.masks
    near = widened(covered(mask.shape), 9)
    after = learn.scenes.learned.nodes
    assert mask.person == "s1" and near[before[:, 1], before[:, 0]].any()
    np.testing.assert_array_equal(layers(learn.face, Region)[0].mask, near)
    assert len(after) == 64 and not near[after[:, 1], after[:, 0]].any()
    user.press("Ctrl+Z")
    assert nodes_drawn(learn.face) == as_set(before)
    user.press("Ctrl+Shift+Z")
    assert nodes_drawn(learn.face) == as_set(after)
    user.choose("Allow everything again")
    assert nodes_drawn(learn.face) == as_set(before)


def test_nodes_are_explained_moved_pinned_and_deleted(user, learn, qtbot):
    learned = learn.scenes.learned
    site = learned.graphs[-1][0]
    node, target = tuple(learned.sites[site].tolist()), (47, 69)
    assert target not in nodes_drawn(learn.face)
    qtbot.mouseMove(learn.face, learn.face.to_widget(*node))
    qtbot.waitUntil(lambda: bool(layers(learn.face, Text)))
    assert f"{learned.power[site]:.3g}" in layers(learn.face, Text)[0].text
    user.click_at(learn.face, *node)
    assert user.state.selection.node == site
    user.drag(learn.face, node, (40, 60), target)
    assert target in nodes_drawn(learn.face) and node not in nodes_drawn(learn.face)
    user.press("P")
    assert target not in nodes_drawn(learn.face)
    other = min(nodes_drawn(learn.face))
    user.click_at(learn.face, *other)
    user.press("Delete")
    assert other not in nodes_drawn(learn.face) and len(nodes_drawn(learn.face)) == 64
    user.click_at(learn.face, *(other := min(nodes_drawn(learn.face))))
    user.press("Backspace")
    assert other not in nodes_drawn(learn.face)


def test_roles_and_drawings_change_what_trains(user, learn):
    user.click_row(learn.images.list, 3)
    path = user.state.selection.image
    user.choose("Use for training")
    assert len(learn.scenes.learned.training) == 4 and path in learn.scenes.learned.training
    user.press("D")
    user.drag(learn.face, (30, 80), (45, 80), (60, 80))
    assert learn.face.panel.badge == "synthetic"
    assert layers(learn.face, Bitmap)[0].pixels[80, 45] == 15
    assert user.state.study.data.faces()[path].pixels[80, 45] != 15
    user.choose("Remove this person's drawings")
    assert not learn.face.panel.badge


def test_maps_lie_under_the_graph(user, learn):
    learned = learn.scenes.learned

    def cells():
        return layers(learn.face, Heatmap)[0].values

    user.press("M")
    assert np.allclose(np.nan_to_num(cells()).ravel(), learned.power)
    user.qtbot.keyClick(learn.options.opacity, Qt.Key.Key_PageUp)
    assert layers(learn.face, Heatmap)[0].opacity == layers(learn.beside, Heatmap)[0].opacity == 0.7
    user.choose("Per pixel")
    assert cells().shape == (85, 64)
    assert np.allclose(np.nan_to_num(cells()[::3, ::3]).ravel(), learned.power, rtol=1e-4)
    user.press("M")
    assert np.allclose(np.nan_to_num(cells()[::3, ::3]).ravel(), learned.held_out_power, rtol=1e-4)
    user.choose("Stability")
    assert np.nansum(cells()) == pytest.approx(64) and np.nanmax(cells()) <= 1
    user.press("R")
    assert not layers(learn.face, Heatmap)
    learned = learn.scenes.learned
    to_photo = user.state.study.faces[learn.scenes.image].to_photo
    assert np.allclose(
        sorted(nodes_drawn(learn.face)),
        sorted(as_set(learned.nodes @ to_photo[:, :2].T + to_photo[:, 2])),
    )


def test_a_duplicated_run_stands_beside_its_copy(user, learn):
    first = nodes_drawn(learn.face)
    user.press("Ctrl+B")
    user.choose("Hair")
    assert nodes_drawn(learn.beside) == first != nodes_drawn(learn.face)
    assert curve(learn, "training, other run")[-1] > curve(learn, "training")[-1]
    low, high = learn.face.panel.colour_bar.scale.limits
    user.type_into(user.window.method.editors["scales"], "1")
    wider = learn.face.panel.colour_bar.scale.limits
    assert wider[0] <= low and wider[1] >= high and wider != (low, high)
    second = nodes_drawn(learn.face)
    user.pick(user.window.method.editors["run"], "e-nmegm")
    assert (nodes_drawn(learn.face), nodes_drawn(learn.beside)) == (first, second)
    user.choose("Rectangle + discriminants")  # The one under Learn > Beside.
    assert learn.beside.panel.title.startswith("Rectangle + discriminants")


def legend(canvas):
    return {layer.label for layer in layers(canvas, Markers | Region)} - {""}


def test_the_legend_lists_what_is_drawn_and_the_face_stays_put(user, learn):
    assert not legend(learn.face) and not legend(learn.beside)
    corner = learn.face.to_widget(90, 110)
    user.press("Home")
    assert not legend(learn.face) and learn.face.to_widget(90, 110) == corner
    user.press("Right")
    assert learn.face.to_widget(90, 110) == corner
    user.press("Ctrl+B")
    user.choose("Hair")
    user.click_at(learn.face, *min(nodes_drawn(learn.face)))
    user.press("P")
    assert legend(learn.face) - legend(learn.beside) == {"reach of the mask", "painted", "pinned"}


def test_a_fixed_graph_shows_no_gain(user, learn):
    user.pick(user.window.method.editors["preset"], "nmegm")
    user.choose("Eyeglasses")
    assert "fixed graph" in learn.words.text()
    assert "gain" not in learn.face.panel.caption and legend(learn.face) == {
        "reach of the mask",
        "painted",
    }


def test_m_goes_through_every_map(user, learn):
    seen = []
    for _ in range(5):
        user.press("M")
        seen.append((learn.face.panel.colour_bar.label, learn.options.per_pixel.isEnabled()))
    assert len({label for label, _ in seen}) == 4 and not layers(learn.face, Heatmap)
    assert [per_pixel for _, per_pixel in seen] == [True, True, True, False, False]


def test_among_many_photos_the_graph_precedes_its_curve_and_the_next_is_prepared(
    user, learn, monkeypatch
):
    monkeypatch.setattr("egm_studio.gui.views.learn.work._MANY_PHOTOS", 0)
    shown, show, fold = [], learn._show_scenes, user.state.study.fold()
    monkeypatch.setattr(learn, "_show_scenes", lambda one: (shown.append(one.learned), show(one)))
    user.click_row(user.window.people.list, user.window.people.names.index(fold.people[5]))
    early, whole = shown
    assert early.held_out_energy == []
    assert early.energy == whole.energy
    assert nodes_drawn(learn.face) == as_set(early.nodes)
    assert curve(learn, "evaluation") == whole.held_out_energy != []

    user.qtbot.waitUntil(lambda: not user.state.runner._threads, timeout=20_000)
    monkeypatch.setattr("egm_studio.engine.gallery.Pass", None)  # No photo is read again.
    for neighbour in (fold.people[4], fold.people[6]):
        assert user.state.study.learn(neighbour).held_out_energy
