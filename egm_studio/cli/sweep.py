"""`egm-studio sweep`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from egm_studio.cli import options
from egm_studio.cli.console import Answer, answering
from egm_studio.errors import InputError

if TYPE_CHECKING:
    from egm_studio.cli.request import CommandRequest
    from egm_studio.study.sweeps import SweepPoint


# fmt: off
@click.command(short_help="Measure the evaluation set's EER against one setting.")
@options.data
@click.option("--setting", required=True, metavar="NAME", help="A numeric setting.")
@click.option("--values", metavar="LIST", help="Such as 16,36,64. The default is a few usual ones.")
@click.option("--method", "methods", multiple=True, metavar="NAME",
              help="A preset or a run; can be repeated. The default is the current run.")
@options.planning
@click.option("--repeats", type=int, metavar="N",
              help="Of N splits, average over those that avoid the first one's test photos.")
@options.reading
@options.saving
@answering
def sweep(
    request: "CommandRequest", setting: str, values: str | None, methods: tuple[str, ...]
) -> Answer:
    # fmt: on
    """Evaluate runs at several values of a setting. No test photo is read.

    \b
    Examples:
      egm-studio sweep --setting nodes --values 16,36,64 --method nmegm --method e-nmegm
      egm-studio sweep photos.egm --setting max_iterations --save photos.egm --force
    """
    from egm_studio.cli.request import circumstances, with_remedy
    from egm_studio.engine.settings import setting_name
    from egm_studio.study import sweeps

    saved, setting = request.open(), setting_name(setting)
    study, runs = saved.study, []
    for name in methods or [study.run]:
        study = request.under(study, name)
        runs.append(study.run)
    if missing := study.missing_for_rates("eval"):
        raise with_remedy(missing, study)
    if not sweeps.depends_on(study.run, setting):
        raise InputError(f"{setting} is not a number that {study.run.label} depends on")
    usual = sweeps.usual_values(study.settings, setting)
    numbers = usual if values is None else sweeps.typed_values(values, setting)
    points = list(sweeps.sweep(study, setting, numbers, runs=dict.fromkeys(runs)))
    if all(point.refused for point in points):
        raise InputError(points[0].refused)
    record = {"setting": setting, "unit": "percent", "points": list(map(_record, points))}
    record |= circumstances(replace(saved, study=study))
    if saved.study.data.is_saved:  # A saved study keeps its current run.
        study = study.with_current(saved.study.run)
    record["written"] = request.outputs.write(replace(saved, study=study))
    claims = next(point.claims for point in points if point.claims)
    lines = [f"{p.run.label}, {setting}={p.value:g}: {p.refused or p.interval}" for p in points]
    return record, [f"EER on the evaluation set, of {claims}", *lines]


def _record(point: "SweepPoint") -> dict[str, Any]:
    return {
        "name": point.run.label,
        "value": point.value,
        "eer": None if point.eer is None else 100 * point.eer,
        "eer_interval": point.interval and point.interval.per_cent_ends,
        "refused": point.refused or None,
    }
