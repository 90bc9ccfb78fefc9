"""Many graphs in one block, site by site, so that the jets around a site are fetched once.

Graph by graph, each would read most of the block, which is larger than the processor's cache.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from egm_studio.compiled import kernel
from egm_studio.engine._blocks.lanes import (
    LANES,
    dot_products,
    dot_products_with,
    gather,
    if_less,
    load,
    minimum,
    multiply_add,
    scratch,
    splat,
    sqrt,
    store,
    store_whole,
    total,
)
from egm_studio.engine.matching.cost_maps import fill_site_maps
from egm_studio.engine.matching.exact import best_shifts
from egm_studio.engine.matching.places import four_from, jets_around
from egm_studio.engine.matching.search import Search
from egm_studio.engine.matching.template import Template
from egm_studio.jobs import checkpoint

_RECORD_BYTES = 20 * 2**20  # Of each node's best move under each translation, for some graphs.
_NODES_AT_ONCE = 8  # Of one site, which then share each fetch.


class Crowd(NamedTuple):
    """K graphs of L nodes in a block.

    Each of the `turns` (K * L, 3) is a graph, its node and that node's site. `starts` (W, sites)
    says where in `source` the jet of each place of a site's window is.
    """

    source: np.ndarray
    starts: np.ndarray
    turns: np.ndarray

    @classmethod
    def of(cls, templates: Sequence[Template], block: np.ndarray, search: Search) -> "Crowd":
        nodes = np.concatenate([template.nodes for template in templates])
        pixels = nodes[:, 1] * (nodes[:, 0].max() + 1) + nodes[:, 0]
        order = np.argsort(pixels.astype(np.min_scalar_type(pixels.max())), kind="stable")
        is_new = np.diff(pixels[order], prepend=-1) != 0
        turns = np.column_stack([*np.divmod(order, len(templates[0].nodes)), is_new.cumsum() - 1])
        return cls(*jets_around(block, nodes[order[is_new]], search.window), turns)


def best_matches(
    templates: Sequence[Template], block: np.ndarray, search: Search
) -> tuple[np.ndarray, ...]:
    """The exact minimum of (5) for K templates of one shape and no metric.

    Returns the shifts (K, R, lanes), places (K, R, L, lanes) and distances (K, R, lanes).
    """
    references, count, _ = templates[0].jets.shape
    shape = references, count, len(search.shifts), LANES
    kind = np.min_scalar_type(len(search.moves))
    at_once = max(1, _RECORD_BYTES // (math.prod(shape) * kind.itemsize))
    record = np.empty((min(at_once, len(templates)), *shape), kind)
    found = []
    for first in range(0, len(templates), at_once):
        checkpoint()
        some = templates[first : first + at_once]
        jets = np.array([template.jets for template in some])
        found.append(_match(*Crowd.of(some, block, search), jets, search.reach, record))
    return tuple(map(np.concatenate, zip(*found, strict=True)))


def projected_lengths(
    crowd: Crowd, places: np.ndarray, centres: np.ndarray, transforms: Sequence[np.ndarray]
) -> np.ndarray:
    """‖Γᵀ(j − centre)‖ of the jets at `places` (K, R, L, lanes): (K, transforms, R, L, lanes).

    `centres` is (K, R or 1, L, M), and each of the `transforms` (K, L, D, M).
    """
    bounds = np.cumsum([0, *(transform.shape[2] for transform in transforms)])
    lengths = np.empty((len(places), len(transforms), *places.shape[1:]), np.float32)
    _project(*crowd, places, centres, np.concatenate(transforms, 2), bounds, lengths)
    return lengths


def summed_products(
    crowd: Crowd, places: np.ndarray, centres: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """Over references and lanes, the lower triangle of g·gᵀ, where g is (j − centre, 1).

    `centres` is (K, L, M), and `counts` (K, lanes) is 1 or 0. Returns (K, L, triangle) doubles.
    """
    size = centres.shape[2] + 1
    sums = np.empty((*centres.shape[:2], size * (size + 1) // 2))
    _sum_products(*crowd, places, centres, counts, sums)
    return sums


@kernel
def _match(
    source: np.ndarray,
    starts: np.ndarray,
    turns: np.ndarray,
    jets: np.ndarray,
    reach: np.ndarray,
    record: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    graphs, references, count, length = jets.shape
    size, choices = len(starts), len(reach)
    maps = scratch(_NODES_AT_ONCE * references * size)
    totals, firsts = scratch(graphs * references * choices), np.empty(_NODES_AT_ONCE, np.int64)
    targets = np.empty((_NODES_AT_ONCE * references, 2), np.int64)
    totals.fill(0)
    turn = 0
    while turn < len(turns):
        site, here = turns[turn, 2], 0
        while here < _NODES_AT_ONCE and turn + here < len(turns) and turns[turn + here, 2] == site:
            graph, node = turns[turn + here, 0], turns[turn + here, 1]
            firsts[here], here = (graph * references * count + node) * length, here + 1
        fill_site_maps(source, starts, site, jets, firsts, here, maps)
        for index in range(here * references):
            which, reference = divmod(index, references)
            row = turns[turn + which, 0] * references + reference
            targets[index, 0] = row * choices
            targets[index, 1] = (row * count + turns[turn + which, 1]) * choices
        _add_best_moves(maps, here * references, size, reach, targets, totals, record)
        turn += here
    surfaces = totals.reshape(graphs * references, choices, LANES)
    shifts = best_shifts(surfaces).reshape(graphs, references, LANES)
    places = np.empty((graphs, references, count, LANES), np.uint16)
    distances = np.empty((graphs, references, LANES), np.float32)
    for graph, reference in np.ndindex(graphs, references):
        for lane in range(LANES):
            shift = shifts[graph, reference, lane]
            distances[graph, reference, lane] = surfaces[
                graph * references + reference, shift, lane
            ]
        for node in range(count):
            for lane in range(LANES):
                shift = np.uint64(shifts[graph, reference, lane])
                move = record[graph, reference, node, shift, lane]
                places[graph, reference, node, lane] = reach[shift, move]
    return shifts, places, distances


@register_jitable(forceinline=True, _nrt=False)
def _add_best_moves(
    maps: np.ndarray,
    count: int,
    size: int,
    reach: np.ndarray,
    targets: np.ndarray,
    totals: np.ndarray,
    record: np.ndarray,
) -> None:
    """Add the least cost under each translation to the totals, and record which move has it.

    For each of `count` maps of `size` places, `targets` says where its totals and its record begin.
    """
    for a in range(0, count, 3):  # Three at a time keep the pipelines full.
        b, c = min(a + 1, count - 1), min(a + 2, count - 1)
        for shift in range(len(reach)):
            place, number = reach[shift, 0], splat(0)
            best_a = load(maps, a * size + place), number
            best_b = load(maps, b * size + place), number
            best_c = load(maps, c * size + place), number
            for move in range(1, reach.shape[1]):
                place, number = reach[shift, move], number + splat(1)
                best_a = _better(best_a, load(maps, a * size + place), number)
                best_b = _better(best_b, load(maps, b * size + place), number)
                best_c = _better(best_c, load(maps, c * size + place), number)
            _add(best_a, totals, targets[a, 0] + shift, record, targets[a, 1] + shift)
            if b > a:
                _add(best_b, totals, targets[b, 0] + shift, record, targets[b, 1] + shift)
            if c > b:
                _add(best_c, totals, targets[c, 0] + shift, record, targets[c, 1] + shift)


@register_jitable(forceinline=True, _nrt=False)
def _better(best: Any, cost: Any, move: Any) -> Any:
    return minimum(cost, best[0]), if_less(cost, best[0], move, best[1])


@register_jitable(forceinline=True, _nrt=False)
def _add(best: Any, totals: np.ndarray, run: int, record: np.ndarray, row: int) -> None:
    store(totals, run, load(totals, run) + sqrt(best[0]))
    store_whole(record, row, best[1])


@register_jitable(forceinline=True, _nrt=False)
def _fetch(
    source: np.ndarray,
    starts: np.ndarray,
    site: int,
    places: np.ndarray,
    centre: np.ndarray,
    indices: np.ndarray,
    gaps: np.ndarray,
    first: int,
    step: int,
) -> None:
    """Each lane's jet at its own of the `places`, less the `centre`, into `gaps`."""
    for lane in range(LANES):
        indices[lane] = starts[places[lane], site] * LANES + lane
    for m in range(len(centre)):
        store(gaps, first + m * step, gather(source, indices, m) - splat(centre[m]))


