"""The `separation` measure: how far a graph's summed costs put impostors from its client.

Three images rate a site poorly, and neighbouring sites repeat each other. So a client's statistics
are blended with everyone's, and the covariance of the sites' costs is kept beside their means.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from egm_studio.engine._blocks.passes import Task, batches, sweep
from egm_studio.engine.cache import result_cache
from egm_studio.engine.gallery import Client, Gallery
from egm_studio.engine.matching.local_search import LocalSearch
from egm_studio.engine.matching.template import Template
from egm_studio.engine.samples import Sample, digest
from egm_studio.engine.settings import Stage
from egm_studio.engine.transforms.whitening import site_metric
from egm_studio.jobs import serial_blas

# More of either would add little, and make the work grow with the square of the gallery.
_MOST_POOLED_CLIENTS, _MOST_IMPOSTOR_IMAGES = 64, 320
_LEAST_VARIANCE = 1e-6  # Of the squared gap: a lone impostor image has no spread.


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


def separates(gallery: Gallery, client: Client) -> bool:
    """Whether this measure rates the client. It needs a second reference, if only a copy."""
    return gallery.settings.measure == "separation" and len(client.columns) > 1


def blended_power(
    gallery: Gallery,
    clients: Sequence[Client],
    points: np.ndarray,
    evaluation: Sequence[Sample] | None = None,
) -> list[np.ndarray]:
    """Each client's d′ at each of `points` on its own.

    With `evaluation` images the gap comes from them alone. The spread is still that of training,
    as an evaluation set has too few impostors to measure one.
    """
    contrasts = _training_contrasts(gallery, clients, points)
    if evaluation:
        gaps = list(_held_out_gaps(gallery, clients, points, evaluation))
    else:
        gaps = [_blended(gallery, own, points, "gap") for own in contrasts]
    return [
        np.maximum(d_prime(gap, _blended(gallery, own, points, "variance")), 0)
        for gap, own in zip(gaps, contrasts, strict=True)
    ]


def blended_statistics(gallery: Gallery, client: Client) -> tuple[np.ndarray, np.ndarray]:
    """The gap (S,) and the covariance (S, S) of the lattice's sites.

    Far sites' covariance is mostly chance, so it fades with their distance.
    """
    sites, settings = gallery.lattice.sites, gallery.settings
    (own,) = _training_contrasts(gallery, [client], sites)
    reach = settings.redundancy * settings.face_scale
    fading = result_cache.get(
        ("fading", digest([reach], sites.tobytes())), lambda: _fading(sites, reach)
    )
    gap, covariance = (_blended(gallery, own, sites, part) for part in ("gap", "covariance"))
    return gap, covariance * fading


def _held_out_gaps(
    gallery: Gallery, clients: Sequence[Client], points: np.ndarray, evaluation: Sequence[Sample]
) -> Iterator[np.ndarray]:
    people = np.array([sample.person for sample in evaluation])
    strangers = ~np.isin(people, gallery.people)
    for batch, graphs in _references(gallery, clients, points, len(evaluation)):
        for client, costs in zip(batch, _node_costs(gallery, graphs, evaluation), strict=True):
            yield Contrast.of(costs[:, people == client.name], costs[:, strangers]).gap


def _fading(sites: np.ndarray, reach: float) -> np.ndarray:
    if not reach:
        return np.eye(len(sites), dtype=np.float32)
    dx, dy = (np.subtract.outer(axis, axis) for axis in sites.T.astype(np.float32))
    return np.exp((dx**2 + dy**2) / (-2 * reach**2))


def _blended(gallery: Gallery, own: Contrast, points: np.ndarray, part: str) -> np.ndarray:
    """The `own_share` of a part of a contrast, and for the rest its mean over the gallery.

    That mean is known on the lattice, and other points take their nearest site's.
    """
    sites = gallery.lattice.sites

    def pooled() -> np.ndarray:
        able = [client for client in gallery.clients.values() if separates(gallery, client)]
        able = [client for client in able if client.genuine_pairs.any()] or able
        others = _training_contrasts(gallery, able[:_MOST_POOLED_CLIENTS], sites)
        return np.asarray(sum(getattr(other, part) for other in others) / np.float32(len(others)))

    share = gallery.settings.own_share
    everyone = result_cache.get((_key(gallery, sites), "pooled", part), pooled)
    if points is not sites:
        everyone = everyone[gallery.lattice.nearest(points)]
    return share * getattr(own, part) + (1 - share) * everyone


def _training_contrasts(
    gallery: Gallery, clients: Sequence[Client], points: np.ndarray
) -> list[Contrast]:
    def compute(missing: list[Client]) -> Iterator[Contrast]:
        panel = _impostor_panel(gallery.training)
        people = np.array([sample.person for sample in panel])
        for batch, graphs in _references(gallery, missing, points, len(panel)):
            genuine = _genuine_costs(gallery, batch, graphs)
            others = _node_costs(gallery, graphs, panel)
            for client, near, far in zip(batch, genuine, others, strict=True):
                gallery.impostors(client)  # Refuses a gallery of one person.
                yield Contrast.of(near, far[:, people != client.name])

    key = _key(gallery, points)
    return result_cache.get_many(clients, lambda c: (key, c.key), lambda some: list(compute(some)))


def _impostor_panel(training: Sequence[Sample]) -> list[Sample]:
    """All the images or, of too many, everyone's first before anyone's second."""
    seen: Counter[str] = Counter()
    turns = []
    for sample in training:
        turns.append(seen[sample.person])
        seen[sample.person] += 1
    chosen = np.argsort(turns, kind="stable")[:_MOST_IMPOSTOR_IMAGES]
    return [training[index] for index in np.sort(chosen)]


def _key(gallery: Gallery, points: np.ndarray) -> tuple[object, ...]:
    return "contrast", gallery.key, gallery.settings.key(Stage.POWER), digest([], points.tobytes())


@dataclass(frozen=True, eq=False)
class _Graphs:
    """A client's references on the `rectangle`, which finds translations, and at the points."""

    rectangle: Template
    template: Template


