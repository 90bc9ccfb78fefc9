"""The top of the Evaluate view: what is compared, on which set, in which plot, and any warnings."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QTabBar, QVBoxLayout, QWidget

from egm_studio.gui.shell.menus import menu_button
from egm_studio.gui.views.evaluate.board import Board
from egm_studio.gui.views.evaluate.page import control_row
from egm_studio.gui.widgets.editors import chooser, offer, show_value
from egm_studio.gui.widgets.plain_text import plain_label, tooltip_text

if TYPE_CHECKING:
    from egm_studio.gui.views.evaluate.view import EvaluateView

PLOTS = {
    "ROC": "False rejects against false accepts, as the threshold varies. Lower left is better.",
    "Verification": "FERET's plot: the clients accepted, against false accepts on a log axis.",
    "DET": "The ROC on normal-deviate axes, which spread out the rare errors.",
    "Scores": "Histograms of the genuine and the impostor scores.",
    "Table I": "The paper's table of error rates, and whether the methods really differ.",
    "Breakdown": "Errors by a column of the list, such as glasses, or by person.",
    "Sweep": "The equal error rate against a setting, or against the learning iteration.",
}
_ABOUT_TESTING = (
    "Measure on images that have guided no choice. Look once the method is settled: "
    "later changes are flagged."
)
_CHANGED_AFTER_TEST = (
    "The study was changed after test results were seen, so test errors may be too low."
)


class Header(QWidget):
    """`test_button` and `back_button` take turns. `notes` holds the warnings."""

    def __init__(self, view: EvaluateView) -> None:
        super().__init__()
        add = partial(view.add_action, "Evaluate")
        self._test = add("Show test results", view.show_test_results, tip=_ABOUT_TESTING)
        self._back = add("Show the evaluation set", view.show_evaluation_set)
        view.menus["Evaluate"].addSeparator()
        self.tabs = QTabBar(expanding=False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for name, tip in PLOTS.items():
            self.tabs.setTabToolTip(self.tabs.addTab(name), tooltip_text(tip))
            add(name, partial(view.show_plot, name), tip=tip)
        view.menus["Evaluate"].addSeparator()

        tip = "Choose the presets, variants and score files to compare."
        self.compare = menu_button("Compare", "playlist-plus", tip, view.contenders.menu)
        self.focus = chooser({}, view.focus_on)
        self.focus.setAccessibleName("Focus")
        self.focus.setToolTip(
            "The method whose errors are listed, and that the others are held to."
        )
        self.test_button = QPushButton(self._test.text())
        self.test_button.setProperty("role", "primary")
        self.test_button.clicked.connect(self._test.trigger)
        self.back_button = QPushButton(self._back.text())
        self.back_button.hide()
        self.back_button.clicked.connect(self._back.trigger)
        self.notes = plain_label(role="warning", wrap=True)
        self.notes.setContentsMargins(12, 4, 12, 2)
        self.notes.hide()

        row = control_row(self.compare, plain_label("Focus"), self.focus, stretching=self.focus)
        self.focus.setMaximumWidth(26 * self.fontInfo().pixelSize())
        row.setStretchFactor(self.focus, 4)
        row.addStretch(1)
        row.addWidget(self.test_button)
        row.addWidget(self.back_button)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(row)
        column.addWidget(self.tabs)
        column.addWidget(self.notes)

    def show_outdated(self) -> None:
        for control in (self.focus, self._test, self.test_button, self._back, self.back_button):
            control.setEnabled(False)

    def show_board(self, board: Board) -> None:
        testing, missing = board.role == "test", board.missing
        for action, button, shown, reason in (
            (self._test, self.test_button, not testing, missing["test"]),
            (self._back, self.back_button, testing, missing["eval"]),
        ):
            action.setEnabled(shown and not reason)
            button.setEnabled(shown and not reason)
            button.setVisible(shown and not (testing and reason))
            button.setToolTip(tooltip_text(reason or action.toolTip()))
        self.focus.setEnabled(bool(board.outcomes))
        if board.outcomes or board.obstacle or board.is_complete:
            offer(self.focus, {outcome.name: outcome.name for outcome in board.outcomes})
        if board.outcomes:
            show_value(self.focus, board.focus.name)
        self.notes.setText("" if board.obstacle else "\n".join(_notes(board)))
        self.notes.setVisible(bool(self.notes.text()))


def _notes(board: Board) -> list[str]:
    notes = list(board.caveats)
    if board.study.edited_after_test:
        notes.insert(0, _CHANGED_AFTER_TEST)
    if reason := board.missing["test"]:
        notes.append(reason)
    failed: dict[str, list[str]] = {}
    for name, reason in board.failures.items():
        failed.setdefault(reason, []).append(name)
    return notes + [f"{', '.join(names)}: {reason}" for reason, names in failed.items()]
