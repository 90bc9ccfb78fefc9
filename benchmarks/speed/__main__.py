"""Time the product beside its peers, and write the tables into benchmarks/README.md."""

import os
import re
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.speed.timing import Bench

PARTS = ("kernels", "methods", "commands", "features", "window")
_README = Path(__file__).parents[1] / "README.md"
_FOLDER = click.Path(path_type=Path, resolve_path=True)


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--before", type=_FOLDER, help="A checkout of 0.1.0, as the peer of each start.")
@click.option("--sets", type=_FOLDER, help="Keep the made-up face sets here.")
def main(parts: tuple[str, ...], before: Path | None, sets: Path | None) -> None:
    with TemporaryDirectory() as scratch:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        # An installed program has its bytecode, which each first run writes here.
        os.environ |= {"PYTHONPYCACHEPREFIX": f"{scratch}/bytecode", "PYTHONDONTWRITEBYTECODE": ""}
        os.environ["EGM_STUDIO_CACHE"] = scratch
        bench = Bench(Path(scratch), sets or Path(scratch), before)
        for part in parts or PARTS:
            table = []
            for row in import_module(f"benchmarks.speed.{part}").rows(bench):
                click.echo(row)
                table.append(str(row))
            _write(part, "\n".join(table))


def _write(part: str, table: str) -> None:
    """In place of the rows of the table under the part's heading."""
    old = re.compile(rf"(^### {part.capitalize()}\n(?s:.*?)^\|---.*\n)(?:\|.*\n)*", re.MULTILINE)
    text = old.sub(lambda found: f"{found[1]}{table}\n", _README.read_text(encoding="utf-8"))
    _README.write_text(text, encoding="utf-8")


main()
