"""The page with Table I, and with how far its differences can be trusted."""

from collections.abc import Generator, Sequence
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QScrollArea, QVBoxLayout, QWidget

from egm_studio.evaluation.uncertainty import Interval, compare, eer_interval
from egm_studio.faces.records import Role
from egm_studio.figures.comparisons import interval_plot
from egm_studio.figures.errors import Trace, set_title
from egm_studio.gui.views.evaluate.board import Board, Outcome
from egm_studio.gui.views.evaluate.page import Page, control_row
from egm_studio.gui.views.evaluate.table import ErrorTableView
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.editors import switch
from egm_studio.gui.widgets.plain_text import plain_label

_KEYS = {
    "eval": "FAE, FRE: false accepts and false rejects on the evaluation set.",
    "test": "FAE, FRE: false accepts and rejects on the evaluation set. FA, FR: on the test set. "
    "TER = FA + FR.",
}
_ABOUT_REPEATS = "More Repeats, under Split in the Method panel, narrow the intervals."


class SummaryPage(Page):
    """`verdicts` says, for each other method, whether the focus really differs from it."""

    lists_errors = False

    def __init__(self, view: View) -> None:
        super().__init__(view, zoomable=False)
        self._intervals: list[tuple[Trace, Interval]] = []
        self._shown: tuple[Outcome, int, bool] | None = None
        self.about = plain_label(role="muted", wrap=True)
        self.published = switch(lambda _: self._show_table(), "Show the paper's rows")
        self.published.setToolTip("Table I as published, which was measured on XM2VTS.")
        self.table = ErrorTableView()
        self.key = plain_label(role="muted", wrap=True)
        self.verdicts = plain_label(wrap=True)
        self.verdicts.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._advice = plain_label(_ABOUT_REPEATS, "muted", wrap=True)
        body = QVBoxLayout()
        body.setContentsMargins(10, 0, 10, 8)
        body.addWidget(self.table)
        body.addWidget(self.key)
        body.addWidget(self.plot)
        body.addWidget(self.verdicts)
        body.addWidget(self._advice)
        body.addStretch()
        self._body = QWidget()
        self._body.setLayout(body)
        area = QScrollArea(widgetResizable=True)
        area.setWidget(self._body)
        self._body.setAutoFillBackground(False)
        area.viewport().setAutoFillBackground(False)
        self.column.addLayout(control_row(self.about, self.published, stretching=self.about))
        self.column.addWidget(area, 1)

    def show_results(self, board: Board) -> None:
        shown = board.focus, len(board.outcomes), board.is_complete
        if shown == self._shown:
            return
        self.board, self._shown = board, shown
        self._body.setEnabled(True)
        self._show_table()
        splits = len(board.study.splitting.splits)
        about = f"Error rates in per cent. {board.study.splitting.title}"
        about += f", {splits} splits." if splits > 1 else "."
        if board.role == "eval" and not board.missing["test"]:
            about += " “Show test results” adds the test columns."
        self.about.setText(about)
        self._advice.setVisible(splits == 1 and bool(board.study.splitting.protocol))
        self.verdicts.clear()
        self.plot.show_message("Confidence intervals follow when every method has finished.")
        if board.is_complete:
            self._intervals = []
            work = partial(_uncertainty, board.outcomes, board.focus, board.role)
            self.view.run(work, self.verdicts.setText, self._add_interval, part="intervals")

    def show_outdated(self) -> None:
        super().show_outdated()
        self._body.setEnabled(False)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._show_table()

    def _show_table(self) -> None:
        if self.board:
            rows = tuple(outcome.row for outcome in self.board.outcomes)
            self.table.show_rows(rows, self.published.isChecked())
            self.key.setText(_KEYS["test" if self.published.isChecked() else self.board.role])
            self.plot.setFixedHeight(round((7.5 + 1.6 * len(rows)) * self.fontMetrics().height()))

    def _add_interval(self, row: tuple[Trace, Interval]) -> None:
        if self.board:
            self._intervals.append(row)
            title = set_title(self.board.role, [trace for trace, _ in self._intervals])
            self.plot.show_panel(self.board.flagged(interval_plot(self._intervals, title)))


def _uncertainty(
    outcomes: Sequence[Outcome], focus: Outcome, role: Role
) -> Generator[tuple[Trace, Interval], None, str]:
    """Yields each interval, and returns the verdicts."""
    for outcome in outcomes:
        yield outcome.trace, eer_interval(outcome.result, role)
    # Another system may have been given other claims, so it gets no paired verdict.
    own = [outcome for outcome in outcomes if outcome.contender.kind != "imported"]
    if focus not in own:
        return "Another system may have had other claims, so it gets no verdict."
    own.sort(key=lambda outcome: outcome.contender.kind != "baseline")
    others = (outcome.result for outcome in own if outcome is not focus)
    return "\n".join(f"• {compare(focus.result, other, role).verdict}" for other in others)
