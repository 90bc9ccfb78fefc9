"""The evidence for one node, as words, plots and patches."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from egm_studio.analysis.node_evidence import LocalMatches, NodeEvidence, node_evidence
from egm_studio.drawing.palette import KIND_DASHES
from egm_studio.drawing.scene import Axis, Band, Histogram, Layer, Line, Markers, Plot, Rule, Shape
from egm_studio.engine.settings import Settings
from egm_studio.faces.face import Face
from egm_studio.figures.claim import figure_text
from egm_studio.figures.jets import plane_axis
from egm_studio.study.regions import place_name
from egm_studio.study.study import Study

_BINS = 24
_MOST_POINTS = 600  # Of each class.
_MOST_PATCHES = 10  # Of impostors.
_EVENTS: dict[str, Shape] = {"added": "plus", "expanded": "triangle", "erased": "cross"}


def title_text(evidence: NodeEvidence, settings: Settings) -> str:
    learned = evidence.learned
    return f"{learned.person}: {place_name(learned.sites[evidence.site], settings.face_scale)}"


def power_text(evidence: NodeEvidence) -> str:
    learned, site = evidence.learned, evidence.site
    power, held_out = learned.power, learned.held_out_power

    def rated(values: np.ndarray) -> str:
        place = 1 + (values > values[site]).sum()
        return f"{figure_text(values[site])}, rank {place} of {len(values)}"

    second = "no evaluation photos" if held_out is None else rated(held_out)
    return f"Power p in training: {rated(power)}\nIn evaluation: {second}"


def history_text(evidence: NodeEvidence) -> str:
    learned, site, inside = evidence.learned, evidence.site, evidence.steps_where("nodes")
    events = sorted((step, event) for event in _EVENTS for step in evidence.steps_where(event))
    parts = ["in the start grid"] if 0 in inside else []
    parts += [f"{event} in iteration {learned.steps[step].iteration}" for step, event in events]
    if len(learned.steps) - 1 in inside:
        parts.append("pinned" if learned.pinned[site] else "kept")
    story = f"{', '.join(parts or ['never in the graph']).capitalize()}."
    if learned.allowed[site] or learned.pinned[site]:
        return story
    return f"{story} This place is forbidden, or outside a training photo, where p is 0."


def step_places(evidence: NodeEvidence) -> np.ndarray:
    """Each step on the axis of iterations: an expansion comes half-way to its erasure."""
    return np.array([s.iteration - (s.kind == "expand") / 2 for s in evidence.learned.steps])


def rank_plot(evidence: NodeEvidence) -> Plot:
    places, ranks, inside = step_places(evidence), evidence.ranks, evidence.steps_where("nodes")
    kept, points = len(evidence.learned.graphs[-1]), np.column_stack([places, ranks])
    within = np.where(np.isin(np.arange(len(ranks)), inside), ranks, np.nan)
    settled = places % 1 == 0
    layers: list[Layer] = [
        Rule(kept + 0.5, vertical=False, dash="dashed"),
        Line(places[settled], ranks[settled], "disabled", dash="dotted"),
        Line(places, within, "accent"),
        Markers(points[inside], "accent", size=0.5),
    ]
    for event, shape in _EVENTS.items():
        if len(steps := evidence.steps_where(event)):
            layers.append(Markers(points[steps], event, shape=shape, size=1.3, label=event))
    lowest = 1.15 * max(kept, ranks.max())
    return Plot(
        layers,
        Axis("Iteration", integer=True),
        Axis("Rank by p", limits=(lowest, -0.08 * lowest), integer=True),
        title="Rank in the graph",
        caption=f"Dashed: the cut at L = {kept}.\nDotted: its rank while left out.",
    )


def at_step(plot: Plot, evidence: NodeEvidence, step: int | None) -> Plot:
    """`rank_plot` with the timeline's cursor."""
    places = step_places(evidence)
    cursor = Rule(places[-1 if step is None else min(step, len(places) - 1)], "text")
    return replace(plot, layers=[cursor, *plot.layers])


def jet_plot(evidence: NodeEvidence, settings: Settings) -> Plot:
    planes, layers = np.arange(len(evidence.jet)), list[Layer]()
    for kind, matches in (("impostor", evidence.impostor), ("genuine", evidence.genuine)):
        if len(matches):
            low, high = np.percentile(matches.jets, [10, 90], axis=0)
            layers.append(Band(planes, low, high, kind))
            mean = matches.jets.mean(0)
            layers.append(Line(planes, mean, kind, dash=KIND_DASHES[kind], label=kind))
    layers.append(Line(planes, evidence.jet, "text", dash="dashed", label="its jet"))
    return Plot(
        layers,
        plane_axis(settings),
        Axis("Jet value"),
        title="Its jet, and those that it met",
        caption="Mean and middle 80%, in training",
    )


