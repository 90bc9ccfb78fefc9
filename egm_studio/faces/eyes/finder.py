"""Find the eyes of a photo's main face: propose places, judge them, choose one and refine it."""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from egm_studio.faces.alignment import DOUBTFUL
from egm_studio.faces.eyes.cache import MODEL_FILE, FoundEyes
from egm_studio.faces.eyes.cascade import propose
from egm_studio.faces.eyes.model import EYE, FACE, Model, judged, load, moved, settled
from egm_studio.faces.eyes.patches import Points, Sums, summed_area
from egm_studio.faces.eyes.perceptron import probability
from egm_studio.faces.records import Eyes

# Larger photos are reduced first: the smallest face sought still keeps detail enough.
_MOST_PIXELS = 2_000_000
_LEAST_EYE_DISTANCE = 8
_PROPOSALS_AN_OCTAVE = 12
# A second face with this share of the main one's prominence is as likely to be the one meant.
_RIVAL = 0.7
# Under this confidence the photo is also searched on its sides and on its head.
_SURELY_UPRIGHT = 0.7
# In log odds: how much better eyes must look upside down than level before they are taken so.
_LEVEL_PRIOR = 4
# A photo that shows no face is searched once more in these tones, and any find is doubtful.
_LIFTED_SHADOWS = np.sqrt(255 * np.arange(256)).round().astype(np.uint8)
# The sample's labels lie between the eyes' corners. In its mean face the pupils are this far above.
_PUPIL_LIFT = -0.03j
# Small shifts, in face units, from which each refinement is repeated and averaged.
_NUDGES = 0.03 * np.array([[1], [1j], [-1], [-1j]])


class _Face(NamedTuple):
    pose: Points
    confidence: float
    prominence: float  # At most the eye distance.

    @property
    def claim(self) -> float:
        """To be the main face."""
        return self.prominence * self.confidence**4


def find_eyes(grey: NDArray[np.uint8]) -> list[FoundEyes]:
    """The largest and most central face, whichever way up, and then any that are as good."""
    if min(grey.shape) < 2 * _LEAST_EYE_DISTANCE:
        return []
    reduction = math.ceil(math.sqrt(grey.size / _MOST_PIXELS))
    small = np.array(Image.fromarray(grey).reduce(reduction))
    sums = summed_area(small)
    faces = _faces(sums)
    if not faces or faces[0].confidence < _SURELY_UPRIGHT:
        for quarters in (1, 2, 3):
            turned = _turned_faces(small, quarters)
            if turned and turned[0].confidence > (faces[0].confidence if faces else 0):
                faces = turned
    if not faces:
        sums = summed_area(_LIFTED_SHADOWS[small])
        faces = [
            face._replace(confidence=face.confidence * DOUBTFUL)
            for face in _faces(sums)
            if face.confidence > DOUBTFUL / 2
        ]
    found = []
    for face in faces:
        first, second = _refined(sums, face.pose) * reduction + (reduction - 1) * (0.5 + 0.5j)
        eyes = (float(first.real), float(first.imag)), (float(second.real), float(second.imag))
        found.append(FoundEyes(eyes, face.confidence))
    return found


def upright(grey: NDArray[np.uint8], eyes: Eyes) -> bool:
    """Whether `eyes`, in this order, give an upright face. If not, the other order does."""
    first, second = (complex(*eye) for eye in eyes)
    distance, middle = abs(second - first), (first + second) / 2
    left, top = (max(int(centre - 2.5 * distance), 0) for centre in (middle.real, middle.imag))
    part = grey[top : int(middle.imag + 2.5 * distance), left : int(middle.real + 2.5 * distance)]
    if min(part.shape) < _LEAST_EYE_DISTANCE:
        return True
    reduction = math.ceil(math.sqrt(part.size / _MOST_PIXELS))
    sums = summed_area(np.array(Image.fromarray(part).reduce(reduction)))
    poses = (np.array([[first, second], [second, first]]) - complex(left, top)) / reduction
    model, levelness = _model(), (second - first).real / distance
    odds = judged(model, sums, poses)
    if odds[0] < _LEVEL_PRIOR:  # The judge is strict about eyes that were placed roughly.
        rested = settled(model, sums, poses)
        stayed = np.abs(rested - poses).max(axis=1) < 0.5 * distance / reduction
        odds = np.where(stayed, np.maximum(odds, judged(model, sums, rested)), odds)
    if levelness > 0.5 and odds[1] < 0:
        return True
    return bool(odds[0] + _LEVEL_PRIOR * levelness >= odds[1])


@cache
def _model() -> Model:
    return load(MODEL_FILE)


def _faces(sums: Sums) -> list[_Face]:
    """The main face and its rivals. Searches from large to small, until none could be a rival."""
    height, width = sums.shape[0] - 1, sums.shape[1] - 1
    faces: list[_Face] = []
    for octave, eye_distances in enumerate(_octaves(height, width)):
        if any(_RIVAL * face.claim > eye_distances[0] for face in faces):
            break
        poses = propose(sums, eye_distances, _PROPOSALS_AN_OCTAVE)
        if octave == 0:
            poses = np.vstack([poses, _crop_guesses(height, width)])
        faces += [
            _Face(pose, confidence, _prominence(pose, height, width))
            for pose, confidence in _examined(sums, poses)
        ]
    faces.sort(key=lambda face: -face.claim)
    chosen = faces[:1]
    for face in faces[1:]:
        as_good = face.confidence > DOUBTFUL and face.prominence > _RIVAL * chosen[0].prominence
        if as_good and all(_apart(face.pose, other.pose) for other in chosen):
            chosen.append(face)
    return chosen


def _turned_faces(grey: NDArray[np.uint8], quarters: int) -> list[_Face]:
    """`_faces` of the photo turned anticlockwise, with poses in `grey`; none if it is doubtful."""
    turned = np.rot90(grey, quarters).copy()
    faces = _faces(summed_area(turned))
    if not faces or faces[0].confidence < DOUBTFUL:
        return []
    before, after = (complex(one.shape[1] - 1, one.shape[0] - 1) / 2 for one in (grey, turned))
    return [face._replace(pose=before + (face.pose - after) * 1j**quarters) for face in faces]


def _apart(pose: Points, other: Points) -> bool:
    return bool(abs((pose - other).mean()) > 1.5 * abs(other[1] - other[0]))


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
    for network in (FACE, EYE):
        starts = pose + np.diff(pose) * _NUDGES
        plain, mirrored = (moved(model, network, sums, starts, flip) for flip in (False, True))
        ends = (plain + mirrored) / 2 if network is FACE else plain + mirrored - starts
        pose = ends.mean(axis=0)
    return pose + np.diff(pose) * _PUPIL_LIFT
