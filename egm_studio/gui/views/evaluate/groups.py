"""The page that breaks errors down by a column of the list."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal

from egm_studio.analysis.error_groups import Breakdown, break_down
from egm_studio.drawing.scene import Band
from egm_studio.figures.comparisons import breakdown_plot
from egm_studio.gui.views.evaluate.board import Board
from egm_studio.gui.views.evaluate.mistakes import Subset
from egm_studio.gui.views.evaluate.page import PlotPage, control_row
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.editors import chooser, offer, show_value
from egm_studio.gui.widgets.plain_text import plain_label


class GroupsPage(PlotPage):
    """Clicking a bar makes its probes the `subset` whose faces are listed."""

    subset_changed = Signal()

    def __init__(self, view: View) -> None:
        super().__init__(view, zoomable=False)
        self.breakdown: Breakdown | None = None
        self.subset: Subset | None = None
        self._key = ""
        self._picked: str | None = None
        self.columns = chooser({}, self.choose, "Column")
        self.columns.setMinimumContentsLength(12)
        self._advice = plain_label(
            "Open a list with more columns, such as glasses or session, to group by those.",
            "muted",
            wrap=True,
        )
        self._advice.setContentsMargins(10, 0, 10, 0)
        self.column.addLayout(control_row(plain_label("Errors by"), self.columns, None))
        self.column.addWidget(self._advice)
        self.column.addWidget(self.plot, 1)
        self.plot.clicked.connect(self._click)

    def choose(self, key: str) -> None:
        self._key, self._picked = key, None
        if self.board:
            self.show_results(self.board)

    def show_results(self, board: Board) -> None:
        self.board, self.subset = board, None
        offer(self.columns, {key: key for key in board.columns})
        show_value(self.columns, self._key if self._key in board.columns else board.columns[0])
        self._advice.setVisible(len(board.columns) == 1)
        self.show_threshold(board)

    def show_threshold(self, board: Board) -> None:
        key, scores = self.columns.currentData(), board.focus.scores
        self.breakdown = None
        self.plot.set_outdated()
        work = partial(break_down, key, scores, board.photos, board.threshold)
        self.view.run(work, self._show, part="groups")

    def _show(self, breakdown: Breakdown) -> None:
        if not self.board:
            return
        self.breakdown, self.subset = breakdown, None
        plot = self.board.flagged(breakdown_plot(breakdown, self.board.focus_title))
        for at, group in enumerate(breakdown.groups):
            if group.value == self._picked:
                name = f"{breakdown.key} {group.value or '(none)'}"
                self.subset = Subset(name, breakdown.members[at])
                top = plot.y.limits[1] or 0
                shade = Band([at - 0.5, at + 0.5], [0, 0], [top, top], "disabled")
                plot = replace(plot, layers=[shade, *plot.layers])
        self.plot.show_panel(plot)
        self.subset_changed.emit()

    def _click(self, x: float, y: float) -> None:
        if self.board and self.breakdown and 0 <= round(x) < len(self.breakdown.groups):
            value = self.breakdown.groups[round(x)].value
            self._picked = None if value == self._picked else value
            self._show(self.breakdown)
