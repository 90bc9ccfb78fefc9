"""The manual's examples run, each page's from the top in one folder."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from egm_studio.cli import app

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "benchmarks/README.md"]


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


def test_the_first_steps_lead_to_a_figure(run, windows):
    for line in "".join(blocks("docs/start.md", "sh")).splitlines():
        run(shlex.split(line)[1:])
    exec(*blocks("docs/start.md", "python"), {})
    for file in ("figures/roc.pdf", "figures/learn.pdf", "roc.pdf"):
        assert Path(file).read_bytes().startswith(b"%PDF")


def test_every_command_and_option_is_in_the_manual():
    commands = (ROOT / "docs/command-line.md").read_text(encoding="utf-8")
    text = commands + (ROOT / "docs/exports.md").read_text(encoding="utf-8")
    for name, command in app.program.commands.items():
        assert name == "window" or f"\n## {name}\n" in commands
        options = [one for parameter in command.params for one in parameter.opts if "--" in one]
        assert [option for option in options if option not in text] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere_and_imports_are_from_the_top():
    broken = []
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        assert not re.search(r"(from|import) egm_studio\.", text), page
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", text)):
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize("tool", ["make_settings_page.py", "make_api_page.py"])
def test_a_generated_page_is_current(tool):
    script = runpy.run_path(str(ROOT / "tools" / tool))
    if script["PAGE"].read_text(encoding="utf-8") != script["page"]():
        pytest.fail(f"{script['PAGE'].name} is out of date: run python tools/{tool}")
