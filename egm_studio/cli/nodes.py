"""`egm-studio nodes`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from egm_studio.cli import options
from egm_studio.cli.console import Answer, answering

if TYPE_CHECKING:
    from egm_studio.analysis.landing.difference import LandingDifference
    from egm_studio.analysis.landing.survey import Landing
    from egm_studio.cli.request import CommandRequest


# fmt: off
@click.command(short_help="See where nodes land, and compare groups or runs.")
@click.option("--by", metavar="COLUMN[=VALUE]",
              help="Compare the graphs trained on a value of this column with the others.")
@click.option("--method", "methods", multiple=True, metavar="NAME",
              help="A preset or a run; give two to compare them. The default is e-nmegm, or a "
                   "saved study's current run.")
@options.data
@options.planning
@click.option("--repeats", type=int, metavar="N", help="Count the nodes of N splits.")
@options.reading
@click.option("--out", type=options.PATH, metavar="DIR", help="Write node-table.csv.")
@options.saving
@answering
def nodes(
    request: "CommandRequest", by: str | None, methods: tuple[str, ...], out: Path | None
) -> Answer:
    # fmt: on
    """Print each facial region's share of the nodes, over every client of every split.

    \b
    Examples:
      egm-studio nodes --repeats 5
      egm-studio nodes --by glasses
      egm-studio nodes photos/ --method e-nmegm --method robust --json
    """
    if len(methods) > 2:
        raise click.UsageError("Nodes are compared between two runs: give --method at most twice")
    from egm_studio.analysis.landing.survey import difference_of, where_nodes_land
    from egm_studio.cli.request import circumstances, refuse_fixed_repeats

    if out:
        request.outputs.add(out / "node-table.csv", lambda: landing.to_csv())
    saved = request.open()
    run, *other = [request.run(saved.study, name) for name in methods or [None]]
    study = request.under(saved.study, run) if run.method else saved.study
    if request.repeats:
        refuse_fixed_repeats(study)
    landing = where_nodes_land(study, study.run if run.method else run)
    difference = difference_of(landing, by, where_nodes_land(study, *other) if other else None)
    saved = replace(saved, study=study)
    record = {
        **landing.to_json(),
        "difference": difference and difference.to_json(),
        **circumstances(saved),
        "written": request.outputs.write(saved),
    }
    return record, _compared(difference) if difference else _lines(landing)


def _lines(landing: "Landing") -> Iterator[str]:
    yield landing.sentence
    yield f"{'Region':<11}{'Nodes (%)':>10}{'95% interval':>17}{'Even spread':>13}"
    for region, share in landing.shares.items():
        even = landing.even_shares[region]
        yield f"{region:<11}{100 * share.estimate:10.2f}{share.span:>17}{100 * even:13.2f}"
    if landing.recurrence:
        yield landing.recurrence.sentence


def _compared(difference: "LandingDifference") -> Iterator[str]:
    yield difference.sentence
    yield (
        f"{'Region':<11}{'First (%)':>10}{'Second':>8}{'Difference':>12}{'95% interval':>18}"
        f"{'Corrected p':>13}"
    )
    for region, p in difference.region_p.items():
        first, second = (side.shares[region] for side in (difference.first, difference.second))
        gap = difference.regions[region]
        yield (
            f"{region:<11}{100 * first.estimate:10.2f}{100 * second.estimate:8.2f}"
            f"{100 * gap.estimate:z12.2f}{gap.span:>18}"
            + (f"{p:13.4f}" if difference.shares_splits else f"{'none':>13}")
        )
