"""All clients at a glance: their graphs, their errors and how fragile they are."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from egm_studio.datasets.naming import natural_key
from egm_studio.engine.graphs import edges_of
from egm_studio.faces.face import Face
from egm_studio.jobs import report
from egm_studio.study.diagnosis.findings import Row
from egm_studio.study.learned import Learned
from egm_studio.study.regions import REGIONS, region_shares
from egm_studio.study.study import Study


@dataclass(frozen=True, eq=False)
class Card:
    """A person's final graph without its history, small enough to keep for thousands of people.

    `nodes` (L,) index `sites` (S, 2), and `edges` (E, 2) index `nodes`. `power` (S,) is
    that of `Learned`. `shares` is the share of the nodes in each of `REGIONS`.
    `synthetic`: so is a training image. `fitted`: the training images chose the nodes.
    `row` is the person's diagnosis, once there is one.
    """

    person: str
    face: Face
    synthetic: bool
    sites: np.ndarray
    nodes: np.ndarray
    edges: np.ndarray
    power: np.ndarray
    energy: float
    gain: float | None
    fitted: bool
    shares: np.ndarray
    row: Row | None = None

    @classmethod
    def of(cls, study: Study, learned: Learned) -> "Card":
        return cls(
            person=learned.person,
            face=study.faces[learned.image],
            synthetic=any(map(study.edits.occluders_on, learned.training)),
            sites=learned.sites,
            nodes=learned.graphs[-1],
            edges=edges_of(learned.nodes),
            power=learned.power,
            energy=learned.energy[-1],
            gain=learned.held_out_gain,
            fitted=fits_graphs(study),
            shares=region_shares(learned.nodes / study.settings.face_scale),
        )


def fits_graphs(study: Study) -> bool:
    """Whether nodes are chosen on the training images."""
    return study.settings.graph in ("learned", "optimum")


def cards_of(study: Study) -> Iterator[Card]:
    """Every client's card, as their graphs are learned."""
    for done, learned in enumerate(study.learn_all()):
        report("Learning everyone's graph", done, len(study.fold().people))
        yield Card.of(study, learned)


def rows_of(study: Study) -> dict[str, Row]:
    """Every client's diagnosis."""
    return {row.person: row for row in study.diagnose().people()}


def diagnosed(cards: Iterable[Card], rows: Mapping[str, Row]) -> list[Card]:
    return [replace(card, row=rows.get(card.person)) for card in cards]


class OwnErrors(NamedTuple):
    """One client's mistakes. Their claims are few, so `rate` is only for sorting."""

    rate: float
    rejected: int
    genuine: int
    accepted: int
    impostor: int


def own_error_rates(study: Study) -> dict[str, OwnErrors]:
    """Each client's errors on the first split's evaluation set, at the shared threshold.

    A client's few claims are nearly always separable, so an EER of their own would say little.
    """
    if study.missing_for_rates("eval"):
        return {}
    scores = study.fold().scores("eval")
    errors = {}
    for name, roc in scores.client_rocs().items():
        far, frr = roc.rates_at(scores.roc.eer_threshold)
        genuine, impostor = len(roc.genuine), len(roc.impostor)
        counts = round(frr * genuine), genuine, round(far * impostor), impostor
        errors[name] = OwnErrors((far + frr) / 2, *counts)
    return errors


def sort_key(order: str, errors: Mapping[str, OwnErrors]) -> Callable[[Card], tuple]:
    """A key for "name", or "fragility", "error", "energy" or a region (highest first).

    People without the value come last, and ties go by name.
    """

    def rank(card: Card) -> float:
        match order:
            case "fragility":
                return -card.row.fragility if card.row else np.inf
            case "error":
                return -errors[card.person].rate if card.person in errors else np.inf
            case "energy":
                return -card.energy
            case "name":
                return 0
        return -float(card.shares[REGIONS.index(order)])

    return lambda card: (rank(card), natural_key(card.person))
