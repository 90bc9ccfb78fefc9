import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import egm_studio as egm
from egm_studio.study.fold import Results
from tests.engine import oracles, tiny

PAGE = (Path(__file__).parents[2] / "docs" / "arrays.md").read_text("utf-8")


def test_the_manual_rebuilds_the_studys_graph_in_twenty_lines():
    blocks, names = re.findall(r"^```python\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL), {}
    exec("\n".join(blocks), names)
    assert len(blocks[1].splitlines()) <= 20
    faces = {f"s{n + 1}": names["faces"][3 * n : 3 * n + 3] for n in range(5)}
    study = egm.open_study(faces).using(alignment="aligned")
    study = study.edited(study.edits.with_role(list(study.faces), "train"))
    learned = study.learn("s1")
    assert np.array_equal(learned.nodes, names["sites"][sorted(names["graph"])])
    assert learned.energy[-1] == pytest.approx(names["energy"], rel=1e-4)


def test_matches_equal_brute_force_beyond_one_block():
    random = np.random.default_rng(0)
    jets = egm.compute_jets(random.integers(256, size=(18, 14, 12)), egm.Settings(scales=2))
    nodes, shifts = random.integers(12, size=(5, 2)), random.integers(-1, 2, size=(18, 2))
    free, local = (egm.match_graph(jets[0], nodes, jets, shift=s) for s in (None, shifts))
    wanted, moves = oracles.jet_at(jets[0], nodes), oracles.disc(2)
    for n in (1, 15, 17):
        distance, *_ = oracles.match(jets[n], nodes, wanted, oracles.square(3), moves)
        assert free.distance[n] == pytest.approx(distance, rel=1e-5)
        assert egm.match_graph(jets[0], nodes, jets[n]).distance == free.distance[n]
        costs, _ = oracles.local_match(jets[n], nodes + shifts[n], wanted, moves)
        assert local.costs[n] == pytest.approx(costs, abs=1e-5)
        assert np.array_equal(local.jets[n], oracles.jet_at(jets[n], local.nodes[n]))
    assert np.array_equal(local.shift, shifts)


JETS, FACES = np.zeros((9, 8, 3)), np.zeros((2, 112, 92))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: egm.compute_jets([1, 2]), "images must be an array"),
        (lambda: egm.compute_jets([[np.nan]]), "finite"),
        (lambda: egm.compute_jets([np.eye(2), np.eye(3)]), "parts differ"),
        (lambda: egm.match_graph(JETS, [(8, 0)], JETS), "lie in the reference"),
        (lambda: egm.match_graph(JETS, [(0.5, 0)], JETS), "whole pixels"),
        (lambda: egm.match_graph(JETS, [(0, 0)], JETS[..., :2]), "jets of 3"),
        (lambda: egm.match_graph(JETS, [(0, 0)], JETS, shift=[(0, 0)] * 2), "2 rows"),
        (lambda: egm.learn_graph(FACES[:, :50], "ab", "a"), "must be aligned"),
        (lambda: egm.learn_graph(FACES, "abc", "a"), "3 names"),
        (lambda: egm.learn_graph(FACES, "ab", "c"), "not among"),
        (lambda: egm.learn_graph(FACES, "aa", "a"), "second person"),
    ],
)
def test_bad_arrays_are_refused_by_name(call, message):
    with pytest.raises(egm.InputError, match=message):
        call()


@pytest.fixture(scope="module")
def study():
    faces = {f"s{p}": [tiny.sample(p, n).pixels for n in range(1, 7)] for p in range(1, 7)}
    return egm.open_study(faces).using(alignment="aligned", spacing=8, nodes=12, scales=3)


@pytest.mark.parametrize(
    "changes",
    [{}, {"graph": "rectangle"}, {"graph": "optimum"}, {"temperature": 1, "measure": "separation"}],
)
def test_the_graph_that_is_shown_is_the_one_that_is_scored(study, changes):
    person = study.split.clients[0]
    study = study.using(**changes).edited(study.edits.with_mask("hair").with_pin(person, (46, 20)))
    (verifier,) = study.fold().verifiers([person])
    assert np.array_equal(verifier.model.template.nodes, study.learn(person).nodes)


@pytest.mark.parametrize("model", ["graph", "eigenfaces"])
def test_any_faces_score_as_the_studys_own_do(study, model):
    fold = study.using(model=model).fold()
    probe, people = fold.evaluation[0], fold.people[:2]
    scores = fold.score_faces([probe.pixels[::-1], probe.pixels], people)
    assert scores[:, 1].tolist() == [
        study.using(model=model).verify(p, probe.origin).score for p in people
    ]
    assert (scores[:, 0] != scores[:, 1]).all()


def test_studies_share_results_only_with_those_derived_from_them(study):
    def verifier(study):
        return study.fold().verifiers(study.split.clients[:1])[0]

    assert verifier(study) is verifier(study.using(stiffness=1))
    assert verifier(study) is not verifier(study.using(nodes=11))
    assert verifier(study) is not verifier(replace(study, results=Results()))
