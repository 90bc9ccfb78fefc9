"""What Cancel leaves half done is dimmed, and Recompute finishes it."""

from tests.gui.own_photos import make_photos


def test_a_cancelled_sweep_is_dimmed_and_cannot_be_exported(open_window, tmp_path):
    user = open_window(paths=[make_photos(tmp_path / "photos")])
    view = user.go_to("Evaluate")
    view.show_plot("Sweep")
    view.sweeps.start("nodes", range(10, 200))
    user.qtbot.waitUntil(lambda: bool(view.sweeps.points), timeout=60_000)
    assert view.figure()
    user.choose("Cancel")
    assert view.sweeps.plot.outdated and view.figure() is None


def test_a_match_that_is_cancelled_before_its_verdict_is_dimmed(open_window, tmp_path):
    user = open_window(paths=[make_photos(tmp_path / "photos")])
    view = user.go_to("Match")
    view._show_claim(view.claim)  # As when the match has arrived and the verdict has not.
    user.choose("Cancel")
    assert view.panels.left.outdated and not view.summary.isEnabled()
    user.choose("Recompute")
    assert view.verdict and not view.panels.left.outdated
