"""Figures of many people: their graphs side by side, and where their nodes land."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from egm_studio.analysis.overview import REGIONS, Card, Landing, OwnErrors, region_of
from egm_studio.drawing.scene import (
    Axis,
    ColourBar,
    ColourScale,
    Figure,
    ImagePanel,
    Layer,
    Markers,
    Panel,
    Picture,
    Plot,
    Segments,
    Text,
    subscript,
)
from egm_studio.engine.samples import FACE_HEIGHT, FACE_WIDTH
from egm_studio.errors import InputError
from egm_studio.figures.faces import graph_layers, picture, power_scale, site_map
from egm_studio.study.learned import Learned
from egm_studio.study.study import Study

_BAR_WIDTH = 12
_NODE_SIZE = 0.85


def gallery_figure(study: Study, learned: Sequence[Learned]) -> Figure:
    """These people's graphs on their faces, as in the paper's Figure 9."""
    cards = _cards(study, learned)
    columns = len(cards) if len(cards) <= 4 else math.ceil(math.sqrt(len(cards)))
    return Figure(_gallery(cards, {}, "name", columns), columns, study.run.label)


def summary_figure(study: Study, learned: Sequence[Learned]) -> Figure:
    """Where these people's nodes land: over their mean face, and by facial region."""
    landing = Landing.of(_cards(study, learned))
    return Figure([density_panel(landing), regions_panel(landing)], title=study.run.label)


def overview_figure(
    cards: Sequence[Card],
    errors: Mapping[str, OwnErrors],
    order: str,
    landing: Landing,
    columns: int,
) -> Figure:
    """Cards in rows of `columns`, above both summaries."""
    columns = max(columns, 2)
    summaries = density_panel(landing, order), regions_panel(landing, order)
    return Figure([*_gallery(cards, errors, order, columns), *summaries], columns)


def card_panel(card: Card) -> ImagePanel:
    """The face and graph alone. A triangle stands for a node that does not hold up."""
    points, weak = card.sites[card.nodes], card.weak[card.nodes]
    power, scale = card.power[card.nodes], power_scale(card.power)
    edges, _ = graph_layers(points, edges=card.edges, size=_NODE_SIZE)
    layers: list[Layer] = [
        picture(card.face),
        edges,
        Markers(points[~weak], values=power[~weak], scale=scale, size=_NODE_SIZE),
        Markers(points[weak], "warning", shape="triangle", size=1.1 * _NODE_SIZE),
    ]
    if card.overfitted:
        height, width = card.face.pixels.shape
        layers.append(Text(width / 2, height - 1, "overfitted", "warning", side="centre"))
    return ImagePanel(layers, badge="synthetic" if card.synthetic else "")


def gain_text(card: Card) -> str:
    """Empty without a gain. One just below 1 is never rounded up to it."""
    if card.gain is None:
        return ""
    gain = min(card.gain, 0.99) if card.overfitted else card.gain
    return f"gain {gain:.2f}" if gain < 10 else f"gain {gain:.0f}"


def error_text(own: OwnErrors | None) -> str:
    """False rejects and false accepts, each out of its claims."""
    return f"FR {own.rejected}/{own.genuine} FA {own.accepted}/{own.impostor}" if own else ""


def order_text(card: Card, order: str) -> str:
    """The value that a card is sorted by, unless it is one that every card shows."""
    if order in REGIONS:
        return f"{card.shares[REGIONS.index(order)]:.0%} there"
    return f"E{subscript('g')} {card.energy:.3g}" if order == "energy" else ""


def density_panel(landing: Landing, chosen: str = "") -> ImagePanel:
    """The mean face with the borders of the regions, that of a `chosen` one in bold."""
    percent = 100 * landing.density
    scale = ColourScale("plasma", (0, float(percent.max())))
    size = landing.mean_face.shape[1] // FACE_WIDTH
    regions = region_of(np.dstack(np.meshgrid(range(FACE_WIDTH), range(FACE_HEIGHT))))
    layers: list[Layer] = [
        Picture(landing.mean_face),
        site_map(landing.sites, np.where(percent > 0, percent, np.nan), scale, opacity=0.6),
        Segments(size * _borders(regions), width=0.8),
    ]
    if chosen in REGIONS:
        outline = size * _borders(regions == REGIONS.index(chosen))
        layers.append(Segments(outline, "selected", width=3))
    people = "1 person" if landing.people == 1 else f"{landing.people:,} people"
    return ImagePanel(
        layers,
        title="Where nodes land",
        caption=f"Mean face of {people}",
        colour_bar=ColourBar(scale, "% with a node here"),
    )


def regions_panel(landing: Landing, chosen: str = "") -> Plot:
    """A bar for each region, the nth at y = -n, with all but a `chosen` one greyed."""
    rows = -np.arange(len(REGIONS))
    tips = np.column_stack([100 * landing.shares, rows])
    bars = np.stack([tips * (0, 1), tips], axis=1)
    lit = np.array([chosen not in REGIONS or chosen == name for name in REGIONS])
    even = np.column_stack([100 * landing.even_shares, rows])
    return Plot(
        [
            Segments(bars[~lit], "disabled", width=_BAR_WIDTH),
            Segments(bars[lit], "accent", width=_BAR_WIDTH),
            Markers(even, "text", shape="diamond", label="if spread evenly"),
        ],
        Axis("Share of nodes", "%", limits=(0, None)),
        Axis(limits=(rows[-1] - 0.5, 0.5), ticks=tuple(zip(rows.tolist(), REGIONS, strict=True))),
        title="Nodes by facial region",
    )


def _cards(study: Study, learned: Sequence[Learned]) -> list[Card]:
    if not learned:
        raise InputError("The figure needs at least one person's graph")
    return [Card.of(study, one) for one in learned]


def _gallery(
    cards: Sequence[Card], errors: Mapping[str, OwnErrors], order: str, columns: int
) -> list[Panel]:
    """Blank panels fill the last row, so that its faces are of the same size as the rest."""
    panels: list[Panel] = []
    for card in cards:
        values = gain_text(card), error_text(errors.get(card.person)), order_text(card, order)
        weak = card.weak[card.nodes].sum()
        caption = ", ".join(filter(None, values))
        caption += f"\n{weak} weak on new photos (triangles)" if weak else ""
        bar = ColourBar(power_scale(card.power), "Power p")
        panels.append(replace(card_panel(card), title=card.person, caption=caption, colour_bar=bar))
    return panels + [ImagePanel([])] * (-len(cards) % columns)


def _borders(labels: np.ndarray) -> np.ndarray:
    """The straight lines (n, 2, 2) that run between pixels of different `labels` (h, w)."""

    def upright(grid: np.ndarray) -> np.ndarray:
        differs = np.pad(grid[:, 1:] != grid[:, :-1], ((1, 1), (0, 0)))
        return np.argwhere(np.diff(differs, axis=0).T).reshape(-1, 2, 2) + np.array([0.5, -0.5])

    return np.concatenate([upright(labels), upright(labels.T)[..., ::-1]])
