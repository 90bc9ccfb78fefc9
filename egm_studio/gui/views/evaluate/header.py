"""The top of the Evaluate view: the runs, on which set, in which plot, and any warnings."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QTabBar, QWidget

from egm_studio.gui.shell.menus import menu_button, tool_button
from egm_studio.gui.views.evaluate.board import Board
from egm_studio.gui.views.evaluate.page import control_row
from egm_studio.gui.views.evaluate.run_actions import RunActions
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.editors import chooser, offer, show_value
from egm_studio.gui.widgets.layouts import FLUSH, vbox
from egm_studio.gui.widgets.plain_text import Notes, plain_label, tooltip_text
from egm_studio.study.comparison import CHANGED_AFTER_TEST

PLOTS = {
    "Curves": "The two kinds of error as the threshold varies: ROC, Verification or DET.",
    "Scores": "Histograms of the genuine and the impostor scores.",
    "Table I": "The paper's table of error rates, and each run's confidence interval.",
    "Breakdown": "Errors by a column of the list, such as glasses, or by person.",
    "Identification": "Every client's photos against every client: rank 1, CMC and confusions.",
    "Sweep": "The equal error rate against a setting, or against the learning iteration.",
}
PLOT_MENU = "Evaluate/Plot"
_ABOUT_TESTING = (
    "Measure on photos that have guided no choice. Look once the method is settled: "
    "later changes are flagged."
)


class Header(QWidget):
    """`test_button` and `back_button` take turns. `notes` holds the warnings."""

    test_asked = Signal()
    evaluation_asked = Signal()
    reference_picked = Signal(int)

    def __init__(self, view: View, actions: RunActions, table: QWidget) -> None:
        super().__init__()
        add = partial(view.add_action, "Evaluate")
        self._test = add("Show test results", self.test_asked.emit, tip=_ABOUT_TESTING)
        self._back = add("Show the evaluation set", self.evaluation_asked.emit)
        view.menus["Evaluate"].addSeparator()
        self.tabs = QTabBar(expanding=False)
        self.tabs.setObjectName("evaluate.pages")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for name, tip in PLOTS.items():
            index = self.tabs.addTab(name)
            self.tabs.setTabToolTip(index, tooltip_text(tip))
            view.add_action(PLOT_MENU, name, partial(self.tabs.setCurrentIndex, index), tip=tip)
        view.menus["Evaluate"].addSeparator()

        tip = "Add a preset, or another system's scores."
        self.add = menu_button("Add run", "playlist-plus", tip, actions.menu)
        self.against = chooser({}, self.reference_picked.emit, "Against")
        self.against.setToolTip("The run that the others are compared with, claim by claim.")
        self.test_button = QPushButton(self._test.text())
        self.test_button.setObjectName("evaluate.test")
        self.test_button.setProperty("role", "primary")
        self.test_button.clicked.connect(self._test.trigger)
        self.back_button = QPushButton(self._back.text())
        self.back_button.hide()
        self.back_button.clicked.connect(self._back.trigger)
        self.notes = Notes(margins=(12, 4, 12, 2))

        buttons = self.add, tool_button(actions.duplicate), tool_button(actions.delete)
        self.against.setMaximumWidth(18 * self.fontInfo().pixelSize())
        row = control_row(
            *buttons, plain_label("Against"), (self.against, 4), self.test_button, self.back_button
        )
        row.insertStretch(row.indexOf(self.test_button), 1)
        controls = QWidget()
        controls.setLayout(row)
        for chrome in (controls, table):
            chrome.setProperty("chrome", True)
        vbox(controls, table, self.tabs, self.notes, on=self, margins=FLUSH, spacing=0)

    def show_outdated(self) -> None:
        for control in (self.against, self._test, self.test_button, self._back, self.back_button):
            control.setEnabled(False)

    def show_board(self, board: Board) -> None:
        testing, missing = board.role == "test", board.unavailable
        for action, button, shown, reason in (
            (self._test, self.test_button, not testing, missing["test"]),
            (self._back, self.back_button, testing, missing["eval"]),
        ):
            action.setEnabled(shown and not reason)
            button.setEnabled(shown and not reason)
            button.setVisible(shown and not (testing and reason))
            button.setToolTip(tooltip_text(reason or action.toolTip()))
        self.against.setEnabled(bool(board.outcomes))
        if board.outcomes or board.obstacle or board.is_complete:
            offer(self.against, {outcome.run.number: outcome.name for outcome in board.outcomes})
        if board.outcomes:
            show_value(self.against, board.reference.run.number)
        self.notes.show_notes([] if board.obstacle else _notes(board), "\n")


def _notes(board: Board) -> list[str]:
    notes = list(board.caveats)
    if board.study.edited_after_test:
        notes.insert(0, CHANGED_AFTER_TEST)
    if reason := board.missing["test"]:
        notes.append(reason)
    failed: dict[str, list[str]] = {}
    for run, reason in board.failures.items():
        failed.setdefault(reason, []).append(run.title)
    return notes + [f"{', '.join(names)}: {reason}" for reason, names in failed.items()]
