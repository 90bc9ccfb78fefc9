"""docs/method.md must lead from every equation to code and a test that exist."""

import pkgutil
import re
from pathlib import Path

import pytest

from egm_studio.engine.presets import PRESETS
from egm_studio.engine.settings import Settings

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "method.md").read_text("utf-8")


def rows(heading):
    section = PAGE.split(f"# {heading}\n")[1].split("\n#")[0]
    return [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("| ")][1:]


@pytest.mark.parametrize(
    ("paper", "equations", "steps"), [("Expandable graphs", 21, 8), ("MDLA", 18, 0)]
)
def test_every_equation_and_step_has_a_function_and_a_test(paper, equations, steps):
    tests = "".join(file.read_text("utf-8") for file in ROOT.glob("tests/e*/test_*.py"))
    places = "".join(row[0] for row in rows(paper))
    assert set(map(int, re.findall(r"\((\d+)\)", places))) == set(range(1, equations + 1))
    assert set(map(int, re.findall(r"Step (\d)", places))) == set(range(1, steps + 1))
    for *_, function, test in rows(paper):
        name = function.strip(" `")
        package = "" if name.startswith(("study.", "evaluation.")) else "engine."
        assert pkgutil.resolve_name(f"egm_studio.{package}{name}")
        assert f"def {test.strip(' `')}(" in tests


def test_the_settings_and_presets_exist():
    named = re.findall(r"`(\w+)`", "".join(row[2] for row in rows("Readings that are ours")))
    assert named
    assert set(named) <= Settings.model_fields.keys()
    assert [name for name in PRESETS if f"`{name}`" not in PAGE] == []
