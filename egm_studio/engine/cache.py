"""Results kept by the values that they depend on, within a memory budget."""

import dataclasses
import threading
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
from cachetools import LRUCache
from pydantic import BaseModel

from egm_studio.engine.samples import Sample, digest
from egm_studio.engine.settings import Stage

Value = TypeVar("Value")
Function = TypeVar("Function", bound=Callable[..., Any])

_OVERHEAD = 200  # Roughly the bytes of a small Python object.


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
        if _bytes_of(value) <= self._values.maxsize:
            with self._lock:
                self._values[key] = value
        return value

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        value = self.find(key)
        return self.keep(key, compute()) if value is None else value

    def clear(self) -> None:
        with self._lock:
            self._values.clear()


@dataclasses.dataclass(frozen=True)
class Caches:
    """Jets are large and quick to make again, so they must not push out what was `trained`."""

    jets: Cache = dataclasses.field(default_factory=lambda: Cache(700))
    trained: Cache = dataclasses.field(default_factory=lambda: Cache(300))


def key_of(*values: object) -> str:
    """A short name that changes whenever any of the values does."""
    return digest(map(_plain, values))


def cached(stage: Stage) -> Callable[[Function], Function]:
    """Keep the results of `function(gallery, *arguments)` in the gallery's caches.

    The key is made of the function, its arguments, and the gallery's settings up to `stage`.
    """

    def decorate(function: Function) -> Function:
        @wraps(function)
        def recall(gallery: Any, *arguments: object) -> Any:
            key = function, key_of(gallery, gallery.settings.key(stage), arguments)
            return gallery.caches.trained.get(key, lambda: function(gallery, *arguments))

        return cast(Function, recall)

    return decorate


def cached_each(
    stage: Stage,
) -> Callable[[Callable[..., Iterable[Value]]], Callable[..., list[Value]]]:
    """The same for `function(gallery, items, *arguments)`, which gives a value for each item.

    The missing ones are computed in one call, so that they share a pass over the images.
    """

    def decorate(function: Callable[..., Iterable[Value]]) -> Callable[..., list[Value]]:
        @wraps(function)
        def recall(gallery: Any, items: Sequence[object], *arguments: object) -> list[Value]:
            cache, shared = (
                gallery.caches.trained,
                (gallery, gallery.settings.key(stage), arguments),
            )
            call = key_of(shared)
            keys = [(function, call, key_of(item)) for item in items]
            values = [cache.find(key) for key in keys]
            if missing := [index for index, value in enumerate(values) if value is None]:
                found = function(gallery, [items[index] for index in missing], *arguments)
                for index, value in zip(missing, found, strict=True):
                    values[index] = cache.keep(keys[index], value)
            return values

        return recall

    return decorate


def _plain(value: Any) -> object:
    """Something whose `repr` tells the value from every other."""
    if value is None or isinstance(value, str | int | float | BaseModel):
        return value
    if isinstance(value, Sample):
        return value.key, value.person, value.origin
    if isinstance(value, list | tuple):
        return tuple(map(_plain, value))
    if isinstance(value, np.ndarray):
        return digest((value.shape, value.dtype), value.tobytes())
    return value.key if hasattr(value, "key") else _plain(_fields(value))


def _bytes_of(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes + _OVERHEAD
    if dataclasses.is_dataclass(value):
        value = _fields(value)
    if isinstance(value, list | tuple):
        return sum(map(_bytes_of, value)) + _OVERHEAD
    return 32


def _fields(value: Any) -> list[Any]:
    return [getattr(value, field.name) for field in dataclasses.fields(value)]
