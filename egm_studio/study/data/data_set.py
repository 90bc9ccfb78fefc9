"""A set of photos and their aligned faces."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from os.path import isfile
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from egm_studio.bundled import SAMPLE
from egm_studio.datasets import sample_cache
from egm_studio.datasets.annotations import read_annotations
from egm_studio.datasets.catalogue import Catalogue, Listing, apply_split, name_people, scan
from egm_studio.datasets.copies import Copies, Copy
from egm_studio.datasets.loading import Loader, stand_in
from egm_studio.errors import InputError
from egm_studio.faces.face import Face, Reading
from egm_studio.faces.records import Eyes, Photo, Skipped

CLASSROOM = "classroom"
"""The `naming` of a set whose photos the user added and named by hand."""


@dataclass(frozen=True)
class Source:
    """Where the photos are and how to read them: the arguments of `catalogue.scan`."""

    paths: tuple[Path, ...] = (SAMPLE,)
    naming: str = "auto"
    split: Path | None = None
    ignore_annotations: bool = False

    @property
    def is_sample(self) -> bool:
        return self.paths == (SAMPLE,)


@dataclass(frozen=True, eq=False)
class DataSet:
    """Faces are read once, when first needed. A set made from `arrays` has no files.

    `readings` come from a study file, by path: those photos keep the eyes that they had.
    `sample` gives the set that impostors are borrowed from.
    """

    source: Source
    catalogue: Catalogue
    arrays: Mapping[str, ArrayLike] = field(default_factory=dict)
    readings: Mapping[str, Reading] = field(default_factory=dict)
    sample: Callable[[], "DataSet"] = field(default_factory=lambda: cache(sample_set))
    _loaded: dict[tuple[int, bool], list[Face | Skipped]] = field(default_factory=dict)
    _corrected: dict[tuple[str, Eyes, int], Face] = field(default_factory=dict)

    @classmethod
    def open(cls, source: Source) -> "DataSet":
        """List the photos, without reading them yet."""
        return cls(source, scan(source.paths, source.naming, source.split))

    @classmethod
    def of_arrays(cls, people: Mapping[str, Sequence[ArrayLike]]) -> "DataSet":
        """From each person's grey or RGB images, which get the paths `person/1`, `person/2`..."""
        photos = {
            f"{person}/{number}": (str(person), image)
            for person, images in people.items()
            for number, image in enumerate(images, 1)
        }
        if not photos:
            raise InputError("There are no photos: give each person's name a list of arrays")
        listed = tuple(Photo(path, person) for path, (person, _) in photos.items())
        catalogue = Catalogue(Path(), listed, (), "list", "The photos were given as arrays.")
        return cls(Source(()), catalogue, {path: image for path, (_, image) in photos.items()})

    @property
    def name(self) -> str:
        if self.catalogue.naming == CLASSROOM:
            return "Classroom"
        if self.catalogue.root == Path.home():  # Exports carry this name.
            return "Photos"
        return "ORL sample" if self.source.is_sample else self.catalogue.root.name or "arrays"

    @property
    def is_saved(self) -> bool:
        """Whether the set comes from a study file, and so with runs of the user's own."""
        return bool(self.readings)

    def reread(self, naming: str, split: Path | None, ignore_annotations: bool) -> "DataSet":
        """The same photos with other people, roles or eyes. "auto", None and False keep them."""
        source, catalogue, readings = self.source, self.catalogue, self.readings
        if self.arrays and (split or naming != "auto"):
            raise InputError("A split file or a naming rule needs image files, not arrays")
        if split:
            source, catalogue = replace(source, split=split), apply_split(catalogue, split)
        elif naming not in ("auto", catalogue.naming):
            paths = tuple(photo.path for photo in catalogue.photos)
            catalogue = name_people(Listing(catalogue.root, paths, catalogue.skipped), naming)
            source = replace(source, naming=naming, split=None)
        if ignore_annotations:
            source = replace(source, ignore_annotations=True)
            readings = {
                path: reading if reading.eyes_from == "found" else Reading(reading.fingerprint)
                for path, reading in readings.items()
            }
        if source == self.source and not split:
            return self
        return DataSet(source, catalogue, self.arrays, readings)

    def holding(self, catalogue: Catalogue, arrays: Mapping[str, ArrayLike]) -> "DataSet":
        """A set of other arrays, in which those that stay keep their eyes."""
        readings = {path: one for path, one in self.all_readings().items() if path in arrays}
        return DataSet(self.source, catalogue, arrays, readings, sample=self.sample)

    def with_current_eyes(self, changed: Collection[str] = ()) -> "DataSet":
        """A saved set with the eyes that its eye files and lists give now.

        Where those are away the saved eyes stay, except for the photos that have `changed`.
        """
        source, root, photos = self.source, self.catalogue.root, self.catalogue.photos
        if self.arrays or (root == SAMPLE and not changed):
            return self
        now, _ = read_annotations(root, [photo.path for photo in photos])
        complete = bool(now)
        if self.catalogue.naming == "list":
            now |= {photo.path: photo.eyes for photo in self._listed_now if photo.eyes}
            complete = bool(now and self._listed_now)
        current = []
        readings = {path: one for path, one in self.readings.items() if path not in changed}
        for photo in photos:
            stays = not complete and photo.path not in changed
            stays |= not isfile(root / photo.path)  # noqa: PTH113 - Path.is_file can raise.
            eyes = now.get(photo.path, photo.eyes if stays else None)
            if eyes != photo.eyes and photo.path in readings and not source.ignore_annotations:
                readings[photo.path] = Reading(readings[photo.path].fingerprint)
            current.append(replace(photo, eyes=eyes))
        return DataSet(source, replace(self.catalogue, photos=tuple(current)), readings=readings)

    def relisted(self) -> list[str]:
        """The paths to which a saved set's list or split file now gives another person or role."""
        if self.arrays or self.catalogue.naming != "list" or not self._listed_now:
            return []
        then, now = (
            {photo.path: (photo.person, photo.role) for photo in photos}
            for photos in (self.catalogue.photos, self._listed_now)
        )
        return [path for path in then if then[path] != now.get(path)]

    @cached_property
    def _listed_now(self) -> tuple[Photo, ...]:
        """Nothing, if the list is away or cannot be read."""
        try:
            return scan(self.source.paths, split=self.source.split).photos
        except InputError:
            return ()

    @cached_property
    def loader(self) -> Loader:
        return Loader(
            self.catalogue.root,
            self.catalogue.photos,
            arrays=self.arrays,
            readings=self.readings,
            ignore_annotations=self.source.ignore_annotations,
        )

    def is_loaded(self, scale: int, align: bool) -> bool:
        return (scale, align) in self._loaded

    def loading(self, scale: int = 1, align: bool = True) -> Iterator[Face | Skipped]:
        """Each photo's outcome as it is ready. Copies are only known, and skipped, at the end."""
        is_usual_sample = self.source == Source() and (scale, align) == (1, True)
        if is_usual_sample and not self.is_loaded(scale, align):
            faces, known = sample_cache.recall(self.catalogue.photos), self.readings
            if faces and all(known.get(f.photo.path, f.reading) == f.reading for f in faces):
                self._loaded[scale, align] = [*faces]
        if self.is_loaded(scale, align):
            yield from self._loaded[scale, align]
            return
        outcomes, copies = {}, Copies(self.loader)
        for outcome in self.loader.faces(scale, align):
            copies.add(outcome)
            outcomes[outcome.photo.path if isinstance(outcome, Face) else outcome.path] = outcome
            yield outcome
        self._loaded[scale, align] = list((outcomes | copies.found()).values())
        if is_usual_sample and not self.readings:
            sample_cache.remember(self._loaded[scale, align])

    def faces(self, scale: int = 1, align: bool = True) -> dict[str, Face]:
        """The faces by path, with those in which no face was found."""
        outcomes = self._outcomes(scale, align)
        return {one.photo.path: one for one in outcomes if isinstance(one, Face)}

    def with_stand_ins(self, scale: int, align: bool) -> dict[str, Face]:
        """`faces`, and a picture with no face for each skipped file that keeps its role.

        So a damaged probe stays in the count, and a client stays one with no usable training
        image. A probe that is a copy makes no claims, as its original is in use.
        """
        faces = {}
        for photo, one in zip(self.catalogue.photos, self._outcomes(scale, align), strict=True):
            if isinstance(one, Face):
                faces[photo.path] = one
            elif photo.role == "train" or (photo.role and not isinstance(one, Copy)):
                faces[photo.path] = stand_in(photo, scale)
        return faces

    def skipped(self, scale: int = 1, align: bool = True) -> list[Skipped]:
        """Every file that is not used, with its reason."""
        unread = [one for one in self._outcomes(scale, align) if isinstance(one, Skipped)]
        return [*self.catalogue.skipped, *unread]

    def all_readings(self) -> dict[str, Reading]:
        """What is known of each photo so far, with its eyes if they have been looked for."""
        readings = dict(self.readings)
        for scale, align in sorted(self._loaded, key=lambda shape: shape[1]):
            for path, face in self.faces(scale, align).items():
                if align:
                    readings[path] = face.reading
                elif path not in readings or readings[path].fingerprint != face.fingerprint:
                    readings[path] = Reading(face.fingerprint)
        return readings

    def corrected(self, photo: Photo, eyes: Eyes, scale: int) -> Face:
        """The photo's face, aligned by other eyes."""
        key = photo.path, eyes, scale
        if key not in self._corrected:
            face = self.loader.placed(photo, eyes, scale)
            if isinstance(face, Skipped):
                raise InputError(f"{face.path} cannot be read: {face.reason}")
            self._corrected[key] = face
        return self._corrected[key]

    def probe(self, image: Path | ArrayLike, scale: int, align: bool) -> Face | Skipped:
        """The face in a file or array from outside the set, read with the set's grey levels."""
        if isinstance(image, Path):
            return self.loader.probe(Photo(image.name, ""), image, scale, align)
        return self.loader.probe(Photo("the array", ""), np.asarray(image), scale, align)

    def _outcomes(self, scale: int, align: bool) -> list[Face | Skipped]:
        """One for each photo of the catalogue, in its order."""
        if not self.is_loaded(scale, align):
            list(self.loading(scale, align))
        return self._loaded[scale, align]

    def __repr__(self) -> str:
        return f"<DataSet {self.name}: {len(self.catalogue.photos)} photos>"


def sample_set() -> DataSet:
    """The bundled ORL faces."""
    return DataSet.open(Source())
