"""`egm-studio learn`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from egm_studio.cli import options
from egm_studio.cli.console import Answer, answering

if TYPE_CHECKING:
    from egm_studio.cli.request import CommandRequest
    from egm_studio.study.learned import Learned


@click.command(short_help="Learn one person's discriminant graph.")
@options.person
@options.one_method
@options.study
@click.option("--out", type=options.PATH, metavar="DIR", help="Write nodes.csv and iterations.csv.")
@options.saving
@answering
def learn(request: "CommandRequest", person: str, method: str | None, out: Path | None) -> Answer:
    """Learn a person's graph, and print E_g for each iteration.

    \b
    Examples:
      egm-studio learn --person s1
      egm-studio learn photos/ --person ann --set nodes=32 --out ann --json
    """
    from egm_studio.cli.request import circumstances
    from egm_studio.study.exports.graphs import iterations_csv, nodes_csv

    if out:
        request.outputs.add(out / "nodes.csv", lambda: nodes_csv(learned))
        request.outputs.add(out / "iterations.csv", lambda: iterations_csv(learned))
    saved = request.for_person(method, person)
    learned = saved.study.learn(person)
    name = saved.study.run.label
    record = {
        "image": learned.image,
        "nodes": learned.nodes_in_photo.tolist(),
        "energy": learned.energy,
        "held_out_energy": learned.held_out_energy,
        "optimum_energy": learned.optimum_energy,
        "person": person,
        "method": name,
        "measure": learned.measure,
        "training": learned.training,
        **circumstances(saved, *learned.notes),
        "written": request.outputs.write(saved),
    }
    return record, _lines(learned, name)


def _lines(learned: "Learned", method: str) -> Iterator[str]:
    yield f"{learned.person}, {method}: {len(learned.nodes)} nodes, rated by {learned.measure}"
    yield f"Trained on {', '.join(learned.training)}"
    yield f"{'Iteration':>9}  {'E_g':>10}  {'Evaluation':>10}"
    held_out = [f"{energy:.3f}" for energy in learned.held_out_energy]
    for iteration, energy in enumerate(learned.energy):
        yield f"{iteration:9}  {energy:10.3f}  {held_out[iteration] if held_out else '-':>10}"
    yield f"{'Optimum':>9}  {learned.optimum_energy:10.3f}"
