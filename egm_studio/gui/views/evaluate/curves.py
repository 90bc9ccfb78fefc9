"""The pages on which the threshold is dragged: the error curves and the histograms."""

import math
from dataclasses import replace
from typing import cast

import numpy as np
from PySide6.QtCore import Signal

from egm_studio.drawing.palette import series
from egm_studio.drawing.scene import Line, Plot
from egm_studio.evaluation.curves import Curve
from egm_studio.figures.errors import CurveKind, curve_line, curve_plot, placed
from egm_studio.figures.thresholds import with_marker, with_rule
from egm_studio.gui.canvas.panel_view import Drag
from egm_studio.gui.views.evaluate.board import Board, Outcome
from egm_studio.gui.views.evaluate.page import PlotPage, control_row
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.editors import chooser, show_value
from egm_studio.gui.widgets.plain_text import plain_label

AXES: dict[str, tuple[CurveKind, str]] = {
    "ROC": ("roc", "false rejects against false accepts"),
    "Verification": ("verification", "clients accepted against log FAR"),
    "DET": ("det", "rare errors spread out"),
}
_GRAB_EMS = 3
_CLICK_EMS = (0.7, 2)  # Overlapping curves go to the focus, but a closer one wins.


class CurvePage(PlotPage):
    """Every run's curve. Dragging along the focus's moves its threshold."""

    focus_picked = Signal(int)

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._kind: CurveKind = "roc"
        self.axes = chooser(
            {name: f"{name}: {AXES[name][1]}" for name in AXES}, self.choose, "Axes"
        )
        self.axes.setObjectName("evaluate.axes")
        self.plot.setObjectName("evaluate.curves")
        (label := plain_label("Axes")).setBuddy(self.axes)
        self.column.addLayout(control_row(label, (self.axes, 1)))
        self._curves = Plot([])
        self._places = np.empty((0, 2))
        self.column.addWidget(self.plot)
        self.plot.claim_drag = self._claim
        self.plot.clicked.connect(self._click)

    def choose(self, name: str) -> None:
        """Draw the curves on one of `AXES`."""
        self._kind = AXES[name][0]
        show_value(self.axes, name)
        if self.board:
            self.show_results(self.board)

    def show_results(self, board: Board) -> None:
        self.board, focus = board, board.focus
        self._places = self._stops_of(focus)
        plot = curve_plot([outcome.trace for outcome in board.outcomes], board.role, self._kind)
        colour, layers = series(focus.trace.place), list(plot.layers)
        if len(focus.result.folds) > 1:
            first = Curve(focus.stops.far, focus.stops.frr)
            layers.insert(0, curve_line(self._kind, first, colour, width=0.4, label="First split"))
        else:  # The diagonal comes first, and then each run's curve.
            at = 1 + board.outcomes.index(focus)
            layers[at] = replace(cast(Line, layers[at]), width=1.7)
        self._curves = board.flagged(replace(plot, layers=layers))
        self.show_threshold(board)

    def show_threshold(self, board: Board) -> None:
        rates = board.focus.scores.rates_at(board.threshold)
        self.plot.show_panel(with_marker(self._curves, self._kind, rates))

    def _stops_of(self, outcome: Outcome) -> np.ndarray:
        return placed(self._kind, outcome.stops.far, outcome.stops.frr)

    def _claim(self, x: float, y: float) -> Drag | None:
        near = self.plot.nearest(self._places, x, y, _GRAB_EMS) is not None
        return Drag(self._move) if self.board and near else None

    def _move(self, x: float, y: float) -> None:
        stop = self.plot.nearest(self._places, x, y, math.inf)
        if self.board and stop is not None:
            self.threshold_moved.emit(self.board.focus.stops.thresholds[stop])

    def _click(self, x: float, y: float) -> None:
        if not self.board:
            return
        outcomes = dict.fromkeys([self.board.focus, *self.board.outcomes])
        places = {outcome.run.number: self._stops_of(outcome) for outcome in outcomes}
        for ems in _CLICK_EMS:
            for number, points in places.items():
                if self.plot.nearest(points, x, y, ems) is not None:
                    self.focus_picked.emit(number)
                    self._move(x, y)
                    return


class HistogramPage(PlotPage):
    """The focus's genuine and impostor scores. A `small` one, beside the curves, has no caption."""

    def __init__(self, view: View, small: bool = False) -> None:
        super().__init__(view)
        self._is_small = small
        self.plot.setObjectName("evaluate.histogram" if small else "evaluate.scores")
        self._histograms = Plot([])
        self.column.addWidget(self.plot)
        self.plot.rule_dragged.connect(self._move)
        self.plot.clicked.connect(lambda x, y: self._move(x))

    def show_results(self, board: Board) -> None:
        self.board = board
        plot = replace(board.focus.histograms, title=board.focus_title)
        self._histograms = board.flagged(replace(plot, caption="") if self._is_small else plot)
        self.show_threshold(board)

    def show_threshold(self, board: Board) -> None:
        threshold = float(board.focus.likeness.of(board.threshold))
        self.plot.show_panel(with_rule(self._histograms, threshold))

    def _move(self, likeness: float) -> None:
        if self.board:
            self.threshold_moved.emit(self.board.focus.likeness.raw(likeness))
