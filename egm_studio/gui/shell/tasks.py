"""The one way to run work off the GUI thread.

    runner.submit("learn", lambda: learn(person), self.show_graph, on_partial=self.add_step)

`work` must not touch Qt, and is stopped at its next `jobs.report` or `jobs.checkpoint`, or between
the items of a generator. Every callback and signal arrives on the GUI thread, from the event loop.
Close with `runner.shutdown()`, and end the program with `sys.exit(exit_promptly(app.exec()))`.
"""

import logging
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Generator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QObject, QSettings, QTimer, Signal

from egm_studio import jobs
from egm_studio.errors import InputError
from egm_studio.gui.shell.garbage import Collector

_log = logging.getLogger(__name__)

_POLL_MS = 8
_DELIVERY_SECONDS = 0.008  # For each task in each poll; the rest waits for the next.
_PROGRESS_SECONDS = 0.05
_BACKLOG = 1000  # Items that a generator may be ahead of the window.
_THREADS_PER_CHANNEL = 2  # One at work and one stopping; a dragged slider starts no more.
_JOIN_SECONDS = 0.5
# The GUI thread lets go of the GIL many times in a frame, and each time waits this long for a
# worker that runs pure Python, as imports and compilation do. Windows counts the wait in whole
# milliseconds, and would spin on less than one.
_SWITCH_SECONDS = 0.001 if sys.platform == "win32" else 0.0002
_THREAD_NAME = "egm-task"


@dataclass(eq=False)
class _Task:
    """A worker only writes to this and the GUI thread polls it, so no signal is ever in flight."""

    channel: str
    work: Callable[[], Any]
    on_result: Callable[[Any], object]
    on_partial: Callable[[Any], object] | None
    on_error: Callable[[str], object] | None
    stop: threading.Event = field(default_factory=threading.Event)
    items: deque[Any] = field(default_factory=deque)
    progress: tuple[str, int, int] | None = None
    started: bool = False
    finished: bool = False
    result: Any = None
    error: str | None = None

    def run(self) -> None:
        try:
            with jobs.watching(jobs.Job(self._note_progress, self.stop)):
                result = self.work()
                self.result = self._drain(result) if isinstance(result, Generator) else result
        except jobs.Cancelled:
            self.stop.set()
        except InputError as error:
            self.error = str(error)
        except BaseException as error:
            _log.exception("The task %r failed", self.channel)
            self.error = ": ".join([type(error).__name__, *str(error).strip().splitlines()[:1]])
        finally:
            self.finished = True

    def _note_progress(self, label: str, done: int, total: int) -> None:
        self.progress = label, done, total

    def _drain(self, generator: Generator) -> Any:
        with closing(generator):
            while True:
                while len(self.items) >= _BACKLOG and not self.stop.wait(_POLL_MS / 1000):
                    pass
                jobs.checkpoint()
                try:
                    item = next(generator)
                except StopIteration as end:
                    return end.value
                if self.on_partial:
                    self.items.append(item)


