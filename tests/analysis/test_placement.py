import pytest

from egm_studio.analysis.explanation import explain
from egm_studio.analysis.placement import place_graphs
from egm_studio.bundled import SAMPLE
from egm_studio.study.opening import open_study


@pytest.mark.parametrize(
    "change", [{}, {"transform": "fd"}, {"transform": "lda"}, {"weighting": True}]
)
def test_learn_and_match_give_one_distance(change):
    photos = [SAMPLE / f"s{person}/{n}.pgm" for person in (1, 2, 3) for n in range(1, 6)]
    study = open_study(photos).using(nodes=9, spacing=12, **change)
    person = study.split.clients[0]
    learned = study.learn(person)
    path = next(p.path for p in study.people[person] if p.path not in learned.training)
    _, last = place_graphs(study, learned, path, [learned.graphs[0], learned.graphs[-1]])
    assert last.distance == pytest.approx(explain(study, person, path).distances.min())
