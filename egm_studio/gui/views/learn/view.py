"""The Learn view: a person's graph on their face, and how it was learned, acted out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QListView, QListWidget, QToolBar

from egm_studio.drawing.scene import Figure
from egm_studio.faces.records import Role
from egm_studio.figures.energy import energy_plot
from egm_studio.figures.faces import clearest
from egm_studio.figures.learning import LearningScenes
from egm_studio.figures.learning_play import LearningPlay
from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.shell.menus import Menus, menu_button, tool_button
from egm_studio.gui.shell.state import Selection, State
from egm_studio.gui.views.learn.display_options import DisplayOptions
from egm_studio.gui.views.learn.editing import Editing
from egm_studio.gui.views.learn.face_canvas import FaceCanvas
from egm_studio.gui.views.learn.work import learn, prepare_neighbours
from egm_studio.gui.views.playing.arrangement import Arrangement
from egm_studio.gui.views.playing.graph_view import GraphView
from egm_studio.gui.views.playing.image_chooser import ImageChooser
from egm_studio.gui.widgets.layouts import FLUSH, vbox
from egm_studio.gui.widgets.plain_text import Notes
from egm_studio.gui.widgets.readout import Readout
from egm_studio.study.learned import Learned
from egm_studio.study.study import Study

_TOOLBAR_MENUS = {
    "Forbid": ("cancel", "Keep nodes out of a ready-made region"),
    "What if": ("glasses", "Draw on photos, in memory only, to see what the learner makes of it"),
    "Map": ("gradient-vertical", "Show discriminant power or stability over the whole face"),
    "Beside": ("compare", "Which graph the second face shows: this run's start, or another run's"),
}


class LearnView(GraphView):
    """`scenes` is what is on screen and `play` acts it out. Both are None while outdated."""

    name = "Learn"
    follows = ("person", "image")

    def __init__(self, state: State, menus: Menus) -> None:
        super().__init__(state, menus)
        self.scenes: LearningScenes | None = None
        self.play: LearningPlay | None = None
        tip = "Take one node at a time, beside the paper's steps"
        self.slow_motion = self.add_keyed("Slow motion", self._slow_down, "S", "snail", tip, True)
        menus["Learn"].addSeparator()
        self.options = DisplayOptions(self, self.add_keyed)
        menus["Learn/Map"].insertSeparator(self.options.per_pixel)
        menus["Learn"].addSeparator()
        tip = "Choose someone else to see the graphs matched onto an impostor"
        order: tuple[Role | None, ...] = ("train", "eval", "test", None)
        self.images = ImageChooser(state, "Photos of", tip, order, across=3)
        self.images.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.images.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.editing = Editing(state, self.add_keyed, lambda: self.images.chosen)
        self.images.list.addActions(self.editing.image_actions)
        self.beside, self.face = FaceCanvas(state, self.editing), FaceCanvas(state, self.editing)
        self.face.link_to(self.beside)
        self.energy, self.strip = PanelView(zoomable=False), PanelView(zoomable=False)
        self.paper_steps, self.words = PaperSteps(), Readout(lines=2)
        self._plotted: int | None = None
        self.notes = Notes(margins=(10, 4, 10, 0))
        self._lay_out()
        self.show_problem("Reading the photos, then learning the first graph…")

        self.player.moved.connect(self._follow_player)
        self.options.faded.connect(self._fade_map)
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

        def finish(scenes: LearningScenes) -> None:
            self._show_scenes(scenes)
            self.state.runner.when_idle(partial(prepare_neighbours, study, person))

        self.run(partial(learn, study, person, display), finish, self._show_progress)

    def show_selection(self, before: Selection) -> None:
        if not (scenes := self.scenes) or not self.play:
            return
        script, is_current = self.play.script, scenes.before is None
        if script.beats[self.player.frame].step != self.step:
            self.player.set_beats(script.seconds, script.last_beat_of(self.step))
        if before.step == self.state.selection.step or before.node != self.state.selection.node:
            editable = is_current and not self.options.display.on_photo
            self.beside.show_graph(scenes.beside, is_current, editable)
            for action in self.editing.node_actions:
                action.setEnabled(self.state.selection.node is not None)
        self._draw()

    def nodes_in_order(self) -> list[int]:
        if not (self.scenes and self.face.graph):
            return []
        nodes = self.face.graph.nodes
        return nodes[np.argsort(-self.scenes.learned.power[nodes], kind="stable")].tolist()

    def nudge(self, direction: np.ndarray) -> None:
        self.editing.nudge(direction)

    def show_outdated(self) -> None:
        self.scenes = self.play = self.editing.learned = self._plotted = None
        self.player.pause()
        for canvas in (self.beside, self.face, self.energy, self.strip):
            canvas.set_outdated()

    def show_problem(self, message: str) -> None:
        self.show_outdated()
        self.beside.hide()
        self.face.show_message(message)
        self.face.graph = self.beside.graph = None
        self.energy.show_message("")
        self.player.set_beats(())
        self.words.setText("")
        self._show_parts(acting=False, slow=False)
        self.notes.hide()

    def figure(self) -> Figure | None:
        if not (self.scenes and self.play):
            return None
        if self.play.is_over(self.player.position):
            return self.scenes.figure()
        return replace(self.play.animation().figure_at(self.player.position), title="")

    def bookmark(self) -> Callable[[], None]:
        display, tool, slow = self.options.display, self.editing.tool, self.slow_motion.isChecked()

        def go_back() -> None:
            self.options.choose(**vars(display))
            self.editing.tool = tool
            self.editing.tools[tool].setChecked(True)
            self.slow_motion.setChecked(slow)

        return go_back

    @property
    def step(self) -> int:
        """The number of the step on screen."""
        last, step = len(self.scenes.steps) - 1 if self.scenes else 0, self.state.selection.step
        return last if step is None else min(step, last)

    def _lay_out(self) -> None:
        plots = self.paper_steps, self.strip, self.energy
        self._arrangement = Arrangement(self.face, self.beside, self.images, plots)
        self.toolbar, slow = self._toolbar(), tool_button(self.slow_motion, with_text=True)
        self.player.row.addWidget(slow)
        for part in ("face", "beside", "images", "energy", "strip", "paper_steps", "words"):
            getattr(self, part).setObjectName(f"learn.{part}")
        slow.setObjectName("learn.slow_motion")
        words = vbox(self.words, margins=(10, 6, 10, 0))
        parts = self.toolbar, words, self.notes, (self._arrangement, 1), self.player
        vbox(*parts, on=self, margins=FLUSH, spacing=0)

    def _offer_tools(self, has_graph: bool) -> None:
        """The images' roles and drawings matter to every method, and all else only to graphs."""
        if has_graph != self.toolbar.isEnabled():
            self.editing.tools["select"].trigger()
            self.toolbar.setEnabled(has_graph)
            for action in self.keyed:
                action.setEnabled(has_graph or action in self.editing.image_actions)

    def _toolbar(self) -> QToolBar:
        bar = QToolBar()
        for tool, action in self.editing.tools.items():
            bar.addWidget(button := tool_button(action))
            button.setObjectName(f"learn.{tool}_tool")
        bar.addSeparator()
        for name, (picture, tip) in _TOOLBAR_MENUS.items():
            bar.addWidget(button := menu_button(name, picture, tip, self.menus[f"Learn/{name}"]))
            part = "compare" if name == "Beside" else name.lower().replace(" ", "_")
            button.setObjectName(f"learn.{part}")
            if name == "Map":
                self._opacity: QAction = bar.addWidget(self.options.opacity)
                self._opacity.setVisible(False)
        bar.addWidget(tool_button(self.options.on_photo))
        for action in self.editing.node_actions:  # They appear once a node is selected.
            action.enabledChanged.connect(bar.addWidget(tool_button(action)).setVisible)
            action.setEnabled(False)
        return bar

    def _show_progress(self, so_far: Learned | LearningScenes) -> None:
        if isinstance(so_far, Learned):
            self.energy.show_panel(energy_plot(so_far))
        else:
            self._show_scenes(so_far)

    def _show_scenes(self, scenes: LearningScenes) -> None:
        self.scenes, self.editing.learned, self._plotted = scenes, scenes.learned, None
        self.notes.show_notes(scenes.learned.notes)
        self.beside.show()
        self._opacity.setVisible(bool(scenes.display.map))
        self._arrangement.set_equals(scenes.display.beside != "rectangle")
        self.face.keep_room_for([*scenes.each_legend(), scenes.steps[0].panel])
        self.slow_motion.setEnabled(scenes.settings.graph == "learned")
        self._fade_map()

    def _fade_map(self) -> None:
        if self.scenes:
            self.scenes = self.scenes.with_opacity(self.options.display.opacity)
            self._stage()

    def _stage(self) -> None:
        if self.scenes:
            self.play = LearningPlay(self.scenes, self.slow_motion.isChecked())
            self.paper_steps.show_steps(self.play.steps)
            self.player.set_beats(
                self.play.script.seconds, self.play.script.last_beat_of(self.step)
            )
            self.show_selection(self.state.selection)

    def _slow_down(self, slow: bool) -> None:
        """A finished learning has nothing left to watch, so slow motion begins it again."""
        self._stage()
        if slow and self.state.selection.step is None:
            self.player.go(0)

    def _draw(self) -> None:
        assert self.play and self.scenes
        play, position, step = self.play, self.player.position, self.step
        slow, acting = play.script.is_slow, not play.is_over(position)
        self._show_parts(acting or slow, slow)
        self.face.show_graph(play.face(position), True, not self.options.display.on_photo)
        self.words.setText(play.words(position))
        if acting or slow:
            self.strip.show_panel(play.strip(position))
            self.paper_steps.light(play.script.beats[self.player.frame].lit)
        if step != self._plotted:
            self._plotted = step
            self.energy.show_panel(energy_plot(self.scenes.learned, step, self.scenes.before))

    def _show_parts(self, acting: bool, slow: bool) -> None:
        shown = {self._arrangement.top: not acting, self.strip: acting}
        shown |= {self.paper_steps: slow, self.energy: not slow}
        # Showing lays out at once, so hiding comes first. Any touch of a layout repaints it all.
        for part in sorted(shown, key=shown.__getitem__):
            if part.isVisibleTo(self) != shown[part]:
                part.setVisible(shown[part])

    def _follow_player(self) -> None:
        if self.play and self.scenes:
            step = self.play.script.beats[self.player.frame].step
            if step == self.step:
                self._draw()
            else:
                self.state.select(step=None if step == len(self.scenes.steps) - 1 else step)

    def _go_to_iteration(self, iteration: float) -> None:
        if self.play:
            self.player.go(self.play.script.last_beat_of(round(2 * iteration)))


class PaperSteps(QListWidget):
    """The paper's steps beside the slow motion, with the current one lit."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The paper's steps")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setViewportMargins(10, 6, 6, 0)
        self.setWordWrap(True)

    def show_steps(self, steps: list[str]) -> None:
        self.clear()
        self.addItems(steps)

    def light(self, number: int) -> None:
        """The paper counts its steps from 1."""
        self.setCurrentRow(number - 1)
