"""Judging one claim."""

from dataclasses import dataclass
from pathlib import Path

from numpy.typing import ArrayLike

from egm_studio.datasets.loading import face_from_array, load_faces
from egm_studio.datasets.locator import absolute
from egm_studio.errors import InputError
from egm_studio.faces.face import Face
from egm_studio.faces.records import Photo, Skipped
from egm_studio.study.face_set import FaceSet, sample_of
from egm_studio.study.fold import Fold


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


def probe_face(image: str | Path | ArrayLike | Face, face_set: FaceSet) -> Face:
    """The face in an image of the set, in any other file, or in an array."""
    face: Face | Skipped
    scale, align = face_set.scale, face_set.align
    if isinstance(image, Face):
        face = image
    elif isinstance(image, str) and image in face_set.faces:
        face = face_set.faces[image]
    elif isinstance(image, str | Path):
        face = _face_in_file(absolute(Path(image)), face_set)
    else:
        face = face_from_array(image, Photo("the array", ""), scale=scale, align=align)
    if isinstance(face, Skipped):
        raise InputError(f"{face.path} cannot be used: {face.reason}")
    if not face.eyes:
        raise InputError(f"No face was found in {face.photo.path}")
    return face


def _face_in_file(file: Path, face_set: FaceSet) -> Face | Skipped:
    """A file of the set is seen as the study sees it: with its eyes, and as edited."""
    root = face_set.data.catalogue.root
    if file.is_relative_to(root) and (own := face_set.faces.get(file.relative_to(root).as_posix())):
        return own
    (face,) = load_faces(
        file.parent, [Photo(file.name, "")], scale=face_set.scale, align=face_set.align
    )
    return face


def decide(fold: Fold, shared: Fold, person: str, face: Face) -> Decision:
    """Score with the person's verifier in `fold`, against the threshold of the `shared` fold."""
    (verifier,) = fold.verifiers([person])
    value = fold.score_samples([sample_of(face)], [person]).item()
    if shared.split.has_evaluation_set:
        threshold = shared.scores("eval").roc.eer_threshold
        rule = "equal errors on the evaluation set"
    else:
        threshold = verifier.scale.scores(verifier.scale.impostors[:1]).item()
        rule = "the nearest training impostor, as there is no evaluation set"
    notes = tuple(
        f"This is {photo.path}, a training image of {person}, so the score proves nothing."
        for photo in fold.split.training(person)
        if fold.face_set.faces[photo.path].fingerprint == face.fingerprint
    )
    return Decision(person, face.photo.path, value, threshold, rule, notes)
