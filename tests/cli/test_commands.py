import csv
import shutil
import weakref
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import roc_curve

import egm_studio as egm
from egm_studio.datasets.loading import Loader
from egm_studio.study.data.data_set import DataSet
from egm_studio.study.exports.scores import result_csv
from tests.study.small_set import copy_photos

SPLIT = "photos --split split.csv"


def sklearn_eer(file):
    with Path(file).open(newline="") as text:
        rows = list(csv.DictReader(text))
    genuine = [row["probe_subject_id"] == row["bio_ref_subject_id"] for row in rows]
    far, accepted, _ = roc_curve(
        genuine, [float(r["score"]) for r in rows], drop_intermediate=False
    )
    closest = np.abs(far - (1 - accepted)).argmin()
    return 50 * (far[closest] + 1 - accepted[closest])


def spoil_some_photos():
    shutil.copyfile("photos/s1/1.pgm", "photos/s1/copy.pgm")
    Path("photos/s2/cut.pgm").write_bytes(Path("photos/s2/1.pgm").read_bytes()[:500])
    Image.new("L", (92, 112), 90).save("photos/s3/blank.png")


def test_inspect(run):
    spoil_some_photos()
    answer = run("inspect photos --json")
    images = {image["path"]: image for image in answer.out["images"]}
    assert len(images) == 43 and images["s3/blank.png"]["eyes"] is None
    row = Path("photos/eyes.csv").read_text().splitlines()[1].split(",")
    assert np.ravel(images[row[0]]["eyes"]).tolist() == [float(cell) for cell in row[1:]]
    assert [one["path"] for one in answer.out["skipped"]] == ["s1/copy.pgm", "s2/cut.pgm"]
    assert all(name in answer.err for name in ("copy.pgm", "cut.pgm", "blank.png"))
    found = run("inspect photos/s1/1.pgm photos/s1/2.pgm --ignore-annotations --json").out
    assert [image["eyes_from"] for image in found["images"]] == ["found", "found"]


def test_inspect_keeps_no_faces(run, monkeypatch):
    alive, counts, load_faces = weakref.WeakSet(), [], Loader.faces

    def watched(*arguments, **options):
        for face in load_faces(*arguments, **options):
            alive.add(face)
            counts.append(len(alive))
            yield face

    monkeypatch.setattr(Loader, "faces", watched)
    run("inspect photos --people-from folder")
    assert len(counts) == 42 and max(counts) <= 3


def test_learn_agrees_with_the_api(run):
    answer = run(f"learn {SPLIT} --person s2 --set L=20 --out s2 --json").out
    learned = egm.open_study("photos", split="split.csv").using(nodes=20).learn("s2")
    assert (answer["image"], answer["nodes"]) == ("s2/1.pgm", learned.nodes_in_photo.tolist())
    for key in ("energy", "held_out_energy", "optimum_energy"):
        assert answer[key] == getattr(learned, key)
    assert len(Path("s2/nodes.csv").read_text().splitlines()) == 21
    assert len(run(f"learn {SPLIT} --person s2 --set graph=rectangle --json").out["energy"]) == 1


def test_a_drawn_impostor_is_enrolled(run):
    study = egm.open_study("photos")
    impostor = min(set(study.people) - set(study.split.clients))
    answer = run(f"learn photos --person {impostor} --json")
    assert "not a client" in answer.err and len(answer.out["nodes"]) == 64


def test_evaluate_agrees_with_the_api_and_scikit_learn(run):
    methods = "--method NMEGM --method eigenfaces --method nmegm"
    answer = run(f"evaluate photos {methods} --set nodes=4 --seed 2 --out out --json").out
    study = egm.open_study("photos").but(seed=2)
    assert not answer["pooled"] and answer["protocol"] == "lausanne"
    for folder, row in zip(("NMEGM", "eigenfaces"), answer["methods"], strict=True):
        result = study.result(egm.Method.of(folder, nodes=4))
        for role in ("eval", "test"):
            file = Path("out", folder, f"scores-{role}.csv")
            assert file.read_bytes() == result_csv(result, role).encode()
            assert sklearn_eer(file) == pytest.approx(row[f"{role}_eer"])
    assert any(row["test_eer"] > 0 for row in answer["methods"])
    assert {file.name for file in Path("out").glob("*.*")} == {"table.csv", "table.md", "table.tex"}


