"""A metric for each lattice site that discounts how jets vary between images of one person."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from egm_studio.engine._blocks.passes import Task, batches
from egm_studio.engine.cache import cached
from egm_studio.engine.gallery import Client, Gallery
from egm_studio.engine.matching.local_search import LocalSearch
from egm_studio.engine.matching.template import Metric, Template
from egm_studio.engine.settings import Stage
from egm_studio.engine.transforms import Transform
from egm_studio.jobs import parallel_map

_SITES_AT_ONCE, _IMAGES_AT_ONCE = 64, 3


@cached(Stage.POWER)
def site_metric(gallery: Gallery) -> Metric:
    """The whitening of every lattice site, pooled over all clients.

    A person varies as each of their real images differs from their other references.
    """
    sites, length = gallery.lattice.sites, gallery.settings.jet_length
    clients = list(gallery.clients.values())
    scatter: np.ndarray | float = 0
    total: np.ndarray | float = 0
    for batch in batches(clients, lambda c: 8 * len(c.columns) * len(sites) * length):
        everything = gallery.templates(batch, [sites] * len(batch))
        pieces = [
            (client, replace(template, jets=template.jets[real[first : first + _IMAGES_AT_ONCE]]))
            for client, template in zip(batch, everything, strict=True)
            for real in [np.flatnonzero([not one.variant for one in client.references])]
            for first in range(0, len(real), _IMAGES_AT_ONCE)
        ]
        for some in batches(pieces, lambda piece: 6 * len(piece[0].columns) * piece[1].jets.nbytes):
            for part in _scatters(gallery, some):
                scatter = scatter + part
        total = total + sum(template.jets.sum(0) for template in everything)
    assert isinstance(scatter, np.ndarray) and isinstance(total, np.ndarray)

    def whiten(first: int) -> np.ndarray:
        near = gallery.lattice.around(np.arange(first, min(first + _SITES_AT_ONCE, len(sites))))
        pooled = np.stack([scatter[row].sum(0) for row in near])
        return whitening_matrices(pooled, gallery.settings.whitening_ridge)

    matrices = parallel_map(whiten, range(0, len(sites), _SITES_AT_ONCE), "Whitening")
    centre = total / len(clients[0].pool)
    return Metric(centre.astype(np.float32), np.concatenate(list(matrices)), unit=True)


WHITENING = Transform(before_learning=site_metric)


def _scatters(gallery: Gallery, pieces: Sequence[tuple[Client, Template]]) -> Iterator[np.ndarray]:
    """Of each template's jets, matched into all of its client's references."""
    tasks = []
    for client, template in pieces:
        search = LocalSearch(gallery.matcher, [template[gallery.start]], [template])
        tasks.append(Task(search.jets, client.columns, picks_lanes=True))
    matched = gallery.run(pieces[0][0].pool, tasks, "Measuring variation")
    parts = list(zip([template.jets for _, template in pieces], matched, strict=True))
    return parallel_map(lambda part: _scatter(*part), parts, "Measuring variation")


def _scatter(jets: np.ndarray, matched: np.ndarray) -> np.ndarray:
    """(S, M, M). Copies of an image count here: with one image they are all that there is."""
    gaps = (matched - jets[..., None]).transpose(1, 2, 0, 3)
    gaps = gaps.reshape(*gaps.shape[:2], -1)
    return gaps @ gaps.transpose(0, 2, 1)


def whitening_matrices(scatter: np.ndarray, ridge: float) -> np.ndarray:
    """For each scatter (S, M, M), a matrix A with A·(scatter/mean eigenvalue + ridge)·Aᵀ = I."""
    size = scatter.shape[1]
    mean = np.trace(scatter, axis1=1, axis2=2)[:, None, None] / size
    padded = scatter / np.maximum(mean, np.finfo(np.float32).tiny) + ridge * np.eye(size)
    return np.ascontiguousarray(np.linalg.inv(np.linalg.cholesky(padded)), np.float32)
