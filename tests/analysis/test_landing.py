import csv
import json
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

import egm_studio as egm
from egm_studio.cli import main
from egm_studio.study.command import nodes_command
from egm_studio.study.regions import REGIONS, region_of
from tests.study.small_set import copy_photos

PEOPLE = [f"s{n}" for n in range(1, 13)]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """Odd people have a hat, and s2 has one in every other photo."""
    folder = copy_photos(tmp_path_factory.mktemp("photos"), PEOPLE, 4)
    rows = [f",{person},{['No', 'Yes'][n % 2]}" for n, person in enumerate(PEOPLE, 1)]
    rows += ["s2/1.pgm,,yes", "s2/3.pgm,,yes"]
    (folder / "columns.csv").write_text("\n".join(["path,person,hat", *rows]))
    return egm.open_study(folder, people_from="folder").using(nodes=16, spacing=6).but(repeats=4)


@pytest.fixture(scope="module")
def landing(small):
    return egm.where_nodes_land(small)


def test_regions_are_where_their_names_say():
    places = [(16, 20), (46, 20), (29, 48), (46, 66), (22, 68), (46, 84), (2, 108)]
    assert [REGIONS[region] for region in region_of(np.array(places))] == list(REGIONS)


def test_shares_are_those_of_the_node_table_with_each_person_counted_once(small, landing):
    rows = list(csv.DictReader(landing.to_csv().splitlines()))
    assert {row["split"] for row in rows} == {"1", "2", "3", "4"} and len(rows) == 4 * 9 * 16
    assert {row["hat"] for row in rows if row["person"] == "s3"} == {"yes"}
    for region, share in landing.shares.items():
        own = ([r["region"] == region for r in rows if r["person"] == p] for p in landing.people)
        assert share.estimate == pytest.approx(np.mean([np.mean(hits) for hits in own]))
    last = small.but(seed=3, repeats=1)
    person = last.split.clients[0]
    np.testing.assert_array_equal(
        landing.people[person][-1].learned.nodes, last.learn(person).nodes
    )
    assert landing.density.sum() == pytest.approx(16)


def test_a_column_divides_graphs_by_their_training_photos(landing):
    hats = landing.by("Hat")
    assert (hats.first.label, hats.second.label) == ("hat = yes", "hat = no")
    assert {int(person[1:]) % 2 for person in hats.first.people.keys() - {"s2"}} == {1}
    assert hats.left_out == sum(graph.value("hat") == "(mixed)" for graph in landing.graphs) > 0
    assert hats.first.count in hats.sentence and hats.second.count in hats.sentence
    np.testing.assert_allclose(landing.by("hat=no").map, -hats.map)
    with pytest.raises(egm.InputError, match="choose from no, yes"):
        landing.by("hat=red")


def test_a_mask_shows_as_a_difference_between_runs_on_other_lattices(small, landing):
    masked = egm.where_nodes_land(small.with_run(masks=["hair"], spacing=5))
    difference = masked.against(landing)
    assert masked.shares["hair"].estimate == 0 and difference.region_p["forehead"] <= 0.05
    assert "fewer" in difference.sentence
    assert landing.against(landing).p == 1 and "different splits" not in difference.sentence
    apart = masked.against(replace(landing, graphs=landing.graphs[9:]))
    assert "nothing is tested" in apart.sentence and np.isnan(apart.p)
    assert not apart.regions["forehead"].is_known
    with pytest.raises(egm.InputError, match="has no graphs"):
        egm.where_nodes_land(small, "eigenfaces")


def test_recurrence_counts_shared_nodes_against_other_peoples(small, landing):
    recurrence = landing.recurrence
    person, (own, chance) = next(iter(recurrence.people.items()))

    def overlap(a, b):
        return len({*a.nodes} & {*b.nodes}) / 16

    pairs = [
        (a, b)
        for a, b in permutations(landing.people[person], 2)
        if not {*a.learned.training} & {*b.learned.training} or not recurrence.apart
    ]
    others = [
        overlap(a, g) for a, b in pairs for g in landing.graphs if g.split == b.split and g is not b
    ]
    assert (own, chance) == pytest.approx((np.mean([overlap(*p) for p in pairs]), np.mean(others)))
    assert replace(landing, graphs=landing.graphs[:9]).recurrence is None


def test_a_fixed_grid_recurs_no_more_than_chance(small):
    recurrence = egm.where_nodes_land(small.using(graph="rectangle")).recurrence
    assert (recurrence.own.estimate, recurrence.excess.estimate) == (1, 0)


def test_the_command_gives_the_same_finding(small, capsys):
    study = small.but(repeats=2, balance="hat")
    assert main([*nodes_command(study, "hat").arguments, "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert record["difference"]["sentence"] == egm.where_nodes_land(study).by("hat").sentence
    assert record["splits"] == 2 and record["split"].endswith("balanced by hat")
