"""Eigenfaces and Fisherfaces, the paper's whole-face baselines, on the same face region."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from egm_studio.engine.cache import cached
from egm_studio.engine.gallery import Gallery
from egm_studio.engine.samples import (
    FACE_WIDTH,
    REGION_BOTTOM,
    REGION_LEFT,
    REGION_RIGHT,
    REGION_TOP,
    Sample,
    seeded,
)
from egm_studio.engine.scoring.whole_face import train_vector_models
from egm_studio.engine.settings import Stage
from egm_studio.engine.transforms.discriminant import regular_transform
from egm_studio.errors import InputError
from egm_studio.jobs import checkpoint, report

_MOST_FOR_PCA = 1000  # Images; PCA's time grows as their cube, and more add little.


@dataclass(frozen=True, eq=False)
class Subspace:
    """A `mean` face (pixels,) and a `basis` (pixels, D), shared by all clients."""

    mean: np.ndarray
    basis: np.ndarray

    def __call__(self, samples: Sequence[Sample]) -> np.ndarray:
        """(N, D). One image at a time, so that rounding does not depend on the others."""
        rows = []
        for sample in samples:
            checkpoint()
            rows.append((_vector(sample) - self.mean) @ self.basis)
        return np.array(rows)


def _vector(sample: Sample) -> np.ndarray:
    """The face region at the standard size, with zero mean and unit variance."""
    scale = sample.pixels.shape[1] // FACE_WIDTH
    region = sample.image[
        REGION_TOP * scale : (REGION_BOTTOM + 1) * scale,
        REGION_LEFT * scale : (REGION_RIGHT + 1) * scale,
    ]
    vector = region.reshape(len(region) // scale, scale, -1, scale).mean((1, 3), "f4").ravel()
    return (vector - vector.mean()) / max(vector.std(), 1)


@cached(Stage.TRANSFORM)
def fit_subspace(gallery: Gallery) -> Subspace:
    """PCA, followed by LDA for Fisherfaces."""
    report("Finding principal components")
    clients = list(gallery.clients.values())
    pool = clients[0].pool
    drawn = np.sort(seeded(gallery.seed, "pca").permutation(len(pool))[:_MOST_FOR_PCA])
    faces = np.array([_vector(pool[index]) for index in drawn])
    mean = faces.mean(0)
    faces -= mean
    values, vectors = np.linalg.eigh((faces @ faces.T).astype(np.float64))
    fisher = gallery.settings.model == "fisherfaces"
    count = min(gallery.settings.components, (values > 1e-6 * values[-1]).sum())
    if fisher:
        if len(pool) == len(clients):
            raise InputError("Fisherfaces need people with at least two training photos")
        count = min(count, len(pool) - len(clients))  # Keeps the within-person scatter regular.
    leading = np.arange(len(values))[::-1][:count]
    eigenfaces = Subspace(
        mean, faces.T @ (vectors[:, leading] / np.sqrt(values[leading])).astype("f4")
    )
    if not fisher or not count:
        return eigenfaces
    features = eigenfaces(pool).astype(np.float64)
    centres = np.empty_like(features)
    for client in clients:
        centres[client.columns] = features[client.columns].mean(0)
    within, between = (gaps.T @ gaps for gaps in (features - centres, centres - features.mean(0)))
    directions = regular_transform(within[None], between[None], len(clients) - 1)[0]
    return Subspace(mean, eigenfaces.basis @ directions.T.astype(np.float32))


BASELINE = partial(train_vector_models, fit_subspace)
