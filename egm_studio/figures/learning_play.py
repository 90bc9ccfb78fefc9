"""The frames of expand and erase: the graph on the face, and its nodes ranked by power."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np

from egm_studio.drawing.animation import Animation, moment
from egm_studio.drawing.scene import (
    Axis,
    Bitmap,
    Figure,
    Heatmap,
    ImagePanel,
    Layer,
    Markers,
    Plot,
    Region,
    Rule,
    Segments,
    Text,
    circles,
)
from egm_studio.engine.graphs import edges_of
from egm_studio.figures.claim import figure_text
from egm_studio.figures.energy import energy_plot
from egm_studio.figures.learning import GraphPanel, LearningScenes
from egm_studio.figures.learning_script import Script, paper_steps

_NEW_SIZE, _FADED, _STRIP_ROWS = 0.62, 0.22, 48


@dataclass(frozen=True, eq=False)
class _Pose:
    """How each of the S sites looks. `rated` is how much of its colour it has taken."""

    points: np.ndarray
    size: np.ndarray
    opacity: np.ndarray
    rated: np.ndarray
    rank: np.ndarray


class LearningPlay:
    """A learning at any position of its `script`. The last position is the result."""

    def __init__(self, scenes: LearningScenes, slow: bool = False, singly: int | None = None):
        self.scenes, learned = scenes, scenes.learned
        self.script = Script(learned, scenes.settings, slow, singly)
        self.steps = paper_steps(learned, scenes.settings)
        self.last = len(self.script.beats) - 1
        self._rest = lru_cache(4)(self._pose_after)
        self._edges = cache(self._edges_after)
        self._strip, self._heights = self._empty_strip()

    def is_over(self, position: float) -> bool:
        return moment(position) == (self.last, 1)

    def words(self, position: float) -> str:
        if self.is_over(position) and not self.script.is_slow:
            return self.scenes.summary
        beat = self.script.beats[moment(position)[0]]
        iteration = self.scenes.learned.steps[beat.step].iteration
        counts = iteration and self.scenes.settings.graph == "learned"
        return f"Iteration {iteration}. {beat.words}" if counts else beat.words

    def face(self, position: float) -> GraphPanel:
        scenes, (number, share) = self.scenes, moment(position)
        beat, pose, learned = self.script.beats[number], self._pose(position), scenes.learned
        whole, unit = scenes.steps[beat.step], scenes.node_size
        if self.is_over(position):
            return whole
        shown = np.flatnonzero(pose.size * pose.opacity)
        layers = [*self._ground(whole.panel), *self._lines(number, share, pose)]
        if beat.lit == 5 and not scenes.display.on_photo:
            radius = share * scenes.settings.max_move
            layers += [circles(pose.points[site], [radius], "edge") for site in beat.unrated]
        grey = shown[pose.rated[shown] < 1]
        size, opacity = unit * pose.size, pose.opacity
        layers.append(Markers(pose.points[grey], "muted", size=size[grey], opacity=opacity[grey]))
        for sites in (shown[~learned.pinned[shown]], shown[learned.pinned[shown]]):
            layers.append(
                Markers(
                    pose.points[sites], shape="square" if learned.pinned[sites].any() else "circle",
                    size=size[sites], opacity=(opacity * pose.rated)[sites],
                    values=learned.power[sites], scale=scenes.power_bar.scale,
                )
            )  # fmt: skip
        layers.append(Markers(pose.points[beat.focus], "selected", shape="ring", size=0.9 * unit))
        panel = replace(whole.panel, layers=layers, colour_bar=scenes.power_bar)
        return GraphPanel(panel, np.setdiff1d(beat.ranked, beat.cut), pose.points)

    def strip(self, position: float) -> Plot:
        """A bar for each rated node, in the order in which the cut meets them."""
        pose, beat = self._pose(position), self.script.beats[moment(position)[0]]
        columns, layers = int((self._strip.x.limits[1] or 0) - 0.5), list[Layer]()
        levels = (np.arange(_STRIP_ROWS) + 0.5)[:, None] / _STRIP_ROWS
        for sites in filter(len, (np.setdiff1d(beat.ranked, beat.cut), beat.cut)):
            bars, at = np.full((_STRIP_ROWS, columns), np.nan), pose.rank[sites].round().astype(int)
            filled = levels <= (self._heights * pose.rated)[sites]
            bars[:, at] = np.where(filled, self.scenes.learned.power[sites], np.nan)
            opacity = max(pose.opacity[sites].max(initial=0), _FADED)
            extent = 0.5, 0, columns + 0.5, 1
            layers.append(
                Heatmap(bars, self.scenes.power_bar.scale, extent=extent, opacity=opacity)
            )
        marks = np.column_stack([1 + pose.rank[beat.focus], self._heights[beat.focus]])
        layers += [*self._strip.layers, Markers(marks, "selected", shape="ring", size=0.7)]
        return replace(self._strip, layers=layers)

    def animation(self, first: int = 0, last: int | None = None) -> Animation:
        """The beats from `first` to `last`, beside E_g(r) or, in slow motion, the paper's steps."""
        scenes = self.scenes
        energy = cache(lambda step: energy_plot(scenes.learned, step, scenes.before))
        listing = cache(self._listing)

        def figure_at(position: float) -> Figure:
            position += first
            beat = self.script.beats[moment(position)[0]]
            third = listing(beat.lit) if self.script.is_slow else energy(beat.step)
            panels = self.face(position).panel, self.strip(position), third
            return Figure(panels, title=self.words(position))

        return Animation(self.script.seconds[first : last and last + 1], figure_at)

    def _listing(self, lit: int) -> Plot:
        lines = [
            Text(0.04, number, step, "accent" if number == lit else "muted", side="right")
            for number, step in enumerate(self.steps, 1)
        ]
        x, y = Axis(limits=(0, 1), ticks=()), Axis(limits=(len(lines) + 0.6, 0.4), ticks=())
        return Plot([Markers((0.03, lit), shape="diamond"), *lines], x, y)

    def _ground(self, panel: ImagePanel) -> list[Layer]:
        """Nodes show their training p, which would be misread over a map of anything else."""
        keeps_map = panel.colour_bar == self.scenes.power_bar
        kinds = (Bitmap, Region, Heatmap) if keeps_map else (Bitmap, Region)
        return [layer for layer in panel.layers if isinstance(layer, kinds)]

    def _lines(self, number: int, share: float, pose: _Pose) -> list[Layer]:
        """Edges fade in an expansion and return after the cut. The node in focus has stems."""
        beat, before = self.script.beats[number], self.script.beats[max(number - 1, 0)]
        joined = np.interp(share, (0, 1), (1 - before.step % 2, 1 - beat.step % 2))
        growing = beat if beat.step % 2 else before
        children = np.append(np.intersect1d(growing.new, growing.ranked), growing.unrated)
        children = children[np.isin(growing.parents[children], growing.focus)]
        stems = np.column_stack([growing.parents[children], children])
        lines = (self._edges(beat.step // 2), joined), (stems, 1 - joined)
        return [
            Segments(pose.points[ends], width=self.scenes.node_size, opacity=float(opacity))
            for ends, opacity in lines
            if opacity and len(ends)
        ]

    def _edges_after(self, iteration: int) -> np.ndarray:
        nodes = self.scenes.learned.graphs[iteration]
        return nodes[edges_of(self.scenes.learned.sites[nodes])]

    def _pose_after(self, number: int) -> _Pose:
        beat = self.script.beats[number]
        size, opacity, rated, rank = np.zeros((4, len(beat.parents)))
        size[beat.ranked] = opacity[beat.ranked] = rated[beat.ranked] = opacity[beat.unrated] = 1
        size[beat.unrated] = _NEW_SIZE if beat.step else 1
        size[np.intersect1d(beat.new, beat.ranked)] = size[beat.cut] = _NEW_SIZE
        opacity[beat.cut] = 0 if number == self.last else _FADED
        rank[beat.ranked] = np.arange(len(beat.ranked))
        return _Pose(self.scenes.steps[beat.step].points, size, opacity, rated, rank)

    def _pose(self, position: float) -> _Pose:
        number, share = moment(position)
        new = self._rest(number)
        if share == 1:
            return new
        old, parents = self._rest(number - 1), self.script.beats[number].parents
        born, gone = (old.opacity < 1) & (new.opacity == 1), new.size == 0
        was_rated = np.where(born, 0, old.rated)

        def between(start: np.ndarray, end: np.ndarray, share: float = share) -> np.ndarray:
            return start + share * (end - start)

        return _Pose(
            points=between(np.where(born[:, None], old.points[parents], old.points), new.points),
            size=between(np.where(born, 0, old.size), np.where(gone, old.size, new.size)),
            opacity=between(np.where(born, 1, old.opacity), new.opacity),
            rated=between(was_rated, np.where(gone, old.rated, new.rated), share**3),
            rank=between(np.where(was_rated, old.rank, new.rank), new.rank),
        )

    def _empty_strip(self) -> tuple[Plot, np.ndarray]:
        """Its axes and the cut, and each site's height in it, which is logarithmic in p."""
        learned = self.scenes.learned
        met = learned.power[np.concatenate([step.nodes for step in learned.steps])]
        high = met.max() or 1
        low = np.clip(met[met > 0].min(initial=high), high / 1000, high / 2)
        floor, top = np.log(low / 1.2), np.log(high * 1.3)
        heights = (np.log(learned.power.clip(low / 1.15)) - floor) / (top - floor)
        marks = {float(f"{mark:.1g}") for mark in np.geomspace(low, high, 5)}
        ticks = tuple(((np.log(p) - floor) / (top - floor), figure_text(p)) for p in sorted(marks))
        most, kept = max(len(step.nodes) for step in learned.steps), len(learned.graphs[-1])
        plot = Plot(
            [Rule(kept + 0.5, "text", dash="dashed", text=f"the cut: keep L = {kept}")],
            Axis("Nodes in order of rank", limits=(0.5, most + 0.5), integer=True),
            Axis("Power p, log scale", limits=(0, 1), ticks=ticks),
        )
        return plot, heights
