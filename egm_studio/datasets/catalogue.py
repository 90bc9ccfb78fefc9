"""Turn whatever a user opens into a catalogue of photos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from egm_studio.bundled import SAMPLE
from egm_studio.datasets import feret
from egm_studio.datasets.annotations import read_annotations
from egm_studio.datasets.columns import with_table_columns
from egm_studio.datasets.lists import common_folder, read_list, read_split
from egm_studio.datasets.naming import name_fields, natural_key, read_names
from egm_studio.datasets.walk import find_images, is_image
from egm_studio.datasets.who_is_who import choose_naming
from egm_studio.errors import InputError
from egm_studio.faces.records import Photo, Skipped
from egm_studio.paths import absolute

_LIST_SUFFIXES = {".csv", ".tsv", ".txt", ".lst", ".list", ".ext", ""}


@dataclass(frozen=True)
class Catalogue:
    """A data set's photos in natural order, with paths that start from `root`.

    `naming` is the rule that gave the people: "folder", "name", a pattern, or "list" for a list or
    split file. `description` says the same in a sentence.
    """

    root: Path
    photos: tuple[Photo, ...]
    skipped: tuple[Skipped, ...]
    naming: str
    description: str


@dataclass(frozen=True)
class Listing:
    """The image files of some sources, before their names are read."""

    root: Path
    paths: tuple[str, ...]
    skipped: tuple[Skipped, ...]

    @property
    def name(self) -> str:
        """The person, if the folder itself is one."""
        return self.root.name or "person"


def scan(sources: Sequence[Path], naming: str = "auto", split: Path | None = None) -> Catalogue:
    """Catalogue a folder, a list file, or several files and folders.

    `naming` is "auto", "folder", "name" or a pattern such as `{person}_*`. Under "auto" a sample
    of the faces chooses, or raises `AmbiguousNaming`. A list or `split` names its people itself.
    """
    sources = _existing(sources)
    if len(sources) == 1 and _is_list(sources[0]):
        catalogue = _listed(sources[0], *read_list(sources[0]))
        return apply_split(catalogue, split) if split else catalogue
    if split:
        root = _root(sources)
        return _listed(split, root, read_split(split, root), [])
    return name_people(list_images(sources), naming)


def list_images(sources: Sequence[Path]) -> Listing:
    """The first half of `scan`, for files and folders: what `naming.read_names` can preview."""
    sources = _existing(sources)
    root = _root(sources)
    paths, skipped = find_images(root, sources)
    if not paths:
        where = sources[0] if len(sources) == 1 else root
        why = f" ({skipped[0].path}: {skipped[0].reason})" if skipped else ""
        raise InputError(f"No photos were found in {where}{why}")
    paths, copies = feret.without_copies(paths)
    return Listing(root, tuple(sorted(paths, key=natural_key)), (*skipped, *copies))


def name_people(listing: Listing, naming: str = "auto") -> Catalogue:
    """The second half of `scan`."""
    if naming.strip().lower() == "auto":
        naming = "folder" if listing.root == SAMPLE else choose_naming(listing.root, listing.paths)
    names = read_names(listing.paths, naming, listing.name)
    unnamed = "not in a person's folder" if names.naming == "folder" else "its name gives no person"
    photos, skipped = [], list(listing.skipped)
    for path, person, columns in zip(listing.paths, names.people, names.columns, strict=True):
        if person:
            photos.append(Photo(path, person, columns=columns))
        else:
            skipped.append(Skipped(path, unnamed))
    if not photos:
        raise InputError(f"No file fits the pattern {naming}; one is {listing.paths[0]}")
    return _complete(listing.root, photos, skipped, names.naming, names.description)


def apply_split(catalogue: Catalogue, split_file: Path) -> Catalogue:
    """Only the files that `split_file` lists, with its people and roles."""
    known = {photo.path: photo for photo in catalogue.photos}
    photos = []
    for photo in read_split(split_file, catalogue.root):
        before = known.pop(photo.path, photo)
        columns = {**before.columns, **photo.columns}
        photos.append(replace(photo, eyes=photo.eyes or before.eyes, columns=columns))
    return _listed(split_file, catalogue.root, photos, [])


def _existing(sources: Sequence[Path]) -> list[Path]:
    """Each source once, as an absolute path, less those inside another."""
    if not sources:
        raise InputError("There is nothing to open: give a folder, some photos or a list")
    unique = dict.fromkeys(absolute(Path(source)) for source in sources)
    for source in unique:
        try:
            source.stat()
        except OSError as error:
            raise InputError(f"{source} cannot be opened: {error.strerror}") from None
    return [source for source in unique if not any(up in unique for up in source.parents)]


def _root(sources: Sequence[Path]) -> Path:
    if len(sources) == 1 and sources[0].is_dir():
        return sources[0]
    return common_folder([source.parent for source in sources])


def _is_list(source: Path) -> bool:
    try:
        if not source.is_file() or is_image(source):
            return False
    except OSError as error:
        raise InputError(f"{source} cannot be read: {error.strerror}") from None
    if source.suffix.lower() not in _LIST_SUFFIXES:
        raise InputError(
            f"{source.name} is neither a photo nor a list; "
            "unpack an archive first, and save a spreadsheet as CSV"
        )
    return True


def _listed(file: Path, root: Path, photos: list[Photo], skipped: list[Skipped]) -> Catalogue:
    for index, photo in enumerate(photos):
        from_name = {key: text for key, text in name_fields(photo.path).items() if key != "person"}
        photos[index] = replace(photo, columns={**from_name, **photo.columns})
    photos.sort(key=lambda photo: natural_key(photo.path))
    return _complete(root, photos, skipped, "list", f"{file.name} names each photo's person.")


def _complete(
    root: Path, photos: list[Photo], skipped: list[Skipped], naming: str, description: str
) -> Catalogue:
    """Add what the set's other files say, where a photo does not say it already."""
    unannotated = [photo.path for photo in photos if not photo.eyes]
    eyes, unusable = read_annotations(root, unannotated) if unannotated else ({}, [])
    partitions = feret.partitions(root, [photo.path for photo in photos])
    photos, strays = with_table_columns(root, photos, keep_own=naming == "list")
    completed = []
    for photo in photos:
        columns = {"partition": partitions[photo.path]} if photo.path in partitions else {}
        columns.update(photo.columns)
        completed.append(replace(photo, eyes=photo.eyes or eyes.get(photo.path), columns=columns))
    skipped = sorted(skipped + unusable + strays, key=lambda item: natural_key(item.path))
    return Catalogue(root, tuple(completed), tuple(skipped), naming, description)
