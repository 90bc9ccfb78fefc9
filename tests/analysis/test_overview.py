from dataclasses import replace

import numpy as np
import pytest

from egm_studio.analysis.overview import (
    REGIONS,
    Card,
    Landing,
    OwnErrors,
    cards_of,
    own_error_rates,
    region_of,
    sort_key,
)
from egm_studio.bundled import SAMPLE
from egm_studio.drawing.scene import Markers, Text
from egm_studio.drawing.to_matplotlib import to_bytes
from egm_studio.errors import InputError
from egm_studio.figures.overview import (
    card_panel,
    density_panel,
    gain_text,
    gallery_figure,
    summary_figure,
)
from egm_studio.study.opening import open_study


@pytest.fixture(scope="module")
def study():
    return open_study()


@pytest.fixture(scope="module")
def cards(study):
    return list(cards_of(study))


def test_facial_points_lie_in_their_regions():
    points = {
        "hair, forehead": [(46, 27), (14, 18)],
        "brows, eyes": [(29, 48), (63, 48), (29, 37), (46, 48)],
        "nose": [(46, 68), (37, 70), (55, 70)],
        "cheeks": [(24, 62), (68, 62), (18, 78)],
        "mouth, chin": [(32, 84), (60, 84), (46, 101)],
    }
    for name, own in points.items():
        assert {REGIONS[region] for region in region_of(np.array(own))} == {name}


def test_the_summary_equals_a_plain_count(study, cards):
    landing = Landing.of(cards)
    nodes = [tuple(node) for person in study.split.clients for node in study.learn(person).nodes]
    regions = [int(region_of(np.array(node))) for node in nodes]
    assert landing.density == pytest.approx([nodes.count(tuple(s)) / 30 for s in landing.sites])
    assert landing.shares == pytest.approx([regions.count(n) / len(nodes) for n in range(5)])
    assert landing.even_shares.sum() == pytest.approx(1)


def test_an_even_spread_leaves_out_forbidden_sites(study):
    learned = study.learn("s1")
    above_the_mouth = replace(learned, allowed=learned.sites[:, 1] < 70)
    assert Card.of(study, learned).even_shares[4] > 0.1
    assert Card.of(study, above_the_mouth).even_shares[4] == 0


def test_regions_follow_the_larger_faces_of_the_papers_geometry(study, cards):
    learned = study.learn(cards[0].person)
    paper = open_study([SAMPLE / learned.image]).using(geometry="paper")
    large = Card.of(paper, replace(learned, sites=3 * learned.sites, training=tuple(paper.faces)))
    assert large.shares == pytest.approx(cards[0].shares)
    borders, small = (density_panel(Landing.of([c])).layers[2].ends for c in (large, cards[0]))
    assert borders == pytest.approx(3 * small)


def test_people_without_a_value_come_last_and_ties_go_by_name(cards):
    values = {"p10": 2.0, "p1": None, "p9": 2.0, "p20": 0.5}
    people = [replace(cards[0], person=name, gain=gain) for name, gain in values.items()]
    errors = {"p9": OwnErrors(0, 0, 2, 0, 5), "p10": OwnErrors(0.2, 0, 2, 2, 5)}

    def ordered(order):
        return [card.person for card in sorted(people, key=sort_key(order, errors))]

    assert ordered("gain") == ["p20", "p9", "p10", "p1"]
    assert ordered("error") == ["p10", "p9", "p1", "p20"]
    assert ordered("name") == ["p1", "p9", "p10", "p20"]


def test_error_rates_come_from_the_evaluation_set(study):
    scores = study.fold().scores("eval")
    wrong = (scores.values >= scores.roc.eer_threshold) != scores.is_genuine
    for person, error in own_error_rates(study).items():
        own = scores.client_index == scores.clients.index(person)
        kinds = own & scores.is_genuine, own & ~scores.is_genuine
        assert error.rate == pytest.approx(sum(wrong[claims].mean() for claims in kinds) / 2)
        assert [error.rejected, error.accepted] == [wrong[claims].sum() for claims in kinds]
    assert max(own_error_rates(study).values()).rate > 0
    assert own_error_rates(study.but(protocol="feret")) == {}


def test_a_card_marks_weak_nodes_and_says_overfitted(study, cards):
    learned, card = study.learn(cards[0].person), replace(cards[0], gain=0.999)
    layers = card_panel(card).layers
    (marked,) = (m for m in layers if isinstance(m, Markers) and m.shape == "triangle")
    weak = learned.nodes[learned.weak[learned.graphs[-1]]]
    assert len(weak)
    assert np.array_equal(marked.points, weak)
    assert [layer.text for layer in layers if isinstance(layer, Text)] == ["overfitted"]
    assert gain_text(card) == "gain 0.99"


def test_a_fixed_graph_is_never_called_weak_or_overfitted(study):
    plain = study.using(graph="fiducial")
    card = Card.of(plain, plain.learn("s1"))
    assert not card.weak.any()
    assert not replace(card, gain=0.5).overfitted


def test_figures_export(study):
    learned = [study.learn(person) for person in study.split.clients[:5]]
    gallery = gallery_figure(study, learned)
    assert [len(row) for row in gallery.rows()] == [3, 3]
    assert f">{learned[4].person}<".encode() in to_bytes(gallery, "svg", dpi=30)
    assert b"Mean face of 5 people" in to_bytes(summary_figure(study, learned), "svg", dpi=30)
    with pytest.raises(InputError, match="at least one"):
        gallery_figure(study, [])
