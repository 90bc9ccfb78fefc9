"""The tables of benchmarks/README.md, which get each row as soon as it is measured."""

import re
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from benchmarks.speed.timing import Bench, Row

_README = Path(__file__).parents[1] / "README.md"


def fill(part: str, bench: Bench) -> None:
    for row in import_module(f"benchmarks.speed.{part}").rows(bench):
        add(part, row)


def clear(part: str) -> None:
    _rewrite(part, lambda rows: "")


def add(part: str, row: Row) -> None:
    print(row, flush=True)
    _rewrite(part, lambda rows: f"{rows}{row}\n")


def _rewrite(part: str, change: Callable[[str], str]) -> None:
    """The rows of the table under the part's heading."""
    table = re.compile(rf"(?m)(^### {part.capitalize()}\n(?s:.*?)^\|---.*\n)((?:\|.*\n)*)")
    text = table.sub(lambda found: found[1] + change(found[2]), _README.read_text(encoding="utf-8"))
    _README.write_text(text, encoding="utf-8")
