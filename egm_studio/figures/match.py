"""A reference graph matched into a probe: the faces, the cost surface, the nodes and the score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from egm_studio.analysis.explanation import Explanation, GraphMatch, Verdict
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
from egm_studio.figures.claim import Backdrop, figure_text, pair_text
from egm_studio.figures.faces import graph_layers
from egm_studio.figures.thresholds import score_axis

_BINS = 30


@dataclass(frozen=True, eq=False)
class MatchScene:
    """Keeps the layers that hovering leaves as they are. A `node` is an index into the graph."""

    claim: Explanation
    graph: GraphMatch
    reference: int
    backdrops: tuple[Backdrop, Backdrop]
    verdict: Verdict | None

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
            Markers(points[node], "selected", shape="ring", size=size)
            for points, size in zip(self.points, (1.7, 1.7, 1.1), strict=True)
        ]
        site = f"Site {graph.sites[node]} at {pair_text(graph.nodes[node])}"
        place = f"{self._distance}\n{site} costs {figure_text(cost)}"
        found = f"{self._shift}\nThis node moved by δ = {pair_text(move)}"
        return (
            replace(reference, layers=[*reference.layers, rings[0]], caption=place),
            replace(probe, layers=[*probe.layers, rings[1]], caption=found),
            replace(costs, layers=[*costs.layers, rings[2]]),
        )

    @property
    def _distance(self) -> str:
        return f"Distance {figure_text(self.claim.distances[self.reference])}"

    @property
    def _shift(self) -> str:
        return f"Graph shifted by s = {pair_text(self.graph.shifts[self.reference])}"

    @cached_property
    def surface(self) -> Plot | None:
        chosen = Markers(self.graph.shifts[self.reference], "selected", shape="ring", size=1.2)
        return surface_plot(self.graph, self.reference, [chosen])

    @cached_property
    def _plain(self) -> tuple[ImagePanel, ImagePanel, Plot]:
        graph, (reference, probe) = self.graph, self.backdrops
        costs, shift = graph.costs[self.reference], graph.shifts[self.reference]
        scale, edges = cost_scale(graph.costs), graph.model.template.edges
        lines, nodes = graph_layers(self.points[1], costs, scale, edges, 0.75)
        moves = np.stack([probe.place(graph.nodes + shift), self.points[1]], 1)
        layers = [lines, Segments(moves, "added", width=3), nodes]
        return (
            reference.panel(
                graph_layers(self.points[0], costs, scale, edges, 0.75),
                title=f"Reference: {reference.name}",
                caption=f"{self._distance}. Click a node",
                colour_bar=ColourBar(scale, "Node cost"),
            ),
            probe.panel(
                [*layers, Markers(self.points[1][self._weightiest], "expanded", shape="ring")],
                title=f"Probe: {probe.name}",
                caption=f"{self._shift}\nGreen: each node's own move δ",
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
            Axis("Nodes, with their usual costs" if usual else "Nodes", integer=True),
            Axis("Node cost", limits=(0, None)),
        )

    @property
    def _weightiest(self) -> np.ndarray:
        return self.verdict.weightiest if self.verdict else np.empty(0, np.intp)


def cost_scale(costs: np.ndarray) -> ColourScale:
    return ColourScale("plasma", (0, float(costs.max()) or 1))


def surface_plot(graph: GraphMatch, reference: int, marks: Sequence[Layer]) -> Plot | None:
    """The least (5) for each translation, under `marks`; None if the graph is never translated."""
    shifts, costs = graph.model.matcher.search.shifts, graph.surfaces[reference]
    if not (reach := int(shifts.max())):
        return None
    cells = np.empty((2 * reach + 1, 2 * reach + 1))
    cells[shifts[:, 1] + reach, shifts[:, 0] + reach] = costs
    scale, edge = ColourScale("viridis", (float(costs.min()), float(costs.max()))), reach + 0.5
    return Plot(
        [Heatmap(cells, scale, extent=(-edge, -edge, edge, edge)), *marks],
        Axis("s right", "px", limits=(-edge, edge), integer=True),
        Axis("s down", "px", limits=(edge, -edge), integer=True),
        title="Cost by shift s",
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


def score_plot(claim: Explanation, verdict: Verdict) -> Plot | None:
    """The score among the evaluation set's, if there are any."""
    classes = {"genuine": verdict.genuine, "impostor": verdict.impostor}
    if not all(map(len, classes.values())):
        return None
    score, threshold = verdict.decision.score, verdict.decision.threshold
    ends = [score, *verdict.genuine[[0, -1]], *verdict.impostor[[0, -1]]]
    axis, edges = score_axis("Score on the evaluation set", min(ends), max(ends), _BINS)
    layers: list[Layer] = [
        Histogram(edges, 100 * np.histogram(own, edges)[0] / len(own), kind, label=kind)
        for kind, own in classes.items()
    ]
    if threshold is not None:
        layers.append(Rule(threshold, dash="dashed", text="threshold"))
    layers.append(Markers([score, 0], "selected", shape="diamond", size=1.3, label="this"))
    return Plot(layers, axis, Axis("Claims", "%"))
