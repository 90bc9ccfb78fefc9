"""The actions that choose what is compared: presets, variants, score files and the baseline."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from egm_studio.engine.presets import PRESETS
from egm_studio.evaluation.result import MethodResult
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.plain_text import menu_text
from egm_studio.study.comparison import importing
from egm_studio.study.exports.scores import SCORE_FILES, imported_result
from egm_studio.study.plan import Method

_MENU = "Evaluate/Compare"


class Contenders:
    """`menu` is the submenu Evaluate > Compare. The baseline's actions are in the Edit menu."""

    def __init__(self, view: View) -> None:
        self._view, self._state, menus = view, view.state, view.menus
        add = partial(view.add_action, _MENU)
        self.menu = menus[_MENU]
        self.menu.setToolTipsVisible(True)
        tip = "Compare this preset. The method of the Method panel is always shown."
        self._presets = {
            name: add(name, partial(self._set_preset, name), checkable=True, tip=tip)
            for name in PRESETS
        }
        self.menu.addSeparator()
        tip = "Keep the Method panel's settings in the comparison while you try others."
        self._variant = add("Add the current method as a variant", self._add_variant, tip=tip)
        tip = "Another system's test scores, in Bob's CSV or four-column format."
        add("Add a score file…", partial(self._ask_for_scores, False), tip=tip)
        tip = f"Another system's {' and '.join(SCORE_FILES.values())}."
        add("Add a folder of score files…", partial(self._ask_for_scores, True), tip=tip)
        self.removable = menus[f"{_MENU}/Remove"]
        self.removable.aboutToShow.connect(self._list_removable)
        tip = "Remember the present method and edits, to compare before and after."
        self.keep = menus.add("Edit", "Keep as baseline", self._keep, "Ctrl+B", "flag-outline", tip)
        self.drop = menus.add("Edit", "Drop baseline", self._drop, icon="flag-off-outline")
        self._state.outdated.connect(self._show)
        self._show()

    def add_scores(self, path: Path) -> None:
        """Read another system's score file, or folder of them, and add it to the study."""
        work = partial(imported_result, path)
        self._state.runner.submit(f"scores/{path}", work, self._add_imported)

    def _show(self) -> None:
        study = self._state.study
        for action in self.menu.actions():
            action.setEnabled(study is not None)
        self.keep.setEnabled(study is not None and study.baseline != study.plan)
        self.drop.setEnabled(study is not None and study.baseline is not None)
        if study:
            compared = study.plan.compared
            for name, action in self._presets.items():
                action.setChecked(study.plan.preset(name) in compared)
            self._variant.setEnabled(all(m.settings != study.settings for m in compared))
            self.removable.menuAction().setEnabled(bool(compared or study.imported))

    def _set_preset(self, name: str, wanted: bool) -> None:
        assert self._state.study
        (self._add if wanted else self._remove)(self._state.study.plan.preset(name))

    def _add_variant(self) -> None:
        assert self._state.study
        self._add(self._state.study.plan.method)

    def _add(self, method: Method) -> None:
        assert self._state.study
        compared = self._state.study.plan.compared
        self._state.change_plan("Add a method", compared=(*compared, method))

    def _remove(self, unwanted: Method | MethodResult) -> None:
        study = self._state.study
        assert study
        study = study.but(compared=tuple(m for m in study.plan.compared if m != unwanted))
        imported = tuple(result for result in study.imported if result is not unwanted)
        self._state.change("Remove a method", replace(study, imported=imported))

    def _list_removable(self) -> None:
        self.removable.clear()
        study = self._state.study
        listed: tuple[Method | MethodResult, ...] = (
            (*study.plan.compared, *study.imported) if study else ()
        )
        for one in listed:
            action = self.removable.addAction(menu_text(one.name))
            action.triggered.connect(lambda _=False, one=one: self._remove(one))

    def _ask_for_scores(self, folder: bool) -> None:
        if folder:
            name = QFileDialog.getExistingDirectory(self._view, "Add a folder of score files")
        else:
            name, _ = QFileDialog.getOpenFileName(self._view, "Add a score file")
        if name:
            self.add_scores(Path(name))

    def _add_imported(self, result: MethodResult) -> None:
        if self._state.study:
            self._state.change("Add scores", importing(self._state.study, result))

    def _keep(self) -> None:
        study = self._state.study
        assert study
        self._state.change("Keep as baseline", replace(study, baseline=study.plan))

    def _drop(self) -> None:
        assert self._state.study
        self._state.change("Drop baseline", replace(self._state.study, baseline=None))
