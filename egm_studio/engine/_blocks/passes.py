"""Running many clients' work over many images, one block of jets at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from egm_studio.engine._blocks.lanes import LANES
from egm_studio.engine.cache import Cache
from egm_studio.engine.jets.compute import jet_block
from egm_studio.engine.samples import Sample
from egm_studio.engine.settings import Settings, Stage
from egm_studio.jobs import checkpoint, parallel_map

Item = TypeVar("Item")

WORKING_MEMORY = 250 * 2**20
"""Bytes that one step of a job may hold beside the caches."""


@dataclass(frozen=True, eq=False)
class Task:
    """`work(block)` returns an array whose last axis is the lanes.

    `columns` are the rising indices of the samples that it is wanted for, at least one.
    """

    work: Callable[[np.ndarray], np.ndarray]
    columns: np.ndarray


def block_of(samples: Sequence[Sample], settings: Settings, cache: Cache) -> np.ndarray:
    """The jets of up to 16 samples, cached."""
    key = tuple(sample.key for sample in samples), settings.key(Stage.JETS)
    return cache.get(key, lambda: jet_block([sample.image for sample in samples], settings))


def run_tasks(
    samples: Sequence[Sample], settings: Settings, tasks: Sequence[Task], label: str, cache: Cache
) -> list[np.ndarray]:
    """Each task's results, with its columns as the last axis.

    Each block is made once and only if needed, so memory does not grow with the samples.
    """
    visits: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
    for number, task in enumerate(tasks):
        bounds = np.searchsorted(task.columns, np.arange(0, len(samples) + LANES, LANES)).tolist()
        for index in range(len(bounds) - 1):
            if bounds[index] < bounds[index + 1]:
                visits[index].append((number, bounds[index], bounds[index + 1]))
    results: dict[int, np.ndarray] = {}

    def visit(index: int) -> None:
        block = block_of(samples[index * LANES : (index + 1) * LANES], settings, cache)
        for number, first, last in visits[index]:
            checkpoint()
            task = tasks[number]
            part = task.work(block)
            if number not in results:
                results.setdefault(
                    number, np.empty((*part.shape[:-1], len(task.columns)), part.dtype)
                )
            wanted = slice(None) if last - first == LANES else task.columns[first:last] % LANES
            results[number][..., first:last] = part[..., wanted]

    block_bytes = samples[0].pixels.size * settings.jet_length * LANES * 4 if tasks else 1
    most_at_once = max(2, 2 * WORKING_MEMORY // block_bytes)
    for _ in parallel_map(visit, sorted(visits), label, most_at_once):
        pass
    return [results[number] for number in range(len(tasks))]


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
