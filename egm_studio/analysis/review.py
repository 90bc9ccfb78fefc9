"""What became of each photo of a study, and which deserve a look."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from egm_studio.errors import InputError
from egm_studio.faces.alignment import DOUBTFUL
from egm_studio.faces.face import Face
from egm_studio.faces.records import Role, Skipped
from egm_studio.study.data.face_set import face_shape
from egm_studio.study.study import Study
from egm_studio.wording import counted

_TOLERATED_SHARE = 0.1  # Of files that are skipped or doubtful.
_EYES_FROM = {
    "annotation": "The eyes were supplied with the photo.",
    "found": "The eyes were found automatically.",
    "set mean": "No eyes were supplied, so they are where the set's other photos have them.",
    "as is": "The photo is used as it is, and only resized.",
    "none": "No face was found, so the photo does not train and its claims fail.",
}


def is_doubtful(face: Face) -> bool:
    """Also true where no face was found."""
    return not face.eyes or face.confidence < DOUBTFUL or bool(face.warning)


def remarks(faces: Iterable[Face]) -> Iterator[str]:
    """A line that names each photo whose face is missing, in doubt or one of several."""
    for face in faces:
        path = face.photo.path
        if face.warning:
            yield f"{path}: {face.warning}"
        if not face.eyes and face.fingerprint and not face.candidates:
            yield f"No face was found in {path}."
        elif face.eyes and is_doubtful(face) and not face.warning:
            yield f"The eyes are doubtful in {path}."


@dataclass(frozen=True, eq=False)
class Entry:
    """A photo on the contact sheet. `corrected` means that the user has placed its eyes."""

    face: Face
    role: Role | None = None
    excluded: bool = False
    corrected: bool = False
    synthetic: bool = False

    @property
    def path(self) -> str:
        return self.face.photo.path

    @property
    def needs_a_look(self) -> bool:
        return is_doubtful(self.face) and not self.excluded

    @property
    def remark(self) -> str:
        """Where its eyes come from, and what is doubtful about them."""
        face = self.face
        if face.candidates:
            return "Which face is meant? Until one is picked, the photo is left out."
        if face.warning:
            return f"{face.warning[0].upper()}{face.warning[1:]}. {_EYES_FROM[face.eyes_from]}"
        if face.eyes_from == "found" and is_doubtful(face):
            return "The eye finder is unsure of these eyes."
        return "You placed these eyes." if self.corrected else _EYES_FROM[face.eyes_from]


KINDS: dict[str, Callable[[Entry], bool]] = {
    "All": lambda entry: True,
    "To check": lambda entry: entry.needs_a_look,
    "No face": lambda entry: not entry.face.eyes,
    "Corrected": lambda entry: entry.corrected,
    "Excluded": lambda entry: entry.excluded,
    "Training": lambda entry: entry.role == "train",
    "Evaluation": lambda entry: entry.role == "eval",
    "Test": lambda entry: entry.role == "test",
}


@dataclass(frozen=True)
class Review:
    """`entries` has a list for each of `KINDS`."""

    entries: dict[str, list[Entry]]
    skipped: list[Skipped]

    def matching(self, kind: str, text: str) -> list[Entry]:
        """The entries of a kind with `text` in their path or their person's name."""
        wanted = text.strip().casefold()
        if not wanted:
            return self.entries[kind]
        return [
            entry
            for entry in self.entries[kind]
            if wanted in entry.path.casefold() or wanted in entry.face.photo.person.casefold()
        ]


def review(study: Study) -> Review:
    """The doubtful photos come first, as they were read, so that correcting one moves none."""
    scale, align = face_shape(study.settings)
    edits, read = study.edits, study.data.faces(scale, align).values()
    excluded = set(edits.excluded)
    occluded = {path for occluder in edits.occluders for path in occluder.paths}
    entries = [
        Entry(
            study.faces[path],
            study.split.role_of(path),
            path in excluded,
            align and path in edits.eyes,
            path in occluded,
        )
        for path in (face.photo.path for face in sorted(read, key=_urgency))
    ]
    return Review(
        {kind: list(filter(belongs, entries)) for kind, belongs in KINDS.items()},
        study.data.skipped(scale, align),
    )


@dataclass(frozen=True)
class FirstLook:
    """How a set was read, in a few sentences, and whether to check it before going on."""

    text: str
    needs_a_look: bool


def first_look(study: Study) -> FirstLook:
    """Raises `InputError` if no image can be read."""
    shape = face_shape(study.settings)
    faces, skipped = study.data.faces(*shape).values(), study.data.skipped(*shape)
    if not faces:
        why = f" ({skipped[-1].path}: {skipped[-1].reason})" if skipped else ""
        raise InputError(f"None of the photos in {study.data.name} can be read{why}")
    people = Counter(face.photo.person for face in faces)
    crowded = sum(bool(face.candidates) for face in faces)
    faceless = sum(not face.eyes for face in faces) - crowded
    doubtful = sum(map(is_doubtful, faces)) - faceless - crowded
    all_strangers = len(people) == len(faces) > 1
    sentences = [
        f"{counted(len(faces), 'photo')} of {counted(len(people), 'person')}.",
        study.data.catalogue.description,
        "Nobody has a second photo: are the names read correctly?" if all_strangers else "",
        f"{counted(len(skipped), 'file was', 'files were')} skipped." if skipped else "",
        f"No face was found in {counted(faceless, 'photo')}." if faceless else "",
        f"Pick the right face in {counted(crowded, 'photo')}." if crowded else "",
        f"The eyes are doubtful in {counted(doubtful, 'photo')}." if doubtful else "",
    ]
    many = doubtful + len(skipped) > _TOLERATED_SHARE * (len(faces) + len(skipped))
    return FirstLook(
        " ".join(filter(None, sentences)), any((faceless, crowded, many, all_strangers))
    )


def _urgency(face: Face) -> tuple[bool, bool, float]:
    return bool(face.eyes), not is_doubtful(face), face.confidence if is_doubtful(face) else 1
