"""The `separation` measure: how far a graph's summed costs put impostors from its client.

Three images rate a site poorly, and neighbouring sites repeat each other. So a client's statistics
are blended with everyone's, and the covariance of the sites' costs is kept beside their means.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from egm_studio.engine._blocks.passes import Task, batches
from egm_studio.engine.cache import cached, cached_each
from egm_studio.engine.gallery import MOST_POOLED_CLIENTS, Client, Gallery
from egm_studio.engine.learning.costs import References, references_at, search_for
from egm_studio.engine.learning.energy import Constraints, Energy
from egm_studio.engine.learning.measures import Measure
from egm_studio.engine.samples import Sample, spread_sample
from egm_studio.engine.settings import Stage
from egm_studio.engine.virtual import looks_away
from egm_studio.jobs import serial_blas

_MOST_IMPOSTOR_IMAGES = 320  # More add little, and the work would grow as the gallery's square.
_LEAST_VARIANCE = 1e-6  # Of the squared gap: a lone impostor image has no spread.
_LEAST_GAIN = 1e-6  # An exchange must beat rounding errors, or two could undo each other for ever.


class Separation(Measure):
    whole_graph = True

    def can_rate(self, client: Client) -> bool:
        """It needs a second reference, if only a copy."""
        return len(client.columns) > 1

    def power(
        self,
        gallery: Gallery,
        clients: Sequence[Client],
        points: np.ndarray,
        evaluation: Sequence[Sample],
    ) -> Iterator[np.ndarray]:
        """Each point's d′ on its own.

        With `evaluation` images the gap comes from them alone. The spread is still that of
        training, as an evaluation set has too few impostors to measure one.
        """
        contrasts = _training_contrasts(gallery, clients, points)
        if evaluation:
            gaps = list(_held_out_gaps(gallery, clients, points, evaluation))
        else:
            gaps = [_blended(gallery, own, points, "gap") for own in contrasts]
        for gap, own in zip(gaps, contrasts, strict=True):
            yield np.maximum(d_prime(gap, _blended(gallery, own, points, "variance")), 0)

    def energy(self, gallery: Gallery, client: Client, power: np.ndarray) -> "GraphSeparation":
        sites = gallery.lattice.sites
        (own,) = _training_contrasts(gallery, [client], sites)
        gap, covariance = (_blended(gallery, own, sites, part) for part in ("gap", "covariance"))
        return GraphSeparation(power, gap * client.inside(sites), covariance * _fading(gallery))


SEPARATION = Separation()


@dataclass(frozen=True, eq=False)
class GraphSeparation(Energy):
    """E_g is d′ of the graph's summed costs, from the sites' `gap` (S,) and `covariance` (S, S)."""

    gap: np.ndarray
    covariance: np.ndarray

    def __call__(self, nodes: np.ndarray) -> float:
        variance = self.covariance[np.ix_(nodes, nodes)].sum(dtype=np.float64)
        return max(float(d_prime(self.gap[nodes].sum(), variance)), 0)

    def with_power(self, power: np.ndarray) -> Self:
        return replace(self, power=power, gap=power * np.sqrt(self.covariance.diagonal()))

    def best(
        self,
        candidates: np.ndarray,
        constraints: Constraints,
        count: int,
        luck: np.ndarray | int,
        graph: np.ndarray,
    ) -> np.ndarray:
        """Fill or trim `graph` to `count` nodes, then exchange nodes for as long as E_g rises."""
        sites = constraints.obeyed(candidates)
        pinned, gap = constraints.pinned[sites], (self.gap * luck)[sites]
        covariance = self.covariance[np.ix_(sites, sites)].astype(np.float64)
        kept = pinned | np.isin(sites, graph)
        count = min(max(count, pinned.sum()), len(sites))
        variance, shared = covariance.diagonal(), covariance[kept].sum(0)
        while True:
            members, spare = np.flatnonzero(kept & ~pinned), np.flatnonzero(~kept)
            total, spread = gap[kept].sum(), shared[kept].sum()
            # What the variance of the sum gains as a spare site joins, or as a member leaves.
            joining = variance[spare] + 2 * shared[spare]
            leaving = variance[members] - 2 * shared[members]
            if kept.sum() < count:
                changed = [spare[d_prime(total + gap[spare], spread + joining).argmax()]]
            elif kept.sum() > count:
                changed = [members[d_prime(total - gap[members], spread + leaving).argmax()]]
            else:
                after = d_prime(
                    total - gap[members, None] + gap[spare],
                    spread + leaving[:, None] + joining - 2 * covariance[members][:, spare],
                )
                if after.max(initial=-np.inf) <= d_prime(total, spread) + _LEAST_GAIN:
                    return sites[kept]
                out, into = np.unravel_index(after.argmax(), after.shape)
                changed = [members[out], spare[into]]
            for site in changed:
                kept[site] = not kept[site]
                shared += covariance[site] if kept[site] else -covariance[site]

    def spent(self, examined: np.ndarray, graph: np.ndarray) -> np.ndarray:
        """Among other nodes, a site that was erased may be worth having."""
        return graph

    def has_settled(self, change: float, tolerance: float, unexpanded: np.ndarray) -> bool:
        """A weak node may have useful neighbours, so every node gets its turn."""
        return abs(change) <= tolerance if change else not len(unexpanded)


@dataclass(frozen=True, eq=False)
class Contrast:
    """At each of P points, the `gap` from the mean genuine cost up to the mean impostor cost.

    `spread` (P, claims) times its transpose is the covariance of the impostor costs.
    """

    gap: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, genuine: np.ndarray, impostor: np.ndarray) -> "Contrast":
        """From node costs, (P, claims) each."""
        mean = impostor.mean(1, dtype=np.float64)
        spread = (impostor - mean[:, None]) / np.sqrt(impostor.shape[1])
        return cls(mean - genuine.mean(1, dtype=np.float64), spread.astype(np.float32))

    @property
    def variance(self) -> np.ndarray:
        return np.square(self.spread).sum(1, dtype=np.float64)

    @property
    def covariance(self) -> np.ndarray:
        with serial_blas:
            return self.spread @ self.spread.T


def d_prime(gap: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """The gap in standard deviations of the impostors' costs."""
    return gap / np.sqrt(np.maximum(variance, _LEAST_VARIANCE * gap**2 + np.finfo(float).tiny))


