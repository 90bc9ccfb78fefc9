from fractions import Fraction

import numpy as np
import pytest
from sklearn.metrics import roc_curve

from egm_studio.errors import InputError
from egm_studio.evaluation.curves import MOST_POINTS, det_scale, plotted_curve
from egm_studio.evaluation.rates import NO_SCORE, OPERATING_POINTS, Roc


def tied_sets():
    rng = np.random.default_rng(0)
    for _ in range(200):
        yield rng.integers(2, 9, rng.integers(1, 12)), rng.integers(0, 6, rng.integers(1, 20))


def counted(genuine, impostor, threshold):
    return (
        Fraction(sum(int(score >= threshold) for score in impostor), len(impostor)),
        Fraction(sum(int(score < threshold) for score in genuine), len(genuine)),
    )


def test_tied_scores_agree_with_a_brute_force_count():
    for genuine, impostor in tied_sets():
        roc = Roc.of(genuine, impostor)
        possible = {counted(genuine, impostor, t) for t in range(10)}
        assert list(zip(roc.far, roc.frr, strict=True)) == [
            (float(far), float(frr)) for far, frr in sorted(possible, key=lambda r: r[1] - r[0])
        ]
        for threshold in (2, 3.5, 5):
            expected = tuple(map(float, counted(genuine, impostor, threshold)))
            assert roc.rates_at(threshold) == expected
        far, frr = counted(genuine, impostor, roc.eer_threshold)
        assert abs(far - frr) == min(abs(a - r) for a, r in possible)
        assert roc.eer == pytest.approx((far + frr) / 2)
        assert counted(genuine, impostor, roc.threshold_for("FRE=0")) == min(
            pair for pair in possible if pair[1] == 0
        )
        assert counted(genuine, impostor, roc.threshold_for("FAE=0")) == min(possible)


def test_the_curve_is_scikit_learns():
    for genuine, impostor in tied_sets():
        labels = [1] * len(genuine) + [0] * len(impostor)
        far, passed, _ = roc_curve(labels, [*genuine, *impostor], drop_intermediate=False)
        roc = Roc.of(genuine, impostor)
        np.testing.assert_allclose([roc.far[::-1], 1 - roc.frr[::-1]], [far, passed], atol=1e-12)


@pytest.mark.parametrize(
    ("genuine", "impostor", "eer"),
    [
        ([1, 1, 1, 1], [0, 0, 0, 1], 0.125),
        ([1, 1], [1], 0.5),
        ([0], [1], 1),
        ([np.nextafter(1, 2)], [1], 0),
        ([1, 3, 3, 3], [0, 0, 2, 2], 0.375),
        ([1, 3], [0, 2, 2, 4], 0.375),
        ([NO_SCORE], [NO_SCORE], 0.5),
    ],
)
def test_known_eers(genuine, impostor, eer):
    assert Roc.of(genuine, impostor).eer == eer


@pytest.mark.parametrize("genuine", [[NO_SCORE, 2], [NO_SCORE]])
@pytest.mark.parametrize("impostor", [[NO_SCORE, 1], [NO_SCORE], [3]])
def test_no_chosen_threshold_accepts_an_unscored_claim(genuine, impostor):
    roc = Roc.of(genuine, impostor)
    assert min(*roc.thresholds, *map(roc.threshold_for, OPERATING_POINTS)) > -10


def test_rates_need_both_kinds_of_claim():
    with pytest.raises(InputError, match="impostor"):
        Roc.of([1], [])


@pytest.mark.parametrize(
    "axis",
    [lambda r: r, lambda r: np.log10(np.maximum(r, 1e-7)), det_scale],
    ids=["lin", "log", "det"],
)
def test_a_thinned_curve_is_within_a_few_pixels_of_the_whole(axis):
    rng = np.random.default_rng(0)
    roc = Roc.of(rng.normal(2.5, size=5_000), rng.normal(size=50_000))
    curve = plotted_curve([roc])
    assert len(curve.far) <= MOST_POINTS
    shown = (roc.far > 0) & (roc.frr > 0) & (roc.far < 1) & (roc.frr < 1)
    x, y = axis(roc.far[shown]), axis(roc.frr[shown])
    x_scale, y_scale = 600 / np.ptp(x), 600 / np.ptp(y)
    x, y = x * x_scale, y * y_scale
    u, v = axis(curve.far) * x_scale, axis(curve.frr) * y_scale
    # Turned by 45 degrees, a falling staircase is a function.
    assert np.abs(np.interp(x - y, u - v, u + v) - (x + y)).max() / 2**0.5 < 2


def test_folds_are_averaged_at_equal_far():
    curve = plotted_curve([Roc.of([1], [0, 2]), Roc.of([3, 1], [2, 2, 2, 0])])
    far = [0.1, 0.4, 0.6, 0.9]
    np.testing.assert_allclose(np.interp(far, curve.far, curve.frr), [0.75, 0.75, 0.25, 0])
    assert (curve.far[0], curve.frr[0], curve.far[-1], curve.frr[-1]) == (0, 1, 1, 0)


def test_det_scale():
    np.testing.assert_allclose(det_scale([0.5, 0.025]), [0, -1.959964], atol=1e-6)
    assert np.isfinite(det_scale([0, 1])).all()
