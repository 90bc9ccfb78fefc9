"""Measure the papers' methods, and write the tables of docs/results.md.

python benchmarks/accuracy.py --orl DIR --georgia-tech DIR --london DIR [--splits DIR] [--page FILE]
"""

import re
from pathlib import Path
from statistics import fmean, geometric_mean, median

import click

from egm_studio.engine.presets import PRESETS
from egm_studio.evaluation.result import MethodResult
from egm_studio.evaluation.table import PAPER_TABLE, ErrorTable
from egm_studio.study.choices.plan import Method
from egm_studio.study.data.data_set import DataSet, Source
from egm_studio.study.study import Study

METHODS = [name for name in PRESETS if name != "robust"]
ONE_IMAGE_METHODS = [
    "nmegm",
    "e-nmegm",
    "nmegm-pca",
    "e-nmegm-pca",
    "mdla",
    "mdla-lda",
    "eigenfaces",
]
PAIR = ("nmegm", "e-nmegm")
FROM_MEAN = {"measured_from": "mean"}
TRANSFORMS = {
    "Whole jets, from each reference": {},
    "Whole jets, from the mean": {"transform": "pca", "pca_dims": 19, **FROM_MEAN},
    "FD, from the mean, as (12) is printed": {"transform": "fd", **FROM_MEAN},
    "FD, from each reference": {"transform": "fd"},
    "FD, regular part only": {"transform": "fd", "irregular_dims": 0},
    "FD, irregular part only": {"transform": "fd", "regular_dims": 0},
    "PCA, from the mean": {"transform": "pca", **FROM_MEAN},
    "PCA, from each reference": {"transform": "pca"},
}
READINGS = {
    "Defaults": {},
    "`noise_floor=10`": {"noise_floor": 10},
    "`expansions=16`": {"expansions": 16},
    "`spacing=4`": {"spacing": 4},
}


def studies_of(folder, splits, name):
    """A study for each of the set's split files, or for three seeded Lausanne-style splits."""
    if splits:
        files = sorted(splits.glob(f"{name}-*.csv"))
        if not files:
            raise click.UsageError(f"{splits} has no file {name}-*.csv")
        return [Study(DataSet.open(Source((folder,), split=file))) for file in files]
    study = Study(DataSet.open(Source((folder,))))
    return [study.but(protocol="lausanne", seed=seed) for seed in range(3)]


def result(studies, name, **changes):
    """One method's result, with each study's splits as its folds."""
    method = Method.of(name, **changes)
    return MethodResult(name, tuple(f for study in studies for f in study.result(method).folds))


def markdown(header, rows):
    lines = [header, ["---"] + ["--:"] * (len(header) - 1), *rows]
    cells = ([f"{c:.2f}" if isinstance(c, float) else str(c) for c in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def table_one(table):
    return markdown(table.titles(), table.cells())


def errors(sets, changes):
    """The test EER in percent of the rectangle and the learned graph, on each set in turn."""
    return [
        100 * result(studies, name, **changes).eer("test")
        for studies in sets.values()
        for name in PAIR
    ]


def error_titles(sets):
    return [f"{name}, {graph}" for name in sets for graph in ("rectangle", "learned")]


def transforms(sets):
    rows = [[label, *errors(sets, changes)] for label, changes in TRANSFORMS.items()]
    for label, changes in (("Whole jets", {}), ("FD", {"transform": "fd"})):
        results = [result(studies, name, **changes) for studies in sets.values() for name in PAIR]
        rows.append([f"{label}, mean of the clients' own EERs", *map(client_eer, results)])
    return markdown(["Node cost", *error_titles(sets)], rows)


def client_eer(method_result):
    """With a perfect threshold for each client, so that the threshold rule plays no part."""
    folds = method_result.score_sets("test")
    return 100 * fmean(roc.eer for scores in folds for roc in scores.client_rocs().values())


def readings(sets):
    rows = []
    for label, changes in READINGS.items():
        eers = errors(sets, changes)
        rows.append([label, *eers, geometric_mean(eers[1::2]) / geometric_mean(eers[::2])])
    return markdown(["Settings", *error_titles(sets), "Learned / rectangle"], rows)


def learning(sets):
    figures = {
        "E_g, learned / rectangle": lambda one: one.energy[-1] / one.energy[0],
        "Evaluation gain": lambda one: one.held_out_gain,
        "E_g / lattice optimum": lambda one: one.energy[-1] / one.optimum_energy,
        "Iterations": lambda one: len(one.energy) - 1,
    }
    rows = []
    for name, studies in sets.items():
        everyone = [learned for study in studies for learned in study.learn_all()]
        columns = (
            [v for v in map(figure, everyone) if v is not None] for figure in figures.values()
        )
        spreads = (f"{median(c):.3g} ({min(c):.3g} to {max(c):.3g})" for c in columns)
        rows.append([name, len(everyone), *spreads])
    return markdown(["Set", "Graphs", *figures], rows)


def one_image(folder):
    study = Study(DataSet.open(Source((folder,), naming="name"))).but(protocol="feret")
    results = study.evaluate(*ONE_IMAGE_METHODS, Method.of("e-nmegm", spacing=5))
    return markdown(["Method", "EER"], [[one.name, 100 * one.eer("test")] for one in results])


def tables(sets, london):
    yield "Paper", table_one(PAPER_TABLE)
    for name, studies in sets.items():
        yield name, table_one(ErrorTable.of(result(studies, method) for method in METHODS))
    yield "Learning", learning(sets)
    yield "Transforms", transforms(sets)
    yield "Readings", readings(sets)
    yield "London", one_image(london)


FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command(help=__doc__)
@click.option("--orl", type=FOLDER, required=True)
@click.option("--georgia-tech", type=FOLDER, required=True)
@click.option("--london", type=FOLDER, required=True)
@click.option("--splits", type=FOLDER, help="Holds orl-*.csv and georgia-tech-*.csv.")
@click.option("--page", type=click.Path(exists=True, path_type=Path), help="Update its tables.")
def main(orl, georgia_tech, london, splits, page):
    sets = {
        "ORL": studies_of(orl, splits, "orl"),
        "Georgia Tech": studies_of(georgia_tech, splits, "georgia-tech"),
    }
    for name, table in tables(sets, london):
        click.echo(f"{name}\n\n{table}\n")
        if page:
            place = rf"(<!-- {name} -->\n\n)(\|.*\n)+"
            page.write_text(re.sub(place, rf"\1{table}\n", page.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
