"""A reference graph matched into a probe: the faces, the cost surface, the nodes and the score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from egm_studio.analysis.explanation import Explanation, GraphMatch, Judgement
from egm_studio.drawing.palette import KIND_DASHES
from egm_studio.drawing.scene import (
    Axis,
    ColourBar,
    ColourScale,
    Heatmap,
    Histogram,
    ImagePanel,
    Layer,
    Line,
    Markers,
    Plot,
    Rule,
    Segments,
)
from egm_studio.engine.scoring.likeness import Likeness
from egm_studio.figures.claim import Backdrop, figure_text, pair_text
from egm_studio.figures.faces import graph_layers
from egm_studio.study.regions import place_name

COST_LABEL = "Node cost: red is a poor match"

_BINS, _NODE_SIZE = 30, 0.65


@dataclass(frozen=True, eq=False)
class MatchScene:
    """Keeps the layers that hovering leaves as they are. A `node` is an index into the graph."""

    claim: Explanation
    graph: GraphMatch
    reference: int
    backdrops: tuple[Backdrop, Backdrop]
    verdict: Judgement | None

    @cached_property
    def points(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where each node is drawn: on the reference, on the probe and in the plot of costs."""
        graph, (reference, probe) = self.graph, self.backdrops
        usual = self.verdict and self.verdict.usual
        order = np.argsort(usual.impostor if usual else graph.counted, kind="stable")
        return (
            reference.place(graph.nodes),
            probe.place(graph.nodes + graph.offsets[self.reference]),
            np.column_stack([1 + np.argsort(order), graph.counted]),
        )

    def marking(self, node: int | None) -> tuple[ImagePanel, ImagePanel, Plot]:
        """The reference, the probe and the plot of costs, with a ring around one node."""
        reference, probe, costs = self._plain
        if node is None:
            return reference, probe, costs
        graph = self.graph
        shift, cost = graph.shifts[self.reference], graph.costs[self.reference, node]
        move = graph.offsets[self.reference, node] - shift
        rings = [
            Markers(points[node], "selected", shape="ring", size=1.1) for points in self.points
        ]
        place = place_name(graph.nodes[node], self.claim.fold.settings.face_scale)
        found = f"On {place}: cost {figure_text(cost)}, moved by δ = {pair_text(move)}"
        probe = replace(probe.under(rings[1]), caption=found)
        return reference.under(rings[0]), probe, costs.under(rings[2])

    def probe_caption(self, shift: np.ndarray) -> str:
        return f"Shifted by s = {pair_text(shift)}. Drag the graph or a node"

    def deformed(
        self, shift: np.ndarray, moves: np.ndarray, costs: np.ndarray, arrived: float = 1
    ) -> list[Layer]:
        """The graph on the probe, with a trail behind each node that has moved by itself.

        Until it has `arrived`, it hovers above the face: larger, and faint.
        """
        nodes, place = self.graph.nodes, self.backdrops[1].place
        homes = nodes + shift + 0.3 * (1 - arrived) * (nodes - nodes.mean(0))
        points, moved = place(homes + moves), moves.any(1)
        trails = np.stack([place(homes), points], 1)[moved]
        return [
            Segments(points[self.graph.model.template.edges], width=0.8, opacity=0.85 * arrived),
            Segments(trails, "outline", width=3.2),
            Segments(trails, "selected", width=1.6),
            Markers(points, values=costs, scale=self._scale, size=_NODE_SIZE, opacity=arrived),
        ]

    @cached_property
    def _scale(self) -> ColourScale:
        return cost_scale(self.graph.costs)

    @cached_property
    def _plain(self) -> tuple[ImagePanel, ImagePanel, Plot]:
        graph, (reference, probe) = self.graph, self.backdrops
        costs, shift = graph.costs[self.reference], graph.shifts[self.reference]
        layers = self.deformed(shift, graph.offsets[self.reference] - shift, costs)
        edges = graph.model.template.edges
        return (
            reference.panel(
                graph_layers(self.points[0], costs, self._scale, edges),
                title=f"Reference: {reference.name}",
                caption=f"Distance {figure_text(self.claim.distances[self.reference])}",
            ),
            probe.panel(
                [*layers, Markers(self.points[1][self._weightiest], "expanded", shape="ring")],
                title=f"Probe: {probe.name}",
                caption=self.probe_caption(shift),
                colour_bar=ColourBar(self._scale, COST_LABEL),
            ),
            self._cost_plot(),
        )

    def _cost_plot(self) -> Plot:
        points, usual = self.points[2], self.verdict and self.verdict.usual
        order, layers = np.argsort(points[:, 0]), list[Layer]()
        for kind in ("impostor", "genuine") if usual else ():
            if (costs := getattr(usual, kind)) is not None:
                dash = KIND_DASHES[kind]
                layers.append(Line(points[order, 0], costs[order], kind, dash=dash, label=kind))
        layers.append(Markers(points, "text", size=0.55, label="probe"))
        layers.append(Markers(points[self._weightiest], "expanded", shape="ring", size=0.9))
        return Plot(
            layers,
            Axis("Nodes (lines: usual costs)" if usual else "Nodes", integer=True),
            Axis("Node cost", limits=(0, None)),
        )

    @property
    def _weightiest(self) -> np.ndarray:
        return self.verdict.weightiest if self.verdict else np.empty(0, np.intp)


