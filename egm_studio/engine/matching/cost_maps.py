"""The jet cost (2) of every node at every place that it may take. Nearly all time is spent here."""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from egm_studio.compiled import kernel
from egm_studio.engine._blocks import lanes
from egm_studio.engine._blocks.lanes import (
    LANES,
    dot_products_with,
    load,
    minimum,
    multiply_add,
    scratch,
    splat,
    sqrt,
    squared_distances_to,
    store,
)
from egm_studio.engine.jets.compute import jet_length_of
from egm_studio.engine.matching.places import four_from, jets_around
from egm_studio.engine.matching.template import UNIT_FLOOR, Metric, Template

_GROUP = 4  # Places that are summed side by side, so that the processor's pipelines stay full.
_NO_CENTRE, _NO_MATRIX = np.empty((0, 0), np.float32), np.empty((0, 0, 0), np.float32)


def cost_maps(template: Template, block: np.ndarray, window: np.ndarray) -> np.ndarray:
    """Squared costs (R, L, W, lanes) of each node moved by each offset in `window` (W, 2).

    A place beyond the image takes the jet at the nearest edge.
    """
    return _maps(template, block, window, False)


def least_costs(template: Template, block: np.ndarray, window: np.ndarray) -> np.ndarray:
    """The minima (R, L, lanes) of `cost_maps` over the window, without the memory of the maps."""
    return _maps(template, block, window, True)[:, :, 0]


def _maps(template: Template, block: np.ndarray, window: np.ndarray, least: bool) -> np.ndarray:
    references, count, length = template.jets.shape
    metric = template.metric
    if (metric.matrix.shape[-1] if metric else length) != jet_length_of(block):
        raise ValueError("the template's jets are not as long as the block's")
    maps = lanes.empty(references, count, 1 if least else len(window))
    if least:
        maps.fill(np.inf)
    source, starts = jets_around(block, template.nodes, window, _shared(metric))
    _fill_maps(source, starts, template.jets, *_by_node(metric), least, maps)
    return maps


