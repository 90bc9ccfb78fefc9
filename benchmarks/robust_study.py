"""Measure `robust`, changes to it and its peers on real sets, for docs/results.md.

python benchmarks/robust_study.py NAME=FOLDER... [--splits DIR] [--row ROW]...

DIR holds the split files NAME-*.csv. Without it, three splits are drawn. Where people have two
photos each, the first trains. Each cell is a mean test EER in per cent.
"""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from accuracy import FOLDER, markdown, studies_of

from egm_studio.engine.presets import PRESETS
from egm_studio.evaluation.split import Split
from egm_studio.study.opening import open_study

ROWS = ["robust", "graph=rectangle", "nmegm", "e-nmegm", "Fisherfaces", "LBPH"]


def trials_of(name, folder, splits):
    """The set's (study, split) pairs."""
    if not (splits and any(splits.glob(f"{name}-*.csv"))):
        study, splits = open_study(folder), None
        if max(map(len, study.people.values())) == 2:
            return [(study, one_image_split(study, seed)) for seed in (21, 22, 23)]
    return [(study, study.split) for study in studies_of(Path(folder).resolve(), splits, name)]


def one_image_split(study, seed):
    """Three people in four train on their first photo. All other photos test."""
    people = np.random.default_rng(seed).permutation(list(study.people))
    training = {study.people[person][0].path for person in people[: len(people) * 3 // 4]}
    photos = [photo for own in study.people.values() for photo in own]
    roles = [replace(p, role="train" if p.path in training else "test") for p in photos]
    return Split.from_roles(roles, f"one image, seed {seed}")


def eer_of(row, study, split):
    """`row` is a preset, one of OpenCV's recognisers, or changes to `robust`."""
    changes = dict(change.split("=") for change in row.split(",")) if "=" in row else {}
    settings = PRESETS.get(row, PRESETS["robust"])
    fold = study.fold(settings.changed(alignment=study.settings.alignment, **changes), split)
    if changes or row in PRESETS:
        return fold.scores("test").roc.eer
    from opencv_peers import peer_scores

    return peer_scores(row, fold).roc.eer


@click.command(help=__doc__)
@click.argument("data", nargs=-1, required=True)
@click.option("--splits", type=FOLDER)
@click.option("--row", "rows", multiple=True, default=ROWS, help="Such as LBPH or head_turn=0.")
def main(data, splits, rows):
    columns = {}
    for name, _, folder in (one.partition("=") for one in data):
        # Row by row within a trial, so that the rows share its jets.
        trials, eers = trials_of(name, folder, splits), []
        while trials:  # A study's caches go with it.
            trial = trials.pop()
            eers.append([100 * eer_of(row, *trial) for row in rows])
        columns[name] = np.mean(eers, 0)
        click.echo(f"{name}: {columns[name].round(2)}", err=True)
    click.echo(markdown(["Method", *columns], zip(rows, *columns.values(), strict=True)))


if __name__ == "__main__":
    main()
