"""Mean test EER, in per cent, of `robust`, its ablations and its peers: a column for each set.

python benchmarks/robust_study.py SET... [--table peers|nodes|ablation] [--try NAME=VALUE,...]

A SET is a folder of photos with a pattern for its split files, 'faces/orl=splits/orl-*.csv', or a
folder alone, which the lausanne protocol splits. If people have two photos each, the first trains.
"""

import time
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from face_stresses import side_light, snapshot, stressed_trials

from egm_studio.engine.presets import PRESETS
from egm_studio.evaluation.split import Split
from egm_studio.jobs import Job, watching
from egm_studio.study.data_set import DataSet, Source, sample_set
from egm_studio.study.study import Study

TABLES = {
    "peers": ["robust", "e-nmegm-fd", "LBPH", "Fisherfaces", "Eigenfaces"],
    "nodes": [f"nodes={n},graph={g}" for n in (64, 32, 16) for g in ("learned", "rectangle")],
    "ablation": [
        "robust", "graph=rectangle", "measure=p2", "own_share=1", "own_share=0", "redundancy=0",
        "transform=none", "local_contrast=0", "log_image=no", "gabor_root=no", "gabor_width=1",
        "mirror=no", "references=best-graph", "max_move=0", "thresholds=order",
    ],
}  # fmt: skip


def trials_of(name, seeds):
    """The set's (study, split) pairs."""
    folder, _, pattern = name.partition("=")
    paths, splits = (Path(folder).resolve(),), Path(pattern).resolve()
    if pattern:
        if not (files := sorted(splits.parent.glob(splits.name))):
            raise click.BadParameter(f"{pattern} matches no split file")
        studies = [Study(DataSet.open(Source(paths, split=file))) for file in files]
        return [(study, study.split) for study in studies]
    study = Study(DataSet.open(Source(paths)))
    if max(map(len, study.people.values())) == 2:
        return [(study, one_image_split(study, seed)) for seed in seeds]
    return [(study, study.but(protocol="lausanne", seed=seed).split) for seed in seeds]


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


def cold_seconds(method):
    """The processor time to evaluate the sample, with aligned faces and compiled kernels."""
    seconds = []
    for _ in range(4):
        start = time.process_time()
        Study(sample_set()).result(method)
        seconds.append(time.process_time() - start)
    return np.median(seconds[1:])


@click.command(help=__doc__)
@click.argument("sets", nargs=-1)
@click.option("--table", "tables", type=click.Choice(list(TABLES)), multiple=True)
@click.option("--try", "tries", multiple=True, help="A further row, such as nodes=32,spacing=3.")
@click.option("--stress", is_flag=True, help="Add the sample under synthetic hardships.")
@click.option("--seed", "seeds", type=int, multiple=True, default=(21, 22, 23), show_default=True)
@click.option("--time", "timed", is_flag=True, help="Time robust and e-nmegm-fd on the sample.")
def main(sets, tables, tries, stress, seeds, timed):
    rows = list(dict.fromkeys([*(row for table in tables for row in TABLES[table]), *tries]))
    columns = {Path(name.partition("=")[0]).name: trials_of(name, seeds) for name in sets}
    if stress:
        columns["side light"] = stressed_trials(side_light, seeds)
        columns["side light, probes only"] = stressed_trials(side_light, seeds, True)
        columns["snapshot"] = stressed_trials(snapshot, seeds)
    with watching(Job(threads=1)):
        # Row by row within a trial, so that the rows share its jets.
        means = [
            np.mean([[100 * eer_of(row, *trial) for row in rows] for trial in trials], 0)
            for trials in columns.values()
        ]
        print("| Method |", " | ".join(columns), "|")
        for row, *rates in zip(rows, *means, strict=True):
            print(f"| {row} |", " | ".join(f"{rate:.2f}" for rate in rates), "|")
        for method in ("e-nmegm-fd", "robust") if timed else ():
            print(f"{method}: {cold_seconds(method):.2f} s")


if __name__ == "__main__":
    main()
