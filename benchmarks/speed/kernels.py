"""The matcher and the jets against NumPy, SciPy and OpenCV."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage

from benchmarks.speed.timing import Row, best
from egm_studio.engine._blocks.lanes import LANES
from egm_studio.engine._blocks.passes import Task
from egm_studio.engine.jets.compute import jet_block, pack
from egm_studio.engine.jets.gabor import gabor_magnitudes
from egm_studio.engine.jets.morphology import dilation_erosion
from egm_studio.engine.matching.matcher import Matcher
from egm_studio.study.opening import open_study

cv2.setNumThreads(1)


def rows(_: Path) -> Iterator[Row]:
    yield from _matching()
    yield from _jets()


@cache
def lbph_comparison() -> float:
    """Seconds for one of OpenCV's LBPH comparisons, less the work that a probe needs only once."""
    faces = [face.pixels for face in open_study().faces.values()]

    def predict(gallery: list[np.ndarray]) -> float:
        recogniser = cv2.face.LBPHFaceRecognizer.create()
        recogniser.train(gallery, np.arange(len(gallery)))
        return best(lambda: [recogniser.predict(face) for face in faces[-20:]], 3) / 20

    return (predict(faces[:361]) - predict(faces[:1])) / 360


def _matching() -> Iterator[Row]:
    """Every client's learned graphs into all of the sample's images, with the jets ready."""
    study = open_study()
    fold, settings = study.fold(), study.settings
    samples = fold.face_set.samples(study.split.photos)
    models = [verifier.model for verifier in fold.verifiers(fold.people)]
    columns = np.arange(len(samples))

    def per_match(matcher: Matcher, clients: int, threads: int | None) -> float:
        templates = [model.template for model in models[:clients]]
        tasks = [Task(lambda b, t=t: matcher.distances(t, b), columns) for t in templates]
        matches = len(samples) * sum(len(template.jets) for template in templates)
        return best(lambda: fold.gallery.run(samples, tasks, ""), 5, threads) / matches

    template, block = (
        models[0].template,
        jet_block([one.image for one in samples[:LANES]], settings),
    )
    images = [np.pad(block[..., n], ((5, 5), (5, 5), (0, 0)), "edge") for n in range(LANES)]

    def baseline() -> list[float]:
        return [_numpy_match(template.nodes + 5, template.jets[0], image) for image in images]

    exact = Matcher(settings)
    np.testing.assert_allclose(baseline(), exact.distances(template, block)[0], 1e-4, 1e-5)
    one_core, slow = per_match(exact, len(models), 1), best(baseline) / LANES
    yield Row("Exact match, one core", "sample", one_core, "NumPy and SciPy", slow)
    all_cores = per_match(exact, len(models), None)
    yield Row(
        "Exact match, all cores", "sample", all_cores, "an LBPH comparison", lbph_comparison()
    )
    for name in ("annealing", "elastic"):
        seconds = per_match(Matcher(settings.changed(matcher=name)), 2, 1)
        yield Row(f"Match by `{name}`, one core", "sample", seconds, "NumPy's exact match", slow)


def _numpy_match(nodes: np.ndarray, jets: np.ndarray, image: np.ndarray) -> float:
    """(5) for one image: one gather, float32 norms and SciPy's minimum filter."""
    span = np.arange(-5, 6)
    windows = image[nodes[:, 1, None, None] + span[:, None], nodes[:, 0, None, None] + span]
    costs = np.linalg.norm(windows - jets[:, None, None], axis=3)
    return ndimage.minimum_filter(costs, footprint=_disc(2)[None])[:, 2:-2, 2:-2].sum(0).min()


def _jets() -> Iterator[Row]:
    """Seconds a face, over a block of 16."""
    faces = [face.pixels for face in open_study().faces.values()][:LANES]
    discs = [_disc(radius).astype(np.uint8) for radius in range(1, 10)]

    def per_face(work) -> float:
        return best(work, 10) / LANES

    opencv = per_face(
        lambda: [
            operation(face, disc, borderType=cv2.BORDER_REPLICATE)
            for face in faces
            for disc in discs
            for operation in (cv2.dilate, cv2.erode)
        ]
    )
    ours = per_face(lambda: dilation_erosion(pack(faces), 9))
    yield Row("19 morphological planes, one core", "a face", ours, "OpenCV", opencv)
    ours = per_face(lambda: dilation_erosion(pack(faces), 9, "hemisphere"))
    yield Row("The same with the hemisphere", "a face", ours)

    frequencies = [np.pi / 2 / 2 ** (n / 2) for n in range(5)]
    filters = [
        [
            cv2.getGaborKernel(
                (0, 0), np.pi / k, np.pi * d / 8, 2 * np.pi / k, 1, phase, cv2.CV_32F
            )
            for phase in (0, np.pi / 2)
        ]
        for k in frequencies
        for d in range(8)
    ]
    opencv = per_face(
        lambda: [
            cv2.magnitude(*(cv2.filter2D(face, cv2.CV_32F, part) for part in pair))
            for face in faces
            for pair in filters
        ]
    )
    ours = per_face(lambda: gabor_magnitudes(pack(faces), frequencies, 8, np.pi))
    yield Row("40 Gabor planes, one core", "a face", ours, "OpenCV", opencv)


@cache
def _disc(radius: int) -> np.ndarray:
    span = np.arange(-radius, radius + 1)
    return span[:, None] ** 2 + span**2 <= radius**2
