import csv
from pathlib import Path

import numpy as np
from PIL import Image

import egm_studio as egm
from egm_studio.bundled import SAMPLE
from tests.cli.test_documentation import blocks
from tests.study.small_set import copy_photos


def test_rank_1_is_in_each_row_and_in_the_export(run):
    line = "photos --split split.csv --method eigenfaces --method fisherfaces"
    rows = run(f"evaluate {line} --identification --out own --json").out["methods"]
    run(f"export {line} --what identification --out out")
    for name in ("rank-1.csv", "ranks.csv"):
        assert Path("own", name).read_text() == Path("out", name).read_text()
    exported = list(csv.DictReader(Path("out/rank-1.csv").read_text().splitlines()))
    assert [row["rank_1"] for row in rows] == [float(row["rank_1"]) for row in exported]
    assert all(row["rank_1"] == 100 * row["rank_1_correct"] / 8 > 50 for row in rows)
    assert Path("out/cmc.png").exists() and Path("out/confusion.png").exists()


def test_identification_needs_no_impostors(run):
    rows = [row for row in Path("split.csv").read_text().split() if row[1] not in "567"]
    Path("closed.csv").write_text("\n".join(rows))
    out = run("evaluate photos --split closed.csv --method eigenfaces --identification").out
    assert "No error rates" in out and "of 8 probes" in out


def test_a_few_people_in_a_plain_folder_are_all_enrolled(run):
    people = ["s1", "s2", "s3", "s4"]
    copy_photos(Path("few"), people, 3)
    answer = run(["identify", "few", "--image", str(SAMPLE / "s4/7.pgm"), "--json"]).out
    assert answer["person"] == answer["ranking"][0]["person"] == "s4" and not answer["notes"]
    assert sorted(one["person"] for one in answer["ranking"]) == people


def test_another_system_scores_the_exported_claims_and_gets_a_verdict(run):
    line = "photos --split split.csv --method eigenfaces"
    run(f"export {line} --what outside --out photos")
    folder = Path("photos/outside")

    def table(name):
        return list(csv.DictReader((folder / name).read_text().splitlines()))

    def vector(row):
        face = np.asarray(Image.open(folder / row["face"]), float)
        return face[::4, ::4].ravel() / face.mean()

    Path("theirs").mkdir()
    for role in ("eval", "test"):
        claims = table(f"claims-{role}.csv")
        for claim in claims:
            client = claim["bio_ref_subject_id"]
            own = [row for row in table("training.csv") if row["bio_ref_subject_id"] == client]
            claim["score"] = -min(np.linalg.norm(vector(row) - vector(claim)) for row in own)
        with Path(f"theirs/scores-{role}.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, claims[0])
            writer.writeheader()
            writer.writerows(claims)
    answer = run(f"evaluate {line} --scores theirs --identification --json").out
    ours, theirs = answer["methods"]
    assert (
        theirs["test_impostor_claims"] == ours["test_impostor_claims"] and theirs["test_eer"] < 30
    )
    assert theirs["rank_1"] is None and "different claims" not in answer["comparisons"][0]
    assert "outside" not in egm.open_study("photos").people


def test_the_manuals_embedding_is_evaluated_and_identifies(run, windows):
    Path("mine.py").write_text(*blocks("docs/outside-systems.md", "python"))
    lines = "".join(blocks("docs/outside-systems.md", "sh")).splitlines()
    evaluated, identified, _ = (run(line.removeprefix("egm-studio")).out for line in lines)
    assert "nmegm (model=thumbnail): rank 1 for" in evaluated
    assert "1  s2" in identified and len(windows) == 1
