from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import t

from benchmarks.interval_coverage import WORLDS, measure
from egm_studio.evaluation.result import FoldScores, MethodResult
from egm_studio.evaluation.scores import Scores
from egm_studio.evaluation.uncertainty import compare, eer_interval, student


def rewritten(result, change):
    claims = change(list(result.folds[0].test))
    return MethodResult("other", (FoldScores(None, Scores.from_claims(claims)),))


@pytest.mark.parametrize(
    ("world", "widest"),
    [("0.5%", 0.035), ("5%, strong person effects", 0.14), ("5%, 12 clients, 3 repeats", 0.14)],
)
def test_intervals_hold_the_truth_without_being_vague(world, widest):
    found = measure(WORLDS[world], trials=80)
    for figure in ("EER", "difference"):
        assert found[f"{figure} covered"] >= 0.93
        assert found[f"{figure} width"] < widest


def test_three_clients_get_no_interval():
    result, _ = WORLDS["0.5%, 3 clients"].results(np.random.default_rng(0))
    interval = eer_interval(result)
    assert not interval.is_known and "no interval" in repr(interval)


def test_no_errors_do_not_prove_a_rate_of_zero(simulate):
    estimate, low, high = eer_interval(simulate(gap=50))
    assert estimate == low == 0 and 2.5 / 150 < high < 3 / 30


@pytest.mark.parametrize("score", [0.0, np.nan])
def test_scores_that_are_all_alike_are_chance(simulate, score):
    alike = rewritten(simulate(), lambda claims: [c._replace(score=score) for c in claims])
    estimate, low, high = eer_interval(alike)
    assert low < estimate == 0.5 < high
    assert compare(alike, simulate()).better == "a"


def test_intervals_narrow_with_more_people(simulate):
    few, many = simulate(people=20), simulate(people=160)
    wide, narrow = eer_interval(few), eer_interval(many)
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
    assert compare(simulate(), simulate(), "eval").better is None
    assert "No clear difference" in compare(simulate(), simulate("b", noise=1), "test").verdict
    small = compare(simulate(gap=0, people=4), simulate("b", gap=9, people=4), "test")
    assert (small.better, "too few" in small.verdict) == (None, True)


def test_the_same_claims_get_one_verdict_however_they_are_written(simulate):
    def rewrite(claims):
        np.random.default_rng(0).shuffle(claims)
        return [c._replace(probe=f"C:\\faces\\{c.probe[:-4]}.JPG") for c in claims]

    weak, strong = simulate(gap=1), replace(simulate(gap=4), name="other")
    expected, found = compare(weak, strong), compare(weak, rewritten(strong, rewrite))
    assert found.better == "other" and found.difference == pytest.approx(expected.difference)


def test_photos_of_one_name_in_different_folders_count_apart(simulate):
    result = simulate(gap=50)
    clips = rewritten(result, lambda claims: [c._replace(probe=f"{c.probe}/1.png") for c in claims])
    assert eer_interval(clips) == pytest.approx(eer_interval(result))


def test_other_claims_get_no_verdict(simulate):
    found = compare(simulate(gap=1), rewritten(simulate(gap=4), lambda claims: claims[1:]))
    assert found.better is None and not found.difference.is_known
    assert "different claims" in repr(found)


def test_students_quantile_agrees_with_scipy():
    freedom = np.geomspace(1, 1e5, 30)
    np.testing.assert_allclose(student(freedom), t.ppf(0.975, freedom), rtol=1e-6)
