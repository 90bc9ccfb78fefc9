"""Runs, what guides a choice, and what a study file keeps of them."""

import json
import tracemalloc
import zipfile

import pytest

import egm_studio as egm
from egm_studio.export.material import Material
from egm_studio.export.registry import files_of, make
from egm_studio.study.comparison import guided_test_note
from egm_studio.study.file import reading, writing

EYES = (30.0, 50.0), (62.0, 51.0)


def labels(study):
    return [run.label for run in study.runs]


def document_of(file):
    with zipfile.ZipFile(file) as archive:
        return json.loads(archive.read("study.json"))


def test_a_mask_changes_the_current_run_alone_and_an_exclusion_all(split_study):
    plain = split_study.result("nmegm", test=False)
    masked = split_study.edited(egm.Edits().with_mask("hair"))
    first, second = masked.evaluate(test=False)
    assert first.folds[0].evaluation is plain.folds[0].evaluation
    assert second.name == "e-nmegm (hair masked)"
    assert egm.nodes_csv(masked.learn("s1")).splitlines()[1].endswith('"hair masked"')
    fewer = masked.edited(masked.edits.with_excluded("s1/1.pgm")).with_current("nmegm")
    assert fewer.split.role_of("s1/1.pgm") is None and not fewer.edits.masks


def test_a_figure_of_graphs_names_the_mask(split_study):
    material = Material(split_study.with_run(masks=["hair"]), "s1", formats=("svg",))
    assert b"hair masked" in make(material, files_of(material, ["figure-8"]))["figure-8.svg"]


def test_runs_keep_their_numbers_and_differ_in_label():
    study = egm.open_study().with_run().with_run(name="a\nb").without_run("nmegm")
    assert labels(study)[-2:] == ["e-nmegm (2)", "a b"]
    assert [run.number for run in study.runs] == [1, 2, 3, 4, 5]
    assert study.changing("a b", hidden=True).run.label == "e-nmegm (2)"
    assert egm.open_study().using("nmegm").run.label == "nmegm"
    assert "&lt;b&gt;" in study.with_run(name="<b>")._repr_html_() and len(repr(study)) < 100
    with pytest.raises(egm.InputError, match="only method"):
        study.seen_by(study.runs[0]).without_run("e-nmegm")


def test_alignment_reaches_every_run_and_table_one_stays_the_default(photos):
    study = egm.open_study(photos).using(alignment="aligned", nodes=9)
    assert {run.method.settings.alignment for run in study.runs} == {"aligned"}
    presets = "nmegm", "e-nmegm", "nmegm-fd", "e-nmegm-fd"
    names = [result.name for result in study.evaluate(test=False)]
    assert names == [f"{preset} (alignment=aligned)" for preset in presets]


@pytest.mark.parametrize(
    "change",
    [
        lambda edits: edits.with_pin("nobody", (40, 40)),
        lambda edits: edits.with_pin("s1", (400, 40)),
        lambda edits: edits.with_mask("glasses"),
        lambda edits: edits.with_mask(egm.Stroke(points=())),
        lambda edits: edits.with_role(["s1/1.pgm"], "training"),
        lambda edits: edits.with_excluded(["s1/99.pgm"]),
        lambda edits: edits.with_eyes("s1/1.pgm", (1, 2)),
        lambda edits: edits.with_eyes("s1/1.pgm", ((1, 2), (1, 2))),
    ],
)
def test_nonsense_edits_are_refused(change):
    with pytest.raises(egm.InputError):
        egm.open_study().edited(change(egm.Edits()))


def test_repeats_guide_with_no_test_image_of_the_first_split():
    study = egm.open_study().with_runs("eigenfaces").but(repeats=3)
    assert not guided_test_note(study)
    held_back = {photo.path for photo in study.split.probes("test")}
    for fold in study.result(test=False).folds:
        assert held_back.isdisjoint(fold.evaluation.probes)
    assert len(study.splitting.splits) == 3 and "could guide" in guided_test_note(study)


