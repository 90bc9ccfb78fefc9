"""The cost (4), which charges λ for deformation (3), minimised from coarse to fine."""

import numpy as np

from egm_studio.compiled import kernel
from egm_studio.engine.matching.exact import cost_surface
from egm_studio.engine.matching.search import Search

_MOST_PASSES = 20


def relax(
    maps: np.ndarray, search: Search, edges: np.ndarray, stiffness: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Place the rigid graph, then move one node at a time for as long as that lowers (4).

    Returns the shifts (R, N), the places (R, L, N) and each node's λ·C_d (R, L, N).
    """
    references, count, _, images = maps.shape
    shifts = cost_surface(maps, np.ascontiguousarray(search.reach[:, :1])).argmin(1)
    both_ways = np.concatenate([edges, edges[:, ::-1]])
    both_ways = both_ways[np.argsort(both_ways[:, 0], kind="stable")]
    starts = np.searchsorted(both_ways[:, 0], np.arange(count + 1))
    strain = stiffness * np.linalg.norm(search.moves[:, None] - search.moves, axis=2)
    places = np.empty((references, count, images), np.intp)
    penalties = np.empty(places.shape, np.float32)
    neighbours = both_ways[:, 1].copy()
    _relax(maps, search.reach, shifts, starts, neighbours, strain, places, penalties)
    return shifts, places, penalties


@kernel
def _relax(
    maps: np.ndarray,
    reach: np.ndarray,
    shifts: np.ndarray,
    starts: np.ndarray,
    neighbours: np.ndarray,
    strain: np.ndarray,
    places: np.ndarray,
    penalties: np.ndarray,
) -> None:
    references, count, _, images = maps.shape
    choices = reach.shape[1]
    costs, totals = np.empty((count, choices)), np.empty(choices)
    moves = np.empty(count, np.intp)
    for reference in range(references):
        for image in range(images):
            within = reach[shifts[reference, image]]
            for node in range(count):
                moves[node] = 0
                for move in range(choices):
                    costs[node, move] = np.sqrt(maps[reference, node, within[move], image])
            for _ in range(_MOST_PASSES):
                moved = False
                for node in range(count):
                    for move in range(choices):
                        totals[move] = costs[node, move]
                    for edge in range(starts[node], starts[node + 1]):
                        for move in range(choices):
                            # In (4) an edge counts at both of its ends.
                            totals[move] += 2 * strain[moves[neighbours[edge]], move]
                    for move in range(choices):
                        if totals[move] < totals[moves[node]]:
                            moves[node], moved = move, True
                if not moved:
                    break
            for node in range(count):
                penalty = 0.0
                for edge in range(starts[node], starts[node + 1]):
                    penalty += strain[moves[neighbours[edge]], moves[node]]
                places[reference, node, image] = within[moves[node]]
                penalties[reference, node, image] = penalty
