import numpy as np
import pytest

from egm_studio.evaluation.protocols.registry import make_splits
from egm_studio.evaluation.result import FoldScores, MethodResult
from egm_studio.evaluation.scores import Scores
from egm_studio.faces.records import Photo


@pytest.fixture
def simulate():
    """Gaussian scores under a protocol, where each person is easy or hard in every split."""

    def result(name="a", gap=3.0, people=40, images=10, protocol="lausanne", repeats=1, noise=0):
        photos = [Photo(f"{p}/{n}.png", str(p)) for p in range(people) for n in range(images)]
        ease = np.random.default_rng(0).normal(size=people)
        rng = np.random.default_rng(noise)

        def score(split, role):
            if not split.probes(role):
                return None
            client = np.array(split.clients, dtype=int)[:, None]
            person = np.array([photo.person for photo in split.probes(role)], dtype=int)
            mean = (client == person) * (gap + ease[client])
            return Scores.from_matrix(split, role, rng.normal(mean))

        splits = [s for seed in range(repeats) for s in make_splits(photos, protocol, seed)]
        return MethodResult(
            name, tuple(FoldScores(score(s, "eval"), score(s, "test")) for s in splits)
        )

    return result
