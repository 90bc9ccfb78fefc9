"""Progress, cancellation and the thread pool for long computations.

Long code calls `report` and `checkpoint`; whoever started it listens through `watching`.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ContextDecorator, ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

COMPILING = "Compiling the engine (first run only)"


class Cancelled(Exception):
    """The job was asked to stop."""


@dataclass(frozen=True)
class Job:
    """`on_progress(label, done, total)` hears of progress, with a total of 0 where it is unknown.

    Setting `stop` cancels the job. `threads` is the most that work at once.
    """

    on_progress: Callable[[str, int, int], None] = lambda label, done, total: None
    stop: threading.Event = field(default_factory=threading.Event)
    threads: int = os.cpu_count() or 1


_job: ContextVar[Job] = ContextVar("job", default=Job())  # noqa: B039
_in_pool: ContextVar[bool] = ContextVar("in_pool", default=False)


@contextmanager
def watching(job: Job) -> Iterator[None]:
    """Run the enclosed code as `job`."""
    token = _job.set(job)
    try:
        yield
    finally:
        _job.reset(token)


def current_job() -> Job:
    return _job.get()


def checkpoint() -> None:
    """Raise `Cancelled` if the current job was asked to stop."""
    if _job.get().stop.is_set():
        raise Cancelled


def report(label: str, done: int = 0, total: int = 0) -> None:
    """Tell the listener how far the job is. Also a checkpoint."""
    checkpoint()
    if not _in_pool.get():
        _job.get().on_progress(label, done, total)


def announce(label: str) -> None:
    """Tell the listener of a wait of unknown length, from any of the job's threads."""
    _job.get().on_progress(label, 0, 0)


class _SerialBlas(ContextDecorator):
    """Holds BLAS to one thread while anyone is inside, and then restores the caller's choice.

    Its threads would fight the pool's, and its rounding depends on their number.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inside = 0
        self._limit = ExitStack()
        # threadpoolctl heeds only the thread that set a limit, until that thread lifts it.
        self._keeper = ThreadPoolExecutor(1, "egm_blas")

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._keeper.submit(self._set_limit).result()
            self._inside += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._keeper.submit(self._limit.close).result()

    @cached_property
    def _libraries(self) -> ThreadpoolController:
        return ThreadpoolController()

    def _set_limit(self) -> None:
        self._limit.enter_context(self._libraries.limit(limits=1, user_api="blas"))


serial_blas = _SerialBlas()


def parallel_map(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    label: str,
    most_at_once: int | None = None,
) -> Iterator[Result]:
    """Yield `work(item)` in order, computed on all cores with only a few results held at a time.

    `work` gains only if it releases the GIL, as NumPy, Pillow and `nogil` kernels do.
    """

    def run(item: Item) -> Result:
        checkpoint()
        return work(item)

    def run_in_pool(item: Item) -> Result:
        _in_pool.set(True)
        return run(item)

    if _in_pool.get():  # The cores are in use already.
        yield from map(run, items)
        return
    threads = max(1, min(_job.get().threads, most_at_once or len(items)))
    pending: deque[Future[Result]] = deque()
    # No more threads than run at once: one that is woken may wait long for a core of its own.
    with serial_blas, ThreadPoolExecutor(threads, "egm") as pool:
        try:
            for done in range(len(items)):
                report(label, done, len(items))
                for item in items[done + len(pending) : done + 2 * threads]:
                    pending.append(pool.submit(copy_context().run, run_in_pool, item))
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
