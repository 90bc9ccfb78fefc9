import numpy as np
import pytest

from egm_studio.engine.scoring.likeness import Likeness
from egm_studio.evaluation.rates import NO_SCORE


@pytest.mark.parametrize("kind", ["order", "z"])
def test_likeness_keeps_the_order_of_scores_and_can_be_undone(kind):
    likeness, scores = Likeness(kind), np.linspace(-90, 1 if kind == "order" else 40, 500)
    shown = likeness.of([NO_SCORE, *scores])
    assert (np.diff(shown) > 0).all() and shown[0] >= 0 and shown[-1] <= 100
    assert [likeness.raw(one) for one in shown[1:]] == pytest.approx(scores)


def test_a_score_never_reads_the_same_as_the_threshold_that_it_misses():
    likeness = Likeness("order")
    assert (likeness.text(0.15), likeness.text(-0.004, beside=0)) == ("75", "49.9")
