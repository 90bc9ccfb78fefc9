"""The Evaluate view: the runs' error rates, and the faces behind them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter

from egm_studio.drawing.scene import Figure
from egm_studio.evaluation.result import MethodResult
from egm_studio.evaluation.scores import Claim
from egm_studio.evaluation.uncertainty import Comparison
from egm_studio.faces.records import Role
from egm_studio.gui.shell.menus import Menus
from egm_studio.gui.shell.state import State
from egm_studio.gui.views.evaluate.board import Board, Outcome
from egm_studio.gui.views.evaluate.curves import AXES, CurvePage, HistogramPage
from egm_studio.gui.views.evaluate.groups import GroupsPage
from egm_studio.gui.views.evaluate.header import PLOT_MENU, PLOTS, Header
from egm_studio.gui.views.evaluate.mistakes import Mistakes, open_match
from egm_studio.gui.views.evaluate.page import PlotPage
from egm_studio.gui.views.evaluate.ranks import RANK_PLOTS, RanksPage
from egm_studio.gui.views.evaluate.run_actions import RunActions
from egm_studio.gui.views.evaluate.run_table import RunTable
from egm_studio.gui.views.evaluate.summary import SummaryPage
from egm_studio.gui.views.evaluate.sweep import SweepPage
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.layouts import FLUSH, stacked, vbox
from egm_studio.gui.widgets.plain_text import message_label
from egm_studio.study.choices.runs import Run
from egm_studio.study.study import Study


class EvaluateView(View):
    """Lessons drive it through `show_plot`, `set_threshold` and `show_test_results`."""

    name = "Evaluate"

    def __init__(self, state: State, menus: Menus) -> None:
        super().__init__(state, menus)
        self._board: Board | None = None  # None while what is shown is outdated.
        self._before: Board | None = None
        self._prefer_test = True
        self._chosen: tuple[int, int] | None = None  # Another system's run, and the current one.
        self._against: int | None = None
        self.run_table = RunTable(state)
        self.run_actions = RunActions(self, self.run_table)
        self.header = Header(self, self.run_actions, self.run_table)
        self.header.test_asked.connect(self.show_test_results)
        self.header.evaluation_asked.connect(self.show_evaluation_set)
        self.header.reference_picked.connect(self.hold_against)
        self._reset = self.add_action(
            "Evaluate", "Reset the threshold", self.set_threshold, icon="restore",
            tip="Go back to the threshold that Match uses.",
        )  # fmt: skip
        self.mistakes = Mistakes(self._reset)
        self.summary, self.groups = SummaryPage(self), GroupsPage(self)
        self.sweeps = SweepPage(self)
        self.curves, self.ranks = CurvePage(self), RanksPage(self)
        pages = self.curves, HistogramPage(self), self.summary, self.groups, self.ranks, self.sweeps
        self.pages: dict[str, PlotPage] = dict(zip(PLOTS, pages, strict=True))
        self.histogram = HistogramPage(self, small=True)
        self.message = message_label(margin=30)
        self._lay_out()
        for name in (*AXES, *RANK_PLOTS):
            self.add_action(PLOT_MENU, name, partial(self.show_plot, name))
        self.curves.focus_picked.connect(self.focus_on)
        self.run_table.picked.connect(self.focus_on)
        state.began.connect(self._forget)
        for page in (*pages, self.histogram):
            page.threshold_moved.connect(self.set_threshold)
        self.mistakes.threshold_moved.connect(self.set_threshold)
        self.mistakes.picked.connect(self._open_match)
        self.groups.subset_changed.connect(self._list_errors)
        self.header.tabs.currentChanged.connect(self._turn_page)
        self.show_outdated()

    @property
    def results(self) -> list[MethodResult]:
        """Those shown, in order. They have test scores only while `role` is "test"."""
        return [outcome.result for outcome in self._board.outcomes] if self._board else []

    @property
    def role(self) -> Role:
        return self._board.role if self._board else "eval"

    @property
    def threshold(self) -> float | None:
        return self._board.threshold if self._board and self._board.outcomes else None

    @property
    def page(self) -> PlotPage:
        return list(self.pages.values())[self.header.tabs.currentIndex()]

    @property
    def plot_name(self) -> str:
        """What `show_plot` would take to show the same again."""
        if self.page is self.curves:
            return self.curves.axes.currentData()
        if self.page is self.ranks:
            return self.ranks.kinds.currentData()
        return list(self.pages)[self.header.tabs.currentIndex()]

    def show_plot(self, name: str) -> None:
        """Turn to one of `pages`, of the curves' `AXES` or of `RANK_PLOTS`."""
        if name in AXES:
            self.curves.choose(name)
            name = "Curves"
        elif name in RANK_PLOTS:
            self.ranks.choose(name)
            name = "Identification"
        self.header.tabs.setCurrentIndex(list(self.pages).index(name))

    def focus_on(self, number: int) -> None:
        """Select a run, and list its errors. One that is shown and ours becomes the current run."""
        study = self.state.study
        assert study
        run = next(run for run in study.runs if run.number == number)
        self._chosen = (number, study.current) if run.scores or run.hidden else None
        if not self._chosen:
            self.state.choose_run(run)
        self._show()

    def hold_against(self, number: int) -> None:
        """Give each run a verdict against this one."""
        self._against = number
        if board := self._board:
            board.against, board.verdicts = number, {}
            self._compare(board)
            self._show()

    def set_threshold(self, threshold: float | None = None) -> None:
        """Move the focus's threshold, by default back to the one that Match uses."""
        if (board := self._board) and board.outcomes:
            focus = board.focus
            board.moved[focus.run.number] = focus.fixed if threshold is None else threshold
            for page in self._in_sight:
                page.show_threshold(board)
            self._list_errors()

    def show_test_results(self) -> None:
        self._prefer_test = True
        self.state.mark_tested()
        self.state.refresh()

    def show_evaluation_set(self) -> None:
        self._prefer_test = False
        self.state.refresh()

    def figure(self) -> Figure | None:
        panel = self.page.plot.panel
        is_current = (self.results or self.page.board) and not self.page.plot.outdated
        return Figure([panel]) if panel and is_current else None

    def bookmark(self) -> Callable[[], None]:
        kept = self._board or self._before, self._chosen, self._against, self._prefer_test
        plots = self.curves.axes.currentData(), self.plot_name

        def go_back() -> None:
            self._before, self._chosen, self._against, self._prefer_test = kept
            for plot in plots:
                self.show_plot(plot)

        return go_back

    def refresh(self, study: Study) -> None:
        if self._stack.currentWidget() is self.message:
            self.message.setText("Computing error rates…")
        self.run(partial(Board.of, study, self._prefer_test), self._begin)

    def show_outdated(self) -> None:
        self._before, self._board = self._board or self._before, None
        for page in (*self.pages.values(), self.histogram):
            page.show_outdated()
        for control in (self.mistakes, self._reset):
            control.setEnabled(False)
        self.header.show_outdated()
        self._show()

    def show_cancelled(self, part: str) -> None:
        """The runs that have finished stay as they are."""
        if self._stale:
            return
        if part:
            pages = {"sweep": self.sweeps, "groups": self.groups, "ranks": self.ranks}
            if part in pages:
                pages[part].plot.set_outdated()
        elif self._stack.currentWidget() is self.message:
            self.message.setText("Cancelled. Recompute (F5) starts again.")
        elif self._board:
            self._board.caveats.append("Cancelled before every run had finished.")
            self.header.show_board(self._board)

    def show_problem(self, message: str) -> None:
        self.message.setText(message)
        self._stack.setCurrentWidget(self.message)
        if not self._board:
            self.header.notes.hide()

    @property
    def _in_sight(self) -> list[PlotPage]:
        """The curves have the histogram beside them, under the same threshold."""
        return [self.page, self.histogram] if self.page is self.curves else [self.page]

    def _lay_out(self) -> None:
        self._book = stacked(*self.pages.values())
        self._content = QSplitter(childrenCollapsible=False)
        self._aside = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        for splitter, parts in (
            (self._aside, ((self.histogram, 4), (self.mistakes, 5))),
            (self._content, ((self._book, 1), (self._aside, 1))),
        ):
            for index, (widget, share) in enumerate(parts):
                splitter.addWidget(widget)
                splitter.setStretchFactor(index, share)
            splitter.setSizes([1000 * share for _, share in parts])
        self._stack = stacked(self.message, self._content)
        vbox(self.header, (self._stack, 1), on=self, margins=FLUSH, spacing=0)

    def _begin(self, board: Board) -> None:
        self._board, before, self._before = board, self._before, None
        study = board.study
        board.against = self._against
        if before and (before.study.data, before.study.plan) == (study.data, study.plan):
            if before.study.choices == study.choices:
                board.moved = before.moved
            for outcome in before.outcomes if before.role == board.role else ():
                if outcome.run in study.shown_runs:
                    board.add(outcome)
        self.header.show_board(board)
        if board.obstacle:
            self._show()
            return
        waiting = [run for run in study.shown_runs if not board.outcome_of(run)]
        self._compute(board, sorted(waiting, key=lambda run: run is not study.run))

    def _compute(self, board: Board, waiting: list[Run]) -> None:
        """One task for each run in turn, so that one that fails leaves the others."""

        def deliver(outcome: Outcome | str) -> None:
            if isinstance(outcome, str):
                board.failures[waiting[0]] = outcome
            else:
                board.add(outcome)
            self._compute(board, waiting[1:])

        if waiting:
            work = partial(Outcome.of, waiting[0], board.study, board.role)
            self.run(work, deliver, on_error=deliver)
        else:
            board.is_complete = True
            self._compare(board)
        if board.outcomes or board.failures:
            self._show()

    def _compare(self, board: Board) -> None:
        def deliver(verdicts: dict[Run, Comparison]) -> None:
            board.verdicts = verdicts
            self._show_runs()

        if board.is_complete and board.outcomes:
            self.run(board.compared, deliver, part="verdicts")

    def _forget(self) -> None:
        self._chosen = self._against = self._before = self._board = None

    def _show_runs(self) -> None:
        """Another system's run stays selected until the current run changes."""
        study = self.state.study
        numbers = {run.number for run in study.runs} if study else set()
        chosen, current = self._chosen or (None, None)
        if not (study and current == study.current and chosen in numbers):
            self._chosen, chosen = None, study.current if study else None
        if self._board:
            self._board.chosen = chosen
        self.run_table.show_runs(self._board, chosen)

    def _show(self) -> None:
        self._show_runs()
        if not (board := self._board):
            return
        self.header.show_board(board)
        if board.outcomes or (self.page is self.ranks and not board.unavailable[board.role]):
            self._stack.setCurrentWidget(self._content)
            for page in self._in_sight:
                page.show_results(board)
            self._list_errors()
        elif board.obstacle:
            self.show_problem(board.obstacle)
        elif board.is_complete:
            self.show_problem("No run gave a result, for the reasons above.")

    def _turn_page(self) -> None:
        self._book.setCurrentWidget(self.page)
        self._aside.setVisible(self.page.lists_errors)
        self.histogram.setVisible(self.histogram in self._in_sight)
        self._show()

    def _list_errors(self) -> None:
        if (board := self._board) and board.outcomes:
            self._reset.setEnabled(board.threshold != board.focus.fixed)
            if self.page.lists_errors:
                subset = self.groups.subset if self.page is self.groups else None
                self.mistakes.show_errors(board, subset)

    def _open_match(self, claim: Claim) -> None:
        if self._board and self.isVisible():
            open_match(self.state, self._board, claim)
