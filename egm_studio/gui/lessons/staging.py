"""Putting the views into a pose, and reading the pose that they are in."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, cast

from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.lessons.slide import BEFORE, Pose
from egm_studio.gui.views.evaluate.view import EvaluateView
from egm_studio.gui.views.learn.view import LearnView
from egm_studio.gui.views.match.view import MatchView
from egm_studio.gui.views.overview.view import OverviewView
from egm_studio.gui.views.view import View

if TYPE_CHECKING:
    from egm_studio.gui.shell.window import MainWindow


class Staging:
    def __init__(self, window: MainWindow) -> None:
        self._window, views = window, window.views
        self._learn = cast(LearnView, views["Learn"])
        self._match = cast(MatchView, views["Match"])
        self._evaluate = cast(EvaluateView, views["Evaluate"])
        self._overview = cast(OverviewView, views["Overview"])
        self._unfinished: tuple[View, Pose] | None = None
        for view in views.values():
            view.settled.connect(partial(self._finish, view))

    def pose(self) -> Pose:
        evaluate = self._evaluate
        plot = evaluate.plot_name
        return Pose(
            self._learn.options.display,
            self._match.mode,
            plot=plot,
            order=self._overview.cards.order,
        )

    def strike(self, pose: Pose) -> None:
        """Call it just after the study has changed, while every view is outdated."""
        window, learn, match = self._window, self._learn, self._match
        study, selection = window.state.study, window.state.selection
        assert study
        before = (run.number for run in study.runs if run.name == BEFORE)
        learn.options.choose(**vars(pose.display) | {"beside": next(before, pose.display.beside)})
        match.set_mode(pose.mode)
        match.pickers.reference.setCurrentIndex(0)
        match.on_photos.setChecked(False)
        if pose.frame is not None:
            match.show_frame(pose.frame)
        if pose.pixel:
            match.point_at(*pose.pixel)
        self._evaluate.show_plot(pose.plot)
        self._overview.sort_by(pose.order)
        if learn.editing.tool != "select":
            learn.editing.tools["select"].trigger()  # This brings Learn to the front.
            window.state.select(view=selection.view)
        window.side.setCurrentWidget(
            window.method if selection.node is None else cast(View, window.parts["node"])
        )
        front = window.views[selection.view]
        for panel in front.findChildren(PanelView):
            panel.reset_view()
        self._unfinished = front, pose

    def _finish(self, view: View) -> None:
        """What can only be set once the view in front has its results."""
        if not self._unfinished or self._unfinished[0] is not view:
            return
        (_, pose), self._unfinished = self._unfinished, None
        if view is self._evaluate:
            self._evaluate.set_threshold(pose.threshold)
        elif view is self._learn and pose.plays:
            self._learn.player.play()
        elif view is self._match and pose.plays:
            self._match.play()
