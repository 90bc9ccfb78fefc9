"""The actions that add, copy, name, hide and delete runs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from egm_studio.engine.presets import DESCRIPTIONS, PRESETS, TITLES
from egm_studio.evaluation.result import MethodResult
from egm_studio.gui.views.evaluate.run_table import NAME, NOTE, RunTable
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.dialogs import ask_file, ask_folder
from egm_studio.study.choices.runs import Run
from egm_studio.study.exports.scores import read_result
from egm_studio.study.study import Study

_ADD = "Evaluate/Add run"


class RunActions:
    """They act on the run that is selected in the table. `menu` is Evaluate > Add run."""

    def __init__(self, view: View, table: RunTable) -> None:
        self._state, self._table = view.state, table
        self.menu = view.menus[_ADD]
        add = partial(view.add_action, _ADD)
        for name in PRESETS:
            add(
                TITLES.get(name, name),
                partial(self._add_preset, name),
                tip=DESCRIPTIONS.get(name, ""),
            )
        self.menu.addSeparator()
        tip = "Another system's test scores."
        ask = partial(ask_file, view, "Add a score file")
        add("From a score file…", partial(self._add_scores, ask), tip=tip)
        tip = "Another system's evaluation and test scores."
        ask = partial(ask_folder, view, "Add a folder of score files")
        add("From a folder of score files…", partial(self._add_scores, ask), tip=tip)
        tip = "Go on in a copy of this run, to compare before and after a change."
        self.duplicate = view.menus.add(
            "Evaluate", "Duplicate run", self._state.duplicate_run, "Ctrl+B", "content-copy", tip
        )
        add = partial(view.add_action, "Evaluate")
        self.rename = add("Rename run", partial(table.edit_cell, NAME), shortcut="F2")
        self._note = add("Write a note on the run", partial(table.edit_cell, NOTE))
        self._hide = add("Hide run", self._hide_selected)
        tip = "Measure every run on the current run's split, with its roles and eyes."
        self._join = add("Move all runs to this split", self._join_split, tip=tip)
        self.delete = add("Delete run", self._delete_selected, icon="delete-outline")
        view.menus["Evaluate"].addSeparator()
        table.addActions([self.duplicate, self.rename, self._note, self._hide, self.delete])
        table.addAction(self._join)
        table.selection_shown.connect(self._enable)
        self._enable()

    def _add_scores(self, ask: Callable[[], Path | None]) -> None:
        if path := ask():
            work = partial(read_result, path)
            self._state.runner.submit(f"scores/{path}", work, self._add_imported)

    def _enable(self) -> None:
        study, run = self._state.study, self._table.selected
        for action in (*self.menu.actions(), *self._table.actions()):
            action.setEnabled(run is not None)
        if study and run:
            has_others = any(one.method for one in study.runs if one.number != run.number)
            self.duplicate.setEnabled(run.method is not None)
            self.delete.setEnabled(has_others)
            self._hide.setEnabled(has_others and not run.hidden)
            self._join.setEnabled(any(one.plan for one in study.runs))

    def _add_preset(self, name: str) -> None:
        self._state.derive(f"Add {TITLES.get(name, name)}", lambda study: study.with_run(name))

    def _add_imported(self, result: MethodResult) -> None:
        self._state.derive("Add scores", lambda study: study.with_run(Run.of_scores(result)))

    def _hide_selected(self) -> None:
        if run := self._table.selected:
            self._state.derive("Hide run", lambda study: study.changing(run, hidden=True))

    def _delete_selected(self) -> None:
        if run := self._table.selected:
            self._state.derive("Delete run", lambda study: study.without_run(run))

    def _join_split(self) -> None:
        def joined(study: Study) -> Study:
            for run in study.runs:
                study = study.changing(run, plan=None)
            return study

        self._state.derive("Move all runs to this split", joined)
