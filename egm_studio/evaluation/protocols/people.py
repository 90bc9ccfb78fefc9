"""Grouping photos by person, and the seeded draws that the protocols share."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from egm_studio.datasets.naming import natural_key
from egm_studio.errors import InputError
from egm_studio.evaluation.split import Split
from egm_studio.faces.records import Photo, Role
from egm_studio.wording import counted, some_of

_VALUES_LISTED = 30
Item = TypeVar("Item")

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


def spread_over(items: Sequence[Item], most: int) -> list[Item]:
    """At most so many, from all along the list."""
    return [items[n * len(items) // most] for n in range(most)] if len(items) > most else [*items]


@dataclass(frozen=True)
class Draw:
    """Seeded orders of people and photos, from whose slices a protocol takes its roles.

    With a column to `balance`, every slice has about the same mix of its values as the whole.
    """

    seed: int
    balance: str = ""

    def people(self, people: People, names: Iterable[str], *fold: int) -> list[str]:
        """Some of `people`, each of whom counts under the commonest value of their photos."""
        drawn = shuffled_names(names, self.seed, *fold)
        return self._spread(drawn, (people[name] for name in drawn))

    def photos(self, photos: Iterable[Photo]) -> list[Photo]:
        by_path = {photo.path: photo for photo in photos}
        drawn = shuffled_names(by_path, self.seed)
        return [by_path[path] for path in self._spread(drawn, ([by_path[p]] for p in drawn))]

    def _spread(self, names: list[str], photos: Iterable[Sequence[Photo]]) -> list[str]:
        """The names of each value at even steps along the order."""
        if not self.balance:
            return names
        values = [
            Counter(column(photo, self.balance) for photo in own).most_common(1)[0][0]
            for own in photos
        ]
        total, seen, place = Counter(values), Counter[str](), {}
        for name, value in zip(names, values, strict=True):
            place[name] = (seen[value] + 0.5) / total[value]
            seen[value] += 1
        return sorted(names, key=place.__getitem__)


def column(photo: Photo, key: str) -> str:
    """A column's value for comparing, without case or padding; empty if it is absent."""
    return photo.columns.get(key, "").strip().casefold()


def column_values(photos: Iterable[Photo], key: str) -> dict[str, int]:
    """How many photos have each value of a column, in natural order."""
    counts = Counter(column(photo, key) for photo in photos)
    return {value: counts[value] for value in sorted(counts, key=natural_key) if value}


def varied_columns(photos: Sequence[Photo], most_values: int) -> list[str]:
    """The columns that sort the photos into groups: two or more, but not too many."""
    keys = sorted({key for photo in photos for key in photo.columns})
    return [key for key in keys if 1 < len(column_values(photos, key)) <= most_values]


def column_named(photos: Iterable[Photo], typed: str) -> str:
    """The column that a user means, whatever its letter case and spaces."""
    keys = sorted({key for photo in photos for key in photo.columns if column(photo, key)})
    if (key := re.sub(r"[\s_-]+", "_", str(typed).strip().lower())) in keys:
        return key
    others = f"choose from {', '.join(keys)}" if keys else "these photos have none"
    raise InputError(
        f"There is no column {typed!r}: {others}. "
        "Columns come from a list, a name pattern, or a columns.csv beside the photos."
    )


def value_named(values: Iterable[str], key: str, typed: str) -> str:
    """The one of a column's `values` that a user means."""
    known = list(values)
    if (value := str(typed).strip().casefold()) not in known:
        listed = some_of(known, _VALUES_LISTED)
        raise InputError(f"No photo has {key} = {value!r}: choose from {listed}")
    return value


def split_with(name: str, people: People, roles: Mapping[str, Role]) -> Split:
    """The split that gives each path of `roles` its role and leaves the other photos out."""
    used = (photo for photos in people.values() for photo in photos if photo.path in roles)
    return Split(name, tuple(replace(photo, role=roles[photo.path]) for photo in used))


def census(people: People, images: int) -> str:
    """The end of a message: how many people there are, and how many have enough images."""
    enough = sum(len(photos) >= images for photos in people.values())
    return f"this set has {counted(len(people), 'person')}, {enough} with {images} or more photos"
