"""A claim and a node taken apart agree with the scores and powers that they explain."""

import numpy as np
import pytest

from egm_studio.analysis.claim_details import annealing_course, jet_fields
from egm_studio.analysis.explanation import UsualCosts, explain, hardest_probe, judge
from egm_studio.analysis.node_evidence import node_evidence
from egm_studio.engine.inspection import match_sample
from egm_studio.engine.plugins import MEASURES
from egm_studio.errors import InputError
from egm_studio.figures import node as figures
from egm_studio.figures.claim import cautions, headline, reasons
from egm_studio.study.data.data_set import DataSet, sample_set
from egm_studio.study.study import Study

METHODS = [
    ("e-nmegm", {}),
    ("e-nmegm", {"references": "best-node", "weighting": True, "measure": "p1"}),
    ("nmegm-fd", {"matcher": "elastic"}),
    ("robust", {}),
]


def few_people(people=8, images=8):
    faces = sample_set().faces()
    arrays = {
        f"p{person}": [faces[f"s{person}/{n}.pgm"].pixels for n in range(1, images + 1)]
        for person in range(1, people + 1)
    }
    return Study(DataSet.of_arrays(arrays)).using(alignment="aligned")


@pytest.fixture(scope="module")
def study():
    return few_people()


@pytest.fixture(scope="module")
def person(study):
    return study.split.clients[0]


@pytest.mark.parametrize(("method", "changes"), METHODS)
def test_node_costs_add_up_to_the_score_in_the_evaluation(study, person, method, changes):
    study = study.using(method, alignment="aligned", **changes)
    claim = explain(study, person)
    assert study.split.role_of(claim.probe.photo.path) == "eval" and claim.is_genuine
    scores = study.fold().scores("eval")
    (expected,) = [c.score for c in scores if c[:2] == (person, claim.probe.photo.path)]
    assert claim.verifier.scale.scores(claim.graph.counted.sum()) == pytest.approx(expected, 1e-3)
    verdict = judge(claim)
    assert verdict.decision.score == pytest.approx(expected)
    assert verdict.usual.impostor.sum() == pytest.approx(
        claim.verifier.scale.impostors.mean(), 1e-4
    )
    assert 0 < verdict.usual.genuine.sum() < verdict.usual.impostor.sum()


def test_costs_are_the_distances_between_the_jets_shown(study, person):
    claim = explain(study, person)
    graph, fields = claim.graph, jet_fields(claim, 1)
    for (x, y), (dx, dy), cost in zip(graph.nodes, graph.offsets[1], graph.costs[1], strict=True):
        assert np.linalg.norm(fields.jets[0, y, x] - fields.jets[1, y + dy, x + dx]) == (
            pytest.approx(cost, abs=1e-5)
        )
        assert fields.costs_from(x, y)[y + dy, x + dx] == pytest.approx(cost, abs=1e-3)
    np.testing.assert_allclose(graph.surfaces.min(1), claim.distances, rtol=1e-5)
    np.testing.assert_array_equal(fields.planes[study.settings.scales], claim.probe.pixels)


def test_the_usual_genuine_cost_never_matches_an_image_with_its_own_copy(study, person):
    claim = explain(study.using(mirror=True), person)
    references, distances = claim.client.references, []
    for image in (sample for sample in references if not sample.variant):
        totals = match_sample(claim.fold.gallery, claim.graph.model, image).costs.sum(1)
        distances.append(totals[[other.origin != image.origin for other in references]].min())
    assert judge(claim).usual.genuine.sum() == pytest.approx(np.mean(distances), 1e-5)


def test_the_weightiest_nodes_depend_on_the_decision():
    usual = UsualCosts(np.array([1.0, 1, 4, 1]), np.array([5.0, 9, 5, 5]))
    costs = np.array([2.0, 3, 4, 6])
    assert usual.weightiest(costs, accepted=True).tolist() == [1, 0, 2]
    assert usual.weightiest(costs, accepted=False).tolist() == [3, 1, 0]
    assert UsualCosts(None, usual.impostor).weightiest(costs, accepted=False).tolist() == [3]


def test_the_hardest_probes_are_the_evaluation_sets_extremes(study, person):
    claims = [claim for claim in study.fold().scores("eval") if claim.client == person]
    claims.sort(key=lambda claim: claim.score)
    assert hardest_probe(study, person, True) == next(c for c in claims if c.person == person).probe
    assert (
        hardest_probe(study, person, False) == [c for c in claims if c.person != person][-1].probe
    )


