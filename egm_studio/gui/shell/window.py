"""The main window: it puts the panels, views and menus together."""

from __future__ import annotations

import time
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import TYPE_CHECKING, Any

import pyqtgraph  # noqa: F401  # Importing it later would stall a window that is already up.
from PySide6.QtCore import QByteArray, QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QKeySequence
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from egm_studio.gui.files.documents import Documents
from egm_studio.gui.shell.appearance import Appearance
from egm_studio.gui.shell.menus import Menus
from egm_studio.gui.shell.messages import CAPTIONS, MessageBar, ViewCaption
from egm_studio.gui.shell.method_panel import MethodPanel
from egm_studio.gui.shell.people_panel import PeoplePanel
from egm_studio.gui.shell.state import State
from egm_studio.gui.shell.status import StatusBar
from egm_studio.gui.widgets.icons import application_icon
from egm_studio.gui.widgets.layouts import FLUSH, stacked, vbox
from egm_studio.gui.widgets.plain_text import message_label

if TYPE_CHECKING:
    from egm_studio.gui.views.view import View

# These need the engine, so they are added after the window has painted and a worker has loaded it.
_VIEWS = {
    "Learn": "views.learn.view:LearnView",
    "Match": "views.match.view:MatchView",
    "Evaluate": "views.evaluate.view:EvaluateView",
    "Diagnose": "views.diagnose.view:DiagnoseView",
    "Overview": "views.overview.view:OverviewView",
    "Where nodes land": "views.landing.view:LandingView",
    "Photos": "views.photos.view:PhotosView",
    "Classroom": "views.classroom.view:ClassroomView",
}
_PARTS = {
    "node": "views.node.view:add_node_panel",
    "exports": "files.exports:Exports",
    "help": "lessons.help:add_help",
    "hover": "lessons.hover_help:HoverHelp",
    "pointers": "canvas.key_pointer:add_key_pointers",
}
_HEAD_START_SECONDS = 1.5
_STEP_MS, _WAITING_MS = 1, 20


