"""Figures of many people: their graphs side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from egm_studio.analysis.overview import Card, OwnErrors
from egm_studio.drawing.scene import ColourBar, Figure, ImagePanel, Panel, subscript
from egm_studio.figures.faces import graph_layers, picture, power_scale
from egm_studio.study.regions import REGIONS

_NODE_SIZE = 0.85


def card_panel(card: Card) -> ImagePanel:
    """The face and graph alone."""
    points, power = card.sites[card.nodes], card.power[card.nodes]
    graph = graph_layers(points, power, power_scale(card.power), card.edges, _NODE_SIZE)
    layers = [picture(card.face), *graph]
    return ImagePanel(layers, badge="synthetic" if card.synthetic else "")


def gain_text(card: Card) -> str:
    if card.gain is None:
        return ""
    return f"gain {card.gain:.2f}" if card.gain < 10 else f"gain {card.gain:.0f}"


def error_text(own: OwnErrors | None) -> str:
    """False rejects and false accepts, each out of its claims."""
    return f"FR {own.rejected}/{own.genuine} FA {own.accepted}/{own.impostor}" if own else ""


def order_text(card: Card, order: str) -> str:
    """The value that a card is sorted by, where it is short enough to stand beside the name."""
    if order in REGIONS:
        return f"{card.shares[REGIONS.index(order)]:.0%} there"
    if order == "fragility":
        return f"{card.row.fragility:.2f}" if card.row else ""
    return f"E{subscript('g')} {card.energy:.3g}" if order == "energy" else ""


def finding_text(card: Card, errors: OwnErrors | None, order: str) -> str:
    """What breaks the graph or, in the order of errors, their counts."""
    if order == "error":
        return error_text(errors)
    return (card.row.cause or "no main cause") if card.row else ""


def overview_figure(
    cards: Sequence[Card], errors: Mapping[str, OwnErrors], order: str, columns: int
) -> Figure:
    panels: list[Panel] = []
    for card in cards:
        values = order_text(card, order), finding_text(card, errors.get(card.person), order)
        caption = ", ".join(filter(None, values))
        bar = ColourBar(power_scale(card.power), "Power p")
        panels.append(replace(card_panel(card), title=card.person, caption=caption, colour_bar=bar))
    return grid_of_faces(panels, columns)


def grid_of_faces(panels: Sequence[Panel], columns: int) -> Figure:
    """Blank panels fill the last row, so that its faces are of the same size as the rest."""
    return Figure([*panels, *[ImagePanel([])] * (-len(panels) % columns)], columns)
