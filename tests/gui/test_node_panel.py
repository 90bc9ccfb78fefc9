"""The node inspector, driven as a user drives it."""

from PySide6.QtCore import Qt

from egm_studio.figures.claim import figure_text


def test_inspecting_a_node(user):
    state, side, panel = user.state, user.window.side, user.window.parts["node"]
    user.click(side.tabBar(), side.tabBar().tabRect(side.indexOf(panel)).center())
    assert panel.message.isVisible() and "Click a node" in panel.message.text()
    side.setCurrentIndex(0)
    width = side.width()

    learned = state.shown.learn(state.selection.person)
    site = int(next(site for site in learned.steps[1].added if site in learned.steps[2].nodes))
    state.select(node=site)
    user.wait()
    assert side.currentWidget() is panel and side.width() == width
    assert "Added in iteration 1" in panel.history.text()
    powers = {panel.costs: learned.power, panel.held_out_costs: learned.held_out_power}
    for plot, power in powers.items():
        assert figure_text(power[site]) in panel.power.text()
        assert plot.panel.caption.endswith(f"p2 = {figure_text(power[site])}")

    small = panel.projection.width() * panel.projection.height()
    user.click(panel.enlarge)
    assert panel.projection.width() * panel.projection.height() > 2 * small
    user.qtbot.keyClick(panel.projection.window(), Qt.Key.Key_Escape)
    user.wait()
    assert panel.projection.window() is user.window and panel.projection.isVisible()

    evidence = panel.evidence
    user.click_at(panel.rank, 1, 30)
    assert state.selection.step == 2 and panel.rank.panel.layers[0].value == 1
    user.click_row(panel.impostors, 0)
    assert state.selection.image == panel.impostors.thumbnails[0].face.photo.path
    points = evidence.plane.project(evidence.impostor)
    furthest = points[:, 0].argmax()
    user.click_at(panel.projection, *points[furthest])
    assert state.selection.image == evidence.impostor.paths[furthest]
    assert panel.evidence is evidence, "none of this computes anything again"

    state.change("Method", state.study.using("eigenfaces"))
    assert panel.costs.outdated and panel.evidence is None
    user.wait()
    assert panel.message.isVisible() and "no graph" in panel.message.text()