def test_folds_are_pooled_and_a_protocol_is_fitted(run):
    run("evaluate photos --method nmegm --out out")
    copy_photos(Path("pairs"), images=2)
    answer = run("evaluate pairs --method nmegm --out out --force --json")
    assert (answer.out["protocol"], answer.out["pooled"]) == ("feret", True)
    assert "FERET" in answer.err and not answer.out["has_evaluation_set"]
    assert [file.name for file in Path("out/nmegm").iterdir()] == ["scores-test.csv"]
    (row,) = answer.out["methods"]
    assert sklearn_eer("out/nmegm/scores-test.csv") == pytest.approx(row["pooled_test_eer"])


def test_a_lists_own_roles_are_used(run):
    shutil.copy("split.csv", "photos/list.csv")
    listed = run("evaluate photos/list.csv --method nmegm --json").out
    assert listed["methods"] == run(f"evaluate {SPLIT} --method nmegm --json").out["methods"]
    drawn = run("evaluate photos/list.csv --method nmegm --protocol Lausanne --json").out
    assert (listed["protocol"], drawn["protocol"]) == (None, "lausanne")


def test_repeats_give_intervals(run):
    answer = run("evaluate --method fisherfaces --method eigenfaces --repeats 2 --json").out
    low, high = (row := answer["methods"][1])["test_eer_interval"]
    assert answer["folds"] == 2 and low <= row["test_eer"] <= high
    assert len(answer["comparisons"]) == 1


def test_unusable_images_are_named(run):
    spoil_some_photos()
    answer = run("evaluate photos --method nmegm --json")
    assert answer.out["without_face"] == ["s3/blank.png"] and len(answer.out["skipped"]) == 2
    assert all(name in answer.err for name in ("copy.pgm", "cut.pgm", "blank.png"))


def test_another_systems_scores_join_the_table(run):
    run(f"evaluate {SPLIT} --method eigenfaces --out out")
    line = f"evaluate {SPLIT} --method eigenfaces --scores out/eigenfaces --json"
    answer = run(f"{line} --scores out/eigenfaces/scores-test.csv")
    ours, both, test_only = answer.out["methods"]
    own = {"name": "", "verify_rule": ""}
    assert both | own == ours | own
    assert (test_only["test_eer"], test_only["eval_eer"]) == (ours["test_eer"], None)


def test_a_study_supplies_its_choices_unless_overridden(run):
    first = run("evaluate photos --method nmegm --set nodes=9 --seed 4 --out a --save s.egm --json")
    for name, more in (("b", ""), ("c", "--recompute")):
        again = run(f"evaluate s.egm --out {name} {more} --json")
        assert (again.out["methods"], again.err) == (first.out["methods"], "")
        for file in ("nmegm/scores-eval.csv", "nmegm/scores-test.csv", "table.csv"):
            assert Path(name, file).read_bytes() == Path("a", file).read_bytes()
    assert len(run("learn s.egm --person s1 --json").out["nodes"]) == 9
    overridden = run("evaluate s.egm --split split.csv --seed 0 --method eigenfaces --json")
    plain = run(f"evaluate {SPLIT} --method eigenfaces --json")
    assert overridden.out["methods"] == plain.out["methods"]
    assert overridden.out["edited_after_test"] and not again.out["edited_after_test"]


def test_changed_and_moved_photos(run, refusal):
    before = run(f"learn {SPLIT} --person s1 --save s.egm --json").out
    Path("photos").rename("moved")
    assert "--photos" in refusal("learn s.egm --person s1")
    Image.open("moved/s1/2.pgm").rotate(5).save("moved/s1/2.pgm")
    after = run("learn s.egm --person s1 --photos moved --json")
    assert after.out["changed"] == ["s1/2.pgm"] and after.out["energy"] != before["energy"]
    assert after.err.count("\n") == 1 and "s1/2.pgm" in after.err and "recomputed" in after.err