@kernel
def _project(
    source: np.ndarray,
    starts: np.ndarray,
    turns: np.ndarray,
    places: np.ndarray,
    centres: np.ndarray,
    directions: np.ndarray,
    bounds: np.ndarray,
    lengths: np.ndarray,
) -> None:
    _, references, count, _ = places.shape
    _, _, dims, length = directions.shape
    gaps, indices = scratch(references * length), np.empty(LANES, np.int64)
    for turn in range(len(turns)):
        graph, node, site = turns[turn, 0], turns[turn, 1], turns[turn, 2]
        for reference in range(references):
            own, found = min(reference, centres.shape[1] - 1), places[graph, reference, node]
            centre = centres[graph, own, node]
            _fetch(source, starts, site, found, centre, indices, gaps, reference * length, 1)
        top = (graph * count + node) * dims * length
        for reference in range(references):
            first = reference * length
            for part in range(len(bounds) - 1):
                energy, end = splat(0), bounds[part + 1]
                for direction in range(bounds[part], end, 4):
                    a, b, c, d = four_from(direction, end, length)
                    rows = top + a, top + b, top + c, top + d
                    features = dot_products_with(gaps, (first,), directions, rows, length)
                    for index in range(min(4, end - direction)):
                        energy = multiply_add(features[index][0], features[index][0], energy)
                row = (graph * (len(bounds) - 1) + part) * references + reference
                store(lengths, row * count + node, sqrt(energy))


@kernel
def _sum_products(
    source: np.ndarray,
    starts: np.ndarray,
    turns: np.ndarray,
    places: np.ndarray,
    centres: np.ndarray,
    counts: np.ndarray,
    sums: np.ndarray,
) -> None:
    references, length = places.shape[1], source.shape[1]
    gaps, indices = scratch((length + 1) * references), np.empty(LANES, np.int64)
    for turn in range(len(turns)):
        graph, node, site = turns[turn, 0], turns[turn, 1], turns[turn, 2]
        for reference in range(references):
            found, centre = places[graph, reference, node], centres[graph, node]
            _fetch(source, starts, site, found, centre, indices, gaps, reference, references)
        counted = load(counts, graph)
        for reference in range(references):
            store(gaps, length * references + reference, counted)
        for run in range(length * references):
            store(gaps, run, load(gaps, run) * counted)
        for row in range(length + 1):
            for column in range(0, row + 1, 4):
                others = four_from(column, row + 1, references)
                (products,) = dot_products(gaps, others, gaps, (row * references,), references)
                first = row * (row + 1) // 2 + column
                for index in range(4):  # A short group repeats its last column.
                    sums[graph, node, first + min(index, row - column)] = total(products[index])
