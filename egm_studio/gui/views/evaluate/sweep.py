"""The page that plots the EER against one setting."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit, QPushButton

from egm_studio.errors import InputError
from egm_studio.evaluation.split import SET_NAMES
from egm_studio.faces.records import Role
from egm_studio.figures.sweeps import sweep_places, sweep_plot
from egm_studio.gui.views.evaluate.board import Board
from egm_studio.gui.views.evaluate.page import PlotPage, control_row
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.editors import chooser, offer, show_value, switch
from egm_studio.gui.widgets.plain_text import plain_label
from egm_studio.study import sweeps
from egm_studio.study.comparison import charted_runs
from egm_studio.study.ledger import Sweep
from egm_studio.study.study import Study

_INVITATION = (
    "Choose a setting and its values, and press Sweep.\n"
    "The current run, or every run, is evaluated once for each value."
)
_HINT = "Click a point to give its run that value."
_NO_CHOICE = "These are test results, so they must not choose a value."
_REFUSALS_SHOWN = 3


class SweepPage(PlotPage):
    """Shows the study's last sweep, which is repeated whenever its runs change."""

    lists_errors = False

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.points: list[sweeps.SweepPoint] = []
        self._asked: Sweep | None = None
        self.setting = chooser({}, self._suggest, "Setting to sweep")
        self.setting.setMinimumContentsLength(12)
        self.values = QLineEdit()
        self.values.setToolTip("The values to try, with commas or spaces between them.")
        self.values.setAccessibleName("Values")
        self.values.returnPressed.connect(self._start_typed)
        self.all_runs = switch(lambda _: None, "All runs")
        self.all_runs.setToolTip("Sweep every shown run that has this setting.")
        self.button = QPushButton("Sweep")
        self.button.clicked.connect(self._start_typed)
        self.remarks = plain_label(role="muted", wrap=True)
        self.remarks.setContentsMargins(10, 0, 10, 6)
        controls = plain_label("EER against"), self.setting, plain_label("at"), (self.values, 1)
        self.column.addLayout(control_row(*controls, self.all_runs, self.button))
        self.column.addWidget(self.plot, 1)
        self.column.addWidget(self.remarks)
        self.plot.clicked.connect(self._adopt)

    def start(self, setting: str, values: Sequence[float]) -> None:
        def swept(study: Study) -> Study:
            runs = charted_runs(study) if self.all_runs.isChecked() else [study.run]
            numbers = tuple(run.number for run in runs if sweeps.depends_on(run, setting))
            latest = Sweep(setting=setting, values=tuple(values), runs=numbers)
            return sweeps.with_sweep(study, latest) if numbers else study

        self.view.state.derive("Sweep", swept)
        self._restart()

    def show_results(self, board: Board) -> None:
        if board is not self.board:
            self.board = board
            self._restart()

    def show_outdated(self) -> None:
        super().show_outdated()
        self.button.setEnabled(False)

    @property
    def _role(self) -> Role:
        """A sweep guides a choice, so it keeps to the evaluation set wherever there is one."""
        return "test" if self.board and self.board.missing["eval"] else "eval"

    def _restart(self) -> None:
        if not self.board:
            return
        study = self.board.study
        self.button.setEnabled(True)
        self._asked = asked = study.sweeps[-1] if study.sweeps else None
        runs = [
            run
            for run in charted_runs(study)
            if asked and run.number in asked.runs and sweeps.depends_on(run, asked.setting)
        ]
        names = sweeps.sweepable(study.settings)
        chosen = asked.setting if asked and runs else self.setting.currentData()
        names += [chosen] if runs and chosen not in names else []
        offer(self.setting, {name: sweeps.title_of(name) for name in names})
        show_value(self.setting, chosen if chosen in names else names[0])
        self.points = []
        self.remarks.clear()
        if not (asked and runs):
            if chosen not in names:
                self._suggest(names[0])
            self.plot.show_message(_INVITATION)
            return
        self.values.setText(_listed(asked.values))
        self.plot.set_outdated()
        if not self.plot.panel:
            self.plot.show_message("Computing the first value…")
        work = partial(sweeps.sweep, study, asked.setting, asked.values, self._role, runs)
        self.view.run(work, lambda _: None, self._add, self.plot.show_message, part="sweep")

    def _suggest(self, setting: str) -> None:
        """The values of an earlier sweep are computed already."""
        if study := self.view.state.study:
            earlier = (one.values for one in reversed(study.sweeps) if one.setting == setting)
            values = next(earlier, None) or sweeps.usual_values(study.settings, setting)
            self.values.setText(_listed(values))

    def _start_typed(self) -> None:
        if not self.board:
            return
        setting = self.setting.currentData()
        try:
            self.start(setting, sweeps.typed_values(self.values.text(), setting))
        except InputError as error:
            self.view.state.notify(str(error))

    def _add(self, point: sweeps.SweepPoint) -> None:
        if not (self.board and self._asked):
            return
        self.points.append(point)
        title = f"{SET_NAMES[self._role].capitalize()} set"
        plot = sweep_plot(self._asked.setting, self._asked.values, self.points, title)
        self.plot.show_panel(self.board.flagged(plot, self._role))
        refused = [f"Skipped {p.value:g}. {p.refused}" for p in self.points if p.refused]
        if (more := len(refused) - _REFUSALS_SHOWN) > 0:
            refused[_REFUSALS_SHOWN:] = [f"{more} more were skipped."]
        self.remarks.setText("\n".join([*refused, _HINT if self._role == "eval" else _NO_CHOICE]))

    def _adopt(self, x: float, y: float) -> None:
        index = self.plot.nearest(sweep_places(self.points), x, y)
        if self.board and self._asked and index is not None and self._role == "eval":
            point = [point for point in self.points if not point.refused][index]
            method = sweeps.point_run(point.run, self._asked.setting, point.value).method
            self.view.state.derive(
                f"Adopt {point.value:g} from the sweep",
                lambda study: study.changing(point.run, method=method),
            )


def _listed(values: Sequence[float]) -> str:
    return ", ".join(f"{value:.10g}" for value in values)
