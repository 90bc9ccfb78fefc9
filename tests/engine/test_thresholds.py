import numpy as np
import pytest
from scipy import stats

from egm_studio.engine.scoring.thresholds import ScoreScale

RANDOM = np.random.default_rng(0)
DISTANCES, PEOPLE, PROBES = RANDOM.uniform(2, 9, 30), np.arange(30) % 10, RANDOM.uniform(0, 12, 300)


@pytest.mark.parametrize("kind", ["order", "order-by-person"])
def test_a_score_threshold_is_an_order_statistic(kind):
    nearest_of_each = [DISTANCES[person == PEOPLE].min() for person in range(10)]
    scale = ScoreScale.fit(DISTANCES, PEOPLE, kind)
    claims = np.concatenate([PROBES, DISTANCES])
    for q, threshold in enumerate(sorted(DISTANCES if kind == "order" else nearest_of_each)):
        assert np.array_equal(scale.scores(claims) >= -q, claims <= threshold)


@pytest.mark.parametrize("kind", ["order", "order-by-person", "z"])
@pytest.mark.parametrize("known", [DISTANCES, DISTANCES.round(), DISTANCES[:1], np.zeros(4)])
def test_scores_fall_as_distances_rise(kind, known):
    scores = ScoreScale.fit(known, PEOPLE[: len(known)], kind).scores(np.sort(PROBES))
    assert (np.diff(scores) < 0).all()


def test_z_scores_agree_with_scipy():
    scores = ScoreScale.fit(DISTANCES, np.arange(30), "z").scores(PROBES)
    assert scores == pytest.approx(-stats.zmap(PROBES, DISTANCES))
