"""Whole runs of the command line, from files to table, at the papers' sizes."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed import sets
from benchmarks.speed.kernels import lbph_comparison
from benchmarks.speed.timing import Row, command
from egm_studio.bundled import SAMPLE


def rows(folder: Path) -> Iterator[Row]:
    def run(work: str, data: str, *arguments: object) -> Row:
        seconds, memory = command(*arguments)
        return Row(work, data, seconds, remark=memory)

    command("evaluate", SAMPLE)  # Compiles, if this is the first run.
    yield run("`inspect`", "sample", "inspect", "--json")
    yield run("`learn`", "sample", "learn", "--person", "s1")
    yield run("`evaluate`: Table I", "sample", "evaluate")
    xm2vts = sets.xm2vts_sized(folder)
    seconds, memory = command("evaluate", xm2vts)
    budget = 3e6 * lbph_comparison()
    yield Row(
        "`evaluate`: Table I", "295 x 8", seconds, "3 million LBPH comparisons", budget, memory
    )
    yield run("`evaluate`: Table I", "400 x 10", "evaluate", sets.plain(folder, 400, 10))
    yield run("`evaluate`: `robust`", "295 x 8", "evaluate", xm2vts, "--method", "robust")
