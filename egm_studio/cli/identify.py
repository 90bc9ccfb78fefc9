"""`egm-studio identify`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from egm_studio.cli import options
from egm_studio.cli.console import Answer, answering

if TYPE_CHECKING:
    from egm_studio.cli.request import CommandRequest


@click.command(short_help="Say who a photo shows, or that it is nobody enrolled.")
@click.option("--image", required=True, metavar="FILE", help="Any photo file, or a path in DATA.")
@click.option(
    "--method",
    metavar="NAME",
    help="A preset or a run. The default is robust, or a saved study's own method.",
)
@click.option(
    "--top",
    type=click.IntRange(1),
    metavar="N",
    help="List only the best N. The default is 5, and everyone with --json.",
)
@options.study
@options.as_json
@answering
def identify(request: "CommandRequest", image: str, method: str | None, top: int | None) -> Answer:
    """Rank everyone by their likeness to a photo. The exit code is 0 whatever the answer.

    Everyone in DATA is enrolled, unless a split file or a protocol says who is.

    \b
    Examples:
      egm-studio identify --image s1/7.pgm
      egm-studio identify photos/ --image new.jpg --json
    """
    from egm_studio.cli.request import circumstances
    from egm_studio.study.classroom import METHOD

    saved, file = request.open(), Path(image)
    method = method or (None if saved.study.data.is_saved else METHOD)
    study = request.under(saved.study, method)
    probe = file if file.is_file() else image
    study = study.enrolled_for(probe)
    ranking = study.identify(probe)
    listed = ranking.candidates[: top or (None if request.as_json else 5)]
    record = {
        "image": image,
        "method": study.run.label,
        "person": ranking.person,
        "ranking": [candidate._asdict() for candidate in listed],
        "threshold": ranking.threshold,
        "supported": ranking.supported,
        "rule": ranking.rule,
        **circumstances(replace(saved, study=study), *ranking.notes),
    }
    if study.plan != saved.study.plan:  # What is said of the drawn split no longer holds.
        record |= {"split": "Everyone enrolled", "protocol": None}
    record["notes"] = [note for note in record["notes"] if note != study.splitting.note]
    width = max(len(person) for person, _ in listed)
    rows = [
        f"{n:>3}  {name:<{width}}  likeness {ranking.likeness.text(score):>3}, score {score:.4g}"
        for n, (name, score) in enumerate(listed, 1)
    ]
    return record, [*str(ranking).splitlines(), *rows]
