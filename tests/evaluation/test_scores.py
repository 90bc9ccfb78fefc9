import numpy as np
import pytest

from egm_studio.analysis.error_groups import Group, errors_by
from egm_studio.errors import InputError
from egm_studio.evaluation.rates import NO_SCORE
from egm_studio.evaluation.scores import Scores
from egm_studio.evaluation.split import Split
from egm_studio.faces.records import Photo

SPLIT = Split(
    "small",
    (
        Photo("a0", "a", role="train"),
        Photo("b0", "b", role="train"),
        Photo("a1", "a", role="test", columns={"glasses": "Yes"}),
        Photo("b1", "b", role="test"),
        Photo("x1", "x", role="test", columns={"glasses": "yes "}),
        Photo("x2", "x", role="test", columns={"glasses": "no"}),
    ),
)
SCORES = Scores.from_matrix(SPLIT, "test", [[3, 99, 1, 4], [99, np.nan, 2, -np.inf]])


def test_only_the_splits_claims_are_kept():
    assert SCORES.genuine.tolist() == [NO_SCORE, 3]
    assert SCORES.impostor.tolist() == [NO_SCORE, 1, 2, 4]
    assert {name: roc.eer for name, roc in SCORES.client_rocs().items()} == {"a": 0.25, "b": 0.75}
    with pytest.raises(ValueError, match="shape"):
        Scores.from_matrix(SPLIT, "test", np.zeros((4, 2)))


def test_errors_are_listed_worst_first():
    assert [SCORES[i] for i in SCORES.false_accepts(2)] == [
        ("a", "x2", "x", 4),
        ("b", "x1", "x", 2),
    ]
    assert [SCORES[i].probe for i in SCORES.false_rejects(3)] == ["b1"]
    assert [SCORES[i].probe for i in SCORES.false_rejects(3.1)] == ["b1", "a1"]


def test_errors_by_a_column():
    groups = errors_by("glasses", SCORES, SPLIT.photos, 2)
    assert groups == [Group("no", 0, 0, 2, 1), Group("yes", 1, 0, 2, 1), Group("", 1, 1, 0, 0)]
    assert [(group.far, group.frr) for group in groups] == [(0.5, None), (0.5, 0), (None, 1)]


def test_pooling_keeps_every_claim():
    other = Scores.from_claims([("x", "x1", "x", 5), ("b", "a1", "a", 0)])
    pooled = Scores.pooled([SCORES, other])
    assert list(pooled) == [*SCORES, *other]
    assert pooled.genuine.tolist() == [NO_SCORE, 3, 5]


def test_arrays_round_trip_without_pickle(tmp_path):
    np.savez(tmp_path / "scores.npz", **SCORES.to_arrays())
    with np.load(tmp_path / "scores.npz", allow_pickle=False) as arrays:
        assert list(Scores.from_arrays(arrays)) == list(SCORES)


@pytest.mark.parametrize(
    "damage",
    [
        {"client_index": np.full(6, 2)},
        {"probe_index": np.full(6, -1)},
        {"values": np.zeros(5)},
        {"clients": np.zeros(2)},
    ],
)
def test_damaged_arrays_are_refused(damage):
    with pytest.raises(InputError, match="damaged"):
        Scores.from_arrays(SCORES.to_arrays() | damage)
