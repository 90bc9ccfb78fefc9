"""A new kind of part needs nothing but its table."""

import numpy as np

import egm_studio as egm
from egm_studio.engine.learning.energy import Energy
from egm_studio.engine.learning.measures import CostMeasure, p2
from egm_studio.engine.matching.template import Metric
from egm_studio.engine.plugins import MEASURES, TRANSFORMS
from egm_studio.engine.transforms import Transform
from tests.engine import tiny


def small_study():
    faces = {f"s{p}": [tiny.sample(p, n).pixels for n in range(1, 7)] for p in range(1, 7)}
    return egm.open_study(faces).using(alignment="aligned", spacing=8, nodes=12, scales=3)


class WeakestNode(Energy):
    def __call__(self, nodes):
        return float(self.power[nodes].min())


class Weakest(CostMeasure):
    whole_graph = True

    def energy(self, gallery, client, power):
        return WeakestNode(power)


def test_a_whole_graph_measure_is_learned_held_out_and_saved(tmp_path):
    MEASURES.add("weakest", Weakest(p2))
    study = small_study().using(measure="weakest")
    person = study.split.clients[0]
    learned = study.learn(person)
    assert learned.energy == [learned.power[nodes].min() for nodes in learned.graphs]
    held_out = [learned.held_out_power[nodes].min() for nodes in learned.graphs]
    egm.save_study(study, tmp_path / "study.egm")
    del MEASURES.parts["weakest"]
    assert egm.open_study(tmp_path / "study.egm").learn(person).held_out_energy == held_out


def test_a_transform_that_acts_before_learning_shapes_the_power():
    def doubled(gallery):
        sites, length = len(gallery.lattice.sites), gallery.settings.jet_length
        matrix = np.tile(2 * np.eye(length, dtype="f4"), (sites, 1, 1))
        return Metric(np.zeros((sites, length), "f4"), matrix)

    TRANSFORMS.add("doubled", Transform(before_learning=doubled))
    study = small_study().using(measure="p3")
    plain, twice = (study.using(transform=name).learn("s1").power for name in ("none", "doubled"))
    np.testing.assert_allclose(twice, 4 * plain, rtol=1e-5)
