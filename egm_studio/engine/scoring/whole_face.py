"""Models that compare whole faces, each as one vector."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from egm_studio.engine.gallery import Client, Gallery
from egm_studio.engine.learning.energy import Constraints
from egm_studio.engine.plugins import MODELS, FaceFunction
from egm_studio.engine.samples import Sample
from egm_studio.engine.scoring.thresholds import ScoreScale
from egm_studio.errors import InputError
from egm_studio.jobs import report

Embedding = Callable[[Sequence[Sample]], np.ndarray]
"""From N faces to their vectors (N, D). A face's vector does not depend on the others."""


@dataclass(frozen=True, eq=False)
class VectorModel:
    """A client's `references` (R, D) in an `embedding`, which all clients share."""

    embedding: Embedding
    references: np.ndarray

    def distances(self, vectors: np.ndarray) -> np.ndarray:
        """The distance (N,) from each of `vectors` (N, D) to the nearest reference."""
        return np.linalg.norm(vectors[:, None] - self.references, axis=2).min(1)


def train_vector_models(
    fit: Callable[[Gallery], Embedding],
    gallery: Gallery,
    clients: Sequence[Client],
    constraints: Sequence[Constraints],
) -> list[tuple[VectorModel, ScoreScale]]:
    """An entry of `plugins.MODELS`, once it is given the way to `fit` its embedding."""
    embedding = fit(gallery)
    training = embedding(gallery.training)
    trained = []
    for client in clients:
        model = VectorModel(embedding, embedding(client.references))
        distances = model.distances(training[gallery.impostors(client)])
        trained.append((model, gallery.score_scale(client, distances)))
    return trained


def by_function(function: FaceFunction, gallery: Gallery) -> Embedding:
    """Vectors by a `function` of one image. It may be slow, so they are cached as jets are."""
    name, cache, first = gallery.settings.model, gallery.caches.jets, gallery.training[0]
    version = name, MODELS.revisions[name]

    def vector_of(sample: Sample) -> np.ndarray:
        vector = np.asarray(function(sample.image.astype(np.float32)))
        if vector.dtype.kind not in "biuf" or not np.isfinite(vector).all():
            raise InputError(f"The model {name!r} gave no finite numbers for {sample.origin}")
        if not vector.size or vector.squeeze().ndim > 1:
            raise InputError(f"The model {name!r} gave an array of {vector.shape}, not a vector")
        return vector.astype(np.float64).ravel()

    def embed(samples: Sequence[Sample]) -> np.ndarray:
        vectors = []
        for done, sample in enumerate((first, *samples)):
            report("Embedding faces", done, len(samples) + 1)
            vectors.append(cache.get((version, sample.key), partial(vector_of, sample)))
        if len(set(map(len, vectors))) > 1:
            raise InputError(f"The model {name!r} must give vectors of one length")
        return np.array(vectors[1:])

    return embed
