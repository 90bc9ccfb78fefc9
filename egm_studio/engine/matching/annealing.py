"""Simulated annealing on (5), as the papers match. It is here to compare with the exact answer."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from egm_studio.compiled import kernel
from egm_studio.engine.matching.search import Search
from egm_studio.engine.samples import seeded

# Temperatures are fractions of the mean node cost at the start, so they suit jets of any scale.
_HOTTEST, _COLDEST = 0.3, 0.003


@dataclass(frozen=True, eq=False)
class Annealed:
    """The best `shifts` (R, N) and `places` (R, L, N) met, and the last match's whole course.

    After each round it stood at `course_shifts` (T,) and `course_places` (T, L).
    """

    shifts: np.ndarray
    places: np.ndarray
    course_shifts: np.ndarray
    course_places: np.ndarray


def anneal(maps: np.ndarray, search: Search, rounds: int, seed: int) -> Annealed:
    """Anneal each reference in each image of the squared cost `maps` (R, L, W, N).

    Every match draws the same random numbers, so none depends on what is matched beside it.
    """
    references, count, _, images = maps.shape
    result = Annealed(
        np.empty((references, images), np.intp),
        np.empty((references, count, images), np.intp),
        np.empty(rounds, np.intp),
        np.empty((rounds, count), np.intp),
    )
    costs = np.sqrt(maps.transpose(0, 3, 1, 2), order="C")
    draws = _draws(seed, rounds, count, len(search.shifts), len(search.moves))
    _anneal(costs, search.reach, *draws, *vars(result).values())
    return result


@lru_cache(maxsize=8)
def _draws(
    seed: int, rounds: int, count: int, shifts: int, moves: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each round's proposals, and the rise in cost that Metropolis's rule would put up with."""
    random = seeded(seed, "annealing")
    temperature = np.geomspace(_HOTTEST, _COLDEST, rounds)[:, None]
    return (
        random.integers(shifts, size=rounds),
        random.integers(moves, size=(rounds, count)),
        random.exponential(size=(rounds, count + 1)) * temperature,
    )


@kernel
def _anneal(
    costs: np.ndarray,
    reach: np.ndarray,
    new_shifts: np.ndarray,
    new_moves: np.ndarray,
    allowances: np.ndarray,
    shifts: np.ndarray,
    places: np.ndarray,
    course_shifts: np.ndarray,
    course_places: np.ndarray,
) -> None:
    references, images, count, _ = costs.shape
    moves = np.empty(count, np.intp)
    for reference in range(references):
        for image in range(images):
            cost = costs[reference, image]
            shift, total, least, best_round = 0, 0.0, np.inf, 0
            for node in range(count):
                moves[node] = 0
                total += cost[node, reach[0, 0]]
            unit = total / count
            for round_ in range(len(new_shifts)):
                # A new translation is tried with the graph undeformed and as it is deformed now.
                proposed, rigid, deformed = new_shifts[round_], 0.0, 0.0
                for node in range(count):
                    rigid += cost[node, reach[proposed, 0]]
                    deformed += cost[node, reach[proposed, moves[node]]]
                if min(rigid, deformed) < total + unit * allowances[round_, count] * np.sqrt(count):
                    shift = proposed
                    if rigid < deformed:
                        moves.fill(0)
                total = 0.0
                for node in range(count):
                    here = cost[node, reach[shift, moves[node]]]
                    there = cost[node, reach[shift, new_moves[round_, node]]]
                    accepted = there < here + unit * allowances[round_, node]
                    moves[node] = new_moves[round_, node] if accepted else moves[node]
                    total += there if accepted else here
                    course_places[round_, node] = reach[shift, moves[node]]
                course_shifts[round_] = shift
                if total < least:
                    least, best_round = total, round_
            shifts[reference, image] = course_shifts[best_round]
            for node in range(count):
                places[reference, node, image] = course_places[best_round, node]