def _references(
    gallery: Gallery, clients: Sequence[Client], points: np.ndarray, images: int
) -> Iterator[tuple[list[Client], list[_Graphs]]]:
    """Batches of clients that fit the memory with their costs in so many `images`."""
    metric, length = site_metric(gallery), gallery.settings.jet_length
    start = gallery.lattice.sites[gallery.start]
    own_metric = 0 if points is gallery.lattice.sites else length**2

    def bytes_of(client: Client) -> int:
        return 4 * len(points) * (2 * images + 3 * len(client.columns) * length + own_metric)

    for batch in batches(clients, bytes_of):
        rectangles = gallery.templates(batch, [start] * len(batch), metric)
        templates = gallery.templates(batch, [points] * len(batch), metric)
        yield batch, list(map(_Graphs, rectangles, templates))


def _genuine_costs(
    gallery: Gallery, clients: Sequence[Client], graphs: Sequence[_Graphs]
) -> list[np.ndarray]:
    """(P, images): each training image against the references made from the client's others.

    A lone image has only its own copies to be compared with.
    """
    tasks, pairs = [], []
    for client, own in zip(clients, graphs, strict=True):
        real = np.array([not sample.variant for sample in client.references])
        paired = client.genuine_pairs.any()
        pairs.append(client.genuine_pairs[:, real] if paired else ~real[:, None] & real[real])
        work = LocalSearch(gallery.matcher, [own.rectangle], [own.template]).costs
        tasks.append(Task(work, client.columns[real]))
    found = sweep(clients[0].pool, gallery.settings, tasks, "Matching genuine images")
    return [
        np.sqrt(np.where(usable[:, None], costs, np.inf).min(0))
        for usable, costs in zip(pairs, found, strict=True)
    ]


def _node_costs(
    gallery: Gallery, graphs: Sequence[_Graphs], samples: Sequence[Sample]
) -> np.ndarray:
    """(clients, P, samples): the cost of each client's nearest reference at each point.

    All references are searched together, so that an image's jets are whitened once for everyone.
    """
    templates = [own.template for own in graphs]
    search = LocalSearch(gallery.matcher, [own.rectangle for own in graphs], templates)
    bounds = np.cumsum([len(template.jets) for template in templates])

    def work(block: np.ndarray) -> np.ndarray:
        costs = search.costs(block)
        return np.sqrt([own.min(0) for own in np.split(costs, bounds[:-1])])

    task = Task(work, np.arange(len(samples)))
    return sweep(samples, gallery.settings, [task], "Measuring discriminant power")[0]
