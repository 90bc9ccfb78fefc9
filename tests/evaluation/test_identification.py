import math

import numpy as np
import pytest

from egm_studio.errors import InputError
from egm_studio.evaluation.identification import Identification
from egm_studio.evaluation.scores import Scores


def ranked(matrix, owners):
    """From scores (probes, clients), and the client whom each probe shows."""
    claims = [
        (f"c{client}", f"p{probe}", f"c{owners[probe]}", score)
        for (probe, client), score in np.ndenumerate(np.array(matrix, float))
    ]
    return Identification.of_claims("a method", "test", (Scores.from_claims(claims),))


@pytest.mark.parametrize("seed", range(5))
def test_ranks_are_places_in_a_list_with_the_right_person_last_of_equals(seed):
    random = np.random.default_rng(seed)
    matrix, owners = random.integers(0, 5, (30, 6)), random.integers(0, 6, 30)
    found, confusion = ranked(matrix, owners), np.zeros((6, 7), int)
    for row, owner, attempt in zip(matrix, owners, found.attempts, strict=True):
        order = sorted(range(6), key=lambda client: (-row[client], client == owner))
        assert attempt.rank == 1 + order.index(owner)
        named = int(attempt.named[1:])
        assert row[named] == row.max() and (named == owner) == (attempt.rank == 1)
        confusion[owner, named] += 1
    ranks = np.array([attempt.rank for attempt in found.attempts])
    assert found.cmc.tolist() == [np.mean(ranks <= rank) for rank in range(1, 7)]
    assert np.array_equal(found.confusion, confusion) and found.correct == np.trace(confusion)


def test_a_method_that_scores_all_alike_names_nobody_rightly():
    assert ranked(np.ones((6, 3)), [0, 1, 2] * 2).cmc.tolist() == [0, 0, 1]


def test_a_probe_with_no_face_stays_in_the_count_and_never_ranks():
    found = ranked([[2, 1], [np.nan, np.nan]], [0, 1])
    assert (found.correct, found.probes, found.cmc.tolist()) == (1, 2, [0.5, 0.5])
    assert (found.attempts[1].named, found.attempts[1].rank) == (None, math.inf)
    assert found.confusion.tolist() == [[1, 0, 0], [0, 0, 1]]
    assert not found.rank_1.is_known


def test_verification_claims_alone_give_no_ranks():
    claims = [("a", "1", "a", 1), ("b", "2", "b", 1), ("a", "3", "x", 0), ("b", "3", "x", 0)]
    with pytest.raises(InputError, match="every probe against every client"):
        Identification.of_claims("theirs", "test", (Scores.from_claims(claims),))


@pytest.mark.parametrize("shape", [(4, 1), (1.9, 0.1), (49, 1)])
def test_the_interval_covers_the_rate_of_people_who_differ(shape):
    random, owners, covered = np.random.default_rng(0), np.repeat(np.arange(12), 5), 0
    for _ in range(100):
        hits = random.random(60) < random.beta(*shape, 12)[owners]
        _, low, high = ranked(np.eye(12)[owners] * (2 * hits[:, None] - 1), owners).rank_1
        covered += low <= shape[0] / sum(shape) <= high
        assert high - low < 0.6
    assert covered >= 92


def test_repeating_a_split_does_not_narrow_the_interval():
    owners = np.repeat(np.arange(8), 3)
    once = ranked(np.eye(8)[owners], owners)
    assert Identification("", "test", once.folds * 4).rank_1 == once.rank_1
