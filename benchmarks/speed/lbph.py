"""OpenCV's LBPH, the peer of whole jobs. It works on one core, and starts from aligned faces."""

from functools import cache

import cv2
import numpy as np

import egm_studio as egm
from benchmarks.speed.timing import Peer, best

cv2.setNumThreads(1)


@cache
def on_the_sample() -> Peer:
    """Every image against every training image, which gives LBPH the same claims and thresholds."""
    study = egm.open_study()
    training = [study.faces[photo.path].pixels for photo in study.split.probes("train")]

    def evaluate() -> None:
        recogniser = _trained(training)
        for face in study.faces.values():
            recogniser.predict(face.pixels)

    return Peer("evaluating by LBPH", best(evaluate, 3))


def comparisons(millions: float) -> Peer:
    return Peer(f"{millions:g} million LBPH comparisons", millions * 1e6 * one_comparison())


@cache
def one_comparison() -> float:
    """Seconds, less the work that a probe needs only once."""
    faces = [face.pixels for face in egm.open_study().faces.values()]

    def predict(gallery: list[np.ndarray]) -> float:
        recogniser = _trained(gallery)
        return best(lambda: [recogniser.predict(face) for face in faces[-20:]]) / 20

    return (predict(faces[:361]) - predict(faces[:1])) / 360


def _trained(faces: list[np.ndarray]) -> cv2.face.LBPHFaceRecognizer:
    recogniser = cv2.face.LBPHFaceRecognizer.create()
    recogniser.train(faces, np.arange(len(faces)))
    return recogniser