def cost_plots(evidence: NodeEvidence) -> list[Plot]:
    """The costs (6) of the training claims and any evaluation ones, on one axis."""
    learned = evidence.learned
    sets = [("Training", evidence.genuine, evidence.impostor, learned.power)]
    if learned.held_out_power is not None:
        held_out = evidence.held_out_genuine, evidence.held_out_impostor
        sets.append(("Evaluation", *held_out, learned.held_out_power))
    costs = np.concatenate([matches.costs for _, *both, _ in sets for matches in both])
    top = 1.05 * float(costs.max()) or 1
    edges = np.geomspace(np.clip(0.95 * costs.min(), top / 1e5, top / 10), top, _BINS + 1)
    plots = []
    for name, genuine, impostor, power in sets:
        layers, means = list[Layer](), []
        for kind, matches in (("impostor", impostor), ("genuine", genuine)):
            if len(matches):
                counts = np.histogram(matches.costs.clip(edges[0]), edges)[0]
                label, mean = f"{len(matches):,} {kind}", matches.costs.mean()
                layers.append(Histogram(edges, 100 * counts / len(matches), kind, label=label))
                layers.append(Rule(max(mean, edges[0]), kind, dash="dashed"))
                means.append(figure_text(mean))
        rated = f": {learned.measure} = {figure_text(power[evidence.site])}"
        if learned.rates_whole_graph:
            rated = f". Under {learned.measure}, p is not computed from these costs."
        plots.append(
            Plot(
                layers,
                Axis("Cost (6)", log=True, limits=(edges[0], top)),
                Axis("Claims", "%"),
                title=f"{name} costs",
                caption=f"Mean {' against '.join(means)}{rated}",
            )
        )
    return plots


@dataclass(frozen=True, eq=False)
class ProjectionScene:
    """The `plot`, its `points` (N, 2), and the image that each is of."""

    plot: Plot
    points: np.ndarray
    paths: np.ndarray

    def marking(self, image: object) -> Plot:
        rings = Markers(self.points[self.paths == image], "selected", shape="ring", size=0.9)
        return self.plot.under(rings)


def projection_scene(evidence: NodeEvidence) -> ProjectionScene | None:
    if not (plane := evidence.plane):
        return None
    classes: list[tuple[LocalMatches, str, Shape, float, str]] = [
        (evidence.impostor, "impostor", "circle", 0.4, "impostor"),
        (evidence.held_out_impostor, "impostor", "ring", 0.4, "impostor, evaluation"),
        (evidence.genuine, "genuine", "circle", 0.9, "genuine"),
        (evidence.held_out_genuine, "genuine", "diamond", 1.1, "genuine, evaluation"),
    ]
    layers, points, paths = [], [], []
    for matches, colour, shape, size, label in classes:
        if len(matches):
            drawn = matches[
                np.linspace(0, len(matches) - 1, min(len(matches), _MOST_POINTS), dtype=int)
            ]
            points.append(plane.project(drawn))
            paths.append(drawn.paths)
            layers.append(Markers(points[-1], colour, shape=shape, size=size, label=label))
    plot = Plot(
        layers,
        *map(Axis, plane.names),
        title="Discriminant projection",
        caption="Click a point to select its photo",
    )
    return ProjectionScene(plot, np.concatenate(points), np.concatenate(paths))


def patches(study: Study, evidence: NodeEvidence) -> tuple[list[tuple[Face, str]], ...]:
    """Faces cut down to what the node matched, with its cost: the own, and the nearest others."""

    def cut(path: str, place: np.ndarray, caption: str) -> tuple[Face, str]:
        face = study.faces[path]
        across = study.settings.jet_reach + 2 * study.settings.face_scale
        down = round(across * face.pixels.shape[0] / face.pixels.shape[1])
        rows = np.arange(-down, down + 1) + place[1]
        columns = np.arange(-across, across + 1) + place[0]
        pixels = face.pixels.take(rows, 0, mode="clip").take(columns, 1, mode="clip")
        return replace(face, pixels=pixels), caption

    def brief(cost: float) -> str:
        return "<0.001" if 0 < cost < 0.001 else figure_text(float(f"{cost:.2g}"))

    def best(*matches: LocalMatches) -> list[tuple[float, str, np.ndarray]]:
        each = (own.best_by_image() for own in matches)
        return [row for own in each for row in zip(own.costs, own.paths, own.places, strict=True)]

    learned = evidence.learned
    nearest = sorted(best(evidence.impostor, evidence.held_out_impostor), key=lambda row: row[0])
    own, others = (
        [cut(path, place, brief(cost)) for cost, path, place in rows]
        for rows in (best(evidence.genuine, evidence.held_out_genuine), nearest[:_MOST_PATCHES])
    )
    if not len(evidence.genuine):
        own.insert(0, cut(learned.image, learned.sites[evidence.site], "itself"))
    return own, others


@dataclass(frozen=True, eq=False)
class NodeScenes:
    """All that the node inspector draws of one site."""

    study: Study
    evidence: NodeEvidence
    rank: Plot
    jets: Plot
    costs: list[Plot]
    projection: ProjectionScene | None
    patches: tuple[list[tuple[Face, str]], ...]

    @classmethod
    def of(cls, study: Study, person: str, site: int) -> Self:
        evidence = node_evidence(study, person, site)
        return cls(
            study,
            evidence,
            rank=rank_plot(evidence),
            jets=jet_plot(evidence, study.settings),
            costs=cost_plots(evidence),
            projection=projection_scene(evidence),
            patches=patches(study, evidence),
        )
