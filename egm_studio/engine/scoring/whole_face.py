"""Models that compare whole faces, each as one vector."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from egm_studio.engine.gallery import Client, Gallery
from egm_studio.engine.learning.energy import Constraints
from egm_studio.engine.samples import Sample
from egm_studio.engine.scoring.thresholds import ScoreScale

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


class WholeFace(ABC):
    """An entry of `plugins.MODELS` that has only to say how a face becomes a vector."""

    @abstractmethod
    def embedding(self, gallery: Gallery) -> Embedding:
        """Fitted, if at all, to the gallery's training images alone."""

    def __call__(
        self, gallery: Gallery, clients: Sequence[Client], constraints: Sequence[Constraints]
    ) -> list[tuple[VectorModel, ScoreScale]]:
        embedding = self.embedding(gallery)
        training = embedding(gallery.training)
        trained = []
        for client in clients:
            model = VectorModel(embedding, embedding(client.references))
            distances = model.distances(training[gallery.impostors(client)])
            trained.append((model, gallery.score_scale(client, distances)))
        return trained