def test_annealing_is_the_matchers_own_and_never_beats_the_exact_answer(study, person):
    claim = explain(study.using(matcher="annealing"), person)
    course = annealing_course(claim, 2)
    totals = course.costs.sum(1)
    assert len(totals) == study.settings.sweeps + 1 and not course.offsets[0].any()
    assert totals[1:].min() == pytest.approx(claim.distances[2], 1e-5)
    assert totals[0] > totals.min() >= course.exact_costs.sum() - 1e-4


def test_words_say_whether_the_decision_is_right_and_whether_it_counts(study, person):
    own = explain(study, person, study.split.training(person)[0].path)
    assert headline(own, judge(own)) == f"No verdict: {person} was learned from this photo"
    assert not len(judge(own).weightiest)
    unseen = explain(study, person)
    assert headline(unseen, judge(unseen)) == f"No verdict on whether this is {person}"
    assert "too few photos" in reasons(unseen, judge(unseen), ringed=True)
    sure = explain(study.using("robust", alignment="aligned"), person)
    assert headline(sure, judge(sure)) == f"Rightly accepted: this is {person}"
    assert "proves nothing" in cautions(own, judge(own))[0]
    other = study.split.training(study.split.clients[1])[0]
    claim = explain(sure.study, person, other.path)
    assert headline(claim, judge(claim)).endswith(f"this is {other.person}, not {person}")
    tested = explain(study, person, study.split.probes("test")[0].path)
    assert "test photo" in cautions(tested, None)[0]


@pytest.mark.parametrize(("method", "changes"), [*METHODS[:-1], ("robust", {"measure": "p2"})])
def test_a_nodes_costs_give_its_power_and_come_from_no_test_image(study, person, method, changes):
    study = study.using(method, alignment="aligned", **changes)
    found = node_evidence(study, person, 200)
    learned = found.learned
    for power, role, finds in (
        (learned.power, "train", (found.genuine, found.impostor)),
        (learned.held_out_power, "eval", (found.held_out_genuine, found.held_out_impostor)),
    ):
        again = MEASURES[learned.measure].function(*(own.costs[None] for own in finds))
        assert again == pytest.approx(power[200], 1e-3)
        for own, genuine in zip(finds, (True, False), strict=True):
            assert {study.split.role_of(path) for path in own.paths} == {role}
            assert {study.faces[path].photo.person == person for path in own.paths} == {genuine}
            squares = ((own.features - found.genuine.features.mean(0)) ** 2).sum(1)
            np.testing.assert_allclose(squares, own.costs, rtol=1e-2, atol=1e-4)


def test_genuine_training_jets_coincide_along_the_irregular_direction(study, person):
    found = node_evidence(study, person, 200)
    assert found.plane.names == ("First regular direction", "First irregular direction")
    regular, irregular = found.plane.project(found.genuine).T
    assert regular.std() == pytest.approx(1, 1e-3) and np.abs(irregular).max() < 1e-4
    assert np.abs(found.plane.project(found.held_out_genuine)[:, 1]).max() > 1e-3


def test_a_patch_is_centred_on_the_place_that_the_node_found(study, person):
    found = node_evidence(study, person, 200)
    own, others = figures.patches(study, found)
    best = found.genuine.best_by_image()
    assert best.costs[0] == found.genuine.costs.min() and len(own) == 5
    patch, (x, y) = own[0][0].pixels, best.places[0]
    middle = patch[patch.shape[0] // 2, patch.shape[1] // 2 - 2 :][:5]
    np.testing.assert_array_equal(middle, study.faces[best.paths[0]].pixels[y, x - 2 : x + 3])
    assert all(face.photo.person != person for face, _ in others)


def test_a_node_is_erased_when_its_rank_is_beyond_the_graphs_size(study, person):
    steps = study.learn(person).steps
    found = node_evidence(study, person, int(steps[2].erased[0]))
    assert found.steps_where("erased").tolist() == [2] and found.ranks[1] > study.settings.nodes
    assert "erased in iteration 1." in figures.history_text(found)


def test_one_image_a_person_gives_p3_and_no_evaluation():
    study = few_people(4, 1)
    person = study.split.clients[0]
    found = node_evidence(study, person, 200)
    assert not len(found.genuine) and found.impostor.costs.mean() == pytest.approx(
        found.learned.power[200], 1e-4
    )
    assert figures.patches(study, found)[0][0][1] == "itself"
    assert [plot.title for plot in figures.cost_plots(found)] == ["Training costs"]
    assert judge(explain(study, person)).usual.genuine is None
    with pytest.raises(InputError, match="no impostor"):
        hardest_probe(study, person, False)
