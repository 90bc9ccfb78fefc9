"""The Learn view: two graphs on a face, the timeline of the learning, and E_g(r)."""

import time
from collections.abc import Callable, Generator
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import QListView, QToolBar, QVBoxLayout

from egm_studio.drawing.scene import Figure
from egm_studio.errors import InputError
from egm_studio.faces.records import Role
from egm_studio.figures.energy import energy_plot
from egm_studio.figures.faces import clearest
from egm_studio.figures.learning import LearningScenes, learning_scenes
from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.shell.menus import Menus, menu_button, tool_button
from egm_studio.gui.shell.state import Selection, State
from egm_studio.gui.views.image_chooser import ImageChooser
from egm_studio.gui.views.learn.arrangement import Arrangement
from egm_studio.gui.views.learn.display_options import DisplayOptions
from egm_studio.gui.views.learn.editing import Editing
from egm_studio.gui.views.learn.face_canvas import FaceCanvas
from egm_studio.gui.views.learn.timeline import Timeline
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.plain_text import plain_label
from egm_studio.study.learned import Learned
from egm_studio.study.study import Study

_PROGRESS_SECONDS = 0.15  # Drawing every step would take longer than most learning does.
_TOOLBAR_MENUS = {
    "Forbid": ("cancel", "Keep nodes out of a ready-made region"),
    "What if": ("glasses", "Draw on images, in memory only, to see what the learner makes of it"),
    "Map": ("gradient-vertical", "Show discriminant power or stability over the whole face"),
    "Beside": ("compare", "Which graph the left face shows: this run's start, or another run's"),
}


