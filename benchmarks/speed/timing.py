"""Rows of the table, and the clocks behind them."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

from egm_studio import jobs

# A child starts with its parent's peak memory, so a small program stands in between.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Row:
    """`peer_seconds` is what `peer` took for the same work in this run."""

    work: str
    data: str
    seconds: float
    peer: str = ""
    peer_seconds: float = 0
    remark: str = ""

    def __str__(self) -> str:
        peer = ""
        if self.peer:
            ratio = self.peer_seconds / self.seconds
            peer = f"{ratio:.1f}x as fast as {self.peer} ({spelled(self.peer_seconds)})"
        beside = "; ".join(filter(None, (peer, self.remark)))
        return f"| {self.work} | {self.data} | {spelled(self.seconds)} | {beside} |"


def spelled(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def once(work: Callable[[], object], threads: int | None = None) -> float:
    with jobs.watching(jobs.Job(threads=threads) if threads else jobs.Job()):
        start = time.perf_counter()
        work()
        return time.perf_counter() - start


def best(work: Callable[[], object], repeats: int = 5, threads: int | None = None) -> float:
    """The least of several runs, so that neither compilation nor other programs count."""
    return min(once(work, threads) for _ in range(repeats))


def command(*arguments: object) -> tuple[float, str]:
    """The seconds and the peak memory of `egm-studio` with these arguments. Needs a Unix."""
    line = [
        sys.executable,
        "-c",
        _MEASURE,
        sys.executable,
        "-m",
        "egm_studio",
        *map(str, arguments),
    ]
    seconds, peak = map(float, subprocess.check_output(line).split())
    return seconds, f"peak {peak / (2**30 if sys.platform == 'darwin' else 2**20):.2f} GB"
