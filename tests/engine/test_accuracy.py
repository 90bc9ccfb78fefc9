from statistics import median

import pytest

from egm_studio.study.data.data_set import sample_set
from egm_studio.study.study import Study


@pytest.fixture(scope="module")
def study():
    return Study(sample_set())


def test_the_learned_graph_beats_the_rectangle_on_the_sample(study):
    rectangle, learned = (r.eer("test") for r in study.but(repeats=3).evaluate("nmegm", "e-nmegm"))
    assert rectangle <= 0.08
    assert learned <= min(0.06, rectangle)


def test_learning_doubles_the_energy_and_holds_up_on_other_images(study):
    everyone = list(study.learn_all())
    assert median(one.energy[-1] / one.energy[0] for one in everyone) >= 2
    assert median(one.held_out_gain for one in everyone) > 1.2
