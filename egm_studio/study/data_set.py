"""A set of photos and their aligned faces."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from numpy.typing import ArrayLike

from egm_studio.bundled import SAMPLE
from egm_studio.errors import InputError
from egm_studio.faces.catalogue import Catalogue, scan
from egm_studio.faces.face import Face
from egm_studio.faces.loading import face_from_array, load_faces
from egm_studio.faces.records import Eyes, Photo, Skipped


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


@dataclass(frozen=True, eq=False)
class DataSet:
    """Faces are read once, when first needed. A set made from `arrays` has no files."""

    source: Source
    catalogue: Catalogue
    arrays: Mapping[str, ArrayLike] = field(default_factory=dict)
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

    def loading(self, scale: int = 1, align: bool = True) -> Iterator[Face | Skipped]:
        """Each photo's outcome as it is ready."""
        if (scale, align) in self._loaded:
            yield from self._loaded[scale, align]
            return
        outcomes = []
        for outcome in self._read(
            self.catalogue.photos, scale, align, self.source.ignore_annotations
        ):
            outcomes.append(outcome)
            yield outcome
        self._loaded[scale, align] = outcomes

    def faces(self, scale: int = 1, align: bool = True) -> dict[str, Face]:
        """The faces by path, with those in which no face was found."""
        return {one.photo.path: one for one in self.loading(scale, align) if isinstance(one, Face)}

    def skipped(self, scale: int = 1, align: bool = True) -> list[Skipped]:
        """Every file that is not used, with its reason."""
        unread = [one for one in self.loading(scale, align) if isinstance(one, Skipped)]
        return [*self.catalogue.skipped, *unread]

    def corrected(self, photo: Photo, eyes: Eyes, scale: int) -> Face:
        """The photo's face, aligned by other eyes."""
        key = photo.path, eyes, scale
        if key not in self._corrected:
            (face,) = self._read([replace(photo, eyes=eyes)], scale, True, False)
            if isinstance(face, Skipped):
                raise InputError(f"{face.path} cannot be read: {face.reason}")
            self._corrected[key] = face
        return self._corrected[key]

    def _read(
        self, photos: Sequence[Photo], scale: int, align: bool, ignore_annotations: bool
    ) -> Iterator[Face | Skipped]:
        if not self.arrays:
            root = self.catalogue.root
            yield from load_faces(
                root, photos, scale=scale, align=align, ignore_annotations=ignore_annotations
            )
            return
        seen: dict[str, str] = {}
        for photo in photos:
            face = face_from_array(self.arrays[photo.path], photo, scale=scale, align=align)
            first = seen.setdefault(face.fingerprint, photo.path)
            yield face if first == photo.path else Skipped(photo.path, f"the same image as {first}")


@cache
def sample_set() -> DataSet:
    """The bundled ORL faces."""
    return DataSet.open(Source())