class TaskRunner(QObject):
    """Runs tasks on named channels: side by side across channels, the latest alone within one.

    Signals: `progress(label, done, total)`, with a total of 0 where it is unknown;
    `busy_changed(busy)`; `failed(message)`, for a task with no `on_error`; and
    `cancelled(channel)`, after `cancel` but not when a newer task takes over.
    """

    progress = Signal(str, int, int)
    busy_changed = Signal(bool)
    failed = Signal(str)
    cancelled = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        sys.setswitchinterval(_SWITCH_SECONDS)
        self._current: dict[str, _Task] = {}
        # A task is held until its thread has ended, so that its callbacks die on the GUI thread.
        self._threads: dict[_Task, threading.Thread] = {}
        self._spare: _Task | None = None
        self._busy = self._closed = False
        self._progress_due = 0.0
        self.collector = Collector(self)
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)

    def submit(
        self,
        channel: str,
        work: Callable[[], Any],
        on_result: Callable[[Any], object],
        on_partial: Callable[[Any], object] | None = None,
        on_error: Callable[[str], object] | None = None,
    ) -> None:
        """Run `work()` in place of the channel's last task, of which nothing more is delivered.

        If `work` returns a generator, `on_partial` gets each item in order, and `on_result` then
        gets its return value. `on_error` gets a one-line message.
        """
        if self._closed:
            return
        self._drop_spare()
        if outdated := self._current.pop(channel, None):
            outdated.stop.set()
        self._current[channel] = _Task(channel, work, on_result, on_partial, on_error)
        self._start_waiting()
        if not self._timer.isActive():
            self._timer.start()
        self._announce_busy()

    def when_idle(self, work: Callable[[], object]) -> None:
        """Fill caches by `work()`, unseen, once no task is left. `submit` or `cancel` ends it."""
        self._drop_spare()
        if not self._closed:
            self._spare = _Task("", work, lambda _: None, None, None)
            self._timer.start()

    def cancel(self, channel: str | None = None, sparing: Collection[str] = ()) -> None:
        """Stop the task on `channel`, or all but some. Nothing more of them is delivered."""
        self._drop_spare()
        names = [name for name in self._current if channel in (None, name) and name not in sparing]
        for name in names:
            self._current.pop(name).stop.set()
        for name in names:
            self.cancelled.emit(name)
        self._announce_busy()

    def is_busy(self, channel: str | None = None) -> bool:
        """Whether a result is still to come on `channel`, or on any."""
        return bool(self._current) if channel is None else channel in self._current

    def shutdown(self) -> None:
        """Cancel everything, refuse new tasks, and wait briefly for the workers."""
        self._closed = True
        self.cancel()
        self._timer.stop()
        deadline = time.monotonic() + _JOIN_SECONDS
        for thread in self._threads.values():
            thread.join(max(0, deadline - time.monotonic()))
        if not any(thread.is_alive() for thread in self._threads.values()):
            self.collector.stop()

    def _drop_spare(self) -> None:
        if self._spare:
            self._spare.stop.set()
        self._spare = None

    def _start_waiting(self) -> None:
        self._threads = {task: run for task, run in self._threads.items() if run.is_alive()}
        for task in filter(None, self._current.values() or [self._spare]):
            rivals = sum(other.channel == task.channel for other in self._threads)
            if not task.started and rivals < _THREADS_PER_CHANNEL:
                task.started = True
                self._threads[task] = threading.Thread(target=task.run, name=_THREAD_NAME)
                self._threads[task].start()

    def _poll(self) -> None:
        self._timer.start()  # A fresh timer also fires inside a dialog that a callback opens.
        try:
            for task in list(self._current.values()):
                self._deliver(task)
        finally:
            self._announce_busy()
        self._announce_progress()
        self._start_waiting()
        if not self._current and not self._threads:
            self._drop_spare()
            self._timer.stop()

    def _deliver(self, task: _Task) -> None:
        deadline = time.monotonic() + _DELIVERY_SECONDS
        while task.on_partial and task.items and self._current.get(task.channel) is task:
            task.on_partial(task.items.popleft())
            if time.monotonic() > deadline:
                return
        if not task.finished or task.items or self._current.get(task.channel) is not task:
            return
        del self._current[task.channel]
        if task.stop.is_set():
            self.cancelled.emit(task.channel)
        elif task.error is not None:
            (task.on_error or self.failed.emit)(task.error)
        else:
            task.on_result(task.result)

    def _announce_progress(self) -> None:
        if time.monotonic() >= self._progress_due:
            self._progress_due = time.monotonic() + _PROGRESS_SECONDS
            # The longest-running task speaks, so that two do not fight over one progress bar.
            if told := next(
                (task.progress for task in self._current.values() if task.progress), None
            ):
                self.progress.emit(*told)

    def _announce_busy(self) -> None:
        if self._busy != self.is_busy():
            self._busy = self.is_busy()
            self.busy_changed.emit(self._busy)


def exit_promptly(code: int) -> int:
    """Return `code`, or exit with it at once if a worker cannot stop, as in a compilation.

    Anything that must be written before the end has to be written before this call.
    """
    if any(thread.name == _THREAD_NAME for thread in threading.enumerate()):
        QSettings().sync()
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        os._exit(code)  # A normal exit would wait for it, or unload LLVM from under it.
    return code
