"""The slow features by each route, on the sample and on ten times as many people.

Python and the window have the faces loaded; a command has not.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import egm_studio as egm
from benchmarks.speed import lbph, sets
from benchmarks.speed.driver import Driver
from benchmarks.speed.timing import Bench, Row, command, once
from egm_studio.analysis.mislabels import check_names
from egm_studio.bundled import SAMPLE


class Feature(NamedTuple):
    """In the window it is `view`, and `then` is done there. One that `follows` keeps the study."""

    name: str
    python: Callable[[egm.Study], object]
    command: str
    view: str
    then: Callable[[Any], object] = lambda view: None
    follows: bool = False


FEATURES = (
    Feature(
        "Diagnosis", lambda study: (study.diagnose().verdict, *study.diagnose().people()),
        "diagnose", "Diagnose", lambda view: view.show_page("stresses"),
    ),
    Feature(
        "Remedies", lambda study: list(study.diagnose().remedies()),
        "diagnose --remedies", "Diagnose", lambda view: view.try_remedies(), follows=True,
    ),
    Feature(
        "Identification", lambda study: study.identification(),
        "evaluate --identification", "Evaluate", lambda view: view.show_plot("CMC"),
    ),
    Feature(
        "Node statistics", lambda study: egm.where_nodes_land(study).to_json(),
        "nodes", "Where nodes land",
    ),
    Feature("Naming check", lambda study: check_names(study.faces.values()), "inspect", "Photos"),
)  # fmt: skip


def rows(bench: Bench) -> Iterator[Row]:
    command("evaluate")  # Compiles, and writes the bytecode.
    # LBPH compares each of 4,000 images with the 900 that train.
    large = "400 x 10", sets.plain(bench.sets, 400, 10), lbph.comparisons(3.6)
    with Driver(bench.scratch) as driver:
        for data, folder, peer in ("the sample", SAMPLE, lbph.on_the_sample()), large:
            driver.open(folder)
            for feature in FEATURES:
                if not feature.follows:
                    study = _afresh(driver)
                    driver.turn_to("Classroom")  # It computes nothing.
                    driver.window.state.begin(_afresh(driver))
                    driver.settle()
                in_python = once(partial(feature.python, study))
                in_window = once(partial(_use, driver, feature))
                method = () if feature.command == "inspect" else ("--method", "e-nmegm")
                as_command, peak = command(*feature.command.split(), folder, *method)
                yield Row(f"{feature.name}, {data}", (in_python, as_command, in_window), peer, peak)


def _afresh(driver: Driver) -> egm.Study:
    return egm.Study(driver.study.data).with_runs("e-nmegm")


def _use(driver: Driver, feature: Feature) -> None:
    feature.then(driver.turn_to(feature.view))
    driver.settle()
