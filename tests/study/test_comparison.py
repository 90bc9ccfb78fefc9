"""Sweeps, groups of errors, and the figures made of them."""

import numpy as np
import pytest

from egm_studio.analysis.error_groups import MOST_GROUPS, break_down
from egm_studio.drawing.scene import Histogram, Line, Markers
from egm_studio.engine.scoring.likeness import Likeness
from egm_studio.errors import InputError
from egm_studio.evaluation.rates import NO_SCORE, Roc
from egm_studio.evaluation.result import FoldScores, MethodResult
from egm_studio.evaluation.scores import Scores
from egm_studio.figures.errors import Trace, curve_plot
from egm_studio.figures.thresholds import Stops, histogram_plot
from egm_studio.study import sweeps
from egm_studio.study.choices.plan import Method
from egm_studio.study.data.data_set import sample_set
from egm_studio.study.study import Study


@pytest.fixture(scope="module")
def study():
    return Study(sample_set()).with_runs("eigenfaces", "fisherfaces")


def scores_of(genuine, impostor):
    claims = [("a", f"a{n}", "a", score) for n, score in enumerate(genuine)]
    return Scores.from_claims(claims + [("a", f"x{n}", "x", s) for n, s in enumerate(impostor)])


def test_a_sweep_measures_each_value_and_skips_the_refused(study):
    refused, few, many = sweeps.sweep(study, "components", [0, 2, 50])
    assert refused.eer is None
    assert "components cannot be 0" in refused.refused
    assert few.eer == study.using(components=2).result(test=False).eer("eval")
    assert many.eer == study.result(test=False).eer("eval")
    with pytest.raises(InputError, match="nodes is not a number that eigenfaces depends on"):
        next(sweeps.sweep(study, "L", [16]))


def test_iteration_zero_is_the_rectangle_and_leads_back():
    rectangle = sweeps.at_value(Method.of("e-nmegm"), sweeps.ITERATION, 0)
    assert rectangle.settings == Method.of("nmegm").settings
    assert sweeps.ITERATION in sweeps.sweepable(rectangle.settings)
    assert sweeps.at_value(rectangle, sweeps.ITERATION, 3).changes == {"max_iterations": 3}


@pytest.mark.parametrize("preset", ["e-nmegm-fd", "mdla-lda", "robust", "fisherfaces"])
@pytest.mark.parametrize("geometry", ["standard", "paper"])
def test_every_suggested_value_is_valid(preset, geometry):
    method = Method.of(preset, geometry=geometry)
    for setting in sweeps.sweepable(method.settings):
        values = sweeps.usual_values(method.settings, setting)
        assert len(values) >= 2
        for value in values:
            changed = sweeps.at_value(method, setting, value)
            assert sweeps.present_value(changed.settings, setting) == value


@pytest.mark.parametrize("text", ["16, 4, 9", "4,9,16", " 4 9\t16 ", "4; 9; 16; 4.0;"])
def test_values_can_be_typed_with_any_separator(text):
    assert sweeps.typed_values(text, "nodes") == [4, 9, 16]
    assert sweeps.typed_values(text, "noise_floor") == [4, 9, 16]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "Type from 1"),
        ("1, x", "'x' is not"),
        ("inf", "'inf' is not"),
        ("0,5 1,5", "a point"),
        ("0,5", "a point"),
        ("0,5,1,5", "a point"),
    ],
)
def test_unclear_values_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        sweeps.typed_values(text, "tolerance")


def test_errors_by_person_keep_the_worst_and_agree_with_their_members(study):
    scores = study.result(test=False).folds[0].evaluation
    threshold = scores.roc.eer_threshold
    found = break_down("person", scores, [], threshold)
    assert (len(found.groups), found.total) == (MOST_GROUPS, len(set(scores.probe_people)))
    rates = [(group.far or 0) + (group.frr or 0) for group in found.groups]
    assert rates == sorted(rates, reverse=True)
    wrong = np.append(scores.false_accepts(threshold), scores.false_rejects(threshold))
    for group, members in zip(found.groups, found.members, strict=True):
        assert {scores.probe_people[n] for n in np.flatnonzero(members)} == {group.value}
        assert members[scores.probe_index[wrong]].sum() == group.false_accepts + group.false_rejects


