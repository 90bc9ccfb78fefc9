"""Putting a scene into the views, and giving the user's own options back afterwards."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.lessons.slide import Scene
from egm_studio.gui.views.diagnose.view import DiagnoseView
from egm_studio.gui.views.evaluate.view import EvaluateView
from egm_studio.gui.views.learn.view import LearnView
from egm_studio.gui.views.match.view import MatchView
from egm_studio.gui.views.playing.graph_view import GraphView
from egm_studio.gui.views.view import View
from egm_studio.study.ledger import Ledger

if TYPE_CHECKING:
    from egm_studio.gui.shell.window import MainWindow


class Staging:
    def __init__(self, window: MainWindow) -> None:
        self._window, views = window, window.views
        self._learn = cast(LearnView, views["Learn"])
        self._match = cast(MatchView, views["Match"])
        self._evaluate = cast(EvaluateView, views["Evaluate"])
        self._diagnose = cast(DiagnoseView, views["Diagnose"])
        self._unfinished: Scene | None = None
        for view in views.values():
            view.settled.connect(partial(self._finish, view))

    def bookmark(self) -> Callable[[], None]:
        """A function that brings back all that is the user's and not part of their study."""
        window = self._window
        steps = [view.bookmark() for view in window.views.values()]
        steps += [panel.bookmark() for panel in window.tabs.findChildren(PanelView)]
        steps.append(window.messages.bookmark())
        steps.append(partial(window.side.setCurrentIndex, window.side.currentIndex()))

        def go_back() -> None:
            self._unfinished = None
            for step in steps:
                step()

        return go_back

    def show(self, scene: Scene) -> None:
        state, learn, match = self._window.state, self._learn, self._match
        if learn.editing.tool != "select":
            learn.editing.tools["select"].trigger()
        state.runner.cancel("load")
        # A test result seen in one step must not flag the others as changed after the test.
        state.begin(replace(scene.study, ledger=Ledger()), scene.selection)
        learn.options.choose(**vars(scene.display))
        learn.slow_motion.setChecked(scene.slow)
        match.set_mode(scene.mode)
        match.pickers.choose_reference(None)
        match.on_photos.setChecked(False)
        match.show_frame(scene.frame)
        match.point_at(*scene.pixel)
        self._evaluate.show_plot(scene.plot)
        if scene.study.tested:
            self._evaluate.show_test_results()
        self._diagnose.show_page(scene.page)
        for panel in self._window.views[scene.selection.view].findChildren(PanelView):
            panel.reset_view()
        self._unfinished = scene

    def _finish(self, view: View) -> None:
        """What can only be set once the view in front has its results."""
        if not (scene := self._unfinished) or scene.selection.view != view.name:
            return
        self._unfinished = None
        if view is self._evaluate:
            self._evaluate.set_threshold(scene.threshold)
        elif isinstance(view, GraphView) and scene.plays_to is not None:
            view.player.play(scene.plays_to)
