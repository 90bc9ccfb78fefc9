"""Print one table of timings, with the peers' from the same run."""

import os
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import click

PARTS = ("kernels", "features", "scale", "window", "largest")


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--sets", type=click.Path(path_type=Path), help="Keep the made-up face sets here.")
def main(parts: tuple[str, ...], sets: Path | None) -> None:
    with TemporaryDirectory() as scratch:
        os.environ["EGM_STUDIO_CACHE"] = scratch
        click.echo("| Work | Data | Time | Beside it |\n|---|---|--:|---|")
        for part in parts or PARTS:
            for row in import_module(f"benchmarks.speed.{part}").rows(sets or Path(scratch)):
                click.echo(row)


main()
