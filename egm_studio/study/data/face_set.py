"""The faces of a study as its edits leave them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from egm_studio.datasets.textures import unit_rows
from egm_studio.engine.samples import Sample, digest
from egm_studio.engine.settings import Settings
from egm_studio.evaluation.protocols.people import by_person
from egm_studio.faces.face import Face, Sketch
from egm_studio.faces.records import Photo
from egm_studio.markup import tag
from egm_studio.notebook import picture, table_html
from egm_studio.study.choices.edits import Edits
from egm_studio.study.choices.shapes import covered
from egm_studio.study.data.data_set import DataSet
from egm_studio.wording import counted, some_of

BORROWED = "ORL sample: "
"""Begins the paths and names of the sample's people when they stand in as impostors."""
_SAME_PHOTO = 0.98  # The correlation of thumbnails; two of the sample's people stay below 0.9.
_FACES_SHOWN_EACH = 6


class PhotosByPerson(dict[str, tuple[Photo, ...]]):
    """Each person's photos, by name."""

    def __repr__(self) -> str:
        return f"<{counted(len(self), 'person')}: {some_of(self, 5)}>"

    def _repr_html_(self) -> str:
        rows = (
            {"Person": name, "Photos": len(own), "Paths": some_of([one.path for one in own], 3)}
            for name, own in self.items()
        )
        return table_html(rows, count=len(self))


class Faces(dict[str, Face]):
    """Each photo's aligned face, by path."""

    def __repr__(self) -> str:
        return f"<{counted(len(self), 'face')}: {some_of(self, 3)}>"

    def _repr_html_(self) -> str:
        def row(name: str, own: list[Photo]) -> dict[str, object]:
            first = (picture(self[one.path].pixels, 56) for one in own[:_FACES_SHOWN_EACH])
            return {"Person": name, "Photos": len(own), "First faces": tag("span", *first)}

        people = by_person(face.photo for face in self.values())
        return table_html((row(name, list(own)) for name, own in people.items()), count=len(people))


@dataclass(frozen=True, eq=False)
class FaceSet:
    """The photos' faces at one size, with corrected eyes and any occluders drawn."""

    data: DataSet
    edits: Edits
    scale: int
    align: bool
    borrows_sample: bool

    @cached_property
    def faces(self) -> dict[str, Face]:
        """By path. Those with `eyes` None show no face: they are for display, never matched."""
        faces = self.data.with_stand_ins(self.scale, self.align)
        for path, eyes in self.edits.eyes.items():
            if path in faces and faces[path].fingerprint and self.align:
                faces[path] = self.data.corrected(faces[path].photo, eyes, self.scale)
        if self.borrows_sample:
            lent = list(self.data.sample().faces(self.scale).values())
            # Someone who is in the data too must not pose as their own impostor.
            known = _people_among(faces.values(), lent)
            for face in lent:
                if face.photo.person not in known:
                    photo = Photo(BORROWED + face.photo.path, BORROWED + face.photo.person)
                    faces[photo.path] = replace(face, photo=photo)
        for occluder in self.edits.occluders:
            for path in faces.keys() & occluder.paths:
                pixels = faces[path].pixels.copy()
                pixels[covered(occluder.shape, self.scale)] = min(max(occluder.grey, 0), 255)
                faces[path] = replace(faces[path], pixels=pixels)
        return Faces(faces)

    @property
    def own_people(self) -> list[str]:
        """Everyone but the impostors who are borrowed from the sample."""
        return [name for name in self.people if not name.startswith(BORROWED)]

    @cached_property
    def people(self) -> dict[str, tuple[Photo, ...]]:
        people = by_person(face.photo for face in self.faces.values())
        return PhotosByPerson({name: tuple(own) for name, own in people.items()})

    def samples(self, photos: Iterable[Photo]) -> list[Sample]:
        """What the engine gets of these photos: those that show a face."""
        return [self._samples[photo.path] for photo in photos if photo.path in self._samples]

    def sample(self, path: str) -> Sample | None:
        """None if the photo shows no face."""
        return self._samples.get(path)

    @cached_property
    def _samples(self) -> dict[str, Sample]:
        return {path: sample_of(face) for path, face in self.faces.items() if face.eyes}


def _people_among(own: Iterable[Face], lent: Sequence[Face]) -> set[str]:
    """Those of `lent` of whom `own` has a photo, even if resized or recompressed."""

    def pattern(sketch: Sketch) -> np.ndarray:
        grey = sketch.thumbnail.ravel().astype(np.float32)
        return unit_rows(grey - grey.mean())

    people = np.array([face.photo.person for face in lent if face.sketch])
    patterns = np.array([pattern(face.sketch) for face in lent if face.sketch])
    matches = (patterns @ pattern(face.sketch) > _SAME_PHOTO for face in own if face.sketch)
    return {person for match in matches for person in people[match].tolist()}


def face_shape(settings: Settings) -> tuple[int, bool]:
    """The `scale` and `align` with which `DataSet` loads the faces that these settings need."""
    return settings.face_scale, settings.alignment == "eyes"


def sample_of(face: Face) -> Sample:
    """The face for the engine, which knows it by its pixels. Its `origin` is the photo's path."""
    key = digest([], face.pixels.tobytes(), face.inside.tobytes())
    return Sample(
        key, face.photo.person, face.photo.path, face.pixels, face.inside, unrounded=face.unrounded
    )
