"""Rows of the tables, and the clocks behind them."""

import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from egm_studio import jobs

CHECKOUT = Path(__file__).parents[2]
Value = TypeVar("Value")

# A child starts with its parent's peak memory, so a small program stands in between.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Peer(NamedTuple):
    name: str
    seconds: float


class Timing(NamedTuple):
    """`seconds` are shown as a share of what the `peer` took in this run. Text says why not."""

    seconds: float | tuple[float | str, ...]
    peer: Peer
    peak: str = ""
    remark: str = ""

    def __str__(self) -> str:
        times = self.seconds if isinstance(self.seconds, tuple) else (self.seconds,)
        peer = f"{self.peer.name} ({_spelled(self.peer.seconds)}){self.remark}"
        return " | ".join(filter(None, (*map(self._share, times), peer, self.peak)))

    def _share(self, seconds: float | str) -> str:
        if isinstance(seconds, str):
            return seconds
        return f"{float(f'{seconds / self.peer.seconds:.2g}'):g}"


class Row(NamedTuple):
    work: str
    outcome: Timing | str

    def __str__(self) -> str:
        return f"| {self.work} | {self.outcome} |"


class Bench(NamedTuple):
    """Folders (for this run alone, for the made-up `sets`, of any 0.1.0), and when time is up."""

    scratch: Path
    sets: Path
    before: Path | None
    due: float

    @property
    def seconds_left(self) -> float:
        return max(0, self.due - time.time())

    def row(self, work: str, measure: Callable[[], Timing], limit: float = 60) -> Row:
        return Row(work, self.attempt(measure, limit))

    def attempt(self, measure: Callable[[], Value], limit: float = 60) -> Value | str:
        """What `measure` returns within `limit` seconds, or else why it did not."""
        if (limit := min(limit, self.seconds_left)) < 1:
            return "out of time"
        job = jobs.Job(stop=threading.Event())
        alarm = threading.Timer(limit, job.stop.set)
        alarm.start()
        try:
            with jobs.watching(job):
                return measure()
        except jobs.Cancelled:
            return f"over {limit:.0f} s"
        except Exception as error:
            traceback.print_exc()
            return f"failed ({type(error).__name__})"
        finally:
            alarm.cancel()


def _spelled(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def once(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best(work: Callable[[], object], repeats: int = 5) -> float:
    """The least of several runs, so that neither compilation nor other programs count."""
    return min(once(work) for _ in range(repeats))


def python(*arguments: object, checkout: Path = CHECKOUT) -> bytes:
    """What Python prints with these arguments, on the code of `checkout`. It ends with the job."""
    line = [sys.executable, *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    with subprocess.Popen(
        line, cwd=checkout, env=environment, stdout=subprocess.PIPE, start_new_session=True
    ) as child:
        try:
            while True:
                jobs.checkpoint()
                with suppress(subprocess.TimeoutExpired):
                    printed: bytes = child.communicate(timeout=0.5)[0]
                    break
        except BaseException:
            os.killpg(child.pid, signal.SIGKILL)
            raise
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, line)
    return printed


def command(*arguments: object, repeats: int = 1, checkout: Path = CHECKOUT) -> tuple[float, str]:
    """The least seconds of `egm-studio` from start to exit, and its peak memory. Needs a Unix."""
    line = "-c", _MEASURE, sys.executable, "-m", "egm_studio", *arguments
    runs = (python(*line, checkout=checkout).split() for _ in range(repeats))
    seconds, peak = min((float(seconds), float(peak)) for seconds, peak in runs)
    return seconds, f"{peak / (2**30 if sys.platform == 'darwin' else 2**20):.2f} GB"