def test_changes_after_a_test_from_python_are_flagged(split_study, photos):
    split_study.evaluate("eigenfaces")
    assert not split_study.edited_after_test
    assert split_study.using("robust").edited_after_test
    assert split_study.edited(egm.Edits().with_eyes("s1/1.pgm", EYES)).edited_after_test
    egm.save_study(split_study, file := photos.parent / "s.egm")
    assert not egm.open_study(file).edited_after_test
    split = photos.parent / "split.csv"
    split.write_text(split.read_text().replace("s1/1.pgm,s1,train", "s1/1.pgm,s1,test"))
    assert egm.open_study(file, split=split).edited_after_test


def test_every_result_and_sweep_is_saved(split_study, tmp_path, no_computing):
    study = split_study.with_run("eigenfaces")
    (fisher,) = study.evaluate("fisherfaces")
    eers = [point.eer for point in egm.sweep(study, "components", [2, 3])]
    egm.save_study(study, tmp_path / "s.egm")
    no_computing()
    again = egm.open_study(tmp_path / "s.egm")
    assert again.result(again.runs[-1]).eer("test") == fisher.eer("test")
    (sweep,) = again.sweeps
    assert [point.eer for point in egm.sweep(again, sweep.setting, sweep.values)] == eers


def test_each_result_keeps_the_release_that_computed_it(split_study, tmp_path, monkeypatch):
    split_study.result("eigenfaces", test=False)
    with monkeypatch.context() as patch:
        patch.setattr(writing, "version", lambda _: "0.0.1")
        egm.save_study(split_study, file := tmp_path / "s.egm")
    study = egm.open_study(file)
    study.result("eigenfaces")
    egm.save_study(study, file)
    releases = {one["role"]: one["release"] for one in document_of(file)["scores"]}
    assert releases == {"eval": "0.0.1", "test": reading.version("egm-studio")}
    assert "0.0.1" in egm.read_study(file).note


def test_saving_replaces_no_other_kind_of_file(split_study, photos):
    before = (photos / "s1/1.pgm").read_bytes()
    with pytest.raises(egm.InputError, match="no study file"):
        egm.save_study(split_study, photos / "s1/1.pgm")
    assert (photos / "s1/1.pgm").read_bytes() == before


@pytest.mark.parametrize("place", ["work/s.egm", "elsewhere/s.egm"])
def test_the_file_does_not_name_the_home_folder(split_study, photos, tmp_path, monkeypatch, place):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(photos.parent))
    egm.save_study(split_study, tmp_path / place, {"probe": str(photos / "x.png")})
    assert "work/" not in json.dumps(document_of(tmp_path / place))
    assert egm.open_study(tmp_path / place).data.source == split_study.data.source


def test_a_placed_eye_goes_with_its_photo(split_study, photos):
    edits = egm.Edits().with_eyes("s1/1.pgm", EYES).with_eyes("s1/2.pgm", EYES)
    egm.save_study(split_study.edited(edits), file := photos.parent / "s.egm")
    with (photos / "s1/1.pgm").open("r+b") as photo:
        photo.seek(500)
        photo.write(bytes(50))
    assert list(egm.open_study(file).edits.eyes) == ["s1/2.pgm"]


@pytest.mark.parametrize("count", [10**5, 10**7])
def test_a_small_file_of_many_empty_records_takes_little_memory(tmp_path, count):
    text = '{"format":"egm-studio study","version":2,"graphs":[' + "{}," * count + "{}]}"
    with zipfile.ZipFile(file := tmp_path / "s.egm", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("study.json", text)
        archive.writestr("padding", bytes(2 * 10**6), zipfile.ZIP_STORED)
    tracemalloc.start()
    with pytest.raises(egm.InputError, match="damaged"):
        reading.read_study(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * 10**6
