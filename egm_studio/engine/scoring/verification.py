"""Verifiers: train one for each client, and score claims with them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from egm_studio.engine._blocks.passes import Task, sweep
from egm_studio.engine.cache import result_cache
from egm_studio.engine.gallery import Client, Gallery
from egm_studio.engine.learning.client_graph import Constraints
from egm_studio.engine.samples import Sample
from egm_studio.engine.scoring.graph_model import GraphModel, train_graph_models
from egm_studio.engine.scoring.subspace import SubspaceModel, train_subspace_models
from egm_studio.engine.scoring.thresholds import ScoreScale
from egm_studio.engine.settings import Settings
from egm_studio.jobs import serial_blas


@dataclass(frozen=True, eq=False)
class Verifier:
    """All that is needed to judge a claim to be one client. It depends on no other verifier."""

    model: GraphModel | SubspaceModel
    scale: ScoreScale


@serial_blas
def train(
    gallery: Gallery, clients: Sequence[Client], constraints: Mapping[str, Constraints]
) -> list[Verifier]:
    """A verifier for each of `clients`, against the other people in the gallery."""
    shared = "verifier", gallery.key, gallery.settings.key()

    def key(client: Client) -> tuple[object, ...]:
        limits = constraints[client.name]
        return shared, client.key, limits.forbidden.tobytes(), limits.pinned.tobytes()

    def compute(missing: list[Client]) -> list[Verifier]:
        if gallery.settings.model == "graph":
            return [Verifier(*parts) for parts in train_graph_models(gallery, missing, constraints)]
        return [Verifier(*parts) for parts in train_subspace_models(gallery, missing)]

    return result_cache.get_many(clients, key, compute)


@serial_blas
def score(
    verifiers: Sequence[Verifier], probes: Sequence[Sample], claims: np.ndarray, settings: Settings
) -> np.ndarray:
    """Scores (verifiers, probes), NaN where `claims` of that shape is false.

    It is fastest when the probes that claim everyone stand together.
    """
    columns = {row: np.flatnonzero(wanted) for row, wanted in enumerate(claims) if wanted.any()}
    distances, tasks, features = {}, {}, {}
    for row, wanted in columns.items():
        model = verifiers[row].model
        if isinstance(model, GraphModel):
            tasks[row] = Task(model.distances, wanted)
            continue
        if model.subspace not in features:
            features[model.subspace] = model.subspace.features(probes)
        distances[row] = model.distances(features[model.subspace][wanted])
    matched = sweep(probes, settings, list(tasks.values()), "Scoring claims")
    scores = np.full(claims.shape, np.nan)
    for row, own in (distances | dict(zip(tasks, matched, strict=True))).items():
        scores[row, columns[row]] = verifiers[row].scale.scores(own)
    return scores
