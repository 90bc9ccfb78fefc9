"""Time the product beside its peers, and write the tables into benchmarks/README.md."""

import os
import time
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.speed import tables
from benchmarks.speed.timing import Bench, Row

# In order, with the most of the whole time that each may take. The last has all that is left.
PARTS = {"kernels": 0.2, "methods": 0.2, "window": 0.3, "commands": 0.5, "features": 1.0}
_GRACE_SECONDS = 10
_FOLDER = click.Path(path_type=Path, resolve_path=True)


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--before", type=_FOLDER, help="A checkout of 0.1.0, as the peer of each start.")
@click.option("--sets", type=_FOLDER, help="Keep the made-up face sets and compiled code here.")
@click.option("--minutes", default=15.0, show_default=True, help="Stop measuring after this long.")
def main(parts: tuple[str, ...], before: Path | None, sets: Path | None, minutes: float) -> None:
    end = time.time() + 60 * minutes
    with TemporaryDirectory() as scratch:
        kept = sets or Path(scratch)
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        # An installed program has its bytecode, which each first run writes here.
        os.environ |= {"PYTHONPYCACHEPREFIX": f"{kept}/bytecode", "PYTHONDONTWRITEBYTECODE": ""}
        os.environ["EGM_STUDIO_CACHE"] = f"{kept}/cache"
        for part in parts or PARTS:
            due = end if parts else min(end, time.time() + 60 * minutes * PARTS[part])
            _run_apart(part, Bench(Path(scratch), kept, before, due))


def _run_apart(part: str, bench: Bench) -> None:
    """In a process of its own, so that a crash or a hang costs no other part its table."""
    click.echo(f"{part.capitalize()}, for at most {bench.seconds_left:.0f} s")
    tables.clear(part)
    process = get_context("spawn").Process(target=tables.fill, args=(part, bench))
    process.start()
    process.join(bench.seconds_left + _GRACE_SECONDS)
    if process.exitcode != 0:
        tables.add(part, Row("Any further rows", "out of time" if process.is_alive() else "failed"))
        process.kill()


if __name__ == "__main__":
    main()
