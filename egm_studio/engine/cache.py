"""Results kept by what they depend on, within a memory budget."""

import dataclasses
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np

Value = TypeVar("Value")
Item = TypeVar("Item")

_OVERHEAD = 200  # Roughly the bytes of a small Python object.


class Cache:
    """A thread-safe store that forgets the least recently used values beyond `budget` bytes."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._used = 0
        self._lock = threading.Lock()

    def find(self, key: Hashable) -> Any:
        """The value under `key`, or None."""
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def keep(self, key: Hashable, value: Value) -> Value:
        size = _bytes_of(value) + _OVERHEAD
        with self._lock:
            self._used += size - self._entries.pop(key, (None, 0))[1]
            self._entries[key] = value, size
            while self._used > self.budget:
                self._used -= self._entries.popitem(last=False)[1][1]
        return value

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        value = self.find(key)
        return self.keep(key, compute()) if value is None else value

    def get_many(
        self,
        items: Sequence[Item],
        key: Callable[[Item], Hashable],
        compute: Callable[[list[Item]], Sequence[Value]],
    ) -> list[Value]:
        """A value for each item; the missing ones are computed together in one call."""
        values = [self.find(key(item)) for item in items]
        if missing := [index for index, value in enumerate(values) if value is None]:
            for index, value in zip(missing, compute([items[i] for i in missing]), strict=True):
                values[index] = self.keep(key(items[index]), value)
        return values

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self._used = 0


def _bytes_of(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes + _OVERHEAD
    if isinstance(value, dict):
        value = list(value.values())
    elif dataclasses.is_dataclass(value):
        value = [getattr(value, field.name) for field in dataclasses.fields(value)]
    if isinstance(value, list | tuple):
        return sum(map(_bytes_of, value)) + _OVERHEAD
    return 32


# Jets are large and quick to make again, so they must not push out what was learned from them.
jet_cache = Cache(700 * 2**20)
result_cache = Cache(300 * 2**20)
WORKING_MEMORY = 250 * 2**20
"""Bytes that one step of a job may hold beside the caches."""
