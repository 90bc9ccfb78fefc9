"""`--plugin FILE.py`."""

import shlex
import sys
import zipfile
from pathlib import Path

import pytest

import egm_studio as egm
from egm_studio import plugin_files
from egm_studio.cli.app import program

DATA = "photos --split split.csv"
JETS = """
import numpy as np
import egm_studio as egm
from plugin_neighbour import SHIFTS

print("loading")
egm.register_jets("shifted", lambda face: np.stack([np.roll(face, n) for n in SHIFTS], axis=-1))
"""


@pytest.fixture(autouse=True)
def mine(workplace, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    Path("mine.py").write_text(JETS)
    Path("plugin_neighbour.py").write_text("SHIFTS = 0, 1, 2")


def test_its_parts_are_used_and_the_study_file_does_not_name_it(run):
    options = "--plugin mine.py --plugin ./mine.py --set jets=shifted --save kept.egm --json"
    done = run(f"learn {DATA} --person s1 {options}")
    assert "shifted" in done.out["method"] and done.err.count("loading") == 1
    with zipfile.ZipFile("kept.egm") as archive:
        assert b"mine.py" not in archive.read("study.json")


def test_every_command_takes_it_before_or_after(run, windows):
    assert all("--plugin" in run(f"{name} --help").out for name in program.commands)
    Path("more.py").write_text("")
    assert "shifted" in run("--plugin mine.py --plugin=more.py settings").out
    assert [file.name for file in plugin_files.loaded()] == ["mine.py", "more.py"]
    assert run("--plugin more.py photos") and windows[0]["paths"] == (Path("photos"),)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (None, "bad.py cannot be read"),
        (b"x = 1\ndef (", "bad.py failed at line 2: SyntaxError"),
        (b"\nimport absent_module", "line 2: ModuleNotFoundError"),
        (b"raise SystemExit(0)", "line 1: SystemExit"),
        (b"raise ValueError('two\\nlines')", "ValueError: two"),
        (b"import egm_studio as egm\negm.register_jets('gabor', abs)", "line 2: "),
        (b"\x89PNG\0", "bad.py failed"),
    ],
)
def test_a_bad_file_is_one_line(source, cause, refusal):
    if source:
        Path("bad.py").write_bytes(source)
    assert cause in refusal("inspect photos --plugin bad.py")
    assert not plugin_files.loaded()


def test_a_part_that_fails_when_it_is_used_is_one_line_too(refusal):
    Path("bad.py").write_text("import egm_studio as egm\negm.register_jets('odd', lambda f: f.no)")
    line = refusal(f"learn {DATA} --person s1 --plugin bad.py --set jets=odd")
    assert "AttributeError" in line and "plug-in" in line


def test_the_copied_command_carries_it_without_the_home_folder(run, monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    run("settings --plugin mine.py")
    study = egm.open_study("photos").using(jets="shifted")
    command = egm.learn_command(study, "s1")
    arguments = shlex.split(command.text)[1:]
    assert not command.needs_saving and arguments[-2:] == ["--plugin", "~/mine.py"]
    del sys.modules[f"{plugin_files.MODULE_PREFIX}0"]
    done = run([*arguments, "--json"])
    assert "loading" in done.err and done.out["energy"] == study.learn("s1").energy
