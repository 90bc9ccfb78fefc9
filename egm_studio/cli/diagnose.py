"""`egm-studio diagnose`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from egm_studio.cli import options
from egm_studio.cli.console import Answer, answering

if TYPE_CHECKING:
    from egm_studio.cli.request import CommandRequest
    from egm_studio.evaluation.uncertainty import Interval
    from egm_studio.study.diagnosis.findings import Cell, Row, Trial
    from egm_studio.study.diagnosis.remedies import Remedy
    from egm_studio.study.diagnosis.verdict import Verdict


@click.command(short_help="Say what a method rests on, what breaks it and what cures it.")
@click.option("--person", metavar="NAME", help="Only this client, with the regions both ways.")
@click.option("--remedies", "tries_remedies", is_flag=True, help="Also try the remedies.")
@options.one_method
@options.study
@options.as_json
@answering
def diagnose(
    request: "CommandRequest",
    person: str | None,
    tries_remedies: bool,
    method: str | None,
) -> Answer:
    """Tell whether learning helped, and how each client's photos fare when they are altered.

    No test photo is used.

    \b
    Examples:
      egm-studio diagnose --person s33
      egm-studio diagnose photos/ --remedies --json
    """
    from egm_studio.cli.request import circumstances
    from egm_studio.study.diagnosis.remedies import ranked

    saved = request.open()
    saved = replace(saved, study=request.under(saved.study, method))
    diagnosis = saved.study.diagnose()
    rows = list(diagnosis.people()) if person is None else [diagnosis.person(person)]
    rows.sort(key=lambda row: -row.fragility)
    trials = [diagnosis.trial(person, name) for name in rows[0].regions] if person else []
    remedies = ranked(diagnosis.remedies(person)) if tries_remedies else []
    notes = [*diagnosis.notes, *dict.fromkeys(note for row in rows for note in row.notes)]
    if tries_remedies and not remedies:
        notes.append("There is too little to tell what would be a remedy.")
    record = {
        "method": diagnosis.label,
        # The verdict is on the whole set and slow, so one person's sentences go without it.
        **(_verdict_record(diagnosis.verdict) if request.as_json or not person else {}),
        "threshold": diagnosis.threshold,
        "people": [_row_record(row, trials) for row in rows],
        "remedies": list(map(_remedy_record, remedies)),
        **circumstances(saved, *notes),
    }
    if person:
        findings = list(_person_lines(rows[0], trials))
    else:
        findings = [diagnosis.verdict.sentence, "", *_matrix_lines(rows)]
    return record, [*findings, *_remedy_lines(remedies)]


def _per_cent(name: str, interval: "Interval | None") -> dict[str, Any]:
    if interval is None:
        return {name: None, f"{name}_interval": None}
    return {name: 100 * interval.estimate, f"{name}_interval": interval.per_cent_ends}


def _verdict_record(verdict: "Verdict") -> dict[str, Any]:
    return {
        "learning": verdict.learning,
        "verdict": verdict.sentence,
        **_per_cent("eer", verdict.graph),
        **_per_cent("rectangle_eer", verdict.rectangle),
        **_per_cent("false_reject_change", verdict.difference),
    }


def _cell_record(cell: "Cell") -> dict[str, Any]:
    return {
        "reliance": cell.reliance,
        "accepted": cell.accepted.share,
        "photos": cell.accepted.of,
        "rectangle_accepted": cell.rectangle.share if cell.rectangle else None,
    }


def _row_record(row: "Row", trials: Sequence["Trial"]) -> dict[str, Any]:
    cells = {name: _cell_record(cell) for name, cell in row.cells.items()}
    for trial in trials:
        strangers = trial.strangers_accepted
        cells[trial.cell.stress.name] |= {
            "strangers_accepted": strangers.share if strangers else None,
            "sentence": trial.sentence,
        }
    return {
        "person": row.person,
        "fragility": row.fragility,
        "cause": row.cause or None,
        "unaltered": row.unaltered.accepted.share,
        "regions": {name: cells.pop(name) for name in row.regions},
        "stresses": cells,
    }


def _remedy_record(remedy: "Remedy") -> dict[str, Any]:
    return {
        "name": remedy.name,
        "set": dict(remedy.set),
        "masks": list(remedy.masks),
        **_per_cent("eer", remedy.eer),
        **_per_cent("change", remedy.change),
        "stressed_eer": 100 * remedy.stressed_eer,
        "accepted": {name: tally.share for name, tally in remedy.accepted.items()},
        "cures": remedy.cures,
        "costs": remedy.costs,
    }


def _person_lines(row: "Row", trials: Sequence["Trial"]) -> Iterator[str]:
    yield row.unaltered.sentence
    yield from (trial.sentence for trial in trials)
    yield from (cell.sentence for cell in row.cells.values() if not cell.stress.region)


def _matrix_lines(rows: Sequence["Row"]) -> Iterator[str]:
    """A heading's first word stands above its last, to keep the columns narrow."""
    stresses = (cell.stress for cell in (rows[0].unaltered, *rows[0].cells.values()))
    headings = [stress.called.rpartition(" ")[::2] for stress in stresses]
    table = [["", *(first for first, _ in headings), ""], ["", *(last for _, last in headings), ""]]
    for row in rows:
        tallies = [cell.accepted for cell in (row.unaltered, *row.cells.values())]
        table.append([row.person, *(f"{one.accepted}/{one.of}" for one in tallies), row.cause])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    yield "Photos that are accepted, the most fragile person first:"
    for cells in table:
        yield " ".join(map(str.ljust, cells, widths)).rstrip()


def _remedy_lines(remedies: Sequence["Remedy"]) -> Iterator[str]:
    from egm_studio.study.choices.plan import assignments

    if remedies:
        yield from ("", "Remedies, the lowest cross-validated EER first:")
    for remedy in remedies:
        yield f"{remedy.name}: {remedy.eer}; under stress {remedy.stressed_eer:.2%}"
        yield f"    {remedy.elsewhere}"
        if remedy.set:
            yield "    " + " ".join(f"--set {one}" for one in assignments(remedy.set))
