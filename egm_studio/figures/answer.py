"""The answer to "who is this?": the candidates, and one candidate's match node by node."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from egm_studio.analysis.explanation import Explanation, UsualCosts, explain, usual_costs
from egm_studio.drawing.scene import Axis, Bars, Figure, ImagePanel, Markers, Panel, Plot, Segments
from egm_studio.figures.faces import picture
from egm_studio.figures.identification import candidates_plot
from egm_studio.study.decisions.decision import probe_face
from egm_studio.study.decisions.ranking import Ranking
from egm_studio.study.study import Study


@dataclass(frozen=True, eq=False)
class AnswerScene:
    """`claim` is that of the candidate at `place`. Whole faces have no `usual` node costs."""

    ranking: Ranking
    place: int
    claim: Explanation
    usual: UsualCosts | None

    @classmethod
    def of(cls, study: Study, image: str | Path | ArrayLike, place: int = 0) -> Self:
        face = probe_face(image, study.face_set(study.settings))
        study = study.enrolled_for(face)
        ranking = study.identify(face)
        place = min(place, len(ranking.candidates) - 1)
        claim = explain(study, ranking.candidates[place].person, face)
        usual = usual_costs(claim.fold, claim.client, claim.graph.model) if claim.graph else None
        return cls(ranking, place, claim, usual)

    @cached_property
    def savings(self) -> np.ndarray:
        """For each node, how much less it costs than an impostor's does, in per cent."""
        if not (self.claim.graph and self.usual):
            return np.empty(0)
        return 100 * (1 - self.claim.graph.counted / np.maximum(self.usual.impostor, 1e-12))

    @cached_property
    def speaks_for(self) -> np.ndarray:
        """The nodes that are alike enough: if all were, the score would reach the threshold."""
        if not self.usual or (threshold := self.ranking.threshold) is None:
            return self.savings > 0
        shares = np.linspace(0, 2, 2001)
        scores = self.claim.verifier.scale.scores(shares * self.usual.impostor.sum())
        return self.savings >= 100 * (1 - np.interp(-threshold, -scores, shares))

    @property
    def tally(self) -> str:
        if not self.usual:
            return "This method compares whole faces, with no nodes."
        count, person = np.count_nonzero(self.speaks_for), self.claim.client.name
        return f"Nodes that speak for {person}: {count} of {len(self.speaks_for)}."

    @cached_property
    def points(self) -> tuple[np.ndarray, ...]:
        """Where each node is drawn: on the reference, on the probe and in the plot."""
        if not (graph := self.claim.graph):
            return ()
        places = 1 + np.argsort(np.argsort(-self.savings, kind="stable"))
        found = graph.nodes + graph.offsets[self._reference]
        return graph.nodes, found, np.column_stack([places, self.savings])

    def panels(self, node: int | None = None) -> list[Panel | None]:
        """The reference, the probe, the nodes' plot and the candidates. One `node` is ringed."""
        panels = list(self._plain)
        for n, points in enumerate(self.points if node is not None else ()):
            if panel := panels[n]:
                panels[n] = panel.under(Markers(points[node], "selected", shape="ring", size=1.5))
        return panels

    def figure(self, node: int | None = None) -> Figure:
        reference, probe, nodes, candidates = self.panels(node)
        return Figure([one for one in (probe, reference, candidates, nodes) if one], 2)

    @cached_property
    def _reference(self) -> int:
        """The nearest that is a real photo, which people will recognise."""
        real = [not sample.variant for sample in self.claim.client.references]
        return int(np.where(real, self.claim.distances, np.inf).argmin())

    @cached_property
    def _plain(self) -> list[Panel | None]:
        graph, person = self.claim.graph, self.claim.client.name
        colours = np.where(self.speaks_for, "genuine", "impostor").tolist()
        panels: list[Panel | None] = []
        origin = self.claim.client.references[self._reference].origin
        shown = (
            (self.claim.study.faces[origin], person),
            (self.claim.probe, "The photo asked about"),
        )
        for n, (face, title) in enumerate(shown):
            panel = ImagePanel([picture(face)], title=title)
            if graph:
                edges = Segments(self.points[n][graph.model.template.edges], width=0.6, opacity=0.5)
                panel = panel.under(edges, Markers(self.points[n], colours, size=0.7))
            panels.append(panel)
        plot = self._nodes_plot() if graph else None
        return [*panels, plot, candidates_plot(self.ranking, self.place)]

    def _nodes_plot(self) -> Plot:
        places, heights = self.points[2].T
        bars = [
            Bars(places[chosen], heights[chosen], colour, label=label)
            for chosen, colour, label in (
                (self.speaks_for, "genuine", "for"),
                (~self.speaks_for, "impostor", "against"),
            )
        ]
        return Plot(
            bars,
            Axis("Nodes, most alike first", integer=True),
            Axis("Cost saved", "%"),
            title=f"Is it {self.claim.client.name}? Node by node",
            free_corner="upper",
        )
