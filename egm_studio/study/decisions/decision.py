"""Judging one claim."""

from dataclasses import dataclass, field
from pathlib import Path

from numpy.typing import ArrayLike

from egm_studio.errors import InputError
from egm_studio.faces.alignment import DOUBTFUL
from egm_studio.faces.face import Face
from egm_studio.faces.records import Skipped
from egm_studio.notebook import Cells, Tabled, picture
from egm_studio.paths import typed_path
from egm_studio.study.data.face_set import FaceSet, sample_of
from egm_studio.study.decisions.threshold import evaluation_suffices, threshold_of
from egm_studio.study.fold import Fold


@dataclass(frozen=True)
class Decision(Tabled):
    """The claim that a photo shows a person, and the verdict on it.

    Attributes
    ----------
    person, probe : str
        Who is claimed, and the photo.
    score : float
        Higher is more alike.
    threshold : float or None
        None where the study's photos support no verdict.
    rule : str
        Where the threshold came from, or why there is none.
    notes : tuple of str
        Sentences that the user should see.
    accepted : bool or None
        The verdict, if one is `supported`.
    faces : tuple of Face
        The person's first training face, and the probe's.

    Examples
    --------
    >>> egm.open_study().using("nmegm").verify("s1", "s2/1.pgm").accepted
    False
    """

    person: str
    probe: str
    score: float
    threshold: float | None
    rule: str
    notes: tuple[str, ...] = ()
    faces: tuple[Face, ...] = field(default=(), compare=False)

    @property
    def supported(self) -> bool:
        """Whether there is a verdict."""
        return self.threshold is not None

    @property
    def accepted(self) -> bool | None:
        """None where there is no verdict."""
        return None if self.threshold is None else self.score >= self.threshold

    def __repr__(self) -> str:
        if self.threshold is None:
            return (
                f"No verdict on {self.probe} as {self.person}: {self.rule}.\n"
                f"Score {self.score:.4g}."
            )
        return (
            f"{self.probe} is {'accepted' if self.accepted else 'rejected'} as {self.person}.\n"
            f"Score {self.score:.4g}; threshold {self.threshold:.4g}, from {self.rule}."
        )

    def _cells(self) -> Cells:
        pictures = (picture(face.pixels) for face in self.faces)
        return {
            **dict(zip(("Reference", "Probe"), pictures, strict=False)),
            "Claim": f"{self.probe} as {self.person}",
            "Verdict": {True: "accepted", False: "rejected", None: "none"}[self.accepted],
            "Score": self.score,
            "Threshold": self.threshold,
            "Rule": self.rule,
            "Notes": " ".join(self.notes),
        }


def probe_face(image: str | Path | ArrayLike | Face, face_set: FaceSet) -> Face:
    """The face in an image of the set, in any other file, or in an array."""
    face: Face | Skipped
    if isinstance(image, Face):
        face = image
    elif isinstance(image, str) and image in face_set.faces:
        face = face_set.faces[image]
    elif isinstance(image, str | Path):
        face = _face_in_file(typed_path(image), face_set)
    else:
        face = face_set.data.probe(image, face_set.scale, face_set.align)
    if isinstance(face, Skipped):
        raise InputError(f"{face.path} cannot be used: {face.reason}")
    if face.candidates:
        raise InputError(f"There is more than one face in {face.photo.path}: crop it to one")
    if not face.eyes:
        raise InputError(f"No face was found in {face.photo.path}")
    return face


def _face_in_file(file: Path, face_set: FaceSet) -> Face | Skipped:
    """A file of the set is seen as the study sees it: with its eyes, and as edited."""
    root = face_set.data.catalogue.root
    if file.is_relative_to(root) and (own := face_set.faces.get(file.relative_to(root).as_posix())):
        return own
    return face_set.data.probe(file, face_set.scale, face_set.align)


def decide(fold: Fold, shared: Fold, person: str, face: Face) -> Decision:
    """Score with the person's verifier in `fold`, which may add them to `shared`'s clients."""
    value = fold.score_samples([sample_of(face)], [person]).item()
    threshold = threshold_of(shared if evaluation_suffices(shared) else fold)
    notes = tuple(
        f"This is {photo.path}, a training photo of {person}, so the score proves nothing."
        for photo in fold.split.training(person)
        if fold.face_set.faces[photo.path].identity == face.identity
    )
    if face.confidence < DOUBTFUL and face is not fold.face_set.faces.get(face.photo.path):
        notes += (f"The eyes are doubtful in {face.photo.path}.",)
    references = (fold.face_set.faces[photo.path] for photo in fold.split.training(person))
    faces = next(one for one in references if one.eyes), face
    return Decision(
        person, face.photo.path, value, threshold.value, threshold.rule, notes=notes, faces=faces
    )
