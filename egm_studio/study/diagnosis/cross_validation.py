"""Errors from rotating each client's photos between training and evaluation."""

from dataclasses import replace

import numpy as np

from egm_studio.errors import InputError
from egm_studio.evaluation.protocols.people import by_person, spread_over
from egm_studio.evaluation.result import FoldScores, MethodResult
from egm_studio.evaluation.scores import Scores
from egm_studio.evaluation.split import Split
from egm_studio.faces.records import Photo
from egm_studio.jobs import checkpoint
from egm_studio.study.fold import Fold

MOST_CLIENTS = 48  # The work grows as their square.
_MOST_HELD_OUT = 6  # Photos of one person in one round.


def rounds_of(fold: Fold, most: int) -> list[Fold]:
    """The fold with its roles rotated, and no test photo. There is none if nobody has two photos.

    A client with no evaluation photo spares a training one.
    """
    split = fold.split
    evaluation = by_person(p for p in split.probes("eval") if fold.face_set.sample(p.path))
    strangers = [
        photo
        for person in spread_over([p for p in evaluation if p not in split.clients], MOST_CLIENTS)
        for photo in spread_over(evaluation[person], _MOST_HELD_OUT)
    ]
    cycles: list[tuple[list[Photo], int]] = []
    for person in spread_over(fold.people, MOST_CLIENTS):
        training = [photo for photo in split.training(person) if fold.face_set.sample(photo.path)]
        own = [*training, *spread_over(evaluation.get(person, []), _MOST_HELD_OUT)]
        cycles.append((own, max(1, min(len(training), len(own) - 1))))
    longest = max((len(own) for own, _ in cycles), default=0)
    if longest < 2 or (len(cycles) < 2 and not strangers):
        return []
    rounds, count = [], min(most, longest)
    for number in range(count):
        photos: list[Photo] = []
        for own, trains in cycles:
            first = (number * len(own) // count if len(own) >= count else number) % len(own)
            rotated = own[first:] + own[:first]
            photos += [replace(photo, role="train") for photo in rotated[:trains]]
            photos += [replace(photo, role="eval") for photo in rotated[trains:]]
        rounds.append(replace(fold, split=Split(f"round {number + 1}", (*photos, *strangers))))
    return rounds


def cross_validated(fold: Fold, name: str, most: int) -> MethodResult | None:
    """The "eval" scores of up to so many rounds, or None if there can be none."""
    rounds = rounds_of(fold.tuned, most)
    try:
        folds = tuple(FoldScores(all_claims(one), None) for one in rounds)
    except InputError:  # The method cannot train on what is left.
        return None
    return MethodResult(name, folds) if folds else None


def all_claims(fold: Fold) -> Scores:
    """Every evaluation photo claims every client, so the clients are each other's impostors too."""

    def scored() -> Scores:
        probes, people = fold.evaluation, fold.people
        matrix = fold.score_samples(probes, people)
        rows, columns = np.indices(matrix.shape, np.int32).reshape(2, -1)
        paths, shown = zip(*((probe.origin, probe.person) for probe in probes), strict=True)
        return Scores(tuple(people), paths, shown, rows, columns, matrix.ravel())

    checkpoint()
    return fold.results.get(("all claims", fold.scores_key("eval")), scored)
