"""What becomes of the claims when a split lists files that cannot be used."""

import csv
import shutil
from pathlib import Path

import pytest
from PIL import Image

from egm_studio.evaluation.rates import NO_SCORE


@pytest.fixture
def scores(run):
    """Evaluate, and return the scores of both sets by (probe, client)."""

    def scores(data="photos --split split.csv"):
        run(f"evaluate {data} --method nmegm --out out --force")
        tables = (Path(f"out/nmegm/scores-{role}.csv").read_text() for role in ("eval", "test"))
        rows = [row for table in tables for row in list(csv.reader(table.splitlines()))[1:]]
        return {(probe, client): float(score) for probe, _, client, score in rows}

    return scores


def cut_short(*paths):
    for path in paths:
        Path("photos", path).write_bytes(Path("photos", path).read_bytes()[:500])


def forget_eyes(*paths):
    lines = Path("photos/eyes.csv").read_text().splitlines()
    Path("photos/eyes.csv").write_text("\n".join(x for x in lines if not x.startswith(paths)))


def test_damaged_probes_stay_in_the_count(scores):
    before = scores()
    cut_short("s1/5.pgm", "s6/1.pgm")
    failed = {claim: NO_SCORE for claim in before if claim[0] in ("s1/5.pgm", "s6/1.pgm")}
    assert len(failed) == 5
    assert scores("photos --split split.csv --save s.egm") == before | failed
    assert scores("s.egm") == scores("s.egm --recompute") == before | failed


def test_a_client_with_no_usable_training_image_stays_a_client(scores):
    before = scores()
    cut_short("s2/1.pgm", "s2/2.pgm")
    shutil.copyfile("photos/s1/1.pgm", "photos/s2/3.pgm")
    after = scores("photos --split split.csv --save s.egm")
    assert after.keys() == before.keys()
    assert {score for (_, client), score in after.items() if client == "s2"} == {NO_SCORE}
    assert scores("s.egm --recompute") == after


@pytest.mark.parametrize("original", ["s2/1.pgm", "s2/4.pgm"])
def test_a_test_image_never_displaces_its_copy_in_an_earlier_set(scores, run, original):
    expected = scores("photos --split split.csv --save s.egm")
    del expected["s1/5.pgm", "s1"]
    Image.open(f"photos/{original}").save("photos/s1/5.pgm", "PNG")
    assert scores() == scores("s.egm") == expected
    notes = run("learn photos --split split.csv --person s1").err
    assert f"s1/5.pgm: the same image as {original}" in notes


def test_identical_blank_probes_all_count(scores):
    before = scores()
    forget_eyes("s1/5.pgm", "s2/5.pgm")
    for path in ("s1/5.pgm", "s2/5.pgm"):
        Image.new("L", (92, 112)).save(f"photos/{path}")
    assert scores() == before | {("s1/5.pgm", "s1"): NO_SCORE, ("s2/5.pgm", "s2"): NO_SCORE}


def test_the_mean_eyes_do_not_depend_on_the_probes(scores):
    forget_eyes("s1/1.pgm")
    before = scores()
    lines = Path("split.csv").read_text().splitlines()
    Path("split.csv").write_text("\n".join(x for x in lines if not x.startswith("s7/")))
    for number in range(2, 7):
        Image.open(f"photos/s6/{number}.pgm").resize((100, 120)).save(f"photos/s6/{number}.pgm")
    after = {claim: score for claim, score in scores().items() if not claim[0].startswith("s6/")}
    assert after.items() < before.items()


def test_results_of_another_release_are_said_to_be_so(run, monkeypatch):
    run("learn photos --person s1 --save s.egm")
    assert not run("learn s.egm --person s1").err
    monkeypatch.setattr("egm_studio.study.file.reading.version", lambda name: "99")
    assert "those of release" in run("learn s.egm --person s1").err
    assert not run("learn s.egm --person s1 --recompute").err


def test_aligned_photos_never_meet_the_finder(run, monkeypatch):
    Path("photos/eyes.csv").unlink()
    monkeypatch.setattr("egm_studio.faces.eyes.finder.find_eyes", pytest.fail)
    named = "photos --people-from folder"  # Left to choose the names, a sample is aligned.
    run(f"evaluate {named} --method eigenfaces --set alignment=aligned --save s.egm")
    assert {one["eyes_from"] for one in run("inspect s.egm --json").out["images"]} == {"as is"}
