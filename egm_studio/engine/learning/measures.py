"""Node measures: how well a site tells a client from impostors, (7), (8) and (21)."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from egm_studio.engine._blocks.passes import batches
from egm_studio.engine.gallery import Client, Gallery
from egm_studio.engine.learning.costs import held_out_costs, references_at, training_costs
from egm_studio.engine.learning.energy import Energy
from egm_studio.engine.plugins import MeasureFunction
from egm_studio.engine.samples import Sample
from egm_studio.errors import InputError
from egm_studio.jobs import parallel_map

MOST_POWER = 1000
"""Near-identical genuine patches would send a ratio to millions, so its denominator is floored."""


class Measure(ABC):
    """The interface of `plugins.MEASURES`.

    One that `needs_genuine` claims needs a second image of the client. Costs are (6) if they are
    taken `about_mean`, and otherwise from each reference's own jet. A `whole_graph` measure's E_g
    is not a mean of its nodes' power.
    """

    needs_genuine = True
    about_mean = False
    whole_graph = False

    def can_rate(self, client: Client) -> bool:
        return not self.needs_genuine or bool(client.genuine_pairs.any())

    @abstractmethod
    def power(
        self,
        gallery: Gallery,
        clients: Sequence[Client],
        points: np.ndarray,
        evaluation: Sequence[Sample],
    ) -> Iterator[np.ndarray]:
        """Each client's p at `points`: on the `evaluation` images or, with none, in training."""

    def energy(self, gallery: Gallery, client: Client, power: np.ndarray) -> Energy:
        return Energy(power)


@dataclass
class CostMeasure(Measure):
    """A `function` of each site's genuine and impostor costs, (sites, claims) each."""

    function: MeasureFunction
    needs_genuine: bool = True

    def __post_init__(self) -> None:
        self.about_mean = self.needs_genuine

    def power(
        self,
        gallery: Gallery,
        clients: Sequence[Client],
        points: np.ndarray,
        evaluation: Sequence[Sample],
    ) -> Iterator[np.ndarray]:
        def bytes_of(client: Client) -> int:
            count, images = len(client.columns), len(evaluation or gallery.panel)
            return 5 * len(points) * count * (images + 3 * count * gallery.settings.jet_length)

        def rate(batch: Sequence[Client]) -> list[np.ndarray]:
            references = references_at(gallery, batch, points, self.about_mean)
            if evaluation:
                claims = held_out_costs(gallery, references, evaluation)
            else:
                claims = training_costs(gallery, references)
            return list(parallel_map(lambda own: self.function(*own()), claims, "Rating nodes"))

        for power in chain.from_iterable(map(rate, batches(clients, bytes_of))):
            yield _checked(power, len(points), gallery.settings.measure)


def p1(genuine: np.ndarray, impostor: np.ndarray) -> np.ndarray:
    """Fisher's ratio (7)."""
    gap = _mean(genuine) - _mean(impostor)
    return _ratio(gap**2, genuine.var(1, dtype=np.float64) + impostor.var(1, dtype=np.float64))


def p2(genuine: np.ndarray, impostor: np.ndarray) -> np.ndarray:
    """The mean impostor cost over the mean genuine cost (8)."""
    return _ratio(_mean(impostor), _mean(genuine))


def p3(genuine: np.ndarray, impostor: np.ndarray) -> np.ndarray:
    """The mean impostor cost (21), which needs no genuine claim."""
    return _mean(impostor)


P1, P2, P3 = CostMeasure(p1), CostMeasure(p2), CostMeasure(p3, needs_genuine=False)


def _checked(given: np.ndarray, sites: int, name: str) -> np.ndarray:
    power = np.array(given, np.float64)
    if power.shape != (sites,) or not np.isfinite(power).all() or (power < 0).any():
        raise InputError(f"The measure {name!r} must give one finite number, 0 or more, per site")
    return power


def _mean(costs: np.ndarray) -> np.ndarray:
    return costs.mean(1, dtype=np.float64)


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    return numerator / np.maximum(denominator, numerator / MOST_POWER + np.finfo(float).tiny)
