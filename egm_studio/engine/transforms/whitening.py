"""A metric that discounts how jets vary between the references of one person."""

from collections.abc import Sequence

import numpy as np

from egm_studio.engine._blocks.passes import batches
from egm_studio.engine.cache import cached
from egm_studio.engine.gallery import MOST_POOLED_CLIENTS, Client, Gallery
from egm_studio.engine.matching.template import Metric, Template
from egm_studio.engine.settings import Stage
from egm_studio.engine.transforms import Transform
from egm_studio.jobs import parallel_map

_SAMPLED_SITES = 120  # Neighbours vary alike, so more would only take longer.


@cached(Stage.POWER)
def site_metric(gallery: Gallery) -> Metric:
    """Each lattice site's mean jet, and one whitening for all sites and clients."""
    sites, length = gallery.lattice.sites, gallery.settings.jet_length
    clients = whitened_by(gallery)
    parts: list[tuple[np.ndarray, np.ndarray]] = []
    for batch in batches(clients, lambda client: 8 * len(client.columns) * len(sites) * length):
        templates = gallery.templates(batch, [sites] * len(batch))
        parts += parallel_map(_sums, templates, "Measuring variation")
    total, scatter = (np.array(part, np.float64).sum(0) for part in zip(*parts, strict=True))
    centre = total / sum(len(client.columns) for client in clients)
    matrix = whitening_matrix(scatter, gallery.settings.whitening_ridge)
    return Metric(centre.astype(np.float32), matrix, unit=True)


WHITENING = Transform(before_learning=site_metric)


def whitened_by(gallery: Gallery) -> Sequence[Client]:
    """The clients whose references the metric is made from."""
    return list(gallery.clients.values())[:MOST_POOLED_CLIENTS]


def _sums(template: Template) -> tuple[np.ndarray, np.ndarray]:
    """The sum (S, M) of a client's jets, and their scatter (M, M) about each site's mean."""
    jets = template.jets
    some = jets[:, :: -(-jets.shape[1] // _SAMPLED_SITES)]
    gaps = (some - some.mean(0)).reshape(-1, jets.shape[2])
    return jets.sum(0), gaps.T @ gaps


def whitening_matrix(scatter: np.ndarray, ridge: float) -> np.ndarray:
    """The lower triangular A with A·(scatter / its mean eigenvalue + ridge)·Aᵀ = I."""
    mean = max(scatter.diagonal().mean(), np.finfo(np.float32).tiny)
    return np.tril(np.linalg.inv(np.linalg.cholesky(scatter / mean + ridge * np.eye(len(scatter)))))
