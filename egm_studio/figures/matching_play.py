"""A match played out: place, slide, relax. The student may take the graph in hand on the way."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from egm_studio.drawing.animation import moment
from egm_studio.drawing.scene import Axis, Bars, ImagePanel, Line, Markers, Plot, Text, circles
from egm_studio.engine.settings import Settings
from egm_studio.figures.claim import figure_text, pair_text
from egm_studio.figures.match import MatchScene, surface_plot
from egm_studio.wording import counted

PLACED, SLID, RELAXED, JUDGED = 1, 2, 3, 4
SECONDS = (0, 1.6, 3.2, 2.4, 1.2)

_TURNS = 2  # Of the spiral that stands for trying every shift.


@dataclass(frozen=True, eq=False)
class Posture:
    """A graph on the probe: its `shift` s (2,) and each node's own `moves` δ (L, 2)."""

    shift: np.ndarray
    moves: np.ndarray

    @property
    def offsets(self) -> np.ndarray:
        return self.shift + self.moves

    def moved(self, node: int | None, by: np.ndarray) -> "Posture":
        """With one node, or else the whole graph, moved by whole pixels."""
        if node is None:
            return Posture(np.rint(self.shift + by), np.rint(self.moves))
        moves = np.rint(self.moves)
        moves[node] += np.rint(by)
        return Posture(np.rint(self.shift), moves)


