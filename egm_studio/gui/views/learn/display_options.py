"""The choices of what lies under and beside the learned graph."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QSlider

from egm_studio.figures.learning import Display, has_graph
from egm_studio.gui.widgets.plain_text import menu_text
from egm_studio.study.study import Study

_MAPS = {
    None: ("No map", "The face alone"),
    "training": ("Power in training", "p at every place, as the learner sees it"),
    "held-out": ("Power in evaluation", "p at every place, from the evaluation set alone"),
    "ratio": ("Evaluation over training power", "Red where the training photos flatter a place"),
    "stability": ("Stability", "Where nodes land when other photos of the person train"),
}
_BESIDE = {
    "rectangle": "Rectangle",
    "optimum": "Lattice optimum",
}


class DisplayOptions(QObject):
    """Keeps `display` and its menu entries in step."""

    changed = Signal()
    faded = Signal()

    def __init__(self, parent: QObject, add_action: Callable[..., QAction]) -> None:
        super().__init__(parent)
        self.display = Display()
        self._actions: dict[tuple[str, Any], QAction] = {}
        self._add_action = add_action
        maps, self._beside = QActionGroup(self), QActionGroup(self)
        for kind, (text, tip) in _MAPS.items():
            maps.addAction(self._choice("Map", text, "map", kind, tip=tip))
        add_action("Next map", self._next_map, "M", submenu="Map")
        tip = "Show a map of power at every pixel, not only at the lattice's sites"
        self.per_pixel = self._switch("Map", "Per pixel", "per_pixel", tip=tip)
        for graph, text in _BESIDE.items():
            self._beside.addAction(self._choice("Beside", text, "beside", graph))
        tip = "Show the graphs on the original photo"
        self.on_photo = self._switch("", "Original photo", "on_photo", "R", "image-outline", tip)
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setRange(10, 100)
        self.opacity.setMaximumWidth(90)
        self.opacity.setObjectName("learn.opacity")
        self.opacity.setAccessibleName("Opacity of the map")
        self.opacity.setToolTip("Opacity of the map")
        self.opacity.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.opacity.valueChanged.connect(self._fade)
        self._runs: dict[int, str] = {}
        self._current = -1
        self._set()

    def choose(self, **changes: Any) -> None:
        """Change fields of `display`. A map needs the aligned face, so it ousts the photo."""
        if changes.get("map"):
            changes["on_photo"] = False
        elif changes.get("on_photo"):
            changes["map"] = None
        self._set(**changes)
        self.changed.emit()

    def offer_runs(self, study: Study, menu: QMenu) -> None:
        """Any other run's graph can stand on the left. Going to that run swaps the two."""
        runs = {r.number: r.title for r in study.runs if has_graph(r) and r is not study.run}
        if runs != self._runs:
            for number in self._runs:
                action = self._actions.pop(("beside", number))
                menu.removeAction(action)
                action.deleteLater()
            for number, label in runs.items():
                action = QAction(menu_text(label), self._beside, checkable=True)
                action.triggered.connect(lambda _=False, run=number: self.choose(beside=run))
                self._actions["beside", number] = action
                menu.addAction(action)
        beside = self.display.beside
        if beside == study.current:
            beside = self._current
        self._runs, self._current = runs, study.current
        self._set(beside=beside if beside in runs or beside in _BESIDE else "rectangle")

    def forget_run(self) -> None:
        """Another study's runs have the same numbers."""
        if self.display.beside not in _BESIDE:
            self._set(beside="rectangle")

    def _fade(self, per_cent: int) -> None:
        self._set(opacity=per_cent / 100)
        self.faded.emit()

    def _set(self, **changes: Any) -> None:
        self.display = replace(self.display, **changes)
        with QSignalBlocker(self.opacity):
            self.opacity.setValue(round(100 * self.display.opacity))
        self.per_pixel.setEnabled(self.display.map not in (None, "stability"))
        for (name, value), action in self._actions.items():
            action.setChecked(getattr(self.display, name) == value)

    def _choice(self, submenu: str, text: str, name: str, value: Any, tip: str = "") -> QAction:
        run = partial(lambda change, _checked: self.choose(**change), {name: value})
        self._actions[name, value] = self._add_action(
            text, run, tip=tip, checkable=True, submenu=submenu
        )
        return self._actions[name, value]

    def _switch(
        self, submenu: str, text: str, name: str, keys: str = "", icon: str = "", tip: str = ""
    ) -> QAction:
        self._actions[name, True] = self._add_action(
            text, lambda on: self.choose(**{name: on}), keys, icon, tip, True, submenu
        )
        return self._actions[name, True]

    def _next_map(self) -> None:
        kinds = list(_MAPS)
        self.choose(map=kinds[(kinds.index(self.display.map) + 1) % len(kinds)])