class MainWindow(QMainWindow):
    """`completed` is emitted once every view and menu is in place."""

    completed = Signal()

    def __init__(self, remembers_layout: bool = True) -> None:
        super().__init__()
        self._remembers_layout = remembers_layout
        self.setWindowIcon(application_icon())
        self.state = state = State(self)
        self.menus = menus = Menus(self)
        self.views: dict[str, View] = {}
        self.captions: list[ViewCaption] = []
        self.parts: dict[str, object] = {}
        self.is_complete = self._closed = False
        self._building = self._build()
        self._pages = {name: stacked(message_label("Starting…")) for name in _VIEWS}
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.messages = MessageBar(state)
        self.setCentralWidget(centre := QWidget())
        self.middle = vbox(self.messages, (self.tabs, 1), on=centre, margins=FLUSH, spacing=0)
        self.documents = Documents(self, state, menus)
        self._add_editing()
        self._add_tabs()
        self.people, self.method = PeoplePanel(state), MethodPanel(state)
        self.side = QTabWidget(documentMode=True)
        self.side.addTab(self.method, "Method")
        self.docks = [
            self._dock("People", self.people, Qt.DockWidgetArea.LeftDockWidgetArea),
            self._dock("Method and node", self.side, Qt.DockWidgetArea.RightDockWidgetArea),
        ]
        self.docks[1].setTitleBarWidget(QWidget())
        self.appearance = Appearance(self, state, menus, self.docks)
        for bar in (self.menuBar(), self.tabs.tabBar(), self.status):
            bar.setProperty("chrome", True)
        self.resize(1280, 720)
        for key, restore in (("geometry", self.restoreGeometry), ("layout", self.restoreState)):
            saved = QSettings().value(f"window/{key}")
            if remembers_layout and isinstance(saved, QByteArray):
                restore(saved)
        self.people.list.setFocus()

    def start(self) -> None:
        """Load the views. Call it once the window has painted."""
        self.state.runner.submit(
            "start", _import_engine, self._add_next, None, self.state.refused.emit
        )

    def cancel(self) -> None:
        """Stop all computing. What was outdated stays dimmed, and can be computed again."""
        state, was_loading = self.state, self.state.runner.is_busy("load")
        state.runner.cancel(sparing=("start", "save"))
        if not state.study:
            state.refused.emit("Cancelled. Open some photos, or the sample, from the File menu.")
        elif was_loading:
            state.refresh()
        else:
            state.notify(
                "Cancelled. What is dimmed is outdated.", "Recompute", state.refresh, "edit"
            )

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._closed and not self.documents.may_close():
            event.ignore()
            return
        self._closed = True
        self.appearance.present(False)
        if self._remembers_layout:
            self.appearance.suit_view("Learn")  # The next start is there.
            QSettings().setValue("window/geometry", self.saveGeometry())
            QSettings().setValue("window/layout", self.saveState())
        self.state.runner.shutdown()

    def _add_editing(self) -> None:
        history, add = self.state.history, self.menus.add
        undo = add("Edit", "Undo", history.undo, QKeySequence.StandardKey.Undo, "undo")
        redo = add("Edit", "Redo", history.redo, "Ctrl+Shift+Z", "redo")
        redo.setShortcuts([redo.shortcut(), QKeySequence("Ctrl+Y")])
        for action, verb, possible, described in (
            (undo, "Undo", history.canUndoChanged, history.undoTextChanged),
            (redo, "Redo", history.canRedoChanged, history.redoTextChanged),
        ):
            action.setEnabled(False)
            possible.connect(action.setEnabled)
            described.connect(lambda text, a=action, v=verb: a.setText(f"{v} {text}".strip()))
        self.menus["Edit"].addSeparator()
        add("Edit", "Recompute", self.state.refresh, "F5", "refresh")
        cancel = add("Edit", "Cancel", self.cancel, "Ctrl+.", "close-circle-outline")
        self.status = StatusBar(self.state, cancel)
        self.setStatusBar(self.status)
        add("Edit", "Deselect node", self._escape, "Esc")
        self.menus["Edit"].addSeparator()

    def _escape(self) -> None:
        if self.state.selection.node is None:
            self.appearance.present(False)
        self.state.select(node=None)

    def _next_pane(self) -> None:
        """Tab alone would have to pass every control on the way."""
        starts: dict[QWidget, QWidget] = {
            self.people: self.people.list,
            self.tabs: self.tabs.tabBar(),
        }
        starts[self.side] = self.side.tabBar()
        panes = [pane for pane, start in starts.items() if start.isVisible()]
        at = next((n for n, pane in enumerate(panes) if pane.isAncestorOf(self.focusWidget())), -1)
        if panes:
            starts[panes[(at + 1) % len(panes)]].setFocus(Qt.FocusReason.TabFocusReason)

    def _add_tabs(self) -> None:
        for number, name in enumerate(_VIEWS, 1):
            column = vbox((self._pages[name], 1), on=(tab := QWidget()), margins=FLUSH, spacing=0)
            if name in CAPTIONS:
                self.captions.append(ViewCaption(self.state, name))
                column.insertWidget(0, self.captions[-1])
            self.tabs.addTab(tab, name)
            self.menus.add("View", name, partial(self.state.select, view=name), f"Ctrl+{number}")
        self.tabs.currentChanged.connect(lambda tab: self.state.select(view=list(_VIEWS)[tab]))
        self.state.selected.connect(self._show_view)
        self.menus["View"].addSeparator()
        self.menus.add("View", "Next person", lambda: self.people.step(1), "Ctrl+Down")
        self.menus.add("View", "Previous person", lambda: self.people.step(-1), "Ctrl+Up")
        self.menus.add("View", "Find a person", lambda: self.people.filter.setFocus(), "Ctrl+F")
        self.menus.add("View", "Next panel", self._next_pane, "F6")
        self.menus["View"].addSeparator()

    def _show_view(self) -> None:
        if self.state.selection.view in _VIEWS:
            self.tabs.setCurrentIndex(list(_VIEWS).index(self.state.selection.view))

    def _dock(self, title: str, widget: QWidget, area: Qt.DockWidgetArea) -> QDockWidget:
        dock = QDockWidget(title, self)
        dock.setObjectName(title)
        dock.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
        dock.setWidget(widget)
        self.addDockWidget(area, dock)
        return dock

    def _add_next(self, _: object = None) -> None:
        """Take one step in each turn of the event loop, so that the window keeps moving."""
        if not self._closed and (pause := next(self._building, 0)):
            QTimer.singleShot(pause, self, self._add_next)

    def _build(self) -> Iterator[int]:
        """Yields the milliseconds until its next step."""
        for name, path in _VIEWS.items():
            make = _imported(path)
            yield _STEP_MS
            self.views[name] = view = make(self.state, self.menus)
            if self.state.problem:
                view.show_problem(self.state.problem)
            yield _STEP_MS
            self._pages[name].setCurrentIndex(self._pages[name].addWidget(view))
            yield _STEP_MS
            # Building the other views would take the GIL from the first graph.
            due = time.monotonic() + _HEAD_START_SECONDS
            while view.isVisible() and view.is_busy and time.monotonic() < due:
                yield _WAITING_MS
        for name, path in _PARTS.items():
            add = _imported(path)
            yield _STEP_MS
            self.parts[name] = add(self)
            yield _STEP_MS
        self.is_complete = True
        self.completed.emit()


def _imported(path: str) -> Any:
    module, name = path.split(":")
    return getattr(import_module(f"egm_studio.gui.{module}"), name)


def _import_engine() -> None:
    """The slow imports behind the views. PySide crashes if a worker imports modules that use Qt."""
    for module in iter_modules([str(Path(__file__).parents[2] / "figures")]):
        import_module(f"egm_studio.figures.{module.name}")
    import_module("egm_studio.export.registry")
