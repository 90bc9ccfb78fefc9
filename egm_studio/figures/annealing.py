"""Annealing at one round, beside the exact answer."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from egm_studio.analysis.claim_details import Course
from egm_studio.analysis.explanation import GraphMatch
from egm_studio.drawing.scene import Axis, ColourBar, ImagePanel, Line, Markers, Plot, Rule
from egm_studio.figures.claim import Backdrop, figure_text, pair_text
from egm_studio.figures.faces import graph_layers
from egm_studio.figures.match import COST_LABEL, cost_scale, surface_plot


@dataclass(frozen=True, eq=False)
class AnnealingScene:
    """Keeps the layers that are the same at every round."""

    graph: GraphMatch
    reference: int
    probe: Backdrop
    course: Course

    @cached_property
    def exact(self) -> ImagePanel:
        course = self.course
        face = self._face(
            "Exact minimum", course.exact_shift, course.exact_offsets, course.exact_costs
        )
        return replace(face, colour_bar=None)

    def face(self, frame: int) -> ImagePanel:
        course = self.course
        return self._face(
            "Annealing", course.shifts[frame], course.offsets[frame], course.costs[frame]
        )

    def surface(self, frame: int) -> Plot | None:
        return self._surface and self._surface.under(Markers(self.course.shifts[frame], "selected"))

    def curve(self, frame: int) -> Plot:
        totals = self._totals[: frame + 1]
        return self._curve.under(Line(np.arange(frame + 1), totals), Markers([frame, totals[-1]]))

    def words(self, frame: int) -> str:
        """How far the best match met so far, which is annealing's answer, is from the minimum."""
        best, least = self._totals[: frame + 1].min(), self._least
        if np.isclose(best, least, rtol=1e-6):
            gap = "is the minimum"
        else:
            gap = f"is {best / least - 1:.1%} too high" if least else f"is {figure_text(best)}"
        return (
            f"Round {frame}. Annealing tries random moves, and puts up with bad ones less and less "
            f"often. Its best cost so far {gap}."
        )

    @cached_property
    def _totals(self) -> np.ndarray:
        return self.course.costs.sum(1, np.float64)

    @cached_property
    def _least(self) -> float:
        return float(self.course.exact_costs.sum(dtype=np.float64))

    @cached_property
    def _surface(self) -> Plot | None:
        best = Markers(self.course.exact_shift, "selected", shape="ring", size=1.2)
        return surface_plot(self.graph, self.reference, [best])

    @cached_property
    def _curve(self) -> Plot:
        room = 0.08 * (self._totals.max() - self._least) or 1
        return Plot(
            [Rule(self._least, "text", vertical=False, dash="dashed", text="exact minimum")],
            Axis("Round", limits=(0, len(self._totals) - 1), integer=True),
            Axis("Cost (5)", limits=(self._least - room, self._totals.max() + room)),
        )

    def _face(
        self, title: str, shift: np.ndarray, offsets: np.ndarray, costs: np.ndarray
    ) -> ImagePanel:
        scale, points = cost_scale(self.course.costs), self.probe.place(self.graph.nodes + offsets)
        return self.probe.panel(
            graph_layers(points, costs, scale, self.graph.model.template.edges, 0.75),
            title=title,
            caption=f"Shift s = {pair_text(shift)}, cost {figure_text(costs.sum())}",
            colour_bar=ColourBar(scale, COST_LABEL),
        )
