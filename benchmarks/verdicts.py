"""Measure how often verdicts on small sets are right, for the tables of docs/thresholds.md.

python benchmarks/verdicts.py NAME=DATA... [--method NAME]... [--case NAME]... [--draws N]

DATA is a folder of photos, or FOLDER,SPLIT where a split file names the people.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import click
import numpy as np

from egm_studio.engine.presets import PRESETS
from egm_studio.evaluation.split import Split
from egm_studio.study.data.face_set import BORROWED
from egm_studio.study.decisions.threshold import threshold_of
from egm_studio.study.opening import open_study

STRANGERS, OWN = 48, 48  # The most photos of each kind in one draw.


@dataclass(frozen=True)
class Case:
    """`impostors` people and one more photo of each client make an evaluation set."""

    people: int
    photos: int
    impostors: int = 0
    borrows: bool = False
    identifies: bool = False


CASES = {
    "2x3, tiny evaluation set": Case(2, 3, impostors=1),
    "2x1": Case(2, 1),
    "3x1": Case(3, 1),
    "3x3": Case(3, 3),
    "10x1": Case(10, 1),
    "12x3": Case(12, 3),
    "30x1": Case(30, 1),
    "20x3, evaluation set": Case(20, 3, impostors=4),
    "3x1, sample as impostors": Case(3, 1, borrows=True),
    "4x3, sample as impostors": Case(4, 3, borrows=True),
    "4x3, who is this?": Case(4, 3, borrows=True, identifies=True),
}


def draw(study, case, seed):
    """A fold, other photos of its clients and photos of strangers; None if the set is too small."""
    random, face_set = np.random.default_rng([seed, case.people]), study.fold().face_set
    people = [
        list(random.permutation([photo for photo in own if face_set.sample(photo.path)]))
        for name, own in face_set.people.items()
        if not name.startswith(BORROWED)
    ]
    people = [people[n] for n in random.permutation(len(people))]
    used = case.photos + bool(case.impostors)
    clients, rest = people[: case.people], people[case.people :]
    if min(map(len, clients)) <= used or (case.borrows and not study.splitting.cohort):
        return None
    training = [photo for own in clients for photo in own[: case.photos]]
    evaluation = [photo for own in clients for photo in own[case.photos : used]]
    evaluation += [photo for own in rest[: case.impostors] for photo in own[:6]]
    photos = [replace(photo, role="train") for photo in training]
    photos += [replace(photo, role="eval") for photo in evaluation]
    fold = study.fold(split=Split.from_roles(photos, "drawn"))
    own = in_turn([own[used:] for own in clients], OWN)
    return fold, face_set.samples(own), face_set.samples(in_turn(rest[case.impostors :], STRANGERS))


def in_turn(people, most):
    return [own[n] for n in range(most) for own in people if n < len(own)][:most]


def rates(fold, own, strangers, case):
    """The shares of strangers and of own photos that are accepted, or None with no verdict."""
    threshold = threshold_of(fold, case.people if case.identifies else 1)
    if not threshold.supported:
        return None
    probes = [*own, *strangers]
    scores = fold.score_samples(probes, fold.people)
    passes = scores >= threshold.value
    if case.identifies:
        passes &= scores == scores.max(0)
    right = np.array(fold.people)[:, None] == [sample.person for sample in probes]
    wrong = passes[:, len(own) :]
    return (wrong.any(0) if case.identifies else wrong).mean(), passes[right].mean()


def cell(study, case, draws):
    study = study.but(sample_impostors=case.borrows)
    drawn = [one for seed in range(draws) if (one := draw(study, case, seed))]
    found = [one for parts in drawn if (one := rates(*parts, case))]
    if not found:
        return "none" if drawn else ""
    strangers, own = 100 * np.mean(found, 0)
    given = f" ({len(found)} of {len(drawn)})" if len(found) < len(drawn) else ""
    return f"{strangers:.0f} / {own:.0f}{given}"


@click.command(help=__doc__)
@click.argument("data", nargs=-1, required=True)
@click.option("--method", "methods", multiple=True, default=list(PRESETS))
@click.option("--case", "cases", multiple=True, default=list(CASES), type=click.Choice(list(CASES)))
@click.option("--draws", default=5, help="How often people and photos are drawn.")
def main(data, methods, cases, draws):
    studies = {}
    for name, _, paths in (one.partition("=") for one in data):
        folder, _, split = paths.partition(",")
        studies[name] = open_study(Path(folder), split=split or None)
    print(
        f"| Method | Clients x photos | {' | '.join(studies)} |\n|---|---|{'--:|' * len(studies)}"
    )
    for method in methods:
        for name in cases:
            cells = [cell(study.using(method), CASES[name], draws) for study in studies.values()]
            print(f"| `{method}` | {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
