"""A person's graphs on a face, at each step of the learning."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np

from egm_studio.analysis.overview import fits_graphs
from egm_studio.analysis.placement import place_graphs
from egm_studio.analysis.power_maps import FaceMap, MapKind, face_map
from egm_studio.drawing.scene import (
    ColourBar,
    ColourScale,
    Figure,
    Heatmap,
    ImagePanel,
    Layer,
    Markers,
    Panel,
    Region,
    Segments,
    Shape,
)
from egm_studio.engine.graphs import edges_of
from egm_studio.engine.settings import Settings
from egm_studio.figures.claim import figure_text
from egm_studio.figures.energy import E_G, energy_plot, gain_remark
from egm_studio.figures.faces import badge, clearest, framing, picture, power_scale, site_map
from egm_studio.figures.photo import Photograph
from egm_studio.study.choices.runs import Run
from egm_studio.study.choices.shapes import widened
from egm_studio.study.learned import Learned
from egm_studio.study.study import Study
from egm_studio.wording import counted

Beside = Literal["rectangle", "optimum"] | int
"""A graph of the current run, or the number of another run."""

_GRAPH_NAMES = {
    "learned": "Learned graph",
    "rectangle": "Rectangle",
    "optimum": "Lattice optimum",
    "fiducial": "Fiducial points",
}
_FULL = 0.75  # The share of a face that is no padding.
_RECEDED = 0.7  # The size of the old graph in an expansion, whose own marks must stand out.
_MAP_LABELS = {
    "training": "power p",
    "held-out": "evaluation p",
    "ratio": "evaluation p / training p",
    "stability": "share of trainings",
}


@dataclass(frozen=True)
class Display:
    """How to show a learning: on which `image`, over which map, and `beside` which other graph."""

    image: str | None = None
    map: MapKind | None = None
    per_pixel: bool = False
    opacity: float = 0.6
    on_photo: bool = False
    beside: Beside = "rectangle"


@dataclass(frozen=True, eq=False)
class GraphPanel:
    """A panel, the lattice sites of its `nodes`, and where all sites (S, 2) lie in it."""

    panel: ImagePanel
    nodes: np.ndarray
    points: np.ndarray


@dataclass(frozen=True, eq=False)
class LearningScenes:
    """Everything that the timeline shows, made once so that scrubbing only picks from it."""

    learned: Learned
    image: str
    beside: GraphPanel
    steps: list[GraphPanel]
    before: Learned | None
    is_fixed: bool
    settings: Settings
    display: Display
    power_bar: ColourBar
    node_size: float

    @property
    def summary(self) -> str:
        """What is shown, for someone who has never seen it."""
        learned, lead = self.learned, "Each dot is a node: a place where two photos are compared."
        if self.is_fixed:
            return (
                f"{lead} This is a fixed graph, so nothing is learned. The brighter a node, the "
                f"better it tells {learned.person} from other people."
            )
        return (
            f"{lead} Learning moved {counted(len(learned.nodes), 'node')} from an even grid to "
            f"where {learned.person}'s training photos best stand out from other people's. "
            "Brighter is better."
        )

    def with_opacity(self, opacity: float) -> "LearningScenes":
        """With the map more or less opaque, and nothing computed again."""
        faded = cache(lambda layer: replace(layer, opacity=opacity))

        def changed(graph: GraphPanel) -> GraphPanel:
            layers = [faded(one) if isinstance(one, Heatmap) else one for one in graph.panel.layers]
            return replace(graph, panel=replace(graph.panel, layers=layers))

        return replace(self, beside=changed(self.beside), steps=list(map(changed, self.steps)))

    def each_legend(self) -> list[Panel]:
        """The last of the steps' panels for each legend that they have."""
        panels = (step.panel for step in self.steps)
        return list({_labels(panel): panel for panel in panels}.values())

    def figure(self, step: int | None = None) -> Figure:
        """Both graphs over E_g(r), at a step or at the end."""
        panels = self.beside.panel, self.steps[-1 if step is None else step].panel
        return Figure([*panels, energy_plot(self.learned, step, self.before)], columns=2)


