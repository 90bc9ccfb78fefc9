"""Running many clients' work over many images, one block of jets at a time."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from egm_studio.engine._blocks.lanes import LANES
from egm_studio.engine._blocks.store import block_of, laid_out
from egm_studio.engine.cache import Caches
from egm_studio.engine.samples import Sample
from egm_studio.engine.settings import Settings
from egm_studio.jobs import checkpoint, parallel_map

Item = TypeVar("Item")
Result = TypeVar("Result")
Index = slice | np.ndarray

# Bytes of jets. A longer pass would push out its own beginning. Other images are seldom read twice,
# and fresh memory is as slow as making jets.
_KEPT_OF_TRAINING, _KEPT_OF_OTHERS = 500 * 2**20, 55 * 2**20

_TASKS_AT_ONCE = 64

WORKING_MEMORY = 250 * 2**20
"""Bytes that one step of a job may hold beside the caches."""


@dataclass(frozen=True, eq=False)
class Task:
    """`work(block)` returns an array whose last axis is the lanes.

    `columns` are the rising indices of the samples that it is wanted for, at least one.
    """

    work: Callable[[np.ndarray], np.ndarray]
    columns: np.ndarray

    def on(self, block: np.ndarray, lanes: Index) -> np.ndarray:
        checkpoint()
        return self.work(block)[..., lanes]


class Want(NamedTuple):
    """Of the samples that task `number` wants, a block has those at `columns`, in these `lanes`."""

    number: int
    columns: Index
    lanes: Index


Work = Callable[[np.ndarray, list[Want]], Result]


@dataclass(frozen=True, eq=False)
class Pass:
    """Each block of `samples` is made once and only if needed, so memory does not grow with them.

    In each method, `columns` holds what `Task.columns` does, for each task.
    """

    samples: Sequence[Sample]
    settings: Settings
    label: str
    caches: Caches
    is_training: bool

    def visits(self, work: Work[Result], columns: Sequence[np.ndarray]) -> Iterator[Result]:
        """What `work` gives for each block that is wanted, in the blocks' order."""
        layout, positions = laid_out(self.samples, self.caches)
        settings, wants = self.settings, _by_block(positions, columns)
        step = settings.gabor_step if settings.applies("gabor_step") else 1
        joined_bytes = layout[0].pixels.size * settings.jet_length * LANES * 4 // step**2
        block_bytes = joined_bytes // len(settings.corners)
        is_brief = len(wants) * block_bytes <= _KEPT_OF_OTHERS

        def visit(index: int) -> Result:
            samples = layout[index * LANES : (index + 1) * LANES]
            keep = is_brief or (self.is_training and index * block_bytes < _KEPT_OF_TRAINING)
            return work(block_of(samples, settings, self.caches, keep), wants[index])

        most_at_once = max(2, 2 * WORKING_MEMORY // joined_bytes)
        return parallel_map(visit, sorted(wants), self.label, most_at_once)

    def collect(
        self, work: Work[Iterable[np.ndarray]], columns: Sequence[np.ndarray]
    ) -> list[np.ndarray]:
        """Each task's results, with its columns as the last axis. `work` gives the wanted lanes."""
        results: dict[int, np.ndarray] = {}

        def fill(block: np.ndarray, wants: list[Want]) -> None:
            for (number, found, _), part in zip(wants, work(block, wants), strict=True):
                if number not in results:
                    shape = *part.shape[:-1], len(columns[number])
                    results.setdefault(number, np.empty(shape, part.dtype))
                results[number][..., found] = part

        for _ in self.visits(fill, columns) if columns else ():
            pass
        return [results[number] for number in range(len(columns))]

    def together(
        self,
        work: Callable[[list[Item], np.ndarray], Sequence[np.ndarray]],
        items: Sequence[Item],
        columns: Sequence[np.ndarray],
    ) -> list[np.ndarray]:
        """The same where `work(items, block)` serves all the items that want a block at once."""

        def parts(block: np.ndarray, wants: list[Want]) -> Iterator[np.ndarray]:
            found = work([items[want.number] for want in wants], block)
            return (part[..., want.lanes] for part, want in zip(found, wants, strict=True))

        return self.collect(parts, columns)


def _by_block(positions: np.ndarray, columns: Sequence[np.ndarray]) -> dict[int, list[Want]]:
    """What the tasks want of each block, given where in the blocks each sample lies."""
    wants = defaultdict(list)
    for first in range(0, len(columns), _TASKS_AT_ONCE):
        some = columns[first : first + _TASKS_AT_ONCE]
        numbers = np.repeat(first + np.arange(len(some)), list(map(len, some)))
        found = np.concatenate([np.arange(len(wanted)) for wanted in some])
        blocks, lanes = np.divmod(positions[np.concatenate(some)], LANES)
        pairs = numbers * (blocks.max() + 1) + blocks
        order = np.argsort(pairs, kind="stable")
        starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
        cuts = _cut(found[order], starts), _cut(lanes[order], starts)
        each = map(Want, numbers[order[starts]].tolist(), *cuts)
        for block, want in zip(blocks[order[starts]].tolist(), each, strict=True):
            wants[block].append(want)
    return wants


def _cut(numbers: np.ndarray, firsts: np.ndarray) -> list[Index]:
    """The runs that begin at `firsts`, as slices if they count up, which copy far faster."""
    ends = np.append(firsts[1:], len(numbers))
    leaps = np.cumsum(np.diff(numbers, prepend=0) != 1)
    runs = np.array([firsts, ends, numbers[firsts], leaps[ends - 1] - leaps[firsts]]).tolist()
    return [
        numbers[first:end] if leap else slice(start, start + end - first)
        for first, end, start, leap in zip(*runs, strict=True)
    ]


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


def in_groups(
    items: Sequence[Item],
    kind: Callable[[Item], Hashable],
    work: Callable[[list[Item]], Iterable[Result]],
) -> list[Result]:
    """A result for each item, where `work` takes items of one `kind` only."""
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for number, item in enumerate(items):
        groups[kind(item)].append(number)
    results: dict[int, Result] = {}
    for numbers in groups.values():
        results.update(zip(numbers, work([items[number] for number in numbers]), strict=True))
    return [results[number] for number in range(len(items))]
