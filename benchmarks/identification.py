"""Measure rank 1, and whether clients' scores are fit to rank by, for docs/identification.md.

python benchmarks/identification.py NAME=FOLDER... [--splits DIR] [--method NAME]... [--page FILE]

DIR holds the split files NAME-*.csv. Without it, three splits are drawn.
"""

import re
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import click
import numpy as np
from accuracy import markdown, studies_of

from egm_studio.engine.presets import PRESETS
from egm_studio.engine.scoring.thresholds import ScoreScale
from egm_studio.engine.scoring.verification import score
from egm_studio.evaluation.identification import Identification

SCALES = {
    "Distance": lambda distances, impostors: -distances,
    "z-score": lambda distances, impostors: (impostors.mean() - distances) / impostors.std(),
    "Over the mean": lambda distances, impostors: -distances / impostors.mean(),
    "Over the first decile": lambda distances, impostors: -distances / np.quantile(impostors, 0.1),
}
UNSCALED = ScoreScale(np.zeros(1), 1.0)


def rank_1(studies, method):
    folds = tuple(study.identification(method)[0].folds[0] for study in studies)
    found = Identification(method, "test", folds)
    rate, low, high = (100 * value for value in found.rank_1)
    return f"{rate:.1f} ({low:.0f}–{high:.0f})", found.probes


def by_scale(study, method):
    """Rank 1 on the evaluation set by the method's own scores, and by each of `SCALES`."""
    fold = study.using(method).fold()
    probes = [sample for sample in fold.evaluation if sample.person in fold.people]
    verifiers, claims = fold.verifiers(fold.people), np.ones((len(fold.people), len(probes)), bool)
    unscaled = [replace(verifier, scale=UNSCALED) for verifier in verifiers]
    rows = list(zip(-score(fold.gallery, unscaled, probes, claims), verifiers, strict=True))
    matrices = [[verifier.scale.scores(row) for row, verifier in rows]]
    matrices += [[f(row, v.scale.impostors) for row, v in rows] for f in SCALES.values()]
    own = [fold.people.index(sample.person) for sample in probes], np.arange(len(probes))
    return [100 * np.mean((m >= m[own]).sum(0) == 1) for m in map(np.array, matrices)]


@click.command(help=__doc__)
@click.argument("data", nargs=-1, required=True)
@click.option("--splits", type=click.Path(exists=True, path_type=Path))
@click.option("--method", "methods", multiple=True, default=list(PRESETS))
@click.option("--page", type=click.Path(exists=True, path_type=Path), help="Update its tables.")
def main(data, splits, methods, page):
    names, ranks, scales = [], {method: [] for method in methods}, {m: [] for m in methods}
    for name, _, folder in (one.partition("=") for one in data):
        studies = studies_of(Path(folder), splits, name)
        for method in methods:
            cell, probes = rank_1(studies, method)
            ranks[method].append(cell)
            scales[method] += [by_scale(study, method) for study in studies]
        names.append(f"{name}, {probes:,} probes")
        write_tables(names, ranks, scales, page)


def write_tables(names, ranks, scales, page):
    """Of the sets that are done so far."""
    tables = {
        "rank-1": markdown(["Method", *names], [[f"`{m}`", *ranks[m]] for m in ranks]),
        "scales": markdown(
            ["Method", "Its own score", *SCALES],
            [[f"`{m}`", *(f"{fmean(c):.1f}" for c in np.transpose(scales[m]))] for m in scales],
        ),
    }
    for name, table in tables.items():
        print(table, end="\n\n", flush=True)
        if page:
            place = rf"(<!-- {name} -->\n)(?:\|.*\n)*"
            page.write_text(re.sub(place, rf"\1{table}\n", page.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
