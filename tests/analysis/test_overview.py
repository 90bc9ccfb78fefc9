from dataclasses import replace

import pytest

from egm_studio.analysis.overview import (
    Card,
    OwnErrors,
    cards_of,
    own_error_rates,
    sort_key,
)
from egm_studio.bundled import SAMPLE
from egm_studio.study.opening import open_study


@pytest.fixture(scope="module")
def study():
    return open_study()


@pytest.fixture(scope="module")
def cards(study):
    return list(cards_of(study))


def test_regions_follow_the_larger_faces_of_the_papers_geometry(study, cards):
    learned = study.learn(cards[0].person)
    paper = open_study([SAMPLE / learned.image]).using(geometry="paper")
    large = Card.of(paper, replace(learned, sites=3 * learned.sites, training=tuple(paper.faces)))
    assert large.shares == pytest.approx(cards[0].shares)


def test_people_without_a_value_come_last_and_ties_go_by_name(cards):
    names = "p10", "p1", "p9", "p20"
    people = [replace(cards[0], person=name) for name in names]
    errors = {"p9": OwnErrors(0, 0, 2, 0, 5), "p10": OwnErrors(0.2, 0, 2, 2, 5)}

    def ordered(order):
        return [card.person for card in sorted(people, key=sort_key(order, errors))]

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
