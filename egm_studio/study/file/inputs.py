"""Which images a result came from.

A study file names a result by its method and by this hash, never by its key in the cache, so that
the result outlives releases that add settings.
"""

import hashlib
import json

from egm_studio.faces.records import Role
from egm_studio.study.fold import Fold


def inputs_of(fold: Fold, role: Role = "eval") -> str:
    """A hash of the images behind the fold's graphs and "eval" scores, or its "test" scores."""
    photos = [photo for photo in fold.split.photos if role == "test" or photo.role != "test"]
    faces = fold.face_set.faces
    rows = [
        [
            photo.path,
            photo.person,
            photo.role,
            faces[photo.path].fingerprint,
            faces[photo.path].eyes,
        ]
        for photo in (*photos, *fold.cohort)
    ]
    return hashlib.sha256(json.dumps(rows).encode()).hexdigest()