class LearnView(View):
    """`scenes` is what is on screen, or None while that is outdated."""

    name = "Learn"
    follows = ("person", "image")

    def __init__(self, state: State, menus: Menus) -> None:
        super().__init__(state, menus)
        self.scenes: LearningScenes | None = None
        self._keyed: list[QAction] = []
        self.timeline = Timeline(self._add)
        menus["Learn"].addSeparator()
        self.options = DisplayOptions(self, self._add)
        menus["Learn/Map"].insertSeparator(self.options.per_pixel)
        menus["Learn"].addSeparator()
        tip = "Choose someone else to see the graphs matched onto an impostor"
        order: tuple[Role | None, ...] = ("train", "eval", "test", None)
        self.images = ImageChooser(state, "Show on images of", tip, order, across=5)
        self.images.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.images.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.editing = Editing(state, self._add, lambda: self.images.chosen)
        self.images.list.addActions(self.editing.image_actions)
        self.beside, self.face = FaceCanvas(state, self.editing), FaceCanvas(state, self.editing)
        self.face.link_to(self.beside)
        self.energy = PanelView(zoomable=False)
        self.notes = plain_label(role="warning", wrap=True)
        self.notes.setContentsMargins(10, 4, 10, 0)
        self.notes.hide()
        self._lay_out()
        self.show_problem("Learning the first graph…")

        self.timeline.moved.connect(self._follow_timeline)
        self.energy.rule_dragged.connect(self._go_to_iteration)
        self.energy.clicked.connect(lambda x, y: self._go_to_iteration(x))
        self.options.changed.connect(self.recompute)
        state.duplicated.connect(lambda original: self.options.choose(beside=original))
        state.began.connect(self.options.forget_run)

    def refresh(self, study: Study) -> None:
        person, image = self.state.selection.person, self.state.selection.image
        assert person
        self._offer_tools(study.settings.model == "graph")
        self.options.offer_runs(study, self.menus["Learn/Beside"])
        display = replace(self.options.display, image=image if isinstance(image, str) else None)
        own = self.editing.training() or [photo.path for photo in study.people[person]]
        self.images.show_image(study, display.image or clearest(study, own))
        if study.settings.model != "graph":
            whole = f"The model {study.settings.model} compares whole faces and has no graph"
            self.show_problem(f"{whole}: see Match or Evaluate.")
            return

        def learn() -> Generator[Learned, None, LearningScenes]:
            due = time.monotonic() + _PROGRESS_SECONDS
            for learned in study.learning(person):
                if time.monotonic() > due:
                    due = time.monotonic() + _PROGRESS_SECONDS
                    yield learned
            try:
                return learning_scenes(study, learned, display)
            except InputError as error:  # A missing map or photo must not hide the graph.
                noted = replace(learned, notes=(*learned.notes, f"{error}."))
                return learning_scenes(study, noted, replace(display, map=None, on_photo=False))

        self.run(learn, self._show_scenes, self._show_progress)

    def show_selection(self, before: Selection) -> None:
        if not (scenes := self.scenes):
            return
        display = self.options.display
        is_current = scenes.before is None
        self.beside.show_graph(scenes.beside, is_current, is_current and not display.on_photo)
        self.face.show_graph(scenes.steps[self.step], True, not display.on_photo)
        self.energy.show_panel(energy_plot(scenes.learned, self.step, scenes.before))
        self.timeline.show_step(self.step, len(scenes.steps), scenes.description(self.step))
        for action in self.editing.node_actions:
            action.setEnabled(self.state.selection.node is not None)

    def show_outdated(self) -> None:
        self.scenes = self.editing.learned = None
        self.timeline.pause()
        for canvas in (self.beside, self.face, self.energy):
            canvas.set_outdated()

    def show_problem(self, message: str) -> None:
        self.show_outdated()
        self.beside.hide()
        self.face.show_message(message)
        self.face.graph = self.beside.graph = None
        self.energy.show_message("")
        self.timeline.show_step(0, 0, "")
        self.notes.hide()

    def figure(self) -> Figure | None:
        return self.scenes.figure(self.state.selection.step and self.step) if self.scenes else None

    @property
    def step(self) -> int:
        """The number of the step on screen."""
        last, step = len(self.scenes.steps) - 1 if self.scenes else 0, self.state.selection.step
        return last if step is None else min(step, last)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        for action in self._keyed:
            action.setShortcutContext(Qt.ShortcutContext.WindowShortcut)

    def hideEvent(self, event: QHideEvent) -> None:
        for action in self._keyed:  # Other views need the arrow keys and letters.
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)

    def _add(
        self,
        text: str,
        run: Callable[..., object],
        keys: str = "",
        icon: str = "",
        tip: str = "",
        checkable: bool = False,
        submenu: str = "",
    ) -> QAction:
        menu = f"Learn/{submenu}" if submenu else "Learn"
        action = self.add_action(
            menu, text, run, shortcut=keys, icon=icon, tip=tip, checkable=checkable
        )
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._keyed.append(action)
        return action

    def _lay_out(self) -> None:
        faces = Arrangement([self.beside, self.face], self.timeline, self.images, self.energy)
        self.toolbar = self._toolbar()
        column = QVBoxLayout(self)
        column.addWidget(self.toolbar)
        column.addWidget(self.notes)
        column.addWidget(faces, 1)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)

    def _offer_tools(self, has_graph: bool) -> None:
        """The images' roles and drawings matter to every method, and all else only to graphs."""
        if has_graph != self.toolbar.isEnabled():
            self.editing.tools["select"].trigger()
            self.toolbar.setEnabled(has_graph)
            for action in self._keyed:
                action.setEnabled(has_graph or action in self.editing.image_actions)

    def _toolbar(self) -> QToolBar:
        bar = QToolBar()
        for action in self.editing.tools.values():
            bar.addWidget(tool_button(action))
        bar.addSeparator()
        for action in self.editing.node_actions:
            bar.addWidget(tool_button(action))
        bar.addSeparator()
        for name, (picture, tip) in _TOOLBAR_MENUS.items():
            bar.addWidget(menu_button(name, picture, tip, self.menus[f"Learn/{name}"]))
        bar.addWidget(tool_button(self.options.on_photo))
        return bar

    def _show_progress(self, learned: Learned) -> None:
        self.energy.show_panel(energy_plot(learned))

    def _show_scenes(self, scenes: LearningScenes) -> None:
        self.scenes, self.editing.learned = scenes, scenes.learned
        self.notes.setText(" ".join(scenes.learned.notes))
        self.notes.setVisible(bool(scenes.learned.notes))
        self.beside.show()
        self.face.keep_room_for(scenes.each_legend())
        self.show_selection(self.state.selection)

    def _follow_timeline(self) -> None:
        if self.scenes:
            step = self.timeline.frame
            self.state.select(step=None if step == len(self.scenes.steps) - 1 else step)

    def _go_to_iteration(self, iteration: float) -> None:
        self.timeline.go(round(2 * iteration))
