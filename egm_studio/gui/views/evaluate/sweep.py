"""The page that plots the EER against one setting."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit, QPushButton

from egm_studio.errors import InputError
from egm_studio.evaluation.split import SET_NAMES
from egm_studio.faces.records import Role
from egm_studio.figures.comparisons import sweep_places, sweep_plot
from egm_studio.gui.views.evaluate.board import Board
from egm_studio.gui.views.evaluate.page import Page, control_row
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.editors import chooser, offer, show_value
from egm_studio.gui.widgets.plain_text import plain_label
from egm_studio.study import sweeps

_INVITATION = (
    "Choose a setting and its values, and press Sweep.\n"
    "The current method is evaluated once for each value."
)
_HINT = "Click a point to adopt its value."
_REFUSALS_SHOWN = 3


class SweepPage(Page):
    """A sweep that was started is repeated whenever the study changes while this page shows."""

    lists_errors = False

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.points: list[sweeps.SweepPoint] = []
        self._asked: tuple[str, Sequence[float]] | None = None
        self.setting = chooser({}, self._suggest)
        self.setting.setMinimumContentsLength(16)
        self.setting.setAccessibleName("Setting to sweep")
        self.values = QLineEdit()
        self.values.setToolTip("The values to try, with commas or spaces between them.")
        self.values.setAccessibleName("Values")
        self.values.returnPressed.connect(self._start_typed)
        self.button = QPushButton("Sweep")
        self.button.clicked.connect(self._start_typed)
        self.remarks = plain_label(role="muted", wrap=True)
        self.remarks.setContentsMargins(10, 0, 10, 6)
        controls = plain_label("EER against"), self.setting, plain_label("at"), self.values
        self.column.addLayout(control_row(*controls, self.button, stretching=self.values))
        self.column.addWidget(self.plot, 1)
        self.column.addWidget(self.remarks)
        self.plot.clicked.connect(self._adopt)

    def start(self, setting: str, values: Sequence[float]) -> None:
        """Sweep now, or as soon as the page has a study."""
        self._asked = setting, values
        self.values.setText(_listed(values))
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
        names = sweeps.sweepable(study.settings)
        if self._asked and self._asked[0] not in names:
            self._asked = None
        chosen = self._asked[0] if self._asked else self.setting.currentData()
        offer(self.setting, {name: sweeps.title_of(name) for name in names})
        show_value(self.setting, chosen if chosen in names else names[0])
        self.points = []
        self.remarks.clear()
        if not self._asked:
            if chosen not in names:
                self._suggest(names[0])
            self.plot.show_message(_INVITATION)
            return
        self.values.setText(_listed(self._asked[1]))
        self.plot.set_outdated()
        if not self.plot.panel:
            self.plot.show_message("Computing the first value…")
        work = partial(sweeps.sweep, study, *self._asked, self._role)
        self.view.run(work, lambda _: None, self._add, self.plot.show_message, part="sweep")

    def _suggest(self, setting: str) -> None:
        if study := self.view.state.study:
            self.values.setText(_listed(sweeps.usual_values(study.settings, setting)))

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
        study, (setting, values) = self.board.study, self._asked
        title = f"{study.plan.method.name}: {SET_NAMES[self._role]} set"
        present = sweeps.present_value(study.settings, setting)
        plot = sweep_plot(setting, values, self.points, present, title)
        self.plot.show_panel(self.board.flagged(plot, self._role))
        refused = [f"Skipped {p.value:g}. {p.refused}" for p in self.points if p.refused]
        if (more := len(refused) - _REFUSALS_SHOWN) > 0:
            refused[_REFUSALS_SHOWN:] = [f"{more} more were skipped."]
        self.remarks.setText("\n".join([*refused, _HINT]))

    def _adopt(self, x: float, y: float) -> None:
        index = self.plot.nearest(sweep_places(self.points), x, y)
        if self.board and self._asked and index is not None:
            setting, value = self._asked[0], [p.value for p in self.points if not p.refused][index]
            method = sweeps.at_value(self.board.study.plan.method, setting, value)
            self.view.state.change_plan(f"Adopt {value:g} from the sweep", method=method)


def _listed(values: Sequence[float]) -> str:
    return ", ".join(f"{value:.10g}" for value in values)