def cost_scale(costs: np.ndarray) -> ColourScale:
    """Long jets' costs all lie far from 0, and from there every node would look a poor match."""
    most = float(costs.max()) or 1
    return ColourScale("cost", (min(float(costs.min()), most / 2), most))


def surface_plot(graph: GraphMatch, reference: int, marks: Sequence[Layer]) -> Plot | None:
    """The least (5) for each translation, under `marks`; None if the graph is never translated."""
    shifts, costs = graph.model.matcher.search.shifts, graph.surfaces[reference]
    if not (reach := int(shifts.max())):
        return None
    cells = np.empty((2 * reach + 1, 2 * reach + 1))
    cells[shifts[:, 1] + reach, shifts[:, 0] + reach] = costs
    scale, edge = ColourScale("cost", (float(costs.min()), float(costs.max()))), reach + 0.5
    return Plot(
        [Heatmap(cells, scale, extent=(-edge, -edge, edge, edge)), *marks],
        Axis("s right", "px", limits=(-edge, edge), integer=True),
        Axis("s down", "px", limits=(edge, -edge), integer=True),
        title="Least cost by shift s",
        colour_bar=ColourBar(scale),
    )


def whole_faces(
    claim: Explanation, reference: int, backdrops: tuple[Backdrop, Backdrop]
) -> tuple[ImagePanel, ImagePanel]:
    """The reference and the probe of a method that has no graph."""
    first, second = backdrops
    distance = f"Distance {figure_text(claim.distances[reference])}"
    return (
        first.panel([], title=f"Reference: {first.name}"),
        second.panel([], title=f"Probe: {second.name}", caption=distance),
    )


def score_plot(claim: Explanation, verdict: Judgement) -> Plot | None:
    """The score among the evaluation set's, if there are any."""
    likeness = Likeness.under(claim.fold.settings)
    classes = {"genuine": likeness.of(verdict.genuine), "impostor": likeness.of(verdict.impostor)}
    if not all(map(len, classes.values())):
        return None
    score, threshold = float(likeness.of(verdict.decision.score)), verdict.decision.threshold
    axis = Axis("Likeness, in evaluation", limits=(0, 100))
    edges = np.linspace(0, 100, _BINS + 1)
    layers: list[Layer] = [
        Histogram(edges, 100 * np.histogram(own, edges)[0] / len(own), kind, label=kind)
        for kind, own in classes.items()
    ]
    if threshold is not None:
        layers.append(Rule(float(likeness.of(threshold)), dash="dashed", text="threshold"))
    layers.append(Markers([score, 0], "selected", shape="diamond", size=1.3, label="this"))
    return Plot(layers, axis, Axis("Claims", "%"))