def test_the_test_roc_marks_the_threshold_of_the_evaluation_set():
    evaluation, test = scores_of([2, 3], [0, 1]), scores_of([1, 4, 5, 6], [0, 2, 3, 4.5])
    ours = MethodResult("ours", (FoldScores(evaluation, test),))
    theirs = MethodResult("theirs", (FoldScores(None, test),))

    def marks(role, shape):
        layers = roc_plot([ours, theirs], role).layers
        drawn = (m for m in layers if isinstance(m, Markers) and not m.label)
        return [m.points.tolist() for m in drawn if m.shape == shape]

    assert marks("test", "diamond") == [[[75, 25]]]
    assert marks("test", "circle") == [[[25, 25]]] * 2
    assert marks("eval", "diamond") == []
    lines = [layer for layer in roc_plot([ours, theirs], "eval").layers if isinstance(layer, Line)]
    assert [line.label for line in lines if line.label] == ["ours: EER 0.00%"]


@pytest.mark.parametrize("splits", [1, 2])
def test_the_dot_of_equal_errors_lies_on_its_curve(splits):
    sets = scores_of([5, 9], [0, 1, 2, 3, 6]), scores_of([1.5, 7, 9], [0, 1, 2, 8])
    result = MethodResult("few", tuple(FoldScores(scores, None) for scores in sets[:splits]))
    _, curve, dot, _ = roc_plot([result], "eval").layers
    corners, point = np.column_stack([curve.x, curve.y]), dot.points[0]
    via = np.hypot(*(corners[:-1] - point).T) + np.hypot(*(corners[1:] - point).T)
    assert np.isclose(via, np.hypot(*np.diff(corners, axis=0).T)).any()
    assert splits > 1 or point.mean() == pytest.approx(100 * result.eer("eval"))


def test_ranks_get_bins_that_part_the_genuine_claims():
    genuine, impostor = np.linspace(0, 0.9, 40), -np.arange(90.0)
    ranks, plain = (
        histogram_plot(Roc.of(genuine + up, impostor + up), Likeness()) for up in (0, 5)
    )
    assert ranks.x.compressed and not plain.x.compressed
    assert [layer.heights.sum() for layer in ranks.layers] == [90, 40]
    assert np.count_nonzero(ranks.layers[1].heights) > 10


def test_stops_are_few_true_and_close_together():
    rng = np.random.default_rng(0)
    roc = Roc.of(rng.normal(2, 1, 3000), rng.normal(0, 1, 100_000))
    stops = Stops.of(roc)
    assert len(stops.thresholds) < 3000
    assert [roc.rates_at(t) for t in stops.thresholds] == list(
        zip(stops.far, stops.frr, strict=True)
    )
    assert max(np.abs(np.diff(stops.far)).max(), np.diff(stops.frr).max()) < 0.005
    assert (stops.far[0], stops.far[-1]) == (1, 0)


@pytest.mark.parametrize("genuine", [[1, 2, NO_SCORE], [0, 0, NO_SCORE]])
def test_histograms_count_every_scored_claim_and_tell_of_the_rest(genuine):
    plot = histogram_plot(Roc.of(genuine, [0, 0, 0]), Likeness("order"))
    assert [layer.heights.sum() for layer in plot.layers if isinstance(layer, Histogram)] == [3, 2]
    assert plot.caption.endswith("rejected: 1.")


def roc_plot(results, role):
    traces = [Trace.of(one, role, place) for place, one in enumerate(results) if one.has(role)]
    return curve_plot(traces, role, "roc")
