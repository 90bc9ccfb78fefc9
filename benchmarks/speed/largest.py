"""A FERET-sized run and the paper's own geometry, which take minutes."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed import sets
from benchmarks.speed.timing import Row, command


def rows(folder: Path) -> Iterator[Row]:
    feret = "--protocol", "feret", "--method", "e-nmegm-pca"
    seconds, memory = command("evaluate", sets.plain(folder, 994, 2), *feret)
    yield Row("`evaluate`: `e-nmegm-pca`, four FERET halvings", "994 x 2", seconds, remark=memory)
    paper = "--set", "geometry=paper", "--method", "e-nmegm-fd"
    seconds, memory = command("evaluate", sets.xm2vts_sized(folder), *paper)
    yield Row("`evaluate`: `e-nmegm-fd`, paper geometry", "295 x 8", seconds, remark=memory)
