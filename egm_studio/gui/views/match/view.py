"""The Match view: one claim, taken apart."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QHBoxLayout

from egm_studio.analysis.explanation import Explanation, Judgement, explain, hardest_probe, judge
from egm_studio.drawing.scene import Figure
from egm_studio.engine.samples import FACE_HEIGHT, FACE_WIDTH
from egm_studio.figures.match_modes import (
    EYE,
    ClaimDisplay,
    JetsDisplay,
    Mode,
    NodesDisplay,
    Pointer,
    display_of,
)
from egm_studio.figures.matching_play import JUDGED, PLACED, Posture
from egm_studio.gui.canvas.panel_view import Drag
from egm_studio.gui.shell.menus import Menus, tool_button
from egm_studio.gui.shell.state import Selection, State
from egm_studio.gui.views.match.panels import ClaimPanels, Pickers, grab
from egm_studio.gui.views.match.verdict import VerdictBar
from egm_studio.gui.views.playing.graph_view import GraphView
from egm_studio.gui.widgets.dialogs import ask_file
from egm_studio.gui.widgets.layouts import hbox, vbox
from egm_studio.study.study import Study

_MODES: dict[Mode, tuple[str, str, str]] = {
    "match": ("Matching", "graph-outline", "Place, slide, relax: play it, or drag the graph"),
    "annealing": ("Annealing", "thermometer", "Simulated annealing beside the exact minimum"),
    "jets": ("Jets", "layers-triple-outline", "The planes, and the jet under the cursor"),
}


class MatchView(GraphView):
    """Lessons drive it through `set_mode`, `point_at` and `show_frame`.

    `hand` is the graph as the user has dragged it, until the matcher has finished from there.
    """

    name = "Match"
    follows = ("person", "image", "altered")

    def __init__(self, state: State, menus: Menus) -> None:
        super().__init__(state, menus)
        self.mode: Mode = "match"
        self.claim: Explanation | None = None
        self.verdict: Judgement | None = None
        self._display: ClaimDisplay | None = None
        self._hovered: int | None = None
        self.pixel = EYE
        self.hand: Posture | None = None
        self._frames: dict[Mode, int] = {}
        self._mode_actions: dict[Mode, QAction] = {}
        tools = self._add_tools()
        self.summary, self.pickers = VerdictBar(), Pickers(state)
        self.panels = ClaimPanels(self.pickers)
        self.panels.right.claim_drag = self._grab
        self.summary.setObjectName("match.verdict")
        self.pickers.setObjectName("match.photos")
        parts = tools, self.summary, (self.panels, 1), self.player
        vbox(*parts, on=self, margins=(0, 4, 0, 2), spacing=2)
        self.player.moved.connect(self._follow_player)
        self.pickers.reference_chosen.connect(self._prepare)
        for place, view in enumerate(self.panels.views):
            view.hovered.connect(partial(self._hover, place))
            view.clicked.connect(partial(self._click, place))
            view.left.connect(partial(self._highlight, None))

    @property
    def reference(self) -> int | None:
        """The index of the reference that the user has chosen, or None for the nearest."""
        chosen = self.pickers.reference.currentIndex()
        return chosen - 1 if self.claim and chosen > 0 else None

    def set_mode(self, mode: Mode) -> None:
        """A method that has no graph stays in the first mode."""
        mode = mode if self._has_graph else "match"
        self._mode_actions[mode].setChecked(True)
        if mode != self.mode:
            self.mode = mode
            self.on_photos.setEnabled(mode != "jets")
            if self.claim and self.verdict:
                self.summary.show_claim(self.claim, self.verdict, mode == "match")
            self._prepare()

    def point_at(self, x: float, y: float) -> None:
        """Put the jet explorer's cursor at a point of the face, as if that were 92x112."""
        self.pixel = x, y
        self._draw()

    def show_frame(self, frame: int) -> None:
        """Show a beat of the match, a round of annealing or a plane of the jets, by the mode."""
        self._frames[self.mode] = frame
        if self._display:
            self.player.go(frame)

    def nodes_in_order(self) -> list[int]:
        if not isinstance(self._display, NodesDisplay):
            return []
        scene = self._display.scene
        return scene.graph.sites[np.argsort(scene.graph.costs[scene.reference])].tolist()

    def nudge(self, direction: np.ndarray) -> None:
        """With no node selected, the whole graph moves. Among the jets, the cursor does."""
        if isinstance(self._display, JetsDisplay):
            self.point_at(*np.clip(self.pixel + direction, 0, (FACE_WIDTH, FACE_HEIGHT)))
        elif isinstance(self._display, NodesDisplay):
            play = self._display.play
            node = play.scene.graph.index_of(self.state.selection.node)
            self._hold(play.posture(self.player.position, self.hand).moved(node, direction), node)

    def refresh(self, study: Study) -> None:
        person, image = self.state.selection.person, self.state.selection.image
        assert person
        self._offer_modes()
        self.pickers.show_image(study, image)
        self.run(
            partial(explain, study, person, self.state.selection.altered or image), self._show_claim
        )

    def show_selection(self, before: Selection) -> None:
        if before.node != self.state.selection.node:
            self._hovered = None
            self._draw()

    def show_outdated(self) -> None:
        self.claim = self.verdict = None
        self.summary.setEnabled(False)
        self._dim()
        self._offer_modes()

    def show_problem(self, message: str) -> None:
        self._dim()
        self.panels.show_contents([None, message])
        self.player.set_beats(())
        if not self.claim:
            self.summary.clear()

    def figure(self) -> Figure | None:
        return self.panels.figure(self.summary.headline.text()) if self._display else None

    def bookmark(self) -> Callable[[], None]:
        mode, frames, pixel = self.mode, dict(self._frames), self.pixel
        on_photos, reference = self.on_photos.isChecked(), self.pickers.chosen_reference

        def go_back() -> None:
            self.set_mode(mode)
            self._frames, self.pixel = frames, pixel
            self.on_photos.setChecked(on_photos)
            self.pickers.choose_reference(reference)

        return go_back

    @property
    def _has_graph(self) -> bool:
        return not self.state.study or self.state.study.settings.model == "graph"

    def _offer_modes(self) -> None:
        for action in (self._mode_actions["annealing"], self._mode_actions["jets"]):
            action.setEnabled(self._has_graph)
        self.set_mode(self.mode)

    def _add_tools(self) -> QHBoxLayout:
        add, group = partial(self.add_action, "Match"), QActionGroup(self)
        row = hbox(margins=(6, 0, 6, 0), spacing=2)
        for number, (mode, (text, icon, tip)) in enumerate(_MODES.items(), 1):
            self._mode_actions[mode] = action = add(
                text, lambda _, mode=mode: self.set_mode(mode),
                shortcut=f"Alt+{number}", icon=icon, tip=tip, checkable=True,
            )  # fmt: skip
            row.addWidget(button := tool_button(group.addAction(action), with_text=True))
            button.setObjectName(f"match.{mode}_mode")
        self._mode_actions[self.mode].setChecked(True)
        self.on_photos = add(
            "Match on the original photos", lambda _: self._prepare(),
            icon="image-outline", checkable=True,
        )  # fmt: skip
        self.menus["Match"].addSeparator()
        row.addStretch()
        for text, genuine, keys, icon, tip in (
            ("Closest impostor", False, "Ctrl+I", "incognito", "impostor with the highest"),
            ("Hardest genuine", True, "Ctrl+G", "account-question", "own photo with the lowest"),
        ):
            tip = f"Match the evaluation set's {tip} score"
            action = add(text, partial(self._find, genuine), shortcut=keys, icon=icon, tip=tip)
            row.addWidget(button := tool_button(action, with_text=True))
            button.setObjectName(f"match.{text.lower().replace(' ', '_')}")
        row.addWidget(
            tool_button(add("Match a photo file…", self._ask, icon="folder-open-outline"))
        )
        row.addWidget(tool_button(self.on_photos))
        return row

    def _find(self, genuine: bool) -> None:
        study, person = self.state.shown, self.state.selection.person
        if study and person and self.state.is_ready:
            self.run(
                partial(hardest_probe, study, person, genuine),
                lambda path: self.state.select(image=path),
                on_error=self.state.notify,
                part="find",
            )

    def _ask(self) -> None:
        if file := ask_file(self, "Match a photo"):
            self.state.select(image=file)

    def _show_claim(self, claim: Explanation) -> None:
        self.claim = claim
        self.pickers.show_references(claim.client.references)
        self.pickers.show_image(claim.study, claim.file or claim.probe.photo.path)
        self.summary.show_claim(claim, None, ringed=False)
        self._prepare()
        self.run(partial(judge, claim), self._show_verdict, None, self.summary.fail, "verdict")

    def _show_verdict(self, verdict: Judgement) -> None:
        assert self.claim
        self.verdict = verdict
        self.summary.show_claim(self.claim, verdict, self.mode == "match")
        if self.mode == "match":
            self._prepare(dim=False)

    def _prepare(self, dim: bool = True) -> None:
        if not (claim := self.claim):
            return
        if dim:
            self._dim()
        reference = claim.nearest if self.reference is None else self.reference
        choices = self.mode, claim, self.verdict, reference, self.on_photos.isChecked()
        self.run(partial(display_of, *choices), self._show_display, part="display")

    def _show_display(self, display: ClaimDisplay) -> None:
        """The verdict's arrival brings a new display of the same match, which plays on."""
        is_new, self._display = self._display is None, display
        if is_new:
            frame = self._frames.get(self.mode, display.first_frame)
            self.player.set_beats(display.seconds, frame, smooth=self.mode == "match")
        self._draw()

    def _dim(self) -> None:
        if self.hand:
            self._frames.pop("match", None)
        self._display = self._hovered = self.hand = None
        self.player.pause()
        self.player.setEnabled(False)
        self.panels.set_outdated()

    def _draw(self) -> None:
        if display := self._display:
            site = self.state.selection.node if self._hovered is None else self._hovered
            pointer = Pointer(site, self.pixel, self.player.position, self.hand)
            self.panels.show_contents(display.contents(pointer))
            self.summary.narrate(display.words(pointer))

    def _follow_player(self) -> None:
        if self._display:
            self._frames[self.mode] = self.player.frame
            if not PLACED <= self.player.frame < JUDGED:
                self.hand = None
            self._draw()

    def _grab(self, x: float, y: float) -> Drag | None:
        if not isinstance(self._display, NodesDisplay) or not self.player.frame:
            return None
        play = self._display.play
        posture = play.posture(self.player.position, self.hand)
        return grab(self.panels.right, play, posture, (x, y), self._hold)

    def _hold(self, posture: Posture, node: int | None) -> None:
        if isinstance(self._display, NodesDisplay):
            sites, was_placed = self._display.scene.graph.sites, self.player.position == PLACED
            self.hand, self._hovered = posture, None if node is None else int(sites[node])
            if was_placed:
                self._draw()
            else:
                self.player.go(PLACED)

    def _site_at(self, place: int, x: float, y: float) -> int | None:
        display, view = self._display, self.panels.views[place]
        if not isinstance(display, NodesDisplay) or view is self.panels.bottom_plot:
            return None
        scene, points = display.scene, display.scene.points[place]
        if self.player.frame < JUDGED and view is not self.panels.left:
            if view is self.panels.top_plot:
                return None
            offsets = display.play.posture(self.player.position, self.hand).offsets
            points = scene.backdrops[1].place(scene.graph.nodes + offsets)
        node = view.nearest(points, x, y, ems=0.7)
        return None if node is None else int(scene.graph.sites[node])

    def _hover(self, place: int, x: float, y: float) -> None:
        if not isinstance(self._display, JetsDisplay):
            self._highlight(self._site_at(place, x, y))
        elif self.claim and self.panels.views[place] is not self.panels.bottom_plot:
            scale = self.claim.fold.settings.face_scale
            self.point_at(x / scale, y / scale)

    def _highlight(self, site: int | None) -> None:
        if site != self._hovered:
            self._hovered = site
            self._draw()

    def _click(self, place: int, x: float, y: float) -> None:
        if (site := self._site_at(place, x, y)) is not None:
            self.state.select(node=site)
        elif self.mode != "match" and self.panels.views[place] is self.panels.bottom_plot:
            self.player.go(round(x))
