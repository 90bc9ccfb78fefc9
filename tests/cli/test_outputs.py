"""What the commands leave on the disk, and what that tells whoever is handed it."""

import os
import shutil
from pathlib import Path

import pytest

from egm_studio.study.exports.files import write_together

DATA = "photos --split split.csv"


def on_disk():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    "command",
    [
        "learn --person s1 --save kept.egm",
        "evaluate --method nmegm --save kept.egm",
        "export --method nmegm --what table --what graph",
    ],
)
def test_a_disk_that_fills_at_the_last_file_changes_nothing(command, run, refusal, monkeypatch):
    room = iter(range(len(run(f"{command} {DATA} --out out --json").out["written"]) - 1))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(28, "No space left on device")

    before = on_disk()
    monkeypatch.setattr(os, "fsync", fsync)
    assert "No space" in refusal(f"{command} {DATA} --set nodes=16 --out out --force")
    assert on_disk() == before


@pytest.mark.parametrize("error", [PermissionError, KeyboardInterrupt])
@pytest.mark.parametrize("failing", range(4))
def test_any_step_of_the_swap_can_fail(failing, error, monkeypatch):
    write_together({Path("kept"): "old", Path("dropped"): "old"})
    before, steps, replace = on_disk(), iter(range(99)), Path.replace

    def unreliable(path, target):
        if next(steps) == failing:
            raise error
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", unreliable)
    with pytest.raises(KeyboardInterrupt if error is KeyboardInterrupt else ValueError):
        write_together({Path("kept"): "new", Path("dropped"): None, Path("a/b/added"): "new"})
    assert on_disk() == before


def test_a_locked_file_is_refused_before_the_work(run, refusal, monkeypatch):
    command, opener = f"learn {DATA} --person s1 --out out --force", os.open
    run(command)

    def locked(path, *rest, **options):
        if Path(path).name == "iterations.csv":
            raise PermissionError
        return opener(path, *rest, **options)

    monkeypatch.setattr(os, "open", locked)
    assert "open in another program" in refusal(command)


def test_no_export_names_the_folders_above_the_data(run, tmp_path):
    run(f"evaluate {DATA} --method nmegm --out a")
    shutil.copytree("a", "b")
    shutil.copy("photos/s1/6.pgm", "probe.pgm")
    Path("photos/s1/5.pgm").write_bytes(b"P5 damaged")
    theirs = [f"--scores={tmp_path}/{name}/nmegm/scores-test.csv" for name in "ab"]
    data = [f"{tmp_path}/photos", f"--split={tmp_path}/split.csv", "--method=nmegm"]
    run(["evaluate", *data, *theirs, "--save=kept.egm"])
    what = [f"--what={name}" for name in ("table", "scores", "graph", "roc", "report")]
    run(["export", f"{tmp_path}/kept.egm", *what, "--format=svg", "--out=out"])
    image = f"--image={tmp_path}/probe.pgm"
    run(["export", *data, image, "--what=match", "--format=svg", "--out=out"])
    files = [file for file in Path("out").rglob("*") if file.is_file()]
    assert len(files) == 10
    assert not [file for file in files if tmp_path.name.encode() in file.read_bytes()]


def test_exports_among_the_photos_are_no_person(run):
    before = run("inspect photos --json").out["images"]
    what = "--what figure-8 --what animation --set max_iterations=1"
    written = run(f"export {DATA} {what} --out photos/results --json").out["written"]
    after = run("inspect photos --json").out
    assert after["images"] == before and len(written) == 2
    assert all("exported" in one["reason"] for one in after["skipped"]) and after["skipped"]
