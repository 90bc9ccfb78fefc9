import csv
import io
import random

import numpy as np
import pytest

from egm_studio.errors import InputError
from egm_studio.evaluation.rates import NO_SCORE
from egm_studio.evaluation.score_files import HEADER, read_scores, scores_csv
from egm_studio.evaluation.scores import Scores
from egm_studio.evaluation.table import TableRow
from egm_studio.evaluation.uncertainty import compare
from egm_studio.study.exports.scores import read_result, result_csv


def read(tmp_path, text, name="scores.csv"):
    (tmp_path / name).write_text(text, encoding="utf-8", newline="")
    (scores,) = read_scores(tmp_path / name).folds.values()
    return scores


def figures(result):
    numbers = TableRow.of(result).to_json()
    return numbers | {
        "name": "",
        "test_eer_interval": np.round(numbers["test_eer_interval"], 3).tolist(),
    }


FORMS = {
    "gen.csv": ("bio_ref_subject_id,probe_subject_id,key,score", "{c},{p},{probe},{s}"),
    "four": ("", "{c} {p} {probe} {s}"),
    "five.txt": ("", "{c} model-{c} {p} {probe} {s}"),
    "case.csv": (HEADER, "{probe},{either},{c},{s}"),
    "unnamed-distances.csv": (HEADER, "{probe},{p},{c},{d}"),
    "distances.csv": ("Client;Person;Probe;Distance", "{c};{p};{probe};{d}"),
    "label.csv": ("label,score", "{label:d},{s}"),
    "words.csv": ("Distance,Genuine", "{d},{label}"),
    "two.txt": ("", "{label:d} {s}"),
}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_same_rates(tmp_path, simulate, name):
    ours = simulate(people=12).folds[0].test
    header, form = FORMS[name]
    lines = [
        form.format(
            c=f"s{c}",
            p=f"s{p}",
            either=f"{'sS'[n % 2]}{p}",
            probe=probe,
            s=s,
            d=50 - s,
            label=c == p,
        )
        for n, (c, probe, p, s) in enumerate(ours)
    ]
    theirs = read(tmp_path, "\n".join([header, *lines]), name)
    assert np.array_equal([theirs.roc.far, theirs.roc.frr], [ours.roc.far, ours.roc.frr])


def test_a_distance_that_is_missing_stays_rejected(tmp_path):
    scores = read(tmp_path, "label,distance\n1,0.5\n1,inf\n0,2\n0,nan\n")
    assert scores.values.tolist() == [-0.5, NO_SCORE, -2, NO_SCORE]
    assert "distances" in read_result(tmp_path / "scores.csv").notes[0]


def test_scores_near_chance_are_not_turned_over(tmp_path, simulate):
    ours = simulate(gap=0).folds[0].test
    for sign in (1, -1):
        claims = [claim._replace(score=sign * claim.score) for claim in ours]
        assert list(read(tmp_path, scores_csv(Scores.from_claims(claims)))) == claims


@pytest.mark.parametrize(
    "names", [("eval.csv", "test.csv"), ("dev.csv", "eval.csv"), ("dev", "eval")]
)
def test_our_folder_and_bobs_fill_the_whole_row(tmp_path, simulate, names):
    ours = simulate(people=16, repeats=3)
    for role, name in zip(("eval", "test"), names, strict=True):
        (tmp_path / f"scores-{name}").write_text(result_csv(ours, role))
    assert figures(read_result(tmp_path)) == figures(ours)


@pytest.mark.parametrize(
    "options", [{"repeats": 11, "people": 8}, {"protocol": "feret"}, {"protocol": "m2vts"}]
)
def test_folds_read_back_in_any_order(tmp_path, simulate, options):
    ours = simulate(**{"people": 12} | options)
    header, *lines = result_csv(ours, "test").splitlines()
    random.Random(0).shuffle(lines)
    (tmp_path / "s.csv").write_text("\n".join([header, *lines]))
    theirs = read_result(tmp_path / "s.csv")
    assert header == f"{HEADER},fold"
    assert [f.test.roc.eer for f in theirs.folds] == [f.test.roc.eer for f in ours.folds]
    assert theirs.eer("test") == ours.eer("test")
    assert compare(ours, theirs).verdict.startswith("No clear difference")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "neither"),
        ({"dev": "", "eval": "", "test": ""}, "dev, eval and test"),
        ({"test": "label,score\n1,1\n2,0"}, "line 3.*label '2'"),
        ({"test": "label,score,fold\n1,1,1\n0,0,1\n1,1,2"}, "Fold '2'.*no impostor"),
        (
            {"eval": "1 1\n0 0", "test": "label,score,fold\n1,1,1\n0,0,1\n1,1,2\n0,0,2"},
            "same folds",
        ),
    ],
)
def test_bad_folders_name_the_cause(tmp_path, files, cause):
    for name, text in files.items():
        (tmp_path / f"scores-{name}.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_result(tmp_path)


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
        ("p,a,a,0\nq,b,a,1\n", "distance or similarity"),
        ("p,1,001,1\nq,200,200,1\n", "'1'.*'001'"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, f"{HEADER}\n{rows}")


def test_mangled_files_give_rates_or_a_message(tmp_path):
    rng, readable = random.Random(0), 0
    scores = Scores.from_claims([("a", "p", "a", 3), ("a", "q", "x", 1), ("b", "q", "x", np.nan)])
    junk = [*'",; \t\n\r\0#-.e\ufeff', "", "inf", "1e999", "1e300", "nan", "score"]
    for _ in range(200):
        name, text = rng.choice([("s.csv", scores_csv(scores)), ("s", "a a p 1\na b q 0\n" * 3)])
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(junk) + text[at + rng.randrange(3) :]
        try:
            assert 0 <= read(tmp_path, text, name).roc.eer <= 1
            readable += 1
        except InputError as error:
            assert "\n" not in str(error)
    assert 0 < readable < 200
