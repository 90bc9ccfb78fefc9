"""The jet cost (2) of every node at every place that it may take. Nearly all time is spent here."""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from egm_studio.compiled import kernel
from egm_studio.engine._blocks import lanes
from egm_studio.engine._blocks.lanes import (
    EVERY_LANE,
    LANES,
    dot_products_with,
    load,
    minimum,
    multiply_add,
    splat,
    sqrt,
    squared_distances_to,
    store,
)
from egm_studio.engine.jets.compute import step_of
from egm_studio.engine.matching.template import UNIT_FLOOR, Template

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
    if (metric.matrix.shape[2] if metric else length) != block.shape[2]:
        raise ValueError("the template's jets are not as long as the block's")
    maps = lanes.empty(references, count, 1 if least else len(window))
    if least:
        maps.fill(np.inf)
    centre, matrix = (metric.centre, metric.matrix) if metric else (_NO_CENTRE, _NO_MATRIX)
    unit = bool(metric and metric.unit)
    starts = _window_starts(block, step_of(block), template.nodes, window)
    _fill_maps(block, starts, template.jets, centre, matrix, unit, least, maps)
    return maps


def window_jets(
    template: Template, nodes: np.ndarray, block: np.ndarray, window: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The jets around some `nodes` of a template, by index, as its costs see them.

    Returns an array of lanes, and where the jet of each place and node (W, nodes) starts in it.
    """
    starts = _window_starts(block, step_of(block), template.nodes[nodes], window)
    if not (metric := template.metric):
        return block, starts
    groups, length = -(-len(window) // _GROUP), metric.matrix.shape[1]
    mapped = lanes.empty(len(nodes), groups * _GROUP, length)
    _map_windows(block, starts, nodes, metric.centre, metric.matrix, metric.unit, mapped)
    rows = np.arange(len(window))[:, None] + np.arange(len(nodes)) * groups * _GROUP
    return mapped, rows * length


def jets_found(
    block: np.ndarray, nodes: np.ndarray, offsets: np.ndarray, wanted: np.ndarray = EVERY_LANE
) -> np.ndarray:
    """The jets (R, L, M, `wanted` lanes) at `nodes` (L, 2) moved by `offsets` (R, L, lanes, 2)."""
    jets = np.empty((len(offsets), len(nodes), block.shape[2], len(wanted)), np.float32)
    _gather(block, step_of(block), nodes, offsets, wanted, jets)
    return jets


@kernel
def _pixel(height: int, width: int, step: int, x: int, y: int) -> int:
    halving = step - 1  # A shift is far quicker than a division.
    return min(max(y >> halving, 0), height - 1) * width + min(max(x >> halving, 0), width - 1)


@kernel
def _window_starts(
    block: np.ndarray, step: int, nodes: np.ndarray, window: np.ndarray
) -> np.ndarray:
    height, width, length, _ = block.shape
    starts = np.empty((len(window), len(nodes)), np.int64)
    xs, ys = nodes[:, 0].copy(), nodes[:, 1].copy()  # In order, so that the loop is vectorised.
    for place in range(len(window)):
        dx, dy = window[place, 0], window[place, 1]
        for node in range(len(nodes)):
            starts[place, node] = _pixel(height, width, step, xs[node] + dx, ys[node] + dy) * length
    return starts


@kernel
def _four(starts: np.ndarray, first: int, node: int) -> tuple[int, int, int, int]:
    """A node's starts from place `first` on. The last place fills a short group."""
    last = len(starts) - 1
    return (
        starts[first, node],
        starts[min(first + 1, last), node],
        starts[min(first + 2, last), node],
        starts[min(first + 3, last), node],
    )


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
    centred = np.empty((_GROUP, block.shape[2], LANES), np.float32)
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
    references, count, length = jets.shape
    places, step = len(starts), count * length
    plane = count * maps.shape[2]
    centred = np.empty((_GROUP, block.shape[2], LANES), np.float32)
    mapped = np.empty((1, _GROUP, length, LANES), np.float32)
    source = mapped if len(matrix) else block
    in_threes = references - references % 3
    for node in range(count):
        for first in range(0, places, _GROUP):
            group = _four(starts, first, node)
            if len(matrix):
                _map_group(block, group, centre, matrix, node, unit, centred, mapped[0])
                group = 0, length, 2 * length, 3 * length
            row, spare = node if least else node * places + first, places - 1 - first
            for reference in range(0, in_threes, 3):
                jet = reference * step + node * length
                three = jet, jet + step, jet + 2 * step
                a, b, c = squared_distances_to(source, group, jets, three, length)
                _store_four(maps, reference * plane + row, spare, least, a)
                _store_four(maps, (reference + 1) * plane + row, spare, least, b)
                _store_four(maps, (reference + 2) * plane + row, spare, least, c)
            for reference in range(in_threes, references):
                jet = reference * step + node * length
                (a,) = squared_distances_to(source, group, jets, (jet,), length)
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
    _, length, plain = matrix.shape
    for index, start in enumerate(starts):
        for m in range(plain):
            store(centred, index * plain + m, load(block, start + m) - splat(centre[node, m]))
    group = 0, plain, 2 * plain, 3 * plain
    for first in range(0, length, 3):
        rows = first, min(first + 1, length - 1), min(first + 2, length - 1)
        top = node * length
        weights = (top + rows[0]) * plain, (top + rows[1]) * plain, (top + rows[2]) * plain
        a, b, c = dot_products_with(centred, group, matrix, weights, plain)
        for index in range(_GROUP):
            store(mapped, index * length + rows[0], a[index])
            store(mapped, index * length + rows[1], b[index])
            store(mapped, index * length + rows[2], c[index])
    if unit:
        for first in range(0, _GROUP * length, length):
            energy = splat(UNIT_FLOOR)
            for index in range(first, first + length):
                energy = multiply_add(load(mapped, index), load(mapped, index), energy)
            gain = splat(1) / sqrt(energy)
            for index in range(first, first + length):
                store(mapped, index, load(mapped, index) * gain)


@kernel
def _gather(
    block: np.ndarray,
    step: int,
    nodes: np.ndarray,
    offsets: np.ndarray,
    wanted: np.ndarray,
    jets: np.ndarray,
) -> None:
    height, width, length, _ = block.shape
    pixels = block.reshape(height * width, length, LANES)
    for node in range(len(nodes)):
        for reference in range(len(offsets)):
            for column in range(len(wanted)):
                lane = np.uint64(wanted[column])
                x = nodes[node, 0] + offsets[reference, node, lane, 0]
                y = nodes[node, 1] + offsets[reference, node, lane, 1]
                pixel = np.uint64(_pixel(height, width, step, x, y))
                for m in range(length):
                    jets[reference, node, m, column] = pixels[pixel, m, lane]