def _held_out_gaps(
    gallery: Gallery, clients: Sequence[Client], points: np.ndarray, evaluation: Sequence[Sample]
) -> Iterator[np.ndarray]:
    people = np.array([sample.person for sample in evaluation])
    strangers = ~np.isin(people, gallery.people)
    for batch in _batches(gallery, clients, points, len(evaluation)):
        for own, costs in zip(batch, _node_costs(gallery, batch, evaluation), strict=True):
            yield Contrast.of(costs[:, people == own.client.name], costs[:, strangers]).gap


@cached(Stage.GRAPH)
def _fading(gallery: Gallery) -> np.ndarray:
    """(S, S). Far sites' covariance is mostly chance, so it fades with their distance."""
    sites, reach = gallery.lattice.sites, gallery.settings.redundancy * gallery.settings.face_scale
    if not reach:
        return np.eye(len(sites), dtype=np.float32)
    dx, dy = (np.subtract.outer(axis, axis) for axis in sites.T.astype(np.float32))
    return np.exp((dx**2 + dy**2) / (-2 * reach**2))


def _blended(gallery: Gallery, own: Contrast, points: np.ndarray, part: str) -> np.ndarray:
    """The `own_share` of a part of a contrast, and for the rest its mean over the gallery.

    That mean is known on the lattice, and other points take their nearest site's.
    """
    share, everyone = gallery.settings.own_share, _pooled(gallery, part)
    return share * getattr(own, part) + (1 - share) * everyone[gallery.sites_at(points)]


@cached(Stage.POWER)
def _pooled(gallery: Gallery, part: str) -> np.ndarray:
    able = list(filter(SEPARATION.can_rate, gallery.clients.values()))
    able = [client for client in able if client.genuine_pairs.any()] or able
    others = _training_contrasts(gallery, able[:MOST_POOLED_CLIENTS], gallery.lattice.sites)
    return np.asarray(sum(getattr(other, part) for other in others) / np.float32(len(others)))


@cached_each(Stage.POWER)
def _training_contrasts(
    gallery: Gallery, clients: Sequence[Client], points: np.ndarray
) -> Iterator[Contrast]:
    gallery.impostors(clients[0])  # Refuses a gallery of one person.
    panel = spread_sample(gallery.panel, _MOST_IMPOSTOR_IMAGES)
    people = np.array([sample.person for sample in panel])
    for batch in _batches(gallery, clients, points, len(panel)):
        genuine, others = _genuine_costs(gallery, batch), _node_costs(gallery, batch, panel)
        for own, near, far in zip(batch, genuine, others, strict=True):
            yield Contrast.of(near, far[:, people != own.client.name])


def _batches(
    gallery: Gallery, clients: Sequence[Client], points: np.ndarray, images: int
) -> Iterator[list[References]]:
    """As many clients as fit the memory with their costs in so many `images`."""
    length = gallery.settings.jet_length

    def bytes_of(client: Client) -> int:
        return 4 * len(points) * (2 * images + 3 * len(client.columns) * length)

    facing = list(map(_facing, clients))
    return (references_at(gallery, batch, points) for batch in batches(facing, bytes_of))


def _facing(client: Client) -> Client:
    """A site cannot choose a pose alone, and among all poses any stranger finds one that fits."""
    kept = [not looks_away(sample) for sample in client.references]
    return replace(client, columns=client.columns[kept]) if sum(kept) > 1 else client


def _genuine_costs(gallery: Gallery, references: Sequence[References]) -> list[np.ndarray]:
    """(P, images): each training image against the references made from the client's others.

    A lone image has only its own copies to be compared with.
    """
    tasks, pairs = [], []
    for own in references:
        client = own.client
        real = np.array([not sample.variant for sample in client.references])
        paired = client.genuine_pairs.any()
        pairs.append(client.genuine_pairs[:, real] if paired else ~real[:, None] & real[real])
        tasks.append(Task(search_for(gallery, own).costs, client.columns[real]))
    found = gallery.run(references[0].client.pool, tasks, "Matching genuine photos")
    return [
        np.sqrt(np.where(usable[:, None], costs, np.inf).min(0))
        for usable, costs in zip(pairs, found, strict=True)
    ]


def _node_costs(
    gallery: Gallery, references: Sequence[References], samples: Sequence[Sample]
) -> np.ndarray:
    """(clients, P, samples): the cost of each client's nearest reference at each point.

    All references are searched together, so that an image's jets are whitened once for everyone.
    """
    search = search_for(gallery, *references)
    bounds = np.cumsum([len(own.client.columns) for own in references])

    def work(block: np.ndarray) -> np.ndarray:
        return np.sqrt([own.min(0) for own in np.split(search.costs(block), bounds[:-1])])

    task = Task(work, np.arange(len(samples)))
    return gallery.run(samples, [task], "Measuring discriminant power")[0]
