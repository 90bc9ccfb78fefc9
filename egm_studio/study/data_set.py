"""A set of photos and their aligned faces."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cache
from os.path import isfile
from pathlib import Path
from typing import Literal

from numpy.typing import ArrayLike

from egm_studio.bundled import SAMPLE
from egm_studio.datasets.catalogue import Catalogue, Listing, apply_split, name_people, scan
from egm_studio.datasets.copies import Copy, training_first, used_once
from egm_studio.datasets.loading import face_from_array, load_faces, stand_in
from egm_studio.errors import InputError
from egm_studio.faces.face import EyesFrom, Face
from egm_studio.faces.records import Eyes, Photo, Skipped
from egm_studio.jobs import parallel_map


@dataclass(frozen=True)
class Source:
    """Where the photos are and how to read them: the arguments of `faces.catalogue.scan`."""

    paths: tuple[Path, ...] = (SAMPLE,)
    naming: str = "auto"
    split: Path | None = None
    ignore_annotations: bool = False

    @property
    def is_sample(self) -> bool:
        return self.paths == (SAMPLE,)


@dataclass(frozen=True)
class Reading:
    """What a photo gave when it was read. With `eyes_from` "as is", no eyes were looked for."""

    fingerprint: str
    eyes: Eyes | None = None
    eyes_from: EyesFrom = "as is"
    confidence: float = 1.0
    warning: str = ""


@dataclass(frozen=True, eq=False)
class DataSet:
    """Faces are read once, when first needed. A set made from `arrays` has no files.

    `readings` come from a study file, by path: those photos keep the eyes that they had.
    """

    source: Source
    catalogue: Catalogue
    arrays: Mapping[str, ArrayLike] = field(default_factory=dict)
    readings: Mapping[str, Reading] = field(default_factory=dict)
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
            raise InputError("There are no images: give each person's name a list of arrays")
        listed = tuple(Photo(path, person) for path, (person, _) in photos.items())
        catalogue = Catalogue(Path(), listed, (), "list", "The images were given as arrays.")
        return cls(Source(()), catalogue, {path: image for path, (_, image) in photos.items()})

    @property
    def name(self) -> str:
        return "ORL sample" if self.source.is_sample else self.catalogue.root.name or "arrays"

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

    def is_loaded(self, scale: int, align: bool) -> bool:
        return (scale, align) in self._loaded

    def loading(self, scale: int = 1, align: bool = True) -> Iterator[Face | Skipped]:
        """Each photo's outcome as it is ready."""
        if self.is_loaded(scale, align):
            yield from self._loaded[scale, align]
            return
        outcomes = []
        for outcome in self.streamed(scale, align):
            outcomes.append(outcome)
            yield outcome
        place = {photo.path: n for n, photo in enumerate(self.catalogue.photos)}
        outcomes.sort(key=lambda one: place[one.photo.path if isinstance(one, Face) else one.path])
        self._loaded[scale, align] = outcomes

    def streamed(self, scale: int = 1, align: bool = True) -> Iterator[Face | Skipped]:
        """As `loading`, but nothing is kept, so that memory does not grow with the set."""
        photos = training_first(self.catalogue.photos)
        if self.readings:
            return used_once(self._read_as_before(photos, scale, align))
        return used_once(self._read(photos, scale, align, self.source.ignore_annotations))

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
                    readings[path] = Reading(
                        face.fingerprint, face.eyes, face.eyes_from, face.confidence, face.warning
                    )
                elif path not in readings or readings[path].fingerprint != face.fingerprint:
                    readings[path] = Reading(face.fingerprint)
        return readings

    def corrected(self, photo: Photo, eyes: Eyes, scale: int) -> Face:
        """The photo's face, aligned by other eyes."""
        key = photo.path, eyes, scale
        if key not in self._corrected:
            (face,) = self._read([replace(photo, eyes=eyes)], scale, True, False)
            if isinstance(face, Skipped):
                raise InputError(f"{face.path} cannot be read: {face.reason}")
            self._corrected[key] = face
        return self._corrected[key]

    def _outcomes(self, scale: int, align: bool) -> list[Face | Skipped]:
        """One for each photo of the catalogue, in its order."""
        if not self.is_loaded(scale, align):
            list(self.loading(scale, align))
        return self._loaded[scale, align]

    def _read_as_before(
        self, photos: Sequence[Photo], scale: int, align: bool
    ) -> Iterator[Face | Skipped]:
        """Photos that have a reading never meet the eye finder, unless they have changed."""
        ignoring = self.source.ignore_annotations
        ways = [self._way_to_read(photo, align) for photo in photos]

        def to_read(way: str) -> list[Photo]:
            return [photo for photo, own in zip(photos, ways, strict=True) if own == way]

        with_eyes = [replace(p, eyes=self.readings[p.path].eyes) for p in to_read("with eyes")]
        streams = {
            "with eyes": self._read(with_eyes, scale, True, False),
            "no face": self._read(to_read("no face"), scale, False, False),
            "anew": self._read(to_read("anew"), scale, align, ignoring),
        }
        with ExitStack() as stack:
            for stream in streams.values():
                stack.enter_context(closing(stream))
            for photo, way in zip(photos, ways, strict=True):
                if way == "missing":
                    yield Skipped(photo.path, "missing since the study was saved")
                elif isinstance(face := next(streams[way]), Skipped) or way == "anew":
                    yield face
                elif face.fingerprint == self.readings[photo.path].fingerprint:
                    yield replace(face, photo=photo, **vars(self.readings[photo.path]))
                else:
                    yield from self._read([photo], scale, align, ignoring)

    def _way_to_read(
        self, photo: Photo, align: bool
    ) -> Literal["missing", "anew", "with eyes", "no face"]:
        if not self.arrays and not isfile(self.catalogue.root / photo.path):  # noqa: PTH113
            return "missing"
        reading = self.readings.get(photo.path)
        if not align or reading is None or reading.eyes_from == "as is":
            return "anew"
        return "with eyes" if reading.eyes else "no face"

    def _read(
        self, photos: Sequence[Photo], scale: int, align: bool, ignore_annotations: bool
    ) -> Generator[Face | Skipped, None, None]:
        def from_array(photo: Photo) -> Face:
            try:
                return face_from_array(self.arrays[photo.path], photo, scale=scale, align=align)
            except InputError as error:
                raise InputError(f"The array {photo.path} cannot be used: {error}") from None

        if self.arrays:
            yield from parallel_map(from_array, photos, "Loading faces")
        else:
            yield from load_faces(
                self.catalogue.root, photos, scale=scale, align=align,
                ignore_annotations=ignore_annotations,
            )  # fmt: skip


@cache
def sample_set() -> DataSet:
    """The bundled ORL faces."""
    return DataSet.open(Source())
