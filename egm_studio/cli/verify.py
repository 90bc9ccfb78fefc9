"""`egm-studio verify`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from egm_studio.cli import options
from egm_studio.cli.console import Answer, answering

if TYPE_CHECKING:
    from egm_studio.cli.request import CommandRequest


@click.command(short_help="Judge the claim that a photo shows a person.")
@options.person
@click.option("--image", required=True, metavar="FILE", help="Any photo file, or a path in DATA.")
@options.one_method
@options.study
@options.as_json
@answering
def verify(request: "CommandRequest", person: str, image: str, method: str | None) -> Answer:
    """Score a photo against a person's graph. The exit code is 0 whatever the verdict.

    \b
    Examples:
      egm-studio verify --person s1 --image s1/7.pgm
      egm-studio verify photos.egm --person ann --image new.jpg --json
    """
    from egm_studio.cli.request import circumstances

    saved = request.for_person(method, person)
    study, file = saved.study, Path(image)
    decision = study.verify(person, file if file.is_file() else image)
    record = {
        "person": person,
        "image": image,
        "method": study.run.label,
        "score": decision.score,
        "threshold": decision.threshold,
        "accepted": decision.accepted,
        "supported": decision.supported,
        "rule": decision.rule,
        **circumstances(saved, *decision.notes),
    }
    return record, str(decision).splitlines()
