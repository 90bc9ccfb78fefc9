"""The page with Table I, and each run's confidence interval."""

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QWidget

from egm_studio.evaluation.table import ErrorTable
from egm_studio.figures.comparisons import interval_plot
from egm_studio.figures.errors import set_title
from egm_studio.gui.views.evaluate.board import Board
from egm_studio.gui.views.evaluate.page import PlotPage, control_row
from egm_studio.gui.views.evaluate.table import ErrorTableView
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.editors import switch
from egm_studio.gui.widgets.layouts import scrolling, vbox
from egm_studio.gui.widgets.plain_text import plain_label

_ABOUT_REPEATS = "To narrow the test intervals, raise Repeats under Advanced in the Method panel."


class SummaryPage(PlotPage):
    lists_errors = False

    def __init__(self, view: View) -> None:
        super().__init__(view, zoomable=False)
        self._shown: tuple[Board, int] | None = None
        self.about = plain_label(role="muted", wrap=True)
        self.published = switch(lambda _: self._show_table(), "Show the paper's rows")
        self.published.setToolTip("Table I as published, which was measured on XM2VTS.")
        self.table = ErrorTableView()
        self.key = plain_label(role="muted", wrap=True)
        self._advice = plain_label(_ABOUT_REPEATS, "muted", wrap=True)
        self._body = QWidget()
        parts = self.table, self.key, self.plot, self._advice
        vbox(*parts, None, on=self._body, margins=(10, 0, 10, 8))
        self.column.addLayout(control_row((self.about, 1), self.published))
        self.column.addWidget(scrolling(self._body), 1)

    def show_results(self, board: Board) -> None:
        shown = board, len(board.outcomes)
        if shown == self._shown:
            return
        self.board, self._shown = board, shown
        self._body.setEnabled(True)
        self._show_table()
        splitting = board.study.splitting
        splits = len(splitting.splits if board.role == "test" else splitting.guiding)
        about = f"Error rates in per cent. {board.study.splitting.title}"
        about += f", {splits} splits." if splits > 1 else "."
        if board.role == "eval" and not board.missing["test"]:
            about += " “Show test results” adds the test columns."
        self.about.setText(about)
        self._advice.setVisible(len(splitting.splits) == 1 and bool(splitting.protocol))
        rows = [(outcome.trace, outcome.row.intervals[board.role]) for outcome in board.outcomes]
        title = set_title(board.role, [trace for trace, _ in rows])
        self.plot.show_panel(board.flagged(interval_plot(rows, title)))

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
            self.key.setText(" ".join(ErrorTable(rows).notes()))
            self.plot.setFixedHeight(round((7.5 + 1.6 * len(rows)) * self.fontMetrics().height()))
