"""Whole jobs from start to exit, compiled already: beside 0.1.0, and at the papers' size."""

import json
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed import lbph, sets
from benchmarks.speed.timing import CHECKOUT, Bench, Peer, Row, command, python

# With their repeats. All of Table I under M2VTS would keep 0.1.0 busy for minutes.
_ON_THE_SAMPLE = {
    "learn --person s1": 5,
    "evaluate": 3,
    "evaluate --protocol m2vts --method e-nmegm": 1,
}


def rows(bench: Bench) -> Iterator[Row]:
    def peer(seconds: float | None) -> Peer:
        return Peer("0.1.0", seconds) if seconds else lbph.on_the_sample()

    before = bench.before
    for line, repeats in _ON_THE_SAMPLE.items():
        seconds, peak = command(*line.split(), repeats=repeats)
        old = before and command(*line.split(), repeats=repeats, checkout=before)[0]
        yield Row(f"`{line}`", seconds, peer(old), peak)
    old = before and _first_graph(before, bench.scratch)
    yield Row("The window's first graph", _first_graph(CHECKOUT, bench.scratch), peer(old))

    xm2vts = sets.xm2vts_sized(bench.sets)
    assert not json.loads(python("-m", "egm_studio", "inspect", xm2vts, "--json"))["skipped"]
    seconds, peak = command("evaluate", xm2vts)
    yield Row("Table I on 295 x 8", seconds, lbph.comparisons(3), peak)


def _first_graph(checkout: Path, scratch: Path) -> float:
    def launch() -> float:
        facts = python("-m", "benchmarks.speed.event_loop", time.time(), scratch, checkout=checkout)
        return float(json.loads(facts)["graph"])

    return min(launch() for _ in range(4))