def learning_scenes(
    study: Study, learned: Learned, display: Display | None = None
) -> LearningScenes:
    display = display or Display()
    image = display.image or clearest(study, learned.training)
    shown = None
    if display.map and not display.on_photo:
        shown = face_map(study, learned, display.map, display.per_pixel)
    earlier, before = _other_run(study, display.beside, learned.person)
    same_scale = None
    if before and display.map in (None, "training"):
        same_scale = ColourBar(power_scale(learned.power, before.power), _MAP_LABELS["training"])
    painter = _Painter(study, learned, image, shown, display.on_photo, same_scale)
    if earlier and before:
        path = image if image in earlier.faces else before.image
        old = _Painter(earlier, before, path, None, display.on_photo, same_scale)
        beside = old.whole_graph(before.graphs[-1], before.energy[-1], earlier.run.title, old.gain)
        if same_scale:
            beside = replace(beside, panel=replace(beside.panel, colour_bar=None))
    else:
        kind = "optimum" if display.beside == "optimum" else "rectangle"
        nodes = _optimum(learned, study) if kind == "optimum" else learned.graphs[0]
        energy = learned.optimum_energy if kind == "optimum" else learned.energy[0]
        beside = painter.whole_graph(nodes, energy, _GRAPH_NAMES[kind])
        beside = replace(beside, panel=replace(beside.panel, colour_bar=None))
    steps = painter.steps(names_run=before is not None)
    scenes = LearningScenes(
        learned, image, beside, steps, before, is_fixed=painter.is_fixed, settings=study.settings,
        display=display, node_size=painter.size,
        power_bar=same_scale or ColourBar(power_scale(learned.power), _MAP_LABELS["training"]),
    )  # fmt: skip
    return scenes.with_opacity(display.opacity)


def mask_layers(masked: np.ndarray, reach: int) -> list[Layer]:
    """What is painted, within all the places whose jets would see it."""
    return [
        Region(widened(masked, reach), "selected", label="reach of the mask"),
        Region(masked, "outline", label="painted"),
    ]


def _optimum(learned: Learned, study: Study) -> np.ndarray:
    if learned.optimum_energy == learned.energy[-1]:
        return learned.graphs[-1]
    return study.fold_of(learned.person).optimum(learned)


def _other_run(study: Study, beside: Beside, person: str) -> tuple[Study | None, Learned | None]:
    run = next((run for run in study.runs if run.number == beside and has_graph(run)), None)
    if run is None or run is study.run:
        return None, None
    other = study.seen_by(run)
    return (other, other.learn(person)) if person in other.people else (None, None)


def has_graph(run: Run) -> bool:
    return run.method is not None and run.method.settings.model == "graph"


