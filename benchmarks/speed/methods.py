"""Evaluating the sample with each preset, from loaded faces and empty caches."""

from collections.abc import Iterator
from functools import partial

import egm_studio as egm
from benchmarks.speed import lbph
from benchmarks.speed.timing import Bench, Row, Timing, best


def rows(bench: Bench) -> Iterator[Row]:
    study = egm.open_study()

    def evaluate(preset: str) -> None:
        study.results.clear()
        study.result(preset)

    def timed(preset: str) -> Timing:
        return Timing(best(partial(evaluate, preset), 3), lbph.on_the_sample())

    for preset in egm.PRESETS:
        yield bench.row(f"`{preset}`", partial(timed, preset))
