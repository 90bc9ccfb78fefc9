"""`egm-studio evaluate`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from egm_studio.cli import options
from egm_studio.cli.console import Answer, answering

if TYPE_CHECKING:
    from egm_studio.cli.request import CommandRequest


@click.command(short_help="Measure error rates and print the paper's Table I.")
@click.option(
    "--method",
    "methods",
    multiple=True,
    metavar="NAME",
    help="A preset, or a saved study's run; can be repeated. The default is the four methods of "
    "Table I, or the study's runs.",
)
@options.data
@options.planning
@click.option(
    "--repeats",
    type=int,
    metavar="N",
    help="Draw this many splits, from the seed upwards, and average over them.",
)
@click.option(
    "--intervals",
    is_flag=True,
    help="Say which differences from the first row are real. Implied by --repeats and --scores.",
)
@click.option("--against", metavar="NAME", help="The same, against this row.")
@click.option(
    "--scores",
    "score_files",
    multiple=True,
    type=options.PATH,
    metavar="FILE",
    help="Add another system's scores: a file of test scores or distances, or a folder with its "
    "evaluation and test scores; can be repeated.",
)
@click.option(
    "--identification",
    is_flag=True,
    help="Also try each client's test photos against every client, and give rank 1.",
)
@options.reading
@click.option(
    "--out",
    type=options.PATH,
    metavar="DIR",
    help="Write METHOD/scores-eval.csv, METHOD/scores-test.csv and table.csv, .md, .tex; with "
    "--identification also rank-1.csv and ranks.csv.",
)
@options.saving
@answering
def evaluate(
    request: "CommandRequest",
    methods: tuple[str, ...],
    intervals: bool,
    against: str | None,
    score_files: tuple[Path, ...],
    identification: bool,
    out: Path | None,
) -> Answer:
    """Train, fix thresholds on the evaluation set, and measure errors on the test set.

    \b
    Examples:
      egm-studio evaluate
      egm-studio evaluate photos/ --method nmegm --method robust --repeats 5
      egm-studio evaluate photos/ --split split.csv --out results --save photos.egm
    """
    from egm_studio.cli.evaluation_run import EvaluationRun

    run = EvaluationRun.of(request, methods, score_files, intervals, against)
    run = replace(run, identifies=identification)
    if out:
        run.add_files(request.outputs, out)
    record, lines = run.record(), run.lines()
    record["written"] = request.outputs.write(run.saved)
    return record, lines
