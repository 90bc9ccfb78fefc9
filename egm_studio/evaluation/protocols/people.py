"""Grouping photos by person, and the seeded draws that the protocols share."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from egm_studio.datasets.naming import natural_key
from egm_studio.evaluation.split import Split
from egm_studio.faces.records import Photo, Role

People = Mapping[str, Sequence[Photo]]
"""Each person's photos, with both the people and the photos in natural order."""


def by_person(photos: Iterable[Photo]) -> People:
    """Group photos, with the same result in whatever order they come."""
    people: dict[str, list[Photo]] = {}
    for photo in sorted(photos, key=lambda photo: natural_key(photo.path)):
        people.setdefault(photo.person, []).append(photo)
    return {name: people[name] for name in sorted(people, key=natural_key)}


def shuffled_names(names: Iterable[str], *seed: int) -> list[str]:
    """A seeded order that is the same on every platform and release of NumPy.

    Each name draws its own lot, so leaving one out does not reorder the others.
    """
    return sorted(names, key=lambda name: hashlib.sha256(ascii((seed, name)).encode()).digest())


def shuffled_photos(photos: Iterable[Photo], seed: int) -> list[Photo]:
    """Photos in the seeded order of their paths."""
    by_path = {photo.path: photo for photo in photos}
    return [by_path[path] for path in shuffled_names(by_path, seed)]


def column(photo: Photo, key: str) -> str:
    """A column's value for comparing, without case or padding; empty if it is absent."""
    return photo.columns.get(key, "").strip().casefold()


def split_with(name: str, people: People, roles: Mapping[str, Role]) -> Split:
    """The split that gives each path of `roles` its role and leaves the other photos out."""
    used = (photo for photos in people.values() for photo in photos if photo.path in roles)
    return Split(name, tuple(replace(photo, role=roles[photo.path]) for photo in used))


def census(people: People, images: int) -> str:
    """The end of a message: how many people there are, and how many have enough images."""
    enough = sum(len(photos) >= images for photos in people.values())
    noun = "person" if len(people) == 1 else "people"
    return f"this set has {len(people)} {noun}, {enough} with {images} or more images"
