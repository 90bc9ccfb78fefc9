"""The exact minimum of (5). Given the translation, each node takes its best place on its own."""

import numpy as np

from egm_studio.compiled import kernel
from egm_studio.engine._blocks import lanes
from egm_studio.engine._blocks.lanes import LANES, load, minimum, splat, sqrt, store


def cost_surface(maps: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """D(s) (R, S, lanes): for each translation, the sum of each node's least cost within reach."""
    totals = lanes.empty(len(maps), len(reach))
    totals.fill(0)
    _add_minima(maps, reach, totals)
    return totals


def best_places(maps: np.ndarray, reach: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """Given the translation, each node's best index in the window, (R, L, lanes).

    `shifts` (R, lanes) are indices of translations. Ties go to the smallest move.
    """
    places = np.empty((len(shifts), maps.shape[1], LANES), np.intp)
    _settle(maps, reach, shifts, places)
    return places


def costs_at(maps: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The values (R, L, lanes) of `maps` at `places`."""
    costs = np.empty(places.shape, np.float32)
    _read(maps, places, costs)
    return costs


@kernel
def _add_minima(maps: np.ndarray, reach: np.ndarray, totals: np.ndarray) -> None:
    references, count, places, _ = maps.shape
    shifts, moves = reach.shape
    for reference in range(references):
        for node in range(count):
            row = (reference * count + node) * places
            for shift in range(shifts):
                # Two running minima halve the wait for the previous comparison.
                even, odd = load(maps, row + reach[shift, moves - 1]), splat(np.inf)
                for move in range(0, moves - 1, 2):
                    even = minimum(even, load(maps, row + reach[shift, np.uint64(move)]))
                    odd = minimum(odd, load(maps, row + reach[shift, np.uint64(move + 1)]))
                total = reference * shifts + shift
                store(totals, total, load(totals, total) + sqrt(minimum(even, odd)))


@kernel
def _settle(maps: np.ndarray, reach: np.ndarray, shifts: np.ndarray, places: np.ndarray) -> None:
    # Costs are not negative, so their bits sort as they do. With the move below them, one
    # integer minimum finds the least cost and the smallest move without a branch.
    bits = maps.view(np.uint32)
    for reference in range(len(shifts)):
        for node in range(maps.shape[1]):
            for lane in range(LANES):
                shift = np.uint64(shifts[reference, lane])
                best = np.int64(2**62)
                for move in range(reach.shape[1]):
                    cost = np.int64(bits[reference, node, reach[shift, move], lane])
                    best = min(best, cost << 16 | move)
                places[reference, node, lane] = reach[shift, best & 0xFFFF]


@kernel
def _read(maps: np.ndarray, places: np.ndarray, costs: np.ndarray) -> None:
    for reference in range(len(places)):
        for node in range(places.shape[1]):
            for lane in range(LANES):
                place = places[reference, node, lane]
                costs[reference, node, lane] = maps[reference, node, place, lane]
