"""An editor of one setting of the current run, for the Method panel or wherever else it helps."""

from functools import partial
from typing import Any, cast

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QComboBox

from egm_studio.engine.settings import Settings, about, choices, limits
from egm_studio.gui.shell.state import State
from egm_studio.gui.widgets.editors import Editor, chooser, number, offer, show_value, switch
from egm_studio.gui.widgets.glossary import explained
from egm_studio.study.choices.plan import AUTOMATIC_AT_0

_IN_WORDS = {
    "p1": "p1, Fisher's ratio",
    "p2": "p2, cost ratio",
    "p3": "p3, impostor cost",
    "fd": "discriminants",
    "pca": "PCA",
    "lda": "PCA, then LDA",
    "order": "by rank",
    "order-by-person": "by rank of people",
    "z": "by z-score",
}


def setting_editor(state: State, name: str) -> Editor:
    """It follows the study for as long as it lives. Its object name is "setting.NAME"."""
    changed = partial(_set, state, name)
    editor: Editor
    if span := limits(name):
        editor = number(*span, Settings.model_fields[name].annotation is int, changed)
        editor.setSpecialValueText("auto" if name in AUTOMATIC_AT_0 else "")
    else:
        editor = chooser({}, changed) if choices(name) else switch(changed)
    editor.setObjectName(f"setting.{name}")
    editor.setAccessibleName(about(name).label)
    editor.setToolTip(explained(about(name).help, f"{about(name).help}\n--set {name}=…"))
    _Follower(editor, state, name)
    return editor


def _set(state: State, name: str, value: Any) -> None:
    state.derive(f"Set {about(name).label.lower()}", lambda study: study.using(**{name: value}))


class _Follower(QObject):
    def __init__(self, editor: Editor, state: State, name: str) -> None:
        super().__init__(editor)
        self._state, self._name = state, name
        state.outdated.connect(self._show)
        state.noticed.connect(self._show)  # A value that was refused goes back.
        self._show()

    def _show(self, _: object = None) -> None:
        editor, study = cast(Editor, self.parent()), self._state.study
        value = getattr(study.settings if study else Settings(), self._name)
        if isinstance(editor, QComboBox):
            offer(editor, {one: _IN_WORDS.get(one, one) for one in (*choices(self._name), value)})
        show_value(editor, value)
