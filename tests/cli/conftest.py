import json
from types import SimpleNamespace

import pytest

from egm_studio.cli import main
from tests.study.small_set import copy_photos, write_split


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    """The current folder holds `photos` and `split.csv`."""
    copy_photos(tmp_path / "photos")
    write_split(tmp_path / "split.csv")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def windows(monkeypatch):
    """Records the windows that would be opened; the window has tests of its own."""
    opened = []

    def run(study_source=None, **options):
        opened.append(study_source() if study_source else options)
        return 0

    monkeypatch.setattr("egm_studio.gui.app.run", run)
    return opened


@pytest.fixture
def run(capsys):
    """Run a command that must succeed. With --json, `out` is parsed strictly."""

    def run(line):
        arguments = line.split() if isinstance(line, str) else list(line)
        code = main(arguments)
        out, err = capsys.readouterr()
        assert code == 0, err
        if "--json" in arguments:
            out = json.loads(out, parse_constant=pytest.fail)
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture
def refusal(capsys):
    """Run a command that must fail, and return its one line."""

    def refusal(line):
        code = main(line.split())
        out, err = capsys.readouterr()
        assert code in (1, 2) and not out and err.count("\n") == 1, err
        return err

    return refusal
