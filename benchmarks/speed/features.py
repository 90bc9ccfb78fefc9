"""Each feature through the Python API, on the sample and on larger sets."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import cv2
import numpy as np

import egm_studio as egm
from benchmarks.speed import sets
from benchmarks.speed.timing import Row, best, once
from egm_studio.analysis.power_maps import face_map
from egm_studio.evaluation.protocols.registry import make_splits
from egm_studio.evaluation.uncertainty import eer_interval
from egm_studio.export.material import Material
from egm_studio.export.registry import files_of, make
from egm_studio.study.data_set import DataSet, Source


def rows(folder: Path) -> Iterator[Row]:
    yield from _eye_finding(sets.uncropped(folder))
    yield from _methods(egm.open_study())
    sources = {
        "sample": Source(),
        "295 x 8": Source((sets.xm2vts_sized(folder),)),
        "400 x 10": Source((sets.plain(folder, 400, 10),)),
    }
    for name, source in sources.items():
        yield Row("Loading", name, best(lambda source=source: DataSet.open(source).faces(), 2))
        study = egm.Study(DataSet.open(source)).with_runs("e-nmegm").marked_tested()
        yield from _learning(study, name)
        yield from _keeping(study, name)
    yield from _exports(egm.open_study().marked_tested())


def _cold(study: egm.Study, work) -> float:
    """The better of two runs with empty caches, the faces being loaded."""

    def run() -> None:
        study.results.clear()
        work()

    return best(run, 2)


def _eye_finding(folder: Path) -> Iterator[Row]:
    def load() -> int:
        return len(DataSet.open(Source((folder,))).faces())

    count = load()
    with TemporaryDirectory() as cache, patch.dict(os.environ, EGM_STUDIO_CACHE=cache):
        first, again = once(load, 1), once(load, 1)
    yield Row("Reading a photo and finding its eyes, one core", "640x480", first / count)
    yield Row("The same with the eyes cached", "640x480", again / count)


def _methods(study: egm.Study) -> Iterator[Row]:
    """Training, and scoring the evaluation and test sets."""
    peer = best(partial(_lbph, study), 2)
    for name in egm.PRESETS:
        seconds = _cold(study, partial(study.result, name))
        yield Row(f"Evaluating `{name}`", "sample", seconds, "OpenCV's LBPH", peer)
    for protocol in ("xm2vts-2", "feret", "m2vts"):
        other = study.but(protocol=protocol)
        folds = len(make_splits([face.photo for face in study.faces.values()], protocol))
        study.results.clear()
        seconds = once(partial(other.result, "nmegm"))
        yield Row(
            f"Evaluating `nmegm` under `{protocol}`", "sample", seconds, remark=f"folds: {folds}"
        )


def _lbph(study: egm.Study) -> None:
    """Every image against every training image, which gives LBPH the same claims and thresholds."""
    training = [study.faces[photo.path].pixels for photo in study.split.probes("train")]
    recogniser = cv2.face.LBPHFaceRecognizer.create()
    recogniser.train(training, np.arange(len(training)))
    for face in study.faces.values():
        recogniser.predict(face.pixels)


def _learning(study: egm.Study, data: str) -> Iterator[Row]:
    first, second, *_ = study.split.clients
    yield Row("A first graph, with its jets", data, _cold(study, partial(study.learn, first)))
    yield Row("Another person's graph", data, once(partial(study.learn, second)))
    masked = study.edited(study.edits.with_mask("hair"))
    yield Row("Relearning under a mask", data, once(partial(masked.learn, second)))
    draw = partial(face_map, study, study.learn(second))
    yield Row("Power maps per pixel", data, once(partial(draw, "ratio", per_pixel=True)))
    yield Row("Stability map", data, once(partial(draw, "stability")))


def _keeping(study: egm.Study, data: str) -> Iterator[Row]:
    result = study.result()
    yield Row("An EER's confidence interval", data, once(partial(eer_interval, result, "test")))
    with TemporaryDirectory() as folder:
        file = Path(folder, "study.egm")
        yield Row("Saving a study", data, best(partial(egm.save_study, study, file), 2))
        yield Row("Reopening it", data, best(lambda: egm.open_study(file).result(), 2))


def _exports(study: egm.Study) -> Iterator[Row]:
    """With the results ready."""

    def export(what: str, kind: str) -> None:
        material = Material(study, study.split.clients[0], formats=(kind,))
        make(material, files_of(material, [what]))

    for what, kind, title in (
        *(("learn", kind, f"the Learn view as {kind.upper()}") for kind in ("png", "svg", "pdf")),
        ("paper", "pdf", "Figures 6, 8, 9 and 11 as PDF"),
        ("animation", "", "the GIF"),
        ("report", "", "the report"),
        ("all-graphs", "", "everyone's nodes"),
        ("table", "", "Table I"),
        ("scores", "", "scores"),
    ):
        yield Row(f"Exporting {title}", "sample", best(partial(export, what, kind), 2))
