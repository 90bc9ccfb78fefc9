"""Judging one claim."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from egm_studio.engine.verification import score
from egm_studio.errors import InputError
from egm_studio.faces.face import Face
from egm_studio.faces.loading import face_from_array, load_faces
from egm_studio.faces.locator import absolute
from egm_studio.faces.records import Photo, Skipped
from egm_studio.study.fold import Fold
from egm_studio.study.lineup import Lineup, sample_of


@dataclass(frozen=True)
class Decision:
    """The claim that `probe` shows `person`. `rule` says where the threshold came from.

    `notes` are sentences that the user should see.
    """

    person: str
    probe: str
    score: float
    threshold: float
    rule: str
    notes: tuple[str, ...] = ()

    @property
    def accepted(self) -> bool:
        return self.score >= self.threshold


def probe_face(image: str | Path | ArrayLike | Face, lineup: Lineup) -> Face:
    """The face in an image of the set, in any other file, or in an array."""
    face: Face | Skipped
    scale, align = lineup.scale, lineup.align
    if isinstance(image, Face):
        face = image
    elif isinstance(image, str) and image in lineup.faces:
        face = lineup.faces[image]
    elif isinstance(image, str | Path):
        face = _face_in_file(absolute(Path(image)), lineup)
    else:
        face = face_from_array(image, Photo("the array", ""), scale=scale, align=align)
    if isinstance(face, Skipped):
        raise InputError(f"{face.path} cannot be used: {face.reason}")
    if not face.eyes:
        raise InputError(f"No face was found in {face.photo.path}")
    return face


def _face_in_file(file: Path, lineup: Lineup) -> Face | Skipped:
    """A file of the set is seen as the study sees it: with its eyes, and as edited."""
    root = lineup.data.catalogue.root
    if file.is_relative_to(root) and (own := lineup.faces.get(file.relative_to(root).as_posix())):
        return own
    (face,) = load_faces(
        file.parent, [Photo(file.name, "")], scale=lineup.scale, align=lineup.align
    )
    return face


def decide(fold: Fold, shared: Fold, person: str, face: Face) -> Decision:
    """Score with the person's verifier in `fold`, against the threshold of the `shared` fold."""
    (verifier,) = fold.verifiers([person])
    value = score([verifier], [sample_of(face)], np.ones((1, 1), bool), fold.settings).item()
    if shared.split.has_evaluation_set:
        threshold = shared.scores("eval").roc.eer_threshold
        rule = "equal errors on the evaluation set"
    else:
        threshold = verifier.scale.scores(verifier.scale.impostors[:1]).item()
        rule = "the nearest training impostor, as there is no evaluation set"
    notes = tuple(
        f"This is {photo.path}, a training image of {person}, so the score proves nothing."
        for photo in fold.split.training(person)
        if fold.lineup.faces[photo.path].fingerprint == face.fingerprint
    )
    return Decision(person, face.photo.path, value, threshold, rule, notes)
