"""The manual's examples run, each page's from the top in one folder."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def test_python_examples(windows):
    for page in ("docs/python.md", "README.md"):
        names = {}
        for block in blocks(page, "python"):
            exec(compile(block, page, "exec"), names)
    assert Path("s1.png").read_bytes().startswith(b"\x89PNG")
    assert windows[0].settings.jets == "blurs"


def test_shell_examples(run, windows):
    lines = "".join(blocks("docs/command-line.md", "sh")).splitlines()
    for program, *arguments in map(shlex.split, lines):
        assert program == "egm-studio"
        run(arguments)
    assert Path("again/table.csv").read_bytes() == Path("results/table.csv").read_bytes()


def test_the_settings_page_is_current():
    script = runpy.run_path(str(ROOT / "tools" / "make_settings_page.py"))
    if script["PAGE"].read_text(encoding="utf-8") != script["page"]():
        pytest.fail("docs/settings.md is out of date: run python tools/make_settings_page.py")