def test_a_studys_runs_get_safe_folders(run):
    study = egm.open_study("photos").with_runs("nmegm")
    egm.save_study(study.with_run(name="../x").with_run("nmegm", nodes=4), "s.egm")
    run("evaluate s.egm --out out")
    folders = {file.parent.name for file in Path().rglob("scores-test.csv")}
    assert folders == {"_._x", "nmegm (nodes=4)", "nmegm"}


def test_verify(run):
    study = egm.open_study("photos", split="split.csv")
    own = run(f"verify {SPLIT} --person s1 --image photos/s1/5.pgm --json").out
    assert own["score"] == study.verify("s1", "s1/5.pgm").score
    assert (own["accepted"], own["threshold"], own["supported"]) == (None, None, False)
    stranger = f"verify {SPLIT} --person s1 --image s6/1.pgm"
    assert "No verdict" in run(stranger).out
    assert "is rejected" in run(f"{stranger} --method robust").out


def test_settings_lists_them_all(run):
    text = run("settings").out
    assert all(f"  {name}=" in text for name in egm.Settings.model_fields)
    assert list(run("settings --json").out["presets"]) == list(egm.PRESETS)


def test_the_window_is_the_default(run, windows):
    run("")
    run("--screenshot shot.png photos --people-from name")
    plain = {"paths": (), "people_from": "auto", "split": None, "screenshot": None}
    chosen = {"paths": (Path("photos"),), "people_from": "name", "screenshot": Path("shot.png")}
    assert windows == [plain, plain | chosen]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("evalute", "did you mean the command evaluate"),
        ("--screenshot split.csv", "--force"),
        ("inspect nowhere", "nowhere cannot be opened"),
        ("inspect photos --bogus", "--bogus"),
        ("inspect photos --photos photos", "Only a study file"),
        ("learn photos", "--person"),
        ("learn photos --person nobody", "no person called 'nobody'"),
        (f"learn {SPLIT} --person s6", "no train rows in split.csv"),
        ("learn photos --person s1 --method eigenfaces", "no graph"),
        ("learn photos --person s1 --set nodes", "name=value"),
        ("learn photos --person s1 --set nodes=many", "nodes cannot be 'many'"),
        ("learn photos --person s1 --set self=1", "no setting called 'self'"),
        ("learn photos --person s1 --save study", ".egm"),
        ("verify photos --person s1 --image split.csv", "split.csv cannot be used"),
        (f"evaluate {SPLIT} --protocol feret", "--split and --protocol"),
        (f"evaluate {SPLIT} --repeats 2", "--repeats"),
        ("evaluate photos --repeats 0", "repeats cannot be 0"),
        ("evaluate photos --seed -1", "--seed"),
        ("evaluate photos --protocol paris", "no protocol 'paris'"),
        ("evaluate photos --method best", "no method called 'best'"),
        ("evaluate photos --scores split.csv", "split.csv"),
        ("evaluate photos --out split.csv --force", "split.csv is not a folder"),
        ("evaluate photos/s1 --people-from folder", "--sample-impostors"),
        ("learn photos/s1 --people-from folder --person s1", "--sample-impostors"),
    ],
)
def test_bad_input_is_one_line(refusal, line, cause):
    assert cause in refusal(line)


@pytest.mark.parametrize("taken", ["out/nmegm-fd/scores-test.csv", "out/table.md", "s.egm"])
def test_existing_output_stops_the_work_before_it_starts(refusal, monkeypatch, taken):
    Path(taken).parent.mkdir(parents=True, exist_ok=True)
    Path(taken).write_text("mine")
    before = set(Path().rglob("*"))
    monkeypatch.setattr(DataSet, "loading", lambda *_, **__: pytest.fail("The work started"))
    assert "--force" in refusal("evaluate photos --out out --save s.egm")
    assert (set(Path().rglob("*")), Path(taken).read_text()) == (before, "mine")
