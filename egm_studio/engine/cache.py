"""Results kept by the values that they depend on, within a memory budget."""

import dataclasses
import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache
from pydantic import BaseModel

from egm_studio.engine.samples import Sample, digest
from egm_studio.engine.settings import Stage

Item = TypeVar("Item")
Value = TypeVar("Value")
Computes = Callable[..., Value]

_OVERHEAD = 200  # Roughly the bytes of a small Python object.
_SCALARS, _SEQUENCES = (str, int, float, np.generic), (list, tuple)


class Cache:
    """A thread-safe store that forgets the least recently used values beyond `megabytes`."""

    def __init__(self, megabytes: int) -> None:
        self._values: LRUCache[Hashable, Any] = LRUCache(megabytes * 2**20, _bytes_of)
        self._lock = threading.Lock()

    def find(self, key: Hashable) -> Any:
        """The value under `key`, or None."""
        with self._lock:
            return self._values.get(key)

    def keep(self, key: Hashable, value: Value) -> Value:
        with self._lock, suppress(ValueError):  # It is larger than the whole budget.
            self._values[key] = value
        return value

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        value = self.find(key)
        return self.keep(key, compute()) if value is None else value

    def get_each(
        self, keys: Mapping[Item, Hashable], compute: Callable[[list[Item]], Iterable[Value]]
    ) -> list[Value]:
        """A value for each item of `keys`. Those that are missing are computed in one call."""
        values = {item: self.find(key) for item, key in keys.items()}
        if missing := [item for item, value in values.items() if value is None]:
            for item, value in zip(missing, compute(missing), strict=True):
                values[item] = self.keep(keys[item], value)
        return list(values.values())

    def clear(self) -> None:
        with self._lock:
            self._values.clear()


@dataclasses.dataclass(frozen=True)
class Caches:
    """Jets are large and quick to make again, so they must not push out what was `trained`."""

    jets: Cache = dataclasses.field(default_factory=lambda: Cache(700))
    trained: Cache = dataclasses.field(default_factory=lambda: Cache(300))
    matches: Cache = dataclasses.field(default_factory=lambda: Cache(200))
    layouts: deque[Sequence[Sample]] = dataclasses.field(default_factory=lambda: deque(maxlen=8))

    def clear(self) -> None:
        for store in (self.jets, self.trained, self.matches, self.layouts):
            store.clear()


def key_of(*values: object) -> str:
    """A short name that changes whenever any of the values does."""
    return digest(map(_plain, values))


def cached_each(stage: Stage) -> Callable[[Computes[Iterable[Value]]], Computes[list[Value]]]:
    """Keep what `function(gallery, items, *arguments)` gives for each item in the gallery's caches.

    The key is made of the function, the item, the arguments, and the settings up to `stage`.
    Missing items are computed in one call, so that they share a pass over the images.
    """

    def decorate(function: Computes[Iterable[Value]]) -> Computes[list[Value]]:
        @wraps(function)
        def recall(gallery: Any, items: Sequence[object], *arguments: object) -> list[Value]:
            shared = key_of(gallery, gallery.settings.key(stage), arguments)
            return gallery.caches.trained.get_each(
                {index: (function, shared, key_of(item)) for index, item in enumerate(items)},
                lambda missing: function(gallery, [items[index] for index in missing], *arguments),
            )

        return recall

    return decorate


def cached(stage: Stage) -> Callable[[Computes[Value]], Computes[Value]]:
    """The same for `function(gallery, *arguments)`, which gives one value."""

    def decorate(function: Computes[Value]) -> Computes[Value]:
        each = cached_each(stage)(lambda gallery, calls: [function(gallery, *calls[0])])
        return wraps(function)(lambda gallery, *arguments: each(gallery, [arguments])[0])

    return decorate


def _plain(value: Any) -> object:
    """Something whose `repr` tells the value from every other."""
    if value is None or isinstance(value, _SCALARS):
        return value
    if isinstance(value, Sample):
        return value.key, value.person, value.origin
    if isinstance(value, _SEQUENCES):
        return tuple(map(_plain, value))
    if isinstance(value, np.ndarray):
        return digest((value.shape, value.dtype.str), value.tobytes())
    if isinstance(value, BaseModel):  # Slow to ask, so asked last.
        return value.model_dump_json()
    return value.key if hasattr(value, "key") else _plain(_fields(value))


def _bytes_of(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes + _OVERHEAD
    if dataclasses.is_dataclass(value):
        value = _fields(value)
    if isinstance(value, _SEQUENCES):
        return sum(map(_bytes_of, value)) + _OVERHEAD
    return 32


def _fields(value: Any) -> list[Any]:
    return [getattr(value, name) for name in value.__dataclass_fields__]
