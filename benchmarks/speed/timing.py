"""Rows of the tables, and the clocks behind them."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from egm_studio import jobs

CHECKOUT = Path(__file__).parents[2]

# A child starts with its parent's peak memory, so a small program stands in between.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Bench(NamedTuple):
    """Folders: for this run alone, for the made-up `sets`, and any checkout of 0.1.0."""

    scratch: Path
    sets: Path
    before: Path | None


class Peer(NamedTuple):
    name: str
    seconds: float


@dataclass(frozen=True)
class Row:
    """`seconds` are shown as a share of what the `peer` took in this run."""

    work: str
    seconds: float | tuple[float, ...]
    peer: Peer
    peak: str = ""

    def __str__(self) -> str:
        times = self.seconds if isinstance(self.seconds, tuple) else (self.seconds,)
        shares = (f"{float(f'{seconds / self.peer.seconds:.2g}'):g}" for seconds in times)
        peer = f"{self.peer.name} ({_spelled(self.peer.seconds)})"
        return f"| {' | '.join(filter(None, (self.work, *shares, peer, self.peak)))} |"


def _spelled(seconds: float) -> str:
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


def python(*arguments: object, checkout: Path = CHECKOUT) -> bytes:
    """What Python prints with these arguments, on the code of `checkout`."""
    line, environment = [sys.executable, *map(str, arguments)], {"PYTHONPATH": str(checkout)}
    return subprocess.check_output(line, cwd=checkout, env=os.environ | environment)


def command(*arguments: object, repeats: int = 1, checkout: Path = CHECKOUT) -> tuple[float, str]:
    """The least seconds of `egm-studio` from start to exit, and its peak memory. Needs a Unix."""
    line = "-c", _MEASURE, sys.executable, "-m", "egm_studio", *arguments
    runs = (python(*line, checkout=checkout).split() for _ in range(repeats))
    seconds, peak = min((float(seconds), float(peak)) for seconds, peak in runs)
    return seconds, f"{peak / (2**30 if sys.platform == 'darwin' else 2**20):.2f} GB"
