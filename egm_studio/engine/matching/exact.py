"""The exact minimum of (5). Given the translation, each node takes its best place on its own."""

import numpy as np

from egm_studio.compiled import kernel
from egm_studio.engine._blocks import lanes
from egm_studio.engine._blocks.lanes import LANES, if_less, load, minimum, splat, sqrt, store


@kernel
def best_match(maps: np.ndarray, reach: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The best shifts (R, lanes), and each node's place and cost there (R, L, lanes)."""
    references, count, _, _ = maps.shape
    totals = np.zeros((references, len(reach), LANES), np.float32)
    _add_minima(maps, reach, totals)
    shifts = best_shifts(totals)
    places = np.empty((references, count, LANES), np.intp)
    costs = np.empty((references, count, LANES), np.float32)
    _settle(maps, reach, shifts, places)
    _read(maps, np.arange(references), places, costs)
    for run in range(references * count):
        store(costs, run, sqrt(load(costs, run)))
    return shifts, places, costs


@kernel
def best_shifts(surfaces: np.ndarray) -> np.ndarray:
    """From D(s) (R, S, lanes) to the first least translation, (R, lanes)."""
    shifts = np.zeros((len(surfaces), LANES), np.intp)
    for reference, surface in enumerate(surfaces):
        for lane in range(LANES):
            for shift in range(len(surface)):
                if surface[shift, lane] < surface[shifts[reference, lane], lane]:
                    shifts[reference, lane] = shift
    return shifts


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


def costs_at(maps: np.ndarray, places: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
    """The values (R, L, lanes) at `places` of each reference's map, or of the one in `rows`."""
    costs = np.empty(places.shape, np.float32)
    _read(maps, np.arange(len(places)) if rows is None else rows, places, costs)
    return costs


@kernel
def _add_minima(maps: np.ndarray, reach: np.ndarray, totals: np.ndarray) -> None:
    references, count, places, _ = maps.shape
    shifts, moves = reach.shape
    for reference in range(references):
        for node in range(0, count, 4):  # Four at a time keep the pipelines full.
            row = (reference * count + node) * places
            spare = count - 1 - node
            b, c, d = min(1, spare) * places, min(2, spare) * places, min(3, spare) * places
            for shift in range(shifts):
                least_a = least_b = least_c = least_d = splat(np.inf)
                for move in range(moves):
                    place = row + reach[shift, move]
                    least_a = minimum(least_a, load(maps, place))
                    least_b = minimum(least_b, load(maps, place + b))
                    least_c = minimum(least_c, load(maps, place + c))
                    least_d = minimum(least_d, load(maps, place + d))
                total = load(totals, reference * shifts + shift) + sqrt(least_a)
                total = total + sqrt(least_b) if spare > 0 else total
                total = total + sqrt(least_c) if spare > 1 else total
                total = total + sqrt(least_d) if spare > 2 else total
                store(totals, reference * shifts + shift, total)


@kernel
def _settle(maps: np.ndarray, reach: np.ndarray, shifts: np.ndarray, places: np.ndarray) -> None:
    # Each lane has its own translation, so all places are tried and those out of reach barred.
    _, count, size, _ = maps.shape
    bars, moves = np.empty((size, LANES), np.float32), np.empty((size, LANES), np.float32)
    chosen, never = np.empty(LANES, np.float32), splat(np.inf)
    for reference in range(len(shifts)):
        bars.fill(np.inf)
        moves.fill(np.inf)
        for lane in range(LANES):
            for move in range(reach.shape[1]):
                place = reach[shifts[reference, lane], move]
                bars[place, lane], moves[place, lane] = 0, move
        for node in range(count):
            row = (reference * count + node) * size
            least = first = never
            for place in range(size):
                least = minimum(least, load(maps, row + place) + load(bars, place))
            for place in range(size):
                tied = if_less(least, load(maps, row + place), never, load(moves, place))
                first = minimum(first, tied)
            store(chosen, 0, first)
            for lane in range(LANES):
                shift = np.uint64(shifts[reference, lane])
                places[reference, node, lane] = reach[shift, np.uint64(np.int32(chosen[lane]))]


@kernel
def _read(maps: np.ndarray, rows: np.ndarray, places: np.ndarray, costs: np.ndarray) -> None:
    for reference in range(len(places)):
        own = maps[rows[reference]]
        for node in range(places.shape[1]):
            for lane in range(LANES):
                place = np.uint64(places[reference, node, lane])
                costs[reference, node, lane] = own[node, place, lane]
