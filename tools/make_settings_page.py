"""Write docs/settings.md from the settings and presets: `python tools/make_settings_page.py`."""

from itertools import groupby
from pathlib import Path

from egm_studio.cli.settings import reference, values_of
from egm_studio.study.choices.plan import assignments

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"

INTRODUCTION = """\
# Settings

<!-- Written by `python tools/make_settings_page.py`. Edit engine/settings.py instead. -->

A method is a value for every setting, and a preset is a named method. The defaults are the
paper's E-NMEGM. The same names serve `--set name=value`, `study.using(name=value)` and the study
file. Lengths are in pixels of the aligned face. `L`, `delta`, `delta_max`, `tau` and `lambda` also
work as names.
"""


def page() -> str:
    record = reference()
    lines = [
        INTRODUCTION,
        "## Presets",
        "",
        "| Preset | Differs from the defaults by |",
        "|---|---|",
    ]
    for name, changes in record["presets"].items():
        typed = ", ".join(f"`{change}`" for change in assignments(changes))
        lines.append(f"| `{name}` | {typed or 'nothing'} |")
    for group, members in groupby(record["settings"], lambda setting: setting["group"]):
        lines += ["", f"## {group}", ""]
        lines += ["| Setting and default | Symbol | Values | Meaning | Applies with |"]
        lines += ["|---|---|---|---|---|", *map(row, members)]
    return "\n".join(lines) + "\n"


def row(setting: dict) -> str:
    (default,) = assignments({setting["name"]: setting["default"]})
    conditions = "; ".join(
        " or ".join(f"`{assignments({name: value})[0]}`" for value in values)
        for name, values in setting["applies_when"].items()
    )
    meaning = f"**{setting['label']}.** {setting['help']}"
    cells = f"`{default}`", setting["symbol"], values_of(setting), meaning, conditions
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
