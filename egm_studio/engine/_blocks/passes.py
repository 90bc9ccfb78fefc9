"""Running many clients' work over many images, one block of jets at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeVar

import numpy as np

from egm_studio.engine._blocks.lanes import EVERY_LANE, LANES
from egm_studio.engine._blocks.store import block_of, laid_out
from egm_studio.engine.cache import Cache, Caches
from egm_studio.engine.samples import Sample
from egm_studio.engine.settings import Settings
from egm_studio.jobs import checkpoint, parallel_map

Item = TypeVar("Item")
Index = slice | np.ndarray

WORKING_MEMORY = 250 * 2**20
"""Bytes that one step of a job may hold beside the caches."""


@dataclass(frozen=True, eq=False)
class Task:
    """`work(block)` returns an array whose last axis is the lanes.

    `columns` are the rising indices of the samples that it is wanted for, at least one.
    Work that `picks_lanes` is `work(block, lanes)`, and gives only those.
    """

    work: Callable[..., np.ndarray]
    columns: np.ndarray
    picks_lanes: bool = False

    def on(self, block: np.ndarray, lanes: Index) -> np.ndarray:
        if self.picks_lanes:
            return self.work(block, EVERY_LANE[lanes])
        return self.work(block)[..., lanes]


def run_tasks(
    samples: Sequence[Sample],
    settings: Settings,
    tasks: Sequence[Task],
    label: str,
    caches: Caches,
    kept_bytes: int,
) -> list[np.ndarray]:
    """Each task's results, with its columns as the last axis.

    Each block is made once and only if needed, so memory does not grow with the samples.
    Only the first `kept_bytes` of them are cached: a long pass would push out its own beginning.
    """
    if not tasks:
        return []
    layout, positions = laid_out(samples, caches)
    visits: dict[int, list[tuple[int, Index, Index]]] = defaultdict(list)
    for number, task in enumerate(tasks):
        for index, columns, lanes in _by_block(positions[task.columns]):
            visits[index].append((number, columns, lanes))
    results: dict[int, np.ndarray] = {}
    forgetful = replace(caches, jets=Cache(0))

    def visit(index: int) -> None:
        store = caches if index * block_bytes < kept_bytes else forgetful
        block = block_of(layout[index * LANES : (index + 1) * LANES], settings, store)
        for number, columns, lanes in visits[index]:
            checkpoint()
            task = tasks[number]
            part = task.on(block, lanes)
            if number not in results:
                results.setdefault(
                    number, np.empty((*part.shape[:-1], len(task.columns)), part.dtype)
                )
            results[number][..., columns] = part

    step = settings.gabor_step if settings.applies("gabor_step") else 1
    joined_bytes = samples[0].pixels.size * settings.jet_length * LANES * 4 // step**2
    block_bytes = joined_bytes // len(settings.corners)
    most_at_once = max(2, 2 * WORKING_MEMORY // joined_bytes)
    for _ in parallel_map(visit, sorted(visits), label, most_at_once):
        pass
    return [results[number] for number in range(len(tasks))]


def _by_block(positions: np.ndarray) -> Iterator[tuple[int, Index, Index]]:
    """Each block that `positions` lie in, which of them do, and their lanes."""
    order = np.argsort(positions, kind="stable")
    blocks, lanes = np.divmod(positions[order], LANES)
    bounds = [0, *(np.flatnonzero(blocks[1:] != blocks[:-1]) + 1).tolist(), len(order)]
    columns, lanes = order.tolist(), lanes.tolist()
    for first, last in pairwise(bounds):
        yield int(blocks[first]), _index(columns[first:last]), _index(lanes[first:last])


def _index(numbers: list[int]) -> Index:
    """A slice if they count up, which copies far faster."""
    first, end = numbers[0], numbers[0] + len(numbers)
    return slice(first, end) if numbers == list(range(first, end)) else np.array(numbers)


def batches(items: Sequence[Item], bytes_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Runs of items that fit the working memory together; an item alone if it does not."""
    batch: list[Item] = []
    used = 0
    for item in items:
        if batch and used + bytes_of(item) > WORKING_MEMORY:
            yield batch
            batch, used = [], 0
        batch.append(item)
        used += bytes_of(item)
    if batch:
        yield batch
