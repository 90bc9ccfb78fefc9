import hashlib
import json
import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import egm_studio as egm
from egm_studio.engine import plugins
from egm_studio.study.exports.scores import result_csv
from tests.study.small_set import copy_photos

FIXTURE = Path(__file__).parents[1] / "fixtures" / "version-1.egm"


def scores_text(study):
    return [result_csv(result, role) for result in study.evaluate() for role in ("eval", "test")]


def assert_same(first, second):
    for field in fields(first):
        a, b = getattr(first, field.name), getattr(second, field.name)
        if field.name == "steps":
            for steps in zip(a, b, strict=True):
                assert_same(*steps)
        else:
            assert np.array_equal(a, b) if isinstance(a, np.ndarray) else a == b, field.name


def darken(file):
    Image.fromarray(np.asarray(Image.open(file)) // 2).save(file)


@pytest.fixture
def file(split_study, photos):
    split_study.learn("s1")
    split_study.evaluate()
    egm.save_study(split_study, photos.parent / "study.egm", {"person": "s1"})
    return photos.parent / "study.egm"


def test_reopening_gives_everything_back_and_computes_nothing(split_study, photos, no_computing):
    theirs = replace(split_study.result("nmegm"), name="theirs")
    study = split_study.with_run(egm.Run.of_scores(theirs)).with_run(name="mine", note="A note")
    study = study.using(nodes=20).edited(egm.Edits().with_mask("hair")).marked_tested()
    graphs = study.learn("s1"), study.learn("s6"), split_study.learn("s1")
    scores = scores_text(study)
    egm.save_study(study, file := photos.parent / "study.egm", {"step": [1, None]})
    (photos.parent / "split.csv").unlink()
    (photos / "eyes.csv").unlink()
    no_computing()

    saved = egm.read_study(file)
    again = saved.study
    assert (saved.view, saved.note) == ({"step": [1, None]}, "")
    assert (again.plan, again.run, again.tested) == (study.plan, study.run, study.all_tested)
    assert [run.label for run in again.runs] == [run.label for run in study.runs]
    assert again.is_tested and again.edited_after_test
    assert (again.data.catalogue, again.data.source) == (study.data.catalogue, study.data.source)
    assert scores_text(again) == scores
    assert result_csv(again.result("theirs"), "eval") == result_csv(theirs, "eval")
    before = again.with_current("e-nmegm")
    assert_same(graphs[0], again.learn("s1"))
    assert_same(graphs[1], again.learn("s6"))
    assert_same(graphs[2], before.learn("s1"))
    egm.save_study(again, second := file.with_name("second.egm"), saved.view)
    assert second.read_bytes() == file.read_bytes()


def test_a_rerun_gives_the_same_bytes(split_study, file):
    scores = scores_text(split_study)
    again = egm.open_study(file, recompute=True)
    assert again.results.find(again.fold().scores_key("test")) is None
    assert scores_text(again) == scores


@pytest.mark.parametrize("scale", [1, 3])
def test_found_eyes_are_kept(tmp_path, no_computing, scale):
    photos = copy_photos(tmp_path / "photos", ["s1", "s2"], 2)
    (photos / "eyes.csv").unlink()
    Image.new("L", (92, 112), 128).save(photos / "s1" / "blank.png")
    study = egm.open_study(photos)
    egm.save_study(study, tmp_path / "study.egm")
    faces = study.data.faces(scale)
    assert {face.eyes_from for face in faces.values()} == {"found", "none"}
    no_computing()
    again = egm.open_study(tmp_path / "study.egm").data.faces(scale)
    assert list(again) == list(faces)
    for path, face in faces.items():
        assert_same(face, again[path])


def test_photos_are_found_after_moves(file, photos, tmp_path):
    alone = shutil.copy(file, tmp_path / "alone.egm")
    assert egm.open_study(alone).data.catalogue.root == photos
    copy = shutil.copytree(photos.parent, tmp_path / "copy")
    assert egm.open_study(copy / file.name).data.catalogue.root == copy / "photos"
    for other in (copy / "photos").glob("*/*.pgm"):
        darken(other)
    assert egm.open_study(copy / file.name).data.catalogue.root == photos

    moved = photos.rename(tmp_path / "moved")
    with pytest.raises(egm.PhotosNotFound, match=r"s1/1\.pgm.*--photos"):
        egm.read_study(file)
    with pytest.raises(egm.PhotosNotFound):
        egm.read_study(file, photos_at=tmp_path)
    assert egm.read_study(file, photos_at=moved).note == ""


def test_a_changed_test_image_outdates_only_test_scores(split_study, file, photos):
    darken(photos / "s2" / "6.pgm")
    saved = egm.read_study(file)
    fold, results = saved.study.fold(), saved.study.results
    assert (saved.changed, saved.missing, saved.outdated.graphs) == (("s2/6.pgm",), (), {})
    assert results.find(fold.learned_key("s1")) and results.find(fold.scores_key("eval"))
    assert results.find(fold.scores_key("test")) is None
    (old,) = [result for result in saved.outdated.results if result.name == "e-nmegm"]
    assert result_csv(old, "test") == result_csv(split_study.result(), "test")
    fresh = egm.open_study(photos, split=photos.parent / "split.csv").result()
    assert result_csv(saved.study.result(), "test") == result_csv(fresh, "test")
    assert result_csv(fresh, "test") != result_csv(old, "test")


def test_a_missing_training_image_outdates_graphs_and_may_return(
    split_study, file, photos, no_computing
):
    away = (photos / "s1" / "1.pgm").rename(photos.parent / "away.pgm")
    saved = egm.read_study(file)
    assert saved.missing == ("s1/1.pgm",)
    assert_same(saved.outdated.graphs["e-nmegm", "s1"], replace(split_study.learn("s1"), face=None))
    assert saved.study.learn("s1").training == ("s1/2.pgm", "s1/3.pgm")
    egm.save_study(saved.study, file)
    away.rename(photos / "s1" / "1.pgm")
    back = egm.read_study(file)
    assert not back.missing
    no_computing()
    assert scores_text(back.study) == scores_text(split_study)
    assert_same(back.study.learn("s1"), split_study.learn("s1"))


def test_a_photo_replaced_by_a_copy_of_another_is_used_once(file, photos):
    shutil.copyfile(photos / "s1" / "1.pgm", photos / "s1" / "6.pgm")
    (skipped,) = egm.open_study(file).data.skipped()
    assert (skipped.path, skipped.reason) == ("s1/6.pgm", "the same image as s1/1.pgm")


def test_added_photos_do_not_join(photos, tmp_path):
    (photos / "s1" / "cut.pgm").write_bytes((photos / "s1" / "1.pgm").read_bytes()[:500])
    study = egm.open_study(photos)
    egm.save_study(study, tmp_path / "study.egm")
    copy_photos(photos, [*study.people, "s9"])
    again = egm.open_study(tmp_path / "study.egm")
    assert again.split == study.split
    assert again.data.skipped() == study.data.skipped() != []


def test_a_study_of_arrays(photos, tmp_path, no_computing):
    arrays = {
        name: [np.asarray(Image.open(photos / person / f"{n}.pgm")) / 255 for n in (1, 2, 3)]
        for name, person in (("../x", "s1"), ("=1+1", "s2"))
    }
    study = egm.open_study(arrays)
    learned = study.learn("../x")
    egm.save_study(study, tmp_path / "study.egm")
    no_computing()
    assert_same(egm.open_study(tmp_path / "study.egm").learn("../x"), learned)


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such names")
def test_a_name_that_is_not_unicode(photos, tmp_path):
    name = os.fsdecode(b"Jos\xe9")
    (photos / "s1").rename(photos / name)
    study = egm.open_study(photos).edited(egm.Edits().with_excluded([f"{name}/6.pgm"]))
    learned = study.marked_tested().learn(name)
    egm.save_study(study, tmp_path / "study.egm")
    assert_same(egm.open_study(tmp_path / "study.egm").learn(name), learned)


def test_a_plan_that_cannot_run_is_saved(photos, tmp_path):
    study = egm.open_study(photos).but(protocol="sessions")
    with pytest.raises(egm.InputError):
        study.evaluate()
    egm.save_study(study, tmp_path / "study.egm")
    assert egm.open_study(tmp_path / "study.egm").plan == study.plan


def test_a_study_opens_without_its_plug_in(split_study, tmp_path):
    egm.register_measure("far", lambda genuine, impostor: impostor.min(axis=1))
    study = split_study.using(measure="far")
    learned = study.learn("s1")
    egm.save_study(study, tmp_path / "study.egm")
    del plugins.MEASURES.parts["far"]
    again = egm.open_study(tmp_path / "study.egm")
    assert_same(again.learn("s1"), learned)
    with pytest.raises(egm.InputError, match="'far' is not registered"):
        again.learn("s2")


def test_a_setting_that_the_file_lacks_takes_its_default(split_study, file, no_computing):
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(members["study.json"])
    for run in document["runs"]:
        del run["method"]["settings"]["max_move"]
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in (members | {"study.json": json.dumps(document)}).items():
            archive.writestr(name, content)
    no_computing()
    assert scores_text(egm.open_study(file)) == scores_text(split_study)


def test_a_full_disk_leaves_the_old_file(split_study, file, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before, names = file.read_bytes(), sorted(file.parent.iterdir())
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(egm.InputError, match="No space left"):
        egm.save_study(split_study.but(seed=1), file)
    assert (file.read_bytes(), sorted(file.parent.iterdir())) == (before, names)


def test_a_kill_leaves_the_old_file(tmp_path):
    (file := tmp_path / "study.egm").write_text("old")
    script = (
        "import os, pathlib, sys; from egm_studio.study.exports.files import write_atomically\n"
        "die = lambda file: (file.write(bytes(10**6)), os._exit(9))\n"
        "write_atomically(pathlib.Path(sys.argv[1]), die)"
    )
    assert subprocess.run([sys.executable, "-c", script, file]).returncode == 9
    assert file.read_text() == "old"


def test_a_list_that_has_changed_is_named(split_study, photos):
    file, split = photos.parent / "study.egm", photos.parent / "split.csv"
    egm.save_study(split_study, file)
    split.write_text(split.read_text().replace("s1/4.pgm,s1,eval", "s1/4.pgm,s1,test"))
    saved = egm.read_study(file)
    assert saved.study.split == split_study.split and "roles to s1/4.pgm" in saved.note


def test_a_face_that_version_1_stored_upside_down_is_turned(photos, tmp_path):
    with zipfile.ZipFile(FIXTURE) as archive:
        document = json.loads(archive.read("study.json"))
    document |= {"graphs": [], "scores": [], "imported": []}
    document["data"]["location"] = {"absolute": photos.as_posix(), "relative": None}
    (photos / "eyes.csv").unlink()
    photo = next(one for one in document["data"]["photos"] if one["path"] == "s2/2.pgm")
    Image.open(photos / "s2/2.pgm").rotate(180).save(photos / "s2/2.pgm")
    photo["eyes"] = sorted([91 - x, 111 - y] for x, y in photo["eyes"])
    fingerprint = hashlib.sha256((photos / "s2/2.pgm").read_bytes()).hexdigest()
    photo["reading"] |= {"eyes": photo["eyes"], "fingerprint": fingerprint}
    with zipfile.ZipFile(tmp_path / "old.egm", "w") as archive:
        archive.writestr("study.json", json.dumps(document))
    face = egm.open_study(tmp_path / "old.egm").data.faces()["s2/2.pgm"]
    assert np.abs(face.pixels - egm.open_study().faces["s2/2.pgm"].pixels.astype(int)).max() <= 1


def test_version_1_opens_whole(no_computing):
    """What to expect is read from the file's own JSON and arrays, as they are documented."""
    with zipfile.ZipFile(FIXTURE) as archive:
        document = json.loads(archive.read("study.json"))
    arrays = dict(np.load(FIXTURE))
    no_computing()
    saved = egm.read_study(FIXTURE)
    study = saved.study

    def holds(value, stored):
        if isinstance(stored, dict):
            return all(holds(value[key], item) for key, item in stored.items())
        if isinstance(stored, list):
            return all(holds(*pair) for pair in zip(value, stored, strict=True))
        return value == stored

    assert (document["version"], saved.note, saved.view) == (1, "", {"person": "s1", "step": 2})
    assert study.data.source.is_sample and len(study.faces) == 33
    assert study.faces["s1/4.pgm"].photo.columns["session"] == "2"
    labels = [run.label for run in study.runs]
    edits = "hair masked, 1 painted mask, 2 node edits, 1 synthetic photo"
    assert labels == [
        f"plain ({edits})", f"e-nmegm (nodes=16, {edits})", "baseline (other split)", "other"
    ]  # fmt: skip
    assert study.is_tested and not study.edited_after_test and all(dict(study.edits).values())
    under = {"plan": study, "baseline": study.with_current("baseline")}
    for name, own in under.items():
        assert holds(own.edits.model_dump(), document[name]["edits"]) and own.plan.seed == 3
        assert holds(own.settings.model_dump(), document[name]["method"]["settings"])
    assert study.result("other").score_sets("test")[0].values.tolist() == [0.9, 0.25]
    assert [record["plan"] for record in document["graphs"]] == ["plan", "baseline"]
    for record in document["graphs"]:
        learned = under[record["plan"]].learn(record["person"])
        energy = arrays[f"{record['arrays']}/energy"].tolist()
        assert [step.energy for step in learned.steps] == energy and len(learned.nodes) == 16
    result = study.result("plain")
    assert len(document["scores"]) == 2
    for record in document["scores"]:
        (scores,) = result.score_sets(record["role"])
        assert np.array_equal(scores.values, arrays[f"{record['arrays']}/values"])
