"""Verifiers: train one for each client, and score claims with them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from egm_studio.engine.cache import cached_each
from egm_studio.engine.gallery import Client, Gallery
from egm_studio.engine.learning.energy import Constraints
from egm_studio.engine.plugins import MODELS
from egm_studio.engine.samples import Sample
from egm_studio.engine.scoring.graph_model import GraphModel, distances_of
from egm_studio.engine.scoring.thresholds import ScoreScale
from egm_studio.engine.scoring.whole_face import VectorModel
from egm_studio.engine.settings import Stage
from egm_studio.jobs import serial_blas

ModelType = Callable[
    [Gallery, Sequence[Client], Sequence[Constraints]],
    Sequence[tuple[GraphModel | VectorModel, ScoreScale]],
]
"""The interface of `plugins.MODELS`: each client's model and score scale, from training images."""


@dataclass(frozen=True, eq=False)
class Verifier:
    """All that is needed to judge a claim to be one client. It depends on no other verifier."""

    model: GraphModel | VectorModel
    scale: ScoreScale


@cached_each(Stage.SCORING)
@serial_blas
def train(gallery: Gallery, clients: Sequence[tuple[Client, Constraints]]) -> list[Verifier]:
    """A verifier for each client within its constraints, against the gallery's other people."""
    trained = MODELS[gallery.settings.model](gallery, *zip(*clients, strict=True))
    return [Verifier(model, scale) for model, scale in trained]


@serial_blas
def score(
    gallery: Gallery, verifiers: Sequence[Verifier], probes: Sequence[Sample], claims: np.ndarray
) -> np.ndarray:
    """Scores (verifiers, probes), NaN where `claims` of that shape is false.

    It is fastest when the probes that claim everyone stand together.
    """
    columns = {row: np.flatnonzero(wanted) for row, wanted in enumerate(claims) if wanted.any()}
    distances, graphs, vectors = {}, {}, None
    for row, wanted in columns.items():
        model = verifiers[row].model
        if isinstance(model, GraphModel):
            graphs[row] = model
            continue
        if vectors is None:
            vectors = model.embedding(probes)
        distances[row] = model.distances(vectors[wanted])
    matched = gallery.pass_over(probes, "Scoring claims").together(
        distances_of, list(graphs.values()), [columns[row] for row in graphs]
    )
    scores = np.full(claims.shape, np.nan)
    for row, own in (distances | dict(zip(graphs, matched, strict=True))).items():
        scores[row, columns[row]] = verifiers[row].scale.scores(own)
    return scores