class _Painter:
    """Draws graphs of one learning on one image. Nodes are coloured as the map under them is."""

    def __init__(
        self,
        study: Study,
        learned: Learned,
        image: str,
        shown: FaceMap | None,
        on_photo: bool,
        colour_bar: ColourBar | None = None,
    ) -> None:
        self._study, self._learned, self._image = study, learned, image
        self.is_fixed = not fits_graphs(study)
        self.gain = "" if self.is_fixed else gain_remark(learned)
        self._values = shown.at_sites if shown else learned.power
        kind = shown.kind if shown else "training"
        self.colour_bar = colour_bar or ColourBar(_scale(kind, self._values), _MAP_LABELS[kind])
        face = study.faces[image]
        self._photo = Photograph.read(study, face) if on_photo else None
        self._ground: list[Layer] = [self._photo.picture if self._photo else picture(face)]
        if shown:
            self._ground.append(site_map(shown.points, shown.values, self.colour_bar.scale))
        masked = study.edits.masked(learned.person, study.settings.face_scale)
        if masked.any() and not on_photo:
            self._ground += mask_layers(masked, study.settings.jet_reach)
        # All panels share the lattice's frame, unless that would be much padding.
        self._inside, self._frames_lattice = face.inside, bool(shown) or face.inside.mean() > _FULL
        crowding = min(1, study.settings.spacing / study.settings.face_scale / 3) ** 0.5
        self.size = crowding * (_face_share(self._photo, face.pixels) if self._photo else 1)

    def whole_graph(
        self, nodes: np.ndarray, energy: float, title: str, remark: str = ""
    ) -> GraphPanel:
        ((points, distance),) = self._placed([nodes])
        layers = self._graph(points, nodes, edges_of(self._learned.sites[nodes]))
        panel = self._panel(layers, nodes, title, _power_text(energy), distance or remark)
        return GraphPanel(panel, nodes, points)

    def steps(self, names_run: bool) -> list[GraphPanel]:
        learned, panels = self._learned, []
        placed = self._placed([step.nodes for step in learned.steps])
        title = f"{_GRAPH_NAMES[self._study.settings.graph]} of {learned.person}"
        if self._study.faces[self._image].photo.person != learned.person:
            title = f"{learned.person}'s graph on {self._image}"
        if names_run:
            title = f"{learned.person}: {self._study.run.title}"
        elif edits := self._study.run.edits.summary():
            title += f" ({', '.join(edits)})"
        # One frame for all steps. The starting nodes that lie on padding are seen in the rectangle.
        framed = np.concatenate(learned.graphs[1:] or learned.graphs)
        for number, (step, (points, distance)) in enumerate(
            zip(learned.steps, placed, strict=True)
        ):
            if step.kind != "expand":  # An expansion adds to the graph that was there.
                nodes, edges = step.nodes, edges_of(learned.sites[step.nodes])
            layers = self._graph(points, nodes, edges, _RECEDED if step.kind == "expand" else 1)
            if step is not learned.steps[-1]:
                erased = placed[max(number - 1, 0)][0][step.erased]
                layers += [
                    self._mark(points[step.added], "added", "plus", 0.72),
                    self._mark(points[step.expanded], "expanded", "diamond", 1.2),
                    self._mark(erased, "erased", "cross", 0.65),
                ]
            remark = distance or (self.gain if step is learned.steps[-1] else "")
            panel = self._panel(layers, framed, title, _power_text(step.energy), remark)
            panels.append(GraphPanel(panel, step.nodes, points))
        return panels

    def _mark(self, points: np.ndarray, event: str, shape: Shape, size: float) -> Markers:
        return Markers(points, event, shape=shape, size=size * self.size, label=event)

    def _placed(self, graphs: Sequence[np.ndarray]) -> list[tuple[np.ndarray, str]]:
        return [
            (
                self._photo.place(one.points) if self._photo else one.points,
                "" if one.distance is None else f"matched at distance {figure_text(one.distance)}",
            )
            for one in place_graphs(self._study, self._learned, self._image, graphs)
        ]

    def _graph(
        self, points: np.ndarray, nodes: np.ndarray, edges: np.ndarray, weight: float = 1
    ) -> list[Layer]:
        learned, unit = self._learned, weight * self.size
        pinned = learned.pinned[nodes]

        def markers(chosen: np.ndarray, shape: Shape, label: str) -> Markers:
            return Markers(
                points[nodes[chosen]], values=self._values[nodes[chosen]], shape=shape,
                scale=self.colour_bar.scale, size=unit, label=label,
            )  # fmt: skip

        return [
            Segments(points[nodes][edges], width=weight * unit),
            markers(~pinned, "circle", ""),
            markers(pinned, "square", "pinned"),
        ]

    def _panel(
        self, layers: list[Layer], framed: np.ndarray, title: str, *caption: str
    ) -> ImagePanel:
        sites = self._learned.sites if self._frames_lattice else self._learned.sites[framed]
        hides_drawing = self._photo and self._study.edits.occluders_on(self._image)
        return ImagePanel(
            [*self._ground, *map(_unlisted_if_empty, layers)],
            window=None if self._photo else framing(self._inside, sites),
            title=title,
            caption="  ·  ".join(filter(None, caption)),
            badge="matched as synthetic" if hides_drawing else badge(self._study, self._image),
            colour_bar=self.colour_bar,
        )


def _power_text(energy: float) -> str:
    return f"Graph power {E_G} {figure_text(energy)}"


def _unlisted_if_empty(layer: Layer) -> Layer:
    if isinstance(layer, Markers) and not np.size(layer.points):
        return replace(layer, label="")
    return layer


def _labels(panel: ImagePanel) -> tuple[str, ...]:
    return tuple(layer.label for layer in panel.layers if isinstance(layer, Markers))


def _scale(kind: MapKind, values: np.ndarray) -> ColourScale:
    if kind == "ratio":
        return ColourScale("diverging", (1 / 8, 8), log=True)
    return ColourScale("amount") if kind == "stability" else power_scale(values)


def _face_share(photo: Photograph, face: np.ndarray) -> float:
    """How much smaller the face is drawn within its photo than on its own, within reason."""
    zoom = np.sqrt(abs(np.linalg.det(photo.from_face[:, :2])))
    return float(np.clip(zoom * len(face) / max(photo.picture.pixels.shape[:2]), 0.4, 1))
