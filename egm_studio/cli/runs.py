"""`egm-studio runs`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from egm_studio.cli import options
from egm_studio.cli.console import Answer, answering

if TYPE_CHECKING:
    from egm_studio.cli.request import CommandRequest


# fmt: off
@click.command(short_help="List a study's runs, or add, name, hide and delete them.")
@options.data
@click.option("--add", metavar="NAME",
              help="Add a preset, or a copy of a run, with any --set and --mask.")
@click.option("--mask", "masks", multiple=True, metavar="SHAPE",
              help="Mask eyeglasses, hair or 'mouth and beard' in the added run; can be repeated.")
@click.option("--run", "chosen", metavar="RUN", help="Make this the current run.")
@click.option("--name", metavar="TEXT", help="Name the added run, or that of --run.")
@click.option("--note", metavar="TEXT", help="Write a note on it.")
@click.option("--hide", multiple=True, metavar="RUN", help="Keep a run out of tables and plots.")
@click.option("--show", multiple=True, metavar="RUN", help="Show a hidden run again.")
@click.option("--delete", multiple=True, metavar="RUN", help="Delete a run and its results.")
@options.planning
@options.reading
@options.saving
@answering
def runs(
    request: "CommandRequest", add: str | None, masks: tuple[Any, ...], chosen: str | None,
    name: str | None, note: str | None, hide: tuple[str, ...], show: tuple[str, ...],
    delete: tuple[str, ...],
) -> Answer:
    # fmt: on
    """List the runs of a study. Changes to them are written to the file of --save.

    \b
    Examples:
      egm-studio runs photos/ --add robust --mask hair --name mine --save photos.egm
      egm-studio runs photos.egm --hide nmegm-fd --save photos.egm --force
      egm-studio evaluate photos.egm --against mine
    """
    words = {key: text for key, text in (("name", name), ("note", note)) if text is not None}
    if (masks or request.changes) and not add:
        raise click.UsageError("--set and --mask need --add, to say what to start from")
    if words and bool(add) == bool(chosen):
        raise click.UsageError("--name and --note need either --add or --run")
    if (add or chosen or hide or show or delete) and not request.outputs.study_file:
        raise click.UsageError("Changes to the runs need --save FILE.egm")

    saved = request.open()
    study = saved.study
    # All are looked up first, as one change can alter the label of another run.
    hidden = {study.run_named(one): one in hide for one in (*hide, *show)}
    deleted = dict.fromkeys(map(study.run_named, delete))
    run = study.run_named(chosen) if chosen else None
    if add:
        study = study.with_run(request.run(study, add), masks=masks)
    study = study.changing(run or study.run, **words)
    if run and run.method:
        study = study.with_current(run)
    for run, is_hidden in hidden.items():
        study = study.changing(run, hidden=is_hidden)
    for run in deleted:
        study = study.without_run(run)
    rows = [
        {
            "name": run.label, "preset": run.method.preset if run.method else None,
            "changes": run.changes, "note": run.note, "hidden": run.hidden,
            "current": run is study.run,
        }
        for run in study.runs
    ]  # fmt: skip
    written = request.outputs.write(replace(saved, study=study))
    lines = []
    for run in study.runs:
        about = [run.label, run.description if run.name else "", run.note]
        mark = "current" if run is study.run else "hidden" if run.hidden else ""
        lines.append(f"{mark:8}" + "  ·  ".join(filter(None, about)))
    notes = [saved.note] if saved.note else []
    return {"runs": rows, "notes": notes, "written": written}, lines
