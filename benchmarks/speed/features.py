"""The slow features by each route, on the sample and on ten times as many people.

Python and the window have the faces loaded; a command has not.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import egm_studio as egm
from benchmarks.speed import lbph, sets
from benchmarks.speed.driver import Driver
from benchmarks.speed.timing import Bench, Peer, Row, Timing, command, once
from egm_studio.analysis.mislabels import check_names
from egm_studio.bundled import SAMPLE

_IDLE_VIEW = "Classroom"  # It computes nothing.


class Feature(NamedTuple):
    """In the window it is `view`, and `then` is done there. One that `follows` keeps the study."""

    name: str
    python: Callable[[egm.Study], object]
    command: str
    view: str
    then: Callable[[Any], object] = lambda view: None
    follows: bool = False


# The quick ones first, in case time runs out.
FEATURES = (
    Feature("Naming check", lambda study: check_names(study.faces.values()), "inspect", "Photos"),
    Feature(
        "Node statistics", lambda study: egm.where_nodes_land(study).to_json(),
        "nodes", "Where nodes land",
    ),
    Feature(
        "Identification", lambda study: study.identification(),
        "evaluate --identification", "Evaluate", lambda view: view.show_plot("CMC"),
    ),
    Feature(
        "Diagnosis", lambda study: (study.diagnose().verdict, *study.diagnose().people()),
        "diagnose", "Diagnose", lambda view: view.show_page("stresses"),
    ),
    Feature(
        "Remedies", lambda study: list(study.diagnose().remedies()),
        "diagnose --remedies", "Diagnose", lambda view: view.try_remedies(), follows=True,
    ),
)  # fmt: skip


def rows(bench: Bench) -> Iterator[Row]:
    bench.attempt(partial(command, "learn", "--person", "s1"))  # Compiles, and writes the bytecode.
    with Driver(bench.scratch) as driver:
        yield from _rows_of(bench, driver, "the sample", SAMPLE, lbph.on_the_sample())
        # LBPH compares each of 4,000 images with the 900 that train.
        large, peer = sets.plain(bench.sets, 400, 10), lbph.comparisons(3.6)
        yield from _rows_of(bench, driver, "400 x 10", large, peer)


def _rows_of(bench: Bench, driver: Driver, data: str, folder: Path, peer: Peer) -> Iterator[Row]:
    driver.turn_to(_IDLE_VIEW)
    driver.open(folder)
    for feature in FEATURES:
        if not feature.follows:
            study = _afresh(driver)
            driver.window.state.select(view=_IDLE_VIEW)
            driver.window.state.begin(_afresh(driver))
            bench.attempt(driver.settle)
        in_python = bench.attempt(partial(once, partial(feature.python, study)))
        if isinstance(in_python, str):  # The other routes do the same work, and more.
            yield Row(f"{feature.name}, {data}", Timing((in_python, "not run", "not run"), peer))
            continue
        in_window = bench.attempt(partial(once, partial(_use, driver, feature)))
        driver.runner.cancel()
        method = () if feature.command == "inspect" else ("--method", "e-nmegm")
        ran = bench.attempt(partial(command, *feature.command.split(), folder, *method))
        as_command, peak = (ran, "") if isinstance(ran, str) else ran
        yield Row(f"{feature.name}, {data}", Timing((in_python, as_command, in_window), peer, peak))


def _afresh(driver: Driver) -> egm.Study:
    return egm.Study(driver.study.data).with_runs("e-nmegm")


def _use(driver: Driver, feature: Feature) -> None:
    feature.then(driver.turn_to(feature.view))
    driver.settle()
