"""What is acted out must be what the learner and the matcher did."""

import numpy as np
import pytest

from egm_studio.analysis.explanation import explain
from egm_studio.drawing.scene import Heatmap
from egm_studio.figures.learning import learning_scenes
from egm_studio.figures.learning_play import LearningPlay
from egm_studio.figures.match_modes import display_of
from egm_studio.figures.matching_play import PLACED, RELAXED, SLID


@pytest.mark.parametrize(
    ("method", "settings", "reason"),
    [
        ("e-nmegm", {}, ""),
        ("e-nmegm", {"lattice": "triangular", "random_expansions": 2}, ""),
        ("e-nmegm", {"temperature": 1}, "luck"),
        ("e-nmegm", {"measure": "separation"}, "as a team"),
        ("e-nmegm", {"graph": "optimum"}, ""),
    ],
)
def test_the_play_follows_the_learner(split_study, method, settings, reason):
    study = split_study.using(method, nodes=12, expansions=3, max_iterations=3, **settings)
    study = study.edited(study.edits.with_mask("hair").with_pin("s1", (47, 69)))
    learned = study.learn("s1")
    scenes = learning_scenes(study, learned)
    play, slow, sites = LearningPlay(scenes), LearningPlay(scenes, slow=True), learned.sites
    for number, (step, beat) in enumerate(zip(learned.steps, play.script.beats, strict=True)):
        assert set(play.face(number).nodes) == set(step.nodes)
        assert set(slow.face(slow.script.last_beat_of(number)).nodes) == set(step.nodes)
        bars = [one.values[0] for one in play.strip(number).layers if isinstance(one, Heatmap)]
        np.testing.assert_array_equal(
            np.sort(bars[0][: len(step.nodes)]), np.sort(learned.power[step.nodes])
        )
        assert np.isfinite(bars[1:]).sum() == len(step.erased)
        if step.kind == "expand":
            children = step.added[beat.parents[step.added] != step.added]
            assert set(beat.parents[children]) <= set(step.expanded)
            assert (np.abs(sites[children] - sites[beat.parents[children]]) <= 3).all()
            assert len(children) or not len(step.expanded)
            born = play.face(number - 1 + 1e-4).points[children]
            np.testing.assert_allclose(born, sites[beat.parents[children]], atol=0.01)
        elif step.kind == "erase":
            free = step.nodes[~learned.pinned[step.nodes]]
            rivals = learned.power[step.erased] * learned.allowed[step.erased]
            by_power = learned.power[free].min() >= rivals.max(initial=0)
            assert by_power == ("crossed the cut" not in beat.words)
    assert reason in " ".join(beat.words for beat in play.script.beats)
    for position in np.arange(0, slow.last, 0.7):
        assert slow.strip(position) and slow.face(position) and slow.words(position)
    turns = [beat.focus[0] for beat in slow.script.beats if beat.lit == 3]
    assert turns == [site for step in learned.steps for site in step.expanded]


@pytest.mark.parametrize(
    ("method", "settings"),
    [("nmegm", {"matcher": one}) for one in ("exact", "annealing", "elastic")]
    + [("robust", {"graph": "rectangle"}), ("mdla-lda", {})],
)
def test_the_played_match_ends_on_the_matchers_costs(split_study, method, settings):
    claim = explain(split_study.using(method, nodes=16, **settings), "s1", "s5/1.pgm")
    play, graph = display_of("match", claim, None, 1, False).play, claim.graph
    assert not play.posture(PLACED).offsets.any() and not play.posture(SLID).moves.any()
    np.testing.assert_array_equal(play.posture(SLID).shift, graph.shifts[1])
    np.testing.assert_array_equal(play.posture(RELAXED).offsets, graph.offsets[1])
    np.testing.assert_allclose(play.costs(play.result), graph.costs[1], rtol=2e-3, atol=1e-4)
