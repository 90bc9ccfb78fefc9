"""Whole jobs from start to exit, compiled already: beside 0.1.0, and at the papers' size."""

import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.speed import lbph, sets
from benchmarks.speed.timing import CHECKOUT, Bench, Peer, Row, Timing, command, python

# With their repeats.
_ON_THE_SAMPLE = {"learn --person s1": 4, "evaluate": 2}
_M2VTS = "evaluate --protocol m2vts --method e-nmegm"  # All of Table I takes 0.1.0 minutes.


def rows(bench: Bench) -> Iterator[Row]:
    for line, repeats in _ON_THE_SAMPLE.items():
        yield bench.row(f"`{line}`", partial(_on_the_sample, bench, line, repeats), 120)
    yield bench.row("The window's first graph", partial(_window, bench))
    yield bench.row("Table I on 295 x 8", partial(_table_one, bench), 120)
    yield bench.row(f"`{_M2VTS}`", partial(_on_the_sample, bench, _M2VTS, 1), 240)


def _on_the_sample(bench: Bench, line: str, repeats: int) -> Timing:
    run = partial(command, *line.split(), repeats=repeats)
    seconds, peak = run()
    return Timing(seconds, _peer(bench, lambda before: run(checkout=before)[0]), peak)


def _window(bench: Bench) -> Timing:
    start = partial(_first_graph, scratch=bench.scratch)
    return Timing(start(CHECKOUT), _peer(bench, start))


def _table_one(bench: Bench) -> Timing:
    xm2vts = sets.xm2vts_sized(bench.sets)
    assert not json.loads(python("-m", "egm_studio", "inspect", xm2vts, "--json"))["skipped"]
    seconds, peak = command("evaluate", xm2vts)
    return Timing(seconds, lbph.comparisons(3), peak)


def _peer(bench: Bench, measure: Callable[[Path], float]) -> Peer:
    """0.1.0 where it can be timed, so that our own figure stands either way."""
    seconds = bench.before and bench.attempt(partial(measure, bench.before), 120)
    return Peer("0.1.0", seconds) if isinstance(seconds, float) else lbph.on_the_sample()


def _first_graph(checkout: Path, scratch: Path) -> float:
    def launch() -> float:
        facts = python("-m", "benchmarks.speed.event_loop", time.time(), scratch, checkout=checkout)
        return float(json.loads(facts)["graph"])

    return min(launch() for _ in range(3))
