"""The Match view, driven as a user drives it."""

import shutil

import numpy as np

from egm_studio.analysis.explanation import first_probe
from egm_studio.bundled import SAMPLE
from egm_studio.drawing.scene import Bars, Line, Markers
from egm_studio.drawing.to_matplotlib import to_bytes
from egm_studio.engine.arrays import compute_jets
from egm_studio.study.regions import place_name
from tests.gui.actions import action_named
from tests.gui.own_photos import answering, typing


def layers(view, kind):
    return [layer for layer in view.panel.layers if isinstance(layer, kind)]


def hover(user, view, x, y):
    user.qtbot.mouseMove(view, view.to_widget(x, y))


def use(user, method, **settings):
    user.state.change("Method", user.state.study.using(method, **settings))
    user.wait()


def test_choosing_claims_and_following_nodes(user):
    view = user.go_to("Match")
    panels, state, pickers = view.panels, user.state, view.pickers
    study, person = state.shown, state.selection.person
    assert study.split.role_of(view.claim.probe.photo.path) == "eval"
    assert view.summary.headline.text().endswith(f"this is {person}")

    user.press("Ctrl+I")
    claims = [c for c in study.fold().scores("eval") if c.client == person != c.person]
    closest = max(claims, key=lambda claim: claim.score)
    assert state.selection.image == closest.probe and pickers.whose.currentText() == closest.person
    assert view.verdict.decision.score == closest.score
    assert (
        place_name(view.claim.graph.nodes[view.verdict.weightiest[0]])
        in view.summary.reasons.text()
    )

    graph = view.claim.graph
    hover(user, panels.left, *graph.nodes[-1])
    found = graph.nodes[-1] + graph.offsets[view.claim.nearest, -1]
    np.testing.assert_array_equal(panels.right.panel.layers[-1].points, found)
    user.click_at(panels.left, *graph.nodes[-1])
    assert state.selection.node == graph.sites[-1]
    assert user.window.side.currentWidget().evidence.site == graph.sites[-1]

    other = (view.claim.nearest + 1) % 3
    name = view.claim.client.references[other].origin
    user.pick(pickers.reference, name)
    assert panels.left.panel.title == f"Reference: {name}"
    np.testing.assert_array_equal(layers(panels.left, Markers)[0].values, graph.costs[other])

    user.pick(pickers.whose, person)
    user.click_row(pickers.list, [one.caption for one in pickers.list.thumbnails].index("train"))
    assert "proves nothing" in view.summary.cautions.text() and view.summary.cautions.isVisible()

    aligned = layers(panels.right, Markers)[0].points
    user.choose("Match on the original photos")
    to_photo = view.claim.probe.to_photo
    expected = aligned @ to_photo[:, :2].T + to_photo[:, 2]
    np.testing.assert_allclose(layers(panels.right, Markers)[0].points, expected)
    assert b"<svg" in to_bytes(view.figure(), "svg") and len(view.figure().panels) == 4


def test_the_student_drags_the_graph_and_the_matcher_finishes(user):
    view = user.go_to("Match")
    probe, graph, nearest = view.panels.right, view.claim.graph, view.claim.nearest
    found = graph.nodes + graph.offsets[nearest]

    def drawn():
        return layers(probe, Markers)[0].points

    def cost():
        return layers(view.panels.bottom_plot, Bars)[-1].heights[0]

    user.drag(probe, found[-1], found[-1] - 3, found[-1] - (5, 6))
    np.testing.assert_array_equal(drawn(), [*found[:-1], found[-1] - (5, 6)])
    assert "further than it may" in view.summary.reasons.text()
    one_node = cost()
    inside = np.mgrid[35:60, 35:80].reshape(2, -1).T
    free = inside[np.linalg.norm(inside[:, None] - drawn(), axis=2).min(1).argmax()]
    user.drag(probe, free, free + 2, free + np.array([4, 0]))
    user.press("Shift+Down")
    np.testing.assert_array_equal(drawn()[:-1], found[:-1] + np.array([4, 1]))
    assert cost() > one_node > view.claim.distances[nearest]
    user.press("Space")
    user.qtbot.waitUntil(lambda: view.summary.reasons.text().startswith("Slide"))
    assert view.hand and np.abs(drawn() - found).max() > 1
    view.player.advance(60)
    assert view.hand is None and not view.player.is_playing
    np.testing.assert_array_equal(drawn(), found)
    user.press("N")
    assert user.state.selection.node == graph.sites[graph.costs[nearest].argmin()]


def test_annealing_and_jets(user):
    view = user.go_to("Match")
    panels, player = view.panels, view.player
    assert "Rings mark" in view.summary.reasons.text()
    user.press("Alt+2")
    user.press("Space")
    assert "Rings mark" not in view.summary.reasons.text()
    assert view.mode == "annealing" and player.is_playing
    user.qtbot.waitUntil(lambda: 0 < player.frame < 80)
    user.click(player.button)
    assert not player.is_playing
    user.press("Home")
    np.testing.assert_array_equal(layers(panels.right, Markers)[0].points, view.claim.graph.nodes)
    user.click_at(panels.bottom_plot, 60, np.mean(panels.bottom_plot.panel.y.limits))
    costs = layers(panels.bottom_plot, Line)[0].y
    assert len(costs) == 61 and costs[0] > costs[-1] >= view.claim.distances.min() - 1e-4

    user.press("Alt+3")
    hover(user, panels.right, 40, 70)
    jets = compute_jets(view.claim.probe.pixels, view.claim.fold.settings)
    np.testing.assert_allclose(layers(panels.bottom_plot, Line)[1].y, jets[70, 40])
    user.press("End")
    assert panels.right.panel.caption == "Erosion, σ = 9"
    circle = layers(panels.right, Line)[1]
    np.testing.assert_allclose(np.hypot(circle.x - 40, circle.y - 70)[:-1], 9)
    assert (panels.right.panel.layers[0].pixels <= view.claim.probe.pixels).all()

    use(user, "eigenfaces")
    assert view.mode == "match" and not player.isEnabled()
    assert not any(action_named(user.window, mode).isEnabled() for mode in ("Annealing", "Jets"))
    assert "whole faces" in view.summary.reasons.text() and panels.bottom_plot.panel
    use(user, "nmegm")
    assert action_named(user.window, "Jets").isEnabled()


def test_a_photo_from_outside_and_a_file_that_is_none(user, tmp_path):
    view = user.go_to("Match")
    person = user.state.selection.person
    shutil.copy(SAMPLE / user.state.shown.split.training(person)[0].path, tmp_path / "b&.pgm")
    with answering(typing(tmp_path / "b&.pgm")):
        user.choose("Match a photo file…")
    assert view.panels.right.panel.title == "Probe: b&.pgm" and view.claim.is_genuine is None
    assert view.summary.headline.text() == f"No verdict: {person} was learned from this photo"
    assert "proves nothing" in view.summary.cautions.text()
    shutil.copy(SAMPLE / first_probe(user.state.shown.fold(), person), tmp_path / "new.pgm")
    user.state.select(image=tmp_path / "new.pgm")
    user.wait()
    assert view.summary.headline.text() == f"Accepted as {person}"

    (tmp_path / "notes.jpg").write_text("not a photo")
    user.state.select(image=tmp_path / "notes.jpg")
    assert view.panels.right.outdated and view.figure() is None
    user.wait()
    assert "notes.jpg" in view.panels.right.message and not view.summary.headline.text()
    user.click_row(view.pickers.list, 0)
    assert view.claim.is_genuine and view.panels.left.panel
