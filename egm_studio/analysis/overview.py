"""All clients at a glance: whose graph is overfitted, and where on the face nodes land."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from egm_studio.datasets.naming import natural_key
from egm_studio.engine.graphs import edges_of
from egm_studio.engine.samples import FACE_MIDDLE
from egm_studio.faces.face import Face
from egm_studio.jobs import report
from egm_studio.study.learned import Learned
from egm_studio.study.study import Study

REGIONS = ("hair, forehead", "brows, eyes", "nose", "cheeks", "mouth, chin")

# In pixels of the 92x112 face, whose eyes lie at y = 48.
_BROWS_TOP, _EYES_BOTTOM, _NOSE_BOTTOM = 34, 59, 76
_NOSE_HALF_WIDTH, _MOUTH_HALF_WIDTH = 12, 21


def region_of(points: np.ndarray) -> np.ndarray:
    """The index into `REGIONS` for each of `points` (..., 2) on the 92x112 face."""
    aside, y = np.abs(points[..., 0] - FACE_MIDDLE[0]), points[..., 1]
    beside = aside > np.where(y < _NOSE_BOTTOM, _NOSE_HALF_WIDTH, _MOUTH_HALF_WIDTH)
    return np.select([y < _BROWS_TOP, y < _EYES_BOTTOM, beside, y < _NOSE_BOTTOM], [0, 1, 3, 2], 4)


@dataclass(frozen=True, eq=False)
class Card:
    """A person's final graph without its history, small enough to keep for thousands of people.

    `nodes` (L,) index `sites` (S, 2), and `edges` (E, 2) index `nodes`. `power` and `weak` (S,) are
    those of `Learned`. `shares` (5,) is the share of the nodes in each of `REGIONS`, and
    `even_shares` that of the sites where a node may lie. `synthetic`: so is a training image.
    `fitted`: the training images chose the nodes.
    """

    person: str
    face: Face
    synthetic: bool
    sites: np.ndarray
    nodes: np.ndarray
    edges: np.ndarray
    power: np.ndarray
    weak: np.ndarray
    energy: float
    gain: float | None
    fitted: bool
    shares: np.ndarray
    even_shares: np.ndarray

    @classmethod
    def of(cls, study: Study, learned: Learned) -> "Card":
        regions, nodes = region_of(learned.sites / study.settings.face_scale), learned.graphs[-1]
        fitted = fits_graphs(study)
        weak = learned.weak & fitted  # Half of any even grid is below its own mean.
        return cls(
            learned.person, study.faces[learned.image],
            any(map(study.edits.occluders_on, learned.training)), learned.sites, nodes,
            edges_of(learned.nodes), learned.power, weak, learned.energy[-1],
            learned.held_out_gain, fitted, _shares(regions[nodes]),
            _shares(regions[learned.allowed | learned.pinned]),
        )  # fmt: skip

    @property
    def overfitted(self) -> bool:
        """Whether, on held-out images, a fitted graph is worse than the rectangle."""
        return self.fitted and self.gain is not None and self.gain < 1


@dataclass(frozen=True, eq=False)
class Landing:
    """Where the nodes of some `people` lie: `density` (S,) is the share of them with one on a site.

    `shares` and `even_shares` (5,) are the means of their cards'.
    """

    people: int
    mean_face: np.ndarray
    sites: np.ndarray
    density: np.ndarray
    shares: np.ndarray
    even_shares: np.ndarray

    @classmethod
    def of(cls, cards: Sequence[Card]) -> "Landing":
        """Of at least one card, all from one study."""
        total, sites = np.zeros(cards[0].face.pixels.shape), cards[0].sites
        for card in cards:
            total += card.face.pixels
        counts = np.bincount(np.concatenate([card.nodes for card in cards]), minlength=len(sites))
        return cls(
            len(cards), total / len(cards), sites, counts / len(cards),
            np.mean([card.shares for card in cards], axis=0),
            np.mean([card.even_shares for card in cards], axis=0),
        )  # fmt: skip


def fits_graphs(study: Study) -> bool:
    """Whether nodes are chosen on the training images, so that a graph can be overfitted."""
    return study.settings.graph in ("learned", "optimum")


def cards_of(study: Study) -> Iterator[Card]:
    """Every client's card, as their graphs are learned."""
    for done, learned in enumerate(study.learn_all()):
        report("Learning everyone's graph", done, len(study.fold().people))
        yield Card.of(study, learned)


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
    """A key for "gain" (lowest first), "name", or "error", "energy" or a region (highest first).

    People without the value come last, and ties go by name.
    """

    def rank(card: Card) -> float:
        match order:
            case "gain":
                return np.inf if card.gain is None else card.gain
            case "error":
                return -errors[card.person].rate if card.person in errors else np.inf
            case "energy":
                return -card.energy
            case "name":
                return 0
        return -float(card.shares[REGIONS.index(order)])

    return lambda card: (rank(card), natural_key(card.person))


def _shares(regions: np.ndarray) -> np.ndarray:
    return np.bincount(regions, minlength=len(REGIONS)) / len(regions)