@dataclass(frozen=True, eq=False)
class MatchingPlay:
    """`jets` (H, W, M) are the probe's. With a `hand`, the matcher starts from that posture.

    Costs are those that the matcher minimises, before any weights or transform that follow it.
    """

    scene: MatchScene
    jets: np.ndarray

    @cached_property
    def result(self) -> Posture:
        graph, reference = self.scene.graph, self.scene.reference
        return Posture(graph.shifts[reference], graph.offsets[reference] - graph.shifts[reference])

    def costs(self, posture: Posture) -> np.ndarray:
        """Each node's term (L,) of (5), or of (4) under the elastic matcher."""
        template, settings = self.scene.graph.model.template, self._settings
        places = np.rint(template.nodes + posture.offsets).astype(int)
        x, y = places.clip(0, np.subtract(self.jets.shape[1::-1], 1)).T
        gaps = template.mapped(self.jets[y, x]) - template.jets[self.scene.reference]
        costs = np.linalg.norm(gaps, axis=1)
        if settings.matcher == "elastic":
            strain = np.linalg.norm(np.diff(posture.moves[template.edges], axis=1), axis=2)
            np.add.at(costs, template.edges, settings.stiffness * strain)
        return costs

    def posture(self, position: float, hand: Posture | None = None) -> Posture:
        (beat, share), start, end = moment(position), hand or self._rigid, self.result
        if beat <= PLACED:
            return start
        if beat == SLID:
            return Posture(self._sliding(share, hand), start.moves)
        if beat == RELAXED:
            turns = np.linspace(0, 1, len(end.moves))[:, None]  # From the top of the face down.
            done = np.clip(2 * share - turns, 0, 1)
            return Posture(end.shift, start.moves + done * (end.moves - start.moves))
        return end

    def probe(self, position: float, hand: Posture | None, node: int | None) -> ImagePanel:
        scene, posture, (beat, share) = self.scene, self.posture(position, hand), moment(position)
        arrived = 1.0 if beat > PLACED else beat * share
        layers = scene.deformed(posture.shift, posture.moves, self.costs(posture), arrived)
        backdrop = scene.backdrops[1]
        if node is not None and arrived == 1:
            home = scene.graph.nodes[node] + posture.shift
            reach = circles(home, [self._settings.max_move])
            x, y = backdrop.place(np.column_stack([reach.x, reach.y])).T
            at = backdrop.place(home + posture.moves[node])
            layers += [Line(x, y, "edge", dash="dotted"), Markers(at, "selected", shape="square")]
        shift = np.rint(posture.shift).astype(int)
        caption = scene.probe_caption(shift) if beat else "Not matched yet"
        return replace(scene.marking(None)[1], layers=[backdrop.picture, *layers], caption=caption)

    def surface(self, position: float, hand: Posture | None) -> Plot | None:
        here = Markers(self.posture(position, hand).shift, "selected", shape="ring")
        return self._surface and self._surface.under(here)

    def meter(self, position: float, hand: Posture | None) -> Plot:
        """The cost now, between that of the graph as first placed and the matcher's."""
        now, plot = self._total(self.posture(position, hand)), self._meter
        length = min(now, plot.x.limits[1] or now)
        bar = Bars([1], [length], "muted", horizontal=True)
        return plot.under(bar, Text(length, 1, figure_text(now), side="left"))

    def words(self, position: float, hand: Posture | None = None) -> str:
        beat, settings, end = moment(position)[0], self._settings, self.result
        if beat == PLACED and hand:
            outside = np.abs(hand.shift).max() > settings.max_shift
            outside |= np.linalg.norm(hand.moves, axis=1).max() > settings.max_move
            return (
                f"In your hands the graph costs {figure_text(self._total(hand))}, and the matcher "
                f"reaches {figure_text(self._total(end))}. "
                f"{'You have gone further than it may. ' if outside else ''}"
                "Press Play to let it finish."
            )
        if beat == SLID and not settings.max_shift:
            return "Slide. This method allows no shift: the graph stays where the eyes put it."
        moved = int(end.moves.any(1).sum())
        tries = "random shifts" if settings.matcher == "annealing" else "every shift"
        pull = ", held back by its neighbours" if settings.matcher == "elastic" else ""
        return (
            "Each node of the graph remembers how the reference looks around it: its jet.",
            "Place. The graph is laid on the probe. A node costs more, and is redder, the more "
            "the probe's jet differs from its own.",
            f"Slide. The matcher tries {tries} of the whole graph, up to "
            f"{counted(settings.max_shift, 'pixel')} each way, and takes {pair_text(end.shift)}.",
            f"Relax. Each node may move {counted(settings.max_move, 'pixel')} to a jet more like "
            f"its own{pull}. Here {moved} of {len(end.moves)} do. {self._afterwards}",
            "",
        )[beat].strip()

    @property
    def _settings(self) -> Settings:
        return self.scene.graph.model.matcher.settings

    @property
    def _afterwards(self) -> str:
        model = self.scene.graph.model
        if model.projection or model.weights is not None:
            return "This method then weighs the costs anew for its distance."
        if self._settings.references == "best-node":
            return "For the distance, each node then takes its cheapest reference."
        if self._settings.references == "best-pose":
            return "For the distance, each node then takes its cheapest reference of one pose."
        return "The costs add up to the distance."

    @cached_property
    def _rigid(self) -> Posture:
        return Posture(np.zeros(2), np.zeros(self.result.moves.shape))

    def _sliding(self, share: float, hand: Posture | None) -> np.ndarray:
        start, reach = (hand or self._rigid).shift, self._settings.max_shift
        straight = start + share * (self.result.shift - start)
        if hand or share == 1:
            return straight
        angle = 2 * np.pi * _TURNS * share
        swerve = reach * np.sin(np.pi * share) * np.array([np.cos(angle), np.sin(angle)])
        return np.clip(straight + swerve, -reach, reach)

    def _total(self, posture: Posture) -> float:
        return float(self.costs(posture).sum())

    @cached_property
    def _surface(self) -> Plot | None:
        return surface_plot(self.scene.graph, self.scene.reference, [])

    @cached_property
    def _meter(self) -> Plot:
        totals = self._total(self._rigid), self._total(self.result)
        far = self._total(self._rigid.moved(None, np.full(2, 8 * self._settings.face_scale)))
        figures = [
            Text(total, row, figure_text(total), side="right")
            for row, total in zip((0, 2), totals, strict=True)
        ]
        return Plot(
            [Bars([0, 2], totals, "disabled", horizontal=True), *figures],
            Axis("Cost: lower is better", limits=(0, 1.3 * max(*totals, far) or 1)),
            Axis.of_names(("as placed", "now", "matcher"), downward=True),
        )
