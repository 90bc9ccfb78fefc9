"""The matcher and the jets against NumPy, SciPy and OpenCV."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import cv2
import numpy as np
from scipy import ndimage

from benchmarks.speed import lbph
from benchmarks.speed.timing import Bench, Peer, Row, Timing, best
from egm_studio.engine._blocks.lanes import LANES
from egm_studio.engine.jets.compute import jet_block, pack
from egm_studio.engine.jets.gabor import gabor_magnitudes
from egm_studio.engine.jets.morphology import dilation_erosion
from egm_studio.engine.matching.matcher import Matcher
from egm_studio.study.opening import open_study


def rows(bench: Bench) -> Iterator[Row]:
    yield bench.row("An exact match", partial(_matching, "exact"))
    for name in ("annealing", "elastic"):
        yield bench.row(f"A match by `{name}`", partial(_matching, name))
    yield bench.row("A face's 19 morphological planes", _morphology)
    yield bench.row("A face's 40 Gabor planes", _gabor)


def _matching(name: str) -> Timing:
    """Learned graphs into 16 of the sample's images, with the jets ready."""
    study = open_study()
    fold, settings = study.fold(), study.settings
    templates = [verifier.model.template for verifier in fold.verifiers(fold.people[:8])]
    block = jet_block([sample.image for sample in fold.evaluation[:LANES]], settings)
    images = [np.pad(block[..., n], ((5, 5), (5, 5), (0, 0)), "edge") for n in range(LANES)]

    matcher = Matcher(settings.changed(matcher=name))
    seconds = best(lambda: matcher.outlines(templates, block), 10)
    seconds /= LANES * sum(len(template.jets) for template in templates)

    def baseline() -> list[float]:
        return [_numpy_match(templates[0].nodes + 5, templates[0].jets[0], one) for one in images]

    if name != "exact":
        return Timing(seconds, Peer("an exact match by NumPy and SciPy", best(baseline) / LANES))
    (outline,) = matcher.outlines(templates[:1], block)
    np.testing.assert_allclose(baseline(), outline.distances[0], 1e-4, 1e-5)
    return Timing(seconds, Peer("an LBPH comparison", lbph.one_comparison()))


def _numpy_match(nodes: np.ndarray, jets: np.ndarray, image: np.ndarray) -> float:
    """(5) for one image: one gather, float32 norms and SciPy's minimum filter."""
    span = np.arange(-5, 6)
    windows = image[nodes[:, 1, None, None] + span[:, None], nodes[:, 0, None, None] + span]
    costs = np.linalg.norm(windows - jets[:, None, None], axis=3)
    return ndimage.minimum_filter(costs, footprint=_disc(2)[None])[:, 2:-2, 2:-2].sum(0).min()


@cache
def _faces() -> list[np.ndarray]:
    return [face.pixels for face in open_study().faces.values()][:LANES]


def _per_face(work: Callable[[], object]) -> float:
    return best(work, 10) / LANES


def _morphology() -> Timing:
    faces, discs = _faces(), [_disc(radius).astype(np.uint8) for radius in range(1, 10)]
    opencv = _per_face(
        lambda: [
            operation(face, disc, borderType=cv2.BORDER_REPLICATE)
            for face in faces
            for disc in discs
            for operation in (cv2.dilate, cv2.erode)
        ]
    )
    ours = _per_face(lambda: dilation_erosion(pack(faces), 9))
    return Timing(ours, Peer("OpenCV", opencv))


def _gabor() -> Timing:
    faces, frequencies = _faces(), [np.pi / 2 / 2 ** (n / 2) for n in range(5)]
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
    opencv = _per_face(
        lambda: [
            cv2.magnitude(*(cv2.filter2D(face, cv2.CV_32F, part) for part in pair))
            for face in faces
            for pair in filters
        ]
    )
    ours = _per_face(lambda: gabor_magnitudes(pack(faces), frequencies, 8, np.pi))
    return Timing(ours, Peer("OpenCV", opencv))


@cache
def _disc(radius: int) -> np.ndarray:
    span = np.arange(-radius, radius + 1)
    return span[:, None] ** 2 + span**2 <= radius**2
