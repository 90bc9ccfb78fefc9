"""The pages of identification: every run's CMC curve, and the focus's confusion matrix."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QModelIndex

from egm_studio.errors import InputError
from egm_studio.evaluation.identification import Attempt, Identification
from egm_studio.figures.identification import cmc_plot, confusion_plot
from egm_studio.gui.views.evaluate.board import Board
from egm_studio.gui.views.evaluate.claim_faces import MOST_FACES, PairList, pair
from egm_studio.gui.views.evaluate.page import PlotPage, control_row
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.editors import chooser, show_value
from egm_studio.gui.widgets.layouts import hbox, vbox
from egm_studio.gui.widgets.plain_text import plain_label
from egm_studio.study.choices.runs import Run
from egm_studio.study.comparison import charted_runs

RANK_PLOTS = {
    "CMC": "how often the right person is among the best",
    "Confusion": "who is named as whom",
}


class RanksPage(PlotPage):
    """`faces` are the focus's misnamed probes, or those of the cell that was clicked."""

    lists_errors = False

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.found: dict[Run, Identification | str] = {}  # Or why a run has none.
        self._for: Board | None = None
        self._focus: Run | None = None
        self._cell: tuple[int, int] | None = None
        self._listed: list[Attempt] = []
        kinds = {kind: f"{kind}: {text}" for kind, text in RANK_PLOTS.items()}
        self.kinds = chooser(kinds, self.choose, "Plot")
        self.heading = plain_label(role="heading", wrap=True)
        self.hint = plain_label(role="muted", wrap=True)
        self.faces = PairList()
        self.faces.clicked.connect(self._open)
        self.faces.activated.connect(self._open)
        self.plot.cell_clicked.connect(self._pick)
        left = vbox(control_row((self.kinds, 1)), (self.plot, 1))
        right = vbox(self.heading, (self.faces, 1), self.hint, margins=(0, 6, 8, 6))
        self.column.addLayout(hbox((left, 2), (right, 1)))

    def choose(self, kind: str) -> None:
        show_value(self.kinds, kind)
        self._cell = None
        if self.board:
            self.show_results(self.board)

    def show_results(self, board: Board) -> None:
        if board is not self._for:
            self._for, self.found = board, {}
        self._cell = self._cell if (board, _focus(board)) == (self.board, self._focus) else None
        self.board, self._focus = board, _focus(board)
        runs = [_focus(board), *charted_runs(board.study)]
        if run := next((run for run in runs if run not in self.found), None):
            self.view.run(
                partial(_ranked, board, run), partial(self._add, board, run), part="ranks"
            )
        self._draw(board)

    def show_outdated(self) -> None:
        super().show_outdated()
        self.faces.setEnabled(False)

    def _add(self, board: Board, run: Run, found: Identification | str) -> None:
        if board is self.board:
            self.found[run] = found
            self.show_results(board)

    def _draw(self, board: Board) -> None:
        runs = charted_runs(board.study)
        found = [(self.found.get(run, ""), run.number) for run in runs]
        curves = [(one, number) for one, number in found if isinstance(one, Identification)]
        focus = self.found.get(_focus(board), "Trying every probe against every client…")
        if self.kinds.currentData() == "CMC" and curves:
            self.plot.show_panel(board.flagged(cmc_plot(curves)))
        elif isinstance(focus, str):
            self.plot.show_message(focus)
        else:
            self.plot.show_panel(board.flagged(confusion_plot(focus, self._cell)))
        self._list(board, focus)

    def _list(self, board: Board, focus: Identification | str) -> None:
        self._listed, heading, hint = [], "", ""
        if isinstance(focus, str):
            hint = focus
        elif self._cell:
            person, named = focus.clients[self._cell[0]], (*focus.clients, None)[self._cell[1]]
            self._listed = [a for a in focus.attempts if (a.person, a.named) == (person, named)]
            heading = f"{person} named as {named or 'nobody'}: {len(self._listed):,}"
            hint = "Click a pair to see its match, or the cell again to list all the misnamed."
        else:
            self._listed = sorted((a for a in focus.attempts if a.rank > 1), key=lambda a: -a.rank)
            heading = f"{focus.name} misnames {len(self._listed):,} of {focus.probes:,}"
            hint = f"Rank 1: {focus.rank_1}. Click a pair to see its match."
        study = board.study
        self._listed = [one for one in self._listed[:MOST_FACES] if one.probe in study.faces]
        self.heading.setText(heading)
        self.hint.setText(hint)
        self.faces.setEnabled(True)
        self.faces.show_thumbnails([pair(study, a.probe, a.person, a.named) for a in self._listed])

    def _pick(self, row: int, column: int) -> None:
        if self.board and self.kinds.currentData() == "Confusion":
            self._cell = None if self._cell == (row, column) else (row, column)
            self._draw(self.board)

    def _open(self, index: QModelIndex) -> None:
        if self.board:
            one = self._listed[index.row()]
            self.view.state.select(view="Match", person=one.named or one.person, image=one.probe)


def _focus(board: Board) -> Run:
    """A split with no impostors has no outcomes."""
    return board.focus.run if board.outcomes else board.study.run


def _ranked(board: Board, run: Run) -> Identification | str:
    try:
        (found,) = board.study.identification(run, test=board.role == "test")
    except InputError as error:
        return str(error)
    return replace(found, name=run.title)
