"""Files that are handed on do not name the home folder."""

import zipfile
from pathlib import Path

import pytest

import egm_studio as egm
from egm_studio.paths import without_home

LINE = "photos --split split.csv --method eigenfaces"


@pytest.fixture
def home(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    return tmp_path


def with_probes(name_of):
    header, *lines = Path("own/eigenfaces/scores-test.csv").read_text().splitlines()
    rows = (line.split(",", 1) for line in lines)
    return "\n".join([header, *(f"{name_of(probe)},{rest}" for probe, rest in rows)])


def test_imported_scores_pair_up_and_lose_the_home_folder(run, home):
    run(f"evaluate {LINE} --out own")
    Path("a").mkdir()
    Path("a/s.csv").write_text(with_probes(lambda path: home / "photos" / path))
    Path("s.csv").write_text(with_probes(lambda path: home / path.replace("/", "-")))
    Path("t.csv").write_text(
        with_probes(lambda path: "D:\\" + path[:-4].upper().replace("/", "\\"))
    )
    scores = "--scores a/s.csv --scores t.csv --scores s.csv"
    answer = run(f"evaluate {LINE} {scores} --out out --save out.egm --json").out
    assert ["different claims" in one for one in answer["comparisons"]] == [False, False, True]
    with zipfile.ZipFile("out.egm") as archive:
        contents = [*map(archive.read, archive.namelist()), Path("out/table.md").read_bytes()]
    assert not any(home.name.encode() in one.replace(b"\0", b"") for one in contents)


def test_the_report_has_rank_1_and_names_a_plugin_without_its_folder(run, home, tmp_path_factory):
    plugin = tmp_path_factory.mktemp("elsewhere") / "mine.py"
    plugin.write_text("")
    run([*f"export {LINE} --what report --out out".split(), "--plugin", str(plugin)])
    report = Path("out/report.html").read_text(encoding="utf-8")
    assert "--plugin mine.py" in report and "elsewhere" not in report and "of 8 probes" in report


def test_a_tilde_that_the_shell_left_is_checked_where_it_is_written(run, refusal, home):
    run("runs photos --save ~/kept.egm")
    assert "exists already" in refusal("runs photos --save ~/kept.egm")
    assert "cannot be opened" in refusal("inspect ~no_such_user/photos")
    assert len(egm.open_study("~/photos", split="~/split.csv").split.clients) > 1


@pytest.mark.parametrize("neighbour", [".lee", " Lee", "2"])
def test_a_folder_that_only_starts_like_the_home_is_not_the_home(neighbour, home):
    home = Path.home().as_posix()
    assert without_home(f"{home}/photos is in {home}.") == "~/photos is in ~."
    assert without_home(f"{home}{neighbour}/photos") == f"{home}{neighbour}/photos"


def test_saved_scores_of_another_split_are_not_passed_off_as_comparable(run):
    run("evaluate photos --method eigenfaces --out own")
    run("evaluate photos --method eigenfaces --scores own/eigenfaces --save both.egm")
    assert "scored different claims" in run("evaluate both.egm --seed 1").out
