"""A study of a few people who are added by hand. It holds grey copies of their photos."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from egm_studio.datasets.catalogue import Catalogue, list_images, name_people
from egm_studio.errors import InputError
from egm_studio.faces.images import read_picture
from egm_studio.faces.records import Photo
from egm_studio.jobs import report
from egm_studio.study.choices.plan import Method, Plan
from egm_studio.study.choices.runs import Run, checked_name
from egm_studio.study.data.data_set import CLASSROOM, DataSet, Source
from egm_studio.study.data.face_set import BORROWED, face_shape
from egm_studio.study.decisions.threshold import threshold_of
from egm_studio.study.study import Study

METHOD = "robust"
"""The one preset that can tell a stranger from a few photos."""
MOST_PHOTOS = 300
_LONGEST_SIDE = 1200

Image = Path | NDArray
"""A file or folder, or pixels that have no file."""


@dataclass(frozen=True, eq=False)
class NamedPhoto:
    """A photo's `pixels`, and its `person` if anyone has said who that is."""

    name: str
    pixels: NDArray[np.uint8]
    person: str = ""


def classroom(people: Mapping[str, Sequence[str | os.PathLike[str] | ArrayLike]]) -> Study:
    """A study in which every photo trains, with the sample's people as the impostors.

    Its method is `robust`. It keeps a grey copy of each photo, and so does its study file.

    Parameters
    ----------
    people : dict
        Each name with a list of image files or arrays.

    Returns
    -------
    Study

    Examples
    --------
    >>> photos = egm.open_study().data.catalogue.root
    >>> own = lambda folder: [photos / folder / f"{n}.pgm" for n in (1, 2, 3)]
    >>> egm.classroom({"one": own("s1"), "two": own("s2")})
    <Study of Classroom: 2 people, 6 photos; 1 run, robust current>
    """
    added = []
    for person, images in people.items():
        listed = [images] if isinstance(images, str | os.PathLike) else images
        given = [Path(i) if isinstance(i, str | os.PathLike) else np.asarray(i) for i in listed]
        found, problems = read_named(given, _checked(person))
        if problems:
            raise InputError(problems[0])
        added += found
    return with_named(None, added)


def is_classroom(study: Study | None) -> bool:
    return study is not None and study.data.catalogue.naming == CLASSROOM


def read_named(images: Sequence[Image], person: str = "") -> tuple[list[NamedPhoto], list[str]]:
    """The photos among and under `images`, and a sentence on each file that cannot be used.

    With no `person`, folders and file names say who is who, if they name several people.
    """
    named: list[tuple[str, Image, str]] = []
    problems = []
    if paths := [image for image in images if isinstance(image, Path)]:
        listing = list_images(paths)
        _refuse_too_many(len(listing.paths))
        people = dict.fromkeys(listing.paths, person)
        if not person:
            with suppress(InputError):
                photos = name_people(listing).photos
                if len({photo.person for photo in photos}) > 1 or paths[0].is_dir():
                    people |= {photo.path: photo.person for photo in photos}
        named += [(Path(path).name, listing.root / path, people[path]) for path in listing.paths]
        problems += [f"{one.path} was not added: {one.reason}." for one in listing.skipped]
    named += [("pasted photo", image, person) for image in images if not isinstance(image, Path)]
    added = []
    for done, (name, image, who) in enumerate(named):
        report("Reading photos", done, len(named))
        try:
            added.append(NamedPhoto(name, read_picture(image, _LONGEST_SIDE).pixels, who))
        except InputError as error:
            problems.append(f"{name} was not added: {error}.")
    return added, problems


def with_named(study: Study | None, added: Iterable[NamedPhoto]) -> Study:
    """A classroom with more photos, or a new one. Those of no name go to one new person."""
    photos = list(study.data.catalogue.photos) if study else []
    arrays = dict(study.data.arrays) if study else {}
    added = list(added)
    people = [*(photo.person for photo in photos), *(one.person for one in added)]
    newcomer = _unused((f"Person {n}" for n in count(len({*people} - {""}) + 1)), people)
    # A path that an edit still names must not pass to another photo.
    edits = study.edits if study else Plan().corrections
    retired = {*edits.eyes, *edits.excluded, *edits.roles}
    for one in added:
        names = (f"{one.name} ({n})" if n > 1 else one.name for n in count(1))
        path = _unused(names, retired | arrays.keys())
        photos.append(Photo(path, _spelt(one.person or newcomer, photos), role="train"))
        arrays[path] = one.pixels
    _refuse_too_many(len(photos))
    return _with_photos(study, photos, arrays)


def renamed(study: Study, paths: Collection[str], person: str) -> Study:
    """With some photos under another name, which may be that of someone who is there already."""
    photos = study.data.catalogue.photos
    person = _spelt(person, [photo for photo in photos if photo.path not in paths])
    moved = [replace(photo, person=person) if photo.path in paths else photo for photo in photos]
    return study if moved == list(photos) else _with_photos(study, moved, study.data.arrays)


def without_photos(study: Study, paths: Collection[str]) -> Study:
    kept = [photo for photo in study.data.catalogue.photos if photo.path not in paths]
    return _with_photos(study, kept, {photo.path: study.data.arrays[photo.path] for photo in kept})


def train(study: Study) -> None:
    """Do ahead what the first question would wait for."""
    fold = study.fold()
    fold.verifiers(fold.people)
    threshold_of(fold, among=len(fold.people))


def advice(study: Study) -> list[str]:
    """What would make a classroom's answers better. The study must have read its faces."""
    photos, faces = study.data.catalogue.photos, study.faces
    skipped = {one.path: one.reason for one in study.data.skipped(*face_shape(study.settings))}
    found = []
    for photo in photos:
        if photo.path in skipped:
            found.append(f"{photo.path} is not used: it is {skipped[photo.path]}.")
        elif not faces[photo.path].eyes:
            count = "more than one face" if faces[photo.path].candidates else "no face"
            found.append(f"{photo.path} shows {count}: place its eyes in Photos, or remove it.")
    usable = Counter(photo.person for photo in photos if faces[photo.path].eyes)
    if len(usable) < 2:
        found.append("Add a second person: with one, nothing shows how near a stranger comes.")
    elif few := [person for person, own in usable.items() if own < 3]:
        found.append(f"Three photos each work best. Add more of {', '.join(few)}.")
    return found


def _with_photos(
    study: Study | None, photos: Sequence[Photo], arrays: Mapping[str, ArrayLike]
) -> Study:
    if not photos:
        raise InputError("A classroom needs at least one photo")
    catalogue = Catalogue(Path(), tuple(photos), (), CLASSROOM, "You named each photo's person.")
    if study:
        return replace(study, data=study.data.holding(catalogue, arrays))
    run = Run(Method.of(METHOD), origin=METHOD)
    return Study(DataSet(Source(()), catalogue, arrays), Plan(sample_impostors=True), (run,), 0)


def _spelt(person: str, photos: Iterable[Photo]) -> str:
    """A name as it is spelt already, in whatever letter case it was typed."""
    person = _checked(person)
    return next((p.person for p in photos if p.person.casefold() == person.casefold()), person)


def _checked(person: str) -> str:
    person = checked_name(str(person))
    if not person or person.startswith(BORROWED):
        raise InputError(f"{person!r} cannot be a person's name")
    return person


def _unused(names: Iterable[str], taken: Collection[str]) -> str:
    return next(name for name in names if name not in taken)


def _refuse_too_many(photos: int) -> None:
    if photos > MOST_PHOTOS:
        raise InputError(f"A classroom holds at most {MOST_PHOTOS} photos: open these as a folder")
