"""Find the eyes of a photo's main face. docs/alignment.md describes the method."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from egm_studio.faces.alignment import DOUBTFUL
from egm_studio.faces.eyes.cascade import propose
from egm_studio.faces.eyes.model import EYE, FACE, Model, judged, load, moved, settled
from egm_studio.faces.eyes.patches import Points, Sums, summed_area
from egm_studio.faces.eyes.perceptron import probability
from egm_studio.faces.eyes.version import MODEL_FILE
from egm_studio.faces.records import Eyes

# Larger photos are reduced first: the smallest face sought still keeps detail enough.
_MOST_PIXELS = 2_000_000
_LEAST_EYE_DISTANCE = 8
_PROPOSALS_AN_OCTAVE = 12
# A second face with this share of the main one's claim makes the choice doubtful.
_CLOSE_CLAIM = 0.85
# The sample's labels lie between the eyes' corners. In its mean face the pupils are this far above.
_PUPIL_LIFT = -0.03j
# Small shifts, in face units, from which each refinement is repeated and averaged.
_NUDGES = 0.03 * np.array([[1], [1j], [-1], [-1j]])


@dataclass(frozen=True)
class FoundEyes:
    """`confidence` runs from 0 to 1. It ranks finds (see `alignment.DOUBTFUL`); it is no rate."""

    eyes: Eyes
    confidence: float


class _Face(NamedTuple):
    pose: Points
    confidence: float
    claim: float  # To be the main face; at most the eye distance.


def find_eyes(grey: NDArray[np.uint8]) -> FoundEyes | None:
    """The eyes of the largest and most central face, or None if there is no face."""
    if min(grey.shape) < 2 * _LEAST_EYE_DISTANCE:
        return None
    reduction = math.ceil(math.sqrt(grey.size / _MOST_PIXELS))
    sums = summed_area(np.array(Image.fromarray(grey).reduce(reduction)))
    face = _main_face(sums)
    if face is None:
        return None
    eyes = _refined(sums, face.pose) * reduction + (reduction - 1) * (0.5 + 0.5j)
    first, second = sorted((eye.real, eye.imag) for eye in eyes.tolist())
    return FoundEyes((first, second), face.confidence)


@cache
def _model() -> Model:
    return load(MODEL_FILE)


def _main_face(sums: Sums) -> _Face | None:
    """Search from large faces to small, until no smaller one could be the main one."""
    height, width = sums.shape[0] - 1, sums.shape[1] - 1
    faces: list[_Face] = []
    for octave, eye_distances in enumerate(_octaves(height, width)):
        if any(face.claim > eye_distances[0] for face in faces):
            break
        poses = propose(sums, eye_distances, _PROPOSALS_AN_OCTAVE)
        if octave == 0:
            poses = np.vstack([poses, _crop_guesses(height, width)])
        faces += [
            _Face(pose, confidence, _prominence(pose, height, width) * confidence**4)
            for pose, confidence in _examined(sums, poses)
        ]
    if not faces:
        return None
    main = max(faces, key=lambda face: face.claim)
    apart = 1.5 * abs(main.pose[1] - main.pose[0])
    others = (face for face in faces if abs((face.pose - main.pose).mean()) > apart)
    if any(other.claim > _CLOSE_CLAIM * main.claim for other in others):
        return main._replace(confidence=main.confidence * DOUBTFUL)
    return main


def _octaves(height: int, width: int) -> Iterator[list[float]]:
    """The eye distances to try, in threes, from a face that overfills the photo downwards."""
    least = max(_LEAST_EYE_DISTANCE, math.sqrt(height * width) / 45)
    largest = 0.56 * min(height, width)
    while largest >= least:
        yield [size for size in (largest * 2 ** (-k / 3) for k in range(3)) if size >= least]
        largest /= 2


def _crop_guesses(height: int, width: int) -> Points:
    """Where a crop has its eyes. The cascade can miss a face that is cut off or half in shadow."""
    sizes = min(height, width) * np.array([[0.55], [0.42], [0.42], [0.3]])
    levels = height * np.array([[0.27], [0.33], [0.46], [0.45]])
    return width / 2 + 1j * levels + sizes * [-0.5, 0.5]


def _examined(sums: Sums, poses: Points) -> Iterator[tuple[Points, float]]:
    """Move proposals onto the nearest eyes; yield those that are then faces, with a confidence."""
    model = _model()
    poses = settled(model, sums, poses)
    poses = moved(model, FACE, sums, poses[judged(model, sums, poses) > -4], mirrored=True)
    log_odds = (judged(model, sums, poses) + judged(model, sums, poses, mirrored=True)) / 2
    is_face = log_odds > 0
    # The judge is too sure of itself outside its training scenes: a clear face scores 10 or more.
    confidences = probability((log_odds[is_face] - 5) / 2.5)
    return zip(poses[is_face], confidences.tolist(), strict=True)


def _prominence(pose: Points, height: int, width: int) -> float:
    """The eye distance, discounted to a half at the photo's sides."""
    nose = pose.mean() + 0.5j * (pose[1] - pose[0])
    off_centre = (2 * nose.real / width - 1) ** 2 + 0.5 * (2 * nose.imag / height - 1) ** 2
    return float(abs(pose[1] - pose[0]) / (1 + off_centre))


def _refined(sums: Sums, pose: Points) -> Points:
    model = _model()
    for stage in (FACE, EYE):
        starts = pose + np.diff(pose) * _NUDGES
        plain, mirrored = (moved(model, stage, sums, starts, flip) for flip in (False, True))
        ends = (plain + mirrored) / 2 if stage is FACE else plain + mirrored - starts
        pose = ends.mean(axis=0)
    return pose + np.diff(pose) * _PUPIL_LIFT
