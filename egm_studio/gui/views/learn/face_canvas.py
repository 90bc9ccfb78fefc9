"""A face with its graph, on which nodes are picked and moved and strokes are painted."""

import numpy as np

from egm_studio.drawing.scene import Bitmap, Layer, Markers, Region, Segments, Text, circles
from egm_studio.engine.samples import FACE_WIDTH
from egm_studio.figures.claim import figure_text
from egm_studio.figures.learning import GraphPanel
from egm_studio.gui.canvas.panel_view import Drag, PanelView
from egm_studio.gui.shell.state import State
from egm_studio.gui.views.learn.editing import Editing
from egm_studio.study.choices.shapes import Stroke, covered
from egm_studio.study.regions import place_name

_STROKE_COLOURS = {"forbid": "outline", "allow": "selected", "draw": "outline"}


class FaceCanvas(PanelView):
    """`editable` is false where the picture is not the aligned face of the current learning."""

    def __init__(self, state: State, editing: Editing) -> None:
        super().__init__()
        self._state, self._editing = state, editing
        self.graph: GraphPanel | None = None
        self._editable = self._selectable = False
        self._hovered: int | None = None
        self.claim_drag = self._claim
        self.clicked.connect(self._click)
        self.hovered.connect(self._hover_at)
        self.left.connect(lambda: self._draw_passing([]))

    def show_graph(self, graph: GraphPanel, selectable: bool, editable: bool) -> None:
        self.graph, self._selectable, self._editable = graph, selectable, editable
        self._draw_passing([])

    def _draw_passing(self, layers: list[Layer], hovered: int | None = None) -> None:
        """Draw the graph, the selected node's ring, and `layers` that follow the mouse."""
        self._hovered = hovered
        if self.graph and self._editing.learned:
            node = self._state.selection.node if self._selectable else None
            selected = self.graph.points[[] if node is None else [node]]
            ring = Markers(selected, "selected", shape="ring", size=1.1)
            self.show_panel(self.graph.panel.under(ring, *layers))

    @property
    def _paints(self) -> bool:
        return self._editable and self._editing.tool != "select"

    def _node_at(self, x: float, y: float) -> int | None:
        if not (self.graph and self._editing.learned and self._selectable):
            return None
        index = self.nearest(self.graph.points[self.graph.nodes], x, y, ems=0.8)
        return None if index is None else int(self.graph.nodes[index])

    def _click(self, x: float, y: float) -> None:
        if self._paints:
            self._editing.stroke([(x, y)])
        elif self.graph and self._editing.learned and self._selectable:
            node = self._node_at(x, y)  # Away from the nodes, any site can be explained.
            self._state.select(node=self.nearest(self.graph.points, x, y) if node is None else node)

    def _hover_at(self, x: float, y: float) -> None:
        if self._paints:
            self._draw_passing(self._dab(self._dab_pixels([(x, y)]), x, y))
        elif (node := self._node_at(x, y)) != self._hovered:
            self._draw_passing([] if node is None else self._label(node), node)

    def _label(self, node: int) -> list[Layer]:
        learned = self._editing.learned
        assert self.graph and learned and self._state.shown
        place = place_name(learned.sites[node], self._state.shown.settings.face_scale)
        text = f"On {place}: p {figure_text(learned.power[node])}"
        if learned.held_out_power is not None:
            text += f" in training, {figure_text(learned.held_out_power[node])} in evaluation"
        x, y = self.graph.points[node]
        return [Markers([(x, y)], "selected", shape="ring", size=1.1), Text(x, y, text)]

    def _claim(self, x: float, y: float) -> Drag | None:
        if self._paints:
            return self._paint_from(x, y)
        node = self._node_at(x, y) if self._editable else None
        if node is None or not self.graph or not self._editing.learned:
            return None
        start = self.graph.points[node]
        displaced = start - self._editing.learned.sites[node]

        def follow(x: float, y: float) -> None:
            trail = Segments([(start, (x, y))], "selected")
            self._draw_passing([trail, Markers([(x, y)], "selected", shape="square")])

        return Drag(follow, lambda x, y: self._editing.move(node, (x, y) - displaced))

    def _paint_from(self, x: float, y: float) -> Drag:
        points = [(x, y)]
        painted = self._dab_pixels(points)

        def extend(x: float, y: float) -> None:
            nonlocal painted
            points.append((x, y))
            painted = painted | self._dab_pixels(points[-2:])
            self._draw_passing(self._dab(painted, x, y))

        return Drag(extend, lambda x, y: self._editing.stroke([*points, (x, y)]))

    def _dab_pixels(self, points: list[tuple[float, float]]) -> np.ndarray:
        face = self.graph and self.graph.panel.layers[0]
        assert isinstance(face, Bitmap)
        scale = face.pixels.shape[1] // FACE_WIDTH
        on_standard_face = tuple((x / scale, y / scale) for x, y in points)
        return covered(Stroke(points=on_standard_face, radius=self._editing.brush), scale)

    def _dab(self, pixels: np.ndarray, x: float, y: float) -> list[Layer]:
        """The paint and, around a brush that forbids, how far it will keep nodes away."""
        layers: list[Layer] = [Region(pixels, _STROKE_COLOURS[self._editing.tool])]
        if self._editing.tool == "forbid" and (study := self._state.shown):
            reach = self._editing.brush * study.settings.face_scale + study.settings.jet_reach
            layers.append(circles((x, y), [reach], "selected", dash="dashed", width=0.7))
        return layers
