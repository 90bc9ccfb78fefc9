from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats

from egm_studio.analysis.landing.statistics import (
    can_tell,
    difference_intervals,
    mean_intervals,
    permutation_test,
    share_bounds,
)


def named(rows, first=0):
    return {f"p{n}": row for n, row in enumerate(np.asarray(rows), first)}


def test_p_is_that_of_trying_every_relabelling():
    random = np.random.default_rng(0)
    single, pairs = random.random(6), random.random((3, 2))
    single[:2] += 0.6

    def gap(chosen, kept):
        ours = [*single[list(chosen)], *pairs[range(3), kept]]
        theirs = [*np.delete(single, chosen), *pairs[range(3), 1 - np.array(kept)]]
        return abs(np.mean(ours) - np.mean(theirs))

    every = [gap(*way) for way in product(combinations(range(6), 2), product((0, 1), repeat=3))]
    first = named(pairs[:, :1]) | named(single[:2, None], 10)
    second = named(pairs[:, 1:]) | named(single[2:, None], 20)
    exact = np.mean(np.array(every) >= every[0] - 1e-12)
    assert permutation_test(first, second, [slice(1)])[0] == pytest.approx(exact, abs=0.015)


@pytest.mark.parametrize("shared", [0, 4, 10])
def test_many_places_raise_no_false_alarms_and_hide_no_large_effect(shared):
    random, families = np.random.default_rng(shared), (slice(5), slice(5, None))

    def p(effect):
        faces = random.exponential(size=(20, 60))
        first, second = (
            faces[start : start + 10] + random.exponential(size=(10, 60))
            for start in (0, 10 - shared)
        )
        first[:, 30] += effect
        sides = named(first), named(second, 10 - shared)
        return permutation_test(*sides, families, random.integers(1000), 99)

    assert 0.01 <= np.mean([p(0).min() <= 0.05 for _ in range(300)]) <= 0.08
    assert np.mean([p(8)[30] <= 0.05 for _ in range(20)]) >= 0.9


def test_intervals_are_students():
    a, b = np.random.default_rng(1).uniform(0.3, 0.6, (2, 9, 1))
    one, paired = stats.ttest_1samp(a[:, 0], 0), stats.ttest_rel(a[:, 0], b[:, 0])
    assert mean_intervals(named(a))[0][1:] == pytest.approx(one.confidence_interval())
    assert difference_intervals(named(a), named(b))[0][1:] == pytest.approx(
        paired.confidence_interval()
    )
    (apart,) = difference_intervals(named(a), named(b, 9))
    error = np.hypot(stats.sem(a[:, 0]), stats.sem(b[:, 0]))
    assert apart.high - apart.estimate == pytest.approx(stats.t.ppf(0.975, 8) * error)


def test_few_people_give_no_interval_and_no_verdict():
    rows = np.eye(4)
    assert not mean_intervals(named(rows))[0].is_known
    assert not can_tell(named(rows), named(rows)) and can_tell(named(rows), named(rows, 4))
    assert share_bounds(np.zeros(1), 30)[:, 0] == pytest.approx([0, 0.12], abs=0.01)
