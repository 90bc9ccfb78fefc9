"""Find the eyes of a photo's main face. docs/alignment.md describes the method."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from egm_studio.faces.eye_model import EYE, FACE, MODEL_FILE, Model, judged, load, moved, settled
from egm_studio.faces.eye_patches import Points, Sums, summed_area
from egm_studio.faces.face_cascade import propose
from egm_studio.faces.perceptron import probability
from egm_studio.faces.records import Eyes
from egm_studio.jobs import serial_blas

# Larger photos are reduced first: the smallest face sought still keeps detail enough.
_MOST_PIXELS = 2_000_000
_LEAST_EYE_DISTANCE = 8
_PROPOSALS_AN_OCTAVE = 12
_LEAST_CONFIDENCE = 0.1
# Small shifts, in face units, from which each refinement is repeated and averaged.
_NUDGES = 0.03 * np.array([[1], [1j], [-1], [-1j]])


@dataclass(frozen=True)
class FoundEyes:
    """`confidence` runs from 0 to 1. It ranks finds (see `alignment.DOUBTFUL`); it is no rate."""

    eyes: Eyes
    confidence: float


def find_eyes(grey: NDArray[np.uint8]) -> FoundEyes | None:
    """The eyes of the largest and most central face, or None if there is no face."""
    if min(grey.shape) < 2 * _LEAST_EYE_DISTANCE:
        return None
    reduction = math.ceil(math.sqrt(grey.size / _MOST_PIXELS))
    sums = summed_area(np.array(Image.fromarray(grey).reduce(reduction)))
    with serial_blas:
        face = _main_face(sums)
        if face is None:
            return None
        pose, confidence = face
        eyes = _refined(sums, pose) * reduction + (reduction - 1) * (0.5 + 0.5j)
    first, second = sorted((eye.real, eye.imag) for eye in eyes.tolist())
    return FoundEyes((first, second), confidence)


@cache
def model_version() -> str:
    """Changes with the model, so that eyes remembered from an older one can be dropped."""
    return hashlib.sha256(MODEL_FILE.read_bytes()).hexdigest()[:16]


@cache
def _model() -> Model:
    return load(MODEL_FILE)


def _main_face(sums: Sums) -> tuple[Points, float] | None:
    """Search from large faces to small, until no smaller one could be the main one."""
    height, width = sums.shape[0] - 1, sums.shape[1] - 1
    best, best_claim = None, 0.0
    for octave, eye_distances in enumerate(_octaves(height, width)):
        if best_claim > eye_distances[0]:
            break
        poses, support = propose(sums, eye_distances, _PROPOSALS_AN_OCTAVE)
        if octave == 0:
            guesses = _crop_guesses(height, width)
            poses, support = np.vstack([poses, guesses]), np.append(support, np.zeros(len(guesses)))
        poses, confidences = _examined(sums, poses, support)
        for pose, confidence in zip(poses, confidences.tolist(), strict=True):
            claim = _prominence(pose, height, width) * confidence**2
            if confidence >= _LEAST_CONFIDENCE and claim > best_claim:
                best, best_claim = (pose, confidence), claim
    return best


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


def _examined(
    sums: Sums, poses: Points, support: NDArray[np.float64]
) -> tuple[Points, NDArray[np.float64]]:
    """Move proposals onto the nearest eyes, and rate those that then look at all like a face."""
    model = _model()
    poses = settled(model, sums, poses)
    hopeful = judged(model, sums, poses) > -4
    poses = moved(model, FACE, sums, poses[hopeful], mirrored=True)
    log_odds = (judged(model, sums, poses) + judged(model, sums, poses, mirrored=True)) / 2
    return poses, probability((log_odds + 1.5 * np.log(support[hopeful] + 0.1) - 1) / 2)


def _prominence(pose: Points, height: int, width: int) -> float:
    """The eye distance, discounted to a half at the photo's sides."""
    nose = pose.mean() + 0.5j * (pose[1] - pose[0])
    off_centre = (2 * nose.real / width - 1) ** 2 + 0.5 * (2 * nose.imag / height - 1) ** 2
    return float(abs(pose[1] - pose[0]) / (1 + off_centre))


def _refined(sums: Sums, pose: Points) -> Points:
    model = _model()
    for stage in (FACE, EYE, EYE):
        starts = pose + np.diff(pose) * _NUDGES
        plain, mirrored = (moved(model, stage, sums, starts, flip) for flip in (False, True))
        ends = (plain + mirrored) / 2 if stage is FACE else plain + mirrored - starts
        pose = ends.mean(axis=0)
    return pose
