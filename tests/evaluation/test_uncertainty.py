import threading

import numpy as np
import pytest

from egm_studio.evaluation.rates import Roc
from egm_studio.evaluation.result import MethodResult
from egm_studio.evaluation.scores import Scores
from egm_studio.evaluation.uncertainty import compare, eer_interval, resampled_eers
from egm_studio.jobs import Cancelled, Job, watching


@pytest.mark.parametrize(
    ("decimals", "unscored"), [(9, 0), (1, 0.1), (0, 0), (-2, 0), (9, 0.8), (9, 1)]
)
def test_resampling_equals_writing_out_the_repeated_claims(decimals, unscored):
    rng = np.random.default_rng(0)
    people = {str(n): n for n in range(8)}
    pairs = [(c, p) for c in range(5) for p in (c, 5, 6, 7) for _ in range(60)]
    client, person = np.array(pairs).T
    values = rng.normal(1.5 * (client == person)).round(decimals)
    values[rng.random(len(values)) < unscored] = np.nan
    scores = Scores.from_claims(
        (str(c), "", str(p), value) for (c, p), value in zip(pairs, values, strict=True)
    )
    draws = rng.multinomial(8, [1 / 8] * 8, size=150).T
    expected = []
    for drawn in draws.T:
        genuine = np.repeat(scores.values, drawn[client] * (client == person))
        impostor = np.repeat(scores.values, drawn[client] * drawn[person] * (client != person))
        expected.append(Roc.of(genuine, impostor).eer if impostor.size else np.nan)
    found = resampled_eers(scores, people, draws.astype(np.float32))
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_intervals_are_seeded_and_narrow_with_more_people(simulate):
    few, many = simulate(people=20), simulate(people=160)
    wide, narrow = eer_interval(few, "test"), eer_interval(many, "test")
    assert wide == eer_interval(few, "test") != eer_interval(few, "test", seed=1)
    assert narrow.low < many.eer("test") < narrow.high
    assert narrow.high - narrow.low < 0.6 * (wide.high - wide.low)


def test_repeating_the_same_people_adds_no_certainty(simulate):
    once = simulate()
    thrice = MethodResult("a", once.folds * 3)
    assert eer_interval(thrice, "test") == pytest.approx(eer_interval(once, "test"))


def test_a_paired_comparison_sees_what_overlapping_intervals_hide(simulate):
    weak, strong = simulate("weak", 2.5, repeats=3), simulate("strong", 2.9, repeats=3)
    assert eer_interval(weak, "test").low < eer_interval(strong, "test").high
    for first, second, sign in [(weak, strong, 1), (strong, weak, -1)]:
        comparison = compare(first, second, "test")
        assert comparison.better == "strong"
        assert comparison.verdict.startswith("strong is better than weak")
        assert (np.sign(comparison.difference) == sign).all()


def test_noise_and_small_sets_get_no_winner(simulate):
    assert compare(simulate(), simulate(), "eval").difference == (0, 0, 0)
    assert "No clear difference" in compare(simulate(), simulate("b", noise=1), "test").verdict
    small = compare(simulate(gap=0, people=4), simulate("b", gap=9, people=4), "test")
    assert (small.better, "too few" in small.verdict) == (None, True)


def test_it_can_be_cancelled(simulate):
    stop = threading.Event()
    stop.set()
    with watching(Job(stop=stop)), pytest.raises(Cancelled):
        eer_interval(simulate(), "test")
