import csv
import io
import random

import numpy as np
import pytest

from egm_studio.errors import InputError
from egm_studio.evaluation.breakdown import Group, errors_by
from egm_studio.evaluation.rates import NO_SCORE
from egm_studio.evaluation.score_files import HEADER, read_scores, scores_csv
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


def read(tmp_path, text, name="scores.csv"):
    (tmp_path / name).write_text(text, encoding="utf-8", newline="")
    return read_scores(tmp_path / name)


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


def test_csv_round_trips_awkward_names_and_exact_scores(tmp_path):
    names = ["=1+1", "'=1+1", "-x", "@a", "+1", " =2", 'a,"b"', "a;=1", "Zoë", "'t", "a\nb"]
    rng = np.random.default_rng(0)
    claims = [(a, f"{b}/1.png", b, rng.normal() * 1e-3) for a in names for b in names]
    scores = Scores.from_claims([*claims, ("-x", "blank.png", "Zoë", np.nan)])
    text = scores_csv(scores)
    header, *rows = csv.reader(io.StringIO(text))
    assert header == ["probe_template_id", "probe_subject_id", "bio_ref_subject_id", "score"]
    assert not any(cell.lstrip()[0] in "=+-@" for row in rows for cell in row[:3])
    assert [row[1] == row[2] for row in rows] == scores.is_genuine.tolist()
    assert list(read(tmp_path, text)) == list(scores)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("scores-dev", "a a p 0.25\na b q -1e-3\na c r nan\n"),
        (
            "run.csv",
            "Scores of run 3\r\n\r\nScore;probe_key;Probe_Subject_ID;bio_ref_subject_id;age\r\n"
            "0,25;p;a;a;1\r\n;;;;\r\n-0,001;q;b;a;2\r\nNaN;r;c;a;3\r\n",
        ),
    ],
)
def test_other_systems_files(tmp_path, name, text):
    expected = [("a", "p", "a", 0.25), ("a", "q", "b", -0.001), ("a", "r", "c", NO_SCORE)]
    assert list(read(tmp_path, text, name)) == expected


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "no scores"),
        ("p,a,a,high\n", "line 2.*high"),
        ("p,a,a,1\nq,b,a\n", "line 3.*empty"),
        ("p,,,1\n", "line 2.*empty"),
        ("p,a,a,1\n", "no impostor"),
        ("p,b,a,1\n", "no genuine"),
        ("p,1,001,1\nq,200,200,1\n", "'1'.*'001'"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, f"{HEADER}\n{rows}")


def test_mangled_files_give_rates_or_a_message(tmp_path):
    rng, readable = random.Random(0), 0
    junk = [*'",; \t\n\r\0#-.e\ufeff', "", "inf", "1e999", "1e300", "nan", "score"]
    for _ in range(500):
        name, text = rng.choice([("s.csv", scores_csv(SCORES)), ("s", "a a p 1\na b q 0\n" * 3)])
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(junk) + text[at + rng.randrange(3) :]
        try:
            assert 0 <= read(tmp_path, text, name).roc.eer <= 1
            readable += 1
        except InputError as error:
            assert "\n" not in str(error)
    assert 0 < readable < 500
