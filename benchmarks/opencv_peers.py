"""OpenCV's three recognisers, with their default settings, on a fold's aligned faces.

Needs the `peers` dependency group. As for `robust`, a claim's distance is that of the client's
nearest training image, and becomes a z-score among the client's training impostors.
"""

import cv2
import numpy as np

from egm_studio.engine.scoring.thresholds import ScoreScale
from egm_studio.evaluation.scores import Scores

PEERS = {
    "LBPH": cv2.face.LBPHFaceRecognizer_create,
    "Eigenfaces": cv2.face.EigenFaceRecognizer_create,
    "Fisherfaces": cv2.face.FisherFaceRecognizer_create,
}


def peer_scores(name, fold, role="test"):
    """The fold's claims as scored by one of `PEERS`. A probe without a face fails."""
    split, training = fold.split, fold.gallery.training
    people, labels = np.unique(fold.gallery.people, return_inverse=True)
    recogniser = PEERS[name]()
    recogniser.train([sample.pixels for sample in training], labels.astype(np.int32))

    def distances(sample):
        collector = cv2.face.StandardCollector_create()
        recogniser.predict_collect(sample.pixels, collector)
        nearest = np.full(len(people), np.inf)
        np.minimum.at(nearest, *map(np.array, zip(*collector.getResults(), strict=True)))
        return nearest

    known = np.array([distances(sample) for sample in training])
    probes = [fold.face_set.sample(photo.path) for photo in split.probes(role)]
    found = np.array([distances(p) if p else np.full(len(people), np.nan) for p in probes])
    matrix = np.full((len(split.clients), len(probes)), np.nan)
    for person in fold.people:
        label = np.searchsorted(people, person)
        others = labels != label
        scale = ScoreScale.fit(known[others, label], labels[others], "z")
        matrix[split.clients.index(person)] = scale.scores(found[:, label])
    return Scores.from_matrix(split, role, matrix)
