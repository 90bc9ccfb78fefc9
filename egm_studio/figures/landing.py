"""Figures of where nodes land, and of how two groups or runs differ in that."""

from collections.abc import Sequence

import numpy as np

from egm_studio.analysis.landing.difference import PLACE_STEP, PLACES, LandingDifference
from egm_studio.analysis.landing.graphs import Graphs
from egm_studio.analysis.landing.recurrence import Recurrence
from egm_studio.analysis.landing.statistics import LEVEL
from egm_studio.analysis.landing.survey import Landing
from egm_studio.drawing.palette import series
from egm_studio.drawing.scene import (
    Axis,
    Bars,
    Bitmap,
    ColourBar,
    ColourScale,
    Figure,
    ImagePanel,
    Layer,
    Line,
    Markers,
    Panel,
    Plot,
    Segments,
)
from egm_studio.engine.samples import FACE_WIDTH
from egm_studio.figures.faces import site_map
from egm_studio.study.regions import REGIONS, region_map

_SHARE = Axis("Share of nodes", "%", limits=(0, None))


def landing_figure(landing: Landing, difference: LandingDifference | None = None) -> Figure:
    """Density, regions and any recurrence; or each side's density, their difference and regions."""
    if difference is None:
        panels: list[Panel] = [_density(landing, [landing]), _regions(landing)]
        if landing.recurrence:
            panels.append(_recurrence(landing.recurrence, series(landing.run)))
        return Figure(panels)
    sides = difference.first, difference.second
    maps = [*(_density(side, sides) for side in sides), _difference_map(difference)]
    return Figure([*maps, _paired_regions(difference)], columns=3)


def face_scale(graphs: Graphs) -> int:
    """How many times larger than 92x112 the panels of these graphs are."""
    return int(graphs.mean_face.shape[1] // FACE_WIDTH)


def _density(graphs: Graphs, shown: Sequence[Graphs]) -> ImagePanel:
    """On one scale with all that are `shown`."""
    percent, size = 100 * graphs.density, face_scale(graphs)
    scale = ColourScale("amount", (0, 100 * max(float(one.density.max()) for one in shown)))
    layers: list[Layer] = [
        Bitmap(graphs.mean_face),
        site_map(size * graphs.sites, np.where(percent > 0, percent, np.nan), scale, opacity=0.6),
        Segments(size * _borders(region_map()), width=0.8),
    ]
    bar = ColourBar(scale, "% with a node here")
    return ImagePanel(layers, title=graphs.label, caption=graphs.count, colour_bar=bar)


def _difference_map(difference: LandingDifference) -> ImagePanel:
    points, size = 100 * difference.map, face_scale(difference.first)
    reach = float(np.abs(points).max()) or 1
    scale = ColourScale("difference", (-reach, reach))
    is_clear = (difference.map_p <= LEVEL).reshape(len(np.unique(PLACES[:, 1])), -1)
    outline = PLACES[0] + PLACE_STEP * (_borders(np.pad(is_clear, 1)) - 1)
    layers: list[Layer] = [
        Bitmap(difference.first.mean_face),
        site_map(size * PLACES, points, scale, opacity=0.7),
        Segments(size * outline, "outline", width=2),
    ]
    caption = "Outlined: beyond chance" if is_clear.any() else "All within chance"
    caption = caption if difference.shares_splits else "Not tested"
    bar = ColourBar(scale, "Nodes nearby (points)")
    return ImagePanel(layers, title="First less second", caption=caption, colour_bar=bar)


def _regions(landing: Landing) -> Plot:
    rows, shares = np.arange(len(REGIONS)), 100 * np.array(list(landing.shares.values()))
    even = np.column_stack([100 * np.array(list(landing.even_shares.values())), rows])
    colour = series(landing.run)
    layers: list[Layer] = [
        Bars(rows, shares[:, 0], colour, intervals=shares[:, 1:], horizontal=True, width=0.6),
        Markers(even, "text", shape="diamond", label="if spread evenly"),
    ]
    return Plot(layers, _SHARE, Axis.of_names(REGIONS, downward=True), title="By region")


def _paired_regions(difference: LandingDifference) -> Plot:
    layers: list[Layer] = []
    for number, side in enumerate((difference.first, difference.second)):
        shares = 100 * np.array(list(side.shares.values()))
        places = np.arange(len(REGIONS)) + 0.38 * (number - 0.5)
        colour = "disabled" if number and side.run == difference.first.run else series(side.run)
        layers.append(
            Bars(
                places, shares[:, 0], colour, width=0.36, intervals=shares[:, 1:], label=side.label
            )
        )
    names = [f"{name}*" if p <= LEVEL else name for name, p in difference.region_p.items()]
    key = f"* beyond chance (p ≤ {LEVEL})" if min(difference.region_p.values()) <= LEVEL else ""
    return Plot(layers, Axis.of_names(names, key), Axis("Nodes", "%", limits=(0, None)))


def recurrence_points(recurrence: Recurrence) -> np.ndarray:
    """(people, 2): each person's place in the plot."""
    return 100 * np.array(list(recurrence.people.values()))[:, ::-1]


def _recurrence(recurrence: Recurrence, colour: str) -> Plot:
    points = recurrence_points(recurrence)
    ends = 0, float(points.max())
    return Plot(
        [
            Line(ends, ends, "muted", dash="dashed", label="chance"),
            Markers(points, colour, label="a person"),
        ],
        Axis("Nodes shared with other people", "%", limits=(0, None)),
        Axis("With own graph", "%", limits=(0, None)),
        title="Recurrence across splits",
    )


def _borders(labels: np.ndarray) -> np.ndarray:
    """The straight lines (n, 2, 2) that run between pixels of different `labels` (h, w)."""

    def upright(grid: np.ndarray) -> np.ndarray:
        differs = np.pad(grid[:, 1:] != grid[:, :-1], ((1, 1), (0, 0)))
        return np.argwhere(np.diff(differs, axis=0).T).reshape(-1, 2, 2) + np.array([0.5, -0.5])

    return np.concatenate([upright(labels), upright(labels.T)[..., ::-1]])