def window_jets(
    template: Template, nodes: np.ndarray, block: np.ndarray, window: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The jets around some `nodes` of a template, by index, as its costs see them.

    Returns an array of lanes, and where the jet of each place and node (W, nodes) starts in it.
    """
    source, starts = jets_around(block, template.nodes[nodes], window, _shared(template.metric))
    if not template.metric:
        return source, starts
    groups, length = -(-len(window) // _GROUP), template.jets.shape[2]
    mapped = lanes.empty(len(nodes), groups * _GROUP, length)
    _map_windows(source, starts, nodes, *_by_node(template.metric), mapped)
    rows = np.arange(len(window))[:, None] + np.arange(len(nodes)) * groups * _GROUP
    return mapped.reshape(-1, length, LANES), rows * length


def _shared(metric: Metric | None) -> np.ndarray | None:
    return metric.matrix if metric and metric.is_shared else None


def _by_node(metric: Metric | None) -> tuple[np.ndarray, np.ndarray, bool]:
    """What is left of a metric for each node to do: its centre, matrix and scaling."""
    if not metric:
        return _NO_CENTRE, _NO_MATRIX, False
    if metric.is_shared:
        return metric.mapped_centre, _NO_MATRIX, metric.unit
    return metric.centre, metric.matrix, metric.unit


@register_jitable(forceinline=True, _nrt=False)
def _four(starts: np.ndarray, first: int, node: int) -> tuple[int, int, int, int]:
    """A node's starts from place `first` on."""
    a, b, c, d = four_from(first, len(starts), 1)
    return starts[a, node], starts[b, node], starts[c, node], starts[d, node]


@kernel
def _group_room(length: int) -> np.ndarray:
    return scratch(_GROUP * length).reshape(_GROUP, length, LANES)


@kernel
def _map_windows(
    block: np.ndarray,
    starts: np.ndarray,
    nodes: np.ndarray,
    centre: np.ndarray,
    matrix: np.ndarray,
    unit: bool,
    mapped: np.ndarray,
) -> None:
    centred = _group_room(block.shape[1])
    for index in range(len(nodes)):
        for first in range(0, len(starts), _GROUP):
            group, node = _four(starts, first, index), nodes[index]
            _map_group(block, group, centre, matrix, node, unit, centred, mapped[index, first:])


@kernel
def _fill_maps(
    block: np.ndarray,
    starts: np.ndarray,
    jets: np.ndarray,
    centre: np.ndarray,
    matrix: np.ndarray,
    unit: bool,
    least: bool,
    maps: np.ndarray,
) -> None:
    _, count, length = jets.shape
    places, plane = len(starts), count * maps.shape[2]
    centred, mapped = _group_room(block.shape[1]), _group_room(length)
    source = mapped if len(centre) else block
    for node in range(count):
        for first in range(0, places, _GROUP):
            group = _four(starts, first, node)
            if len(centre):
                _map_group(block, group, centre, matrix, node, unit, centred, mapped)
                group = 0, length, 2 * length, 3 * length
            row, spare = node if least else node * places + first, places - 1 - first
            _store_costs(source, group, jets, node * length, maps, row, plane, spare, least)


@register_jitable(forceinline=True, _nrt=False)
def fill_site_maps(
    block: np.ndarray,
    starts: np.ndarray,
    site: int,
    jets: np.ndarray,
    firsts: np.ndarray,
    count: int,
    maps: np.ndarray,
) -> None:
    """The `maps` (count * R * W, lanes) of nodes at one site, whose jets begin at `firsts`."""
    places = len(starts)
    for place in range(0, places, _GROUP):
        group, spare = _four(starts, place, site), places - 1 - place
        for node in range(count):
            row = node * jets.shape[-3] * places + place
            _store_costs(block, group, jets, firsts[node], maps, row, places, spare, False)


@register_jitable(forceinline=True, _nrt=False)
def _store_costs(
    source: np.ndarray,
    group: tuple[int, int, int, int],
    jets: np.ndarray,
    first: int,
    maps: np.ndarray,
    row: int,
    plane: int,
    spare: int,
    least: bool,
) -> None:
    """One node's `jets` (..., R, L, M), from `first` on, at a group of places."""
    references, count, length = jets.shape[-3:]
    step, in_threes = count * length, references - references % 3
    for reference in range(0, in_threes, 3):
        jet = first + reference * step
        a, b, c = squared_distances_to(
            source, group, jets, (jet, jet + step, jet + 2 * step), length
        )
        _store_four(maps, reference * plane + row, spare, least, a)
        _store_four(maps, (reference + 1) * plane + row, spare, least, b)
        _store_four(maps, (reference + 2) * plane + row, spare, least, c)
    for reference in range(in_threes, references):
        (a,) = squared_distances_to(source, group, jets, (first + reference * step,), length)
        _store_four(maps, reference * plane + row, spare, least, a)


@register_jitable(forceinline=True, _nrt=False)
def _store_four(maps: np.ndarray, first: int, spare: int, least: bool, sums: Any) -> None:
    """A short group repeats its last place, so that is stored again."""
    if least:
        four = minimum(minimum(sums[0], sums[1]), minimum(sums[2], sums[3]))
        store(maps, first, minimum(load(maps, first), four))
        return
    store(maps, first, sums[0])
    store(maps, first + min(1, spare), sums[1])
    store(maps, first + min(2, spare), sums[2])
    store(maps, first + min(3, spare), sums[3])


@kernel
def _map_group(
    block: np.ndarray,
    starts: tuple[int, int, int, int],
    centre: np.ndarray,
    matrix: np.ndarray,
    node: int,
    unit: bool,
    centred: np.ndarray,
    mapped: np.ndarray,
) -> None:
    """Apply a node's metric to the four jets at `starts`."""
    plain, length = block.shape[1], mapped.shape[1]
    target = centred if len(matrix) else mapped
    for index, start in enumerate(starts):
        for m in range(plain):
            store(target, index * plain + m, load(block, start + m) - splat(centre[node, m]))
    group = 0, plain, 2 * plain, 3 * plain
    for first in range(0, length if len(matrix) else 0, 3):
        rows = first, min(first + 1, length - 1), min(first + 2, length - 1)
        top = node * length
        weights = (top + rows[0]) * plain, (top + rows[1]) * plain, (top + rows[2]) * plain
        a, b, c = dot_products_with(centred, group, matrix, weights, plain)
        for index in range(_GROUP):
            store(mapped, index * length + rows[0], a[index])
            store(mapped, index * length + rows[1], b[index])
            store(mapped, index * length + rows[2], c[index])
    if unit:
        energies = _squared_lengths(mapped, length)
        for index in range(_GROUP):
            gain = splat(1) / sqrt(energies[index] + splat(UNIT_FLOOR))
            for run in range(index * length, (index + 1) * length):
                store(mapped, run, load(mapped, run) * gain)


@register_jitable(forceinline=True, _nrt=False)
def _squared_lengths(jets: np.ndarray, length: int) -> Any:
    a = b = c = d = splat(0)
    for m in range(length):
        a = multiply_add(load(jets, m), load(jets, m), a)
        b = multiply_add(load(jets, length + m), load(jets, length + m), b)
        c = multiply_add(load(jets, 2 * length + m), load(jets, 2 * length + m), c)
        d = multiply_add(load(jets, 3 * length + m), load(jets, 3 * length + m), d)
    return a, b, c, d
