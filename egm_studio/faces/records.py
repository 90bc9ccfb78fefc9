"""What is known of a data set's files before any pixel is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Role = Literal["train", "eval", "test"]
Point = tuple[float, float]
Eyes = tuple[Point, Point]
"""Eye centres (x, y) in the photo's pixels, after its EXIF orientation.

A `Face` has the person's right eye first, which says which way is up. Elsewhere order says nothing.
"""


def ordered_eyes(numbers: Sequence[float]) -> Eyes:
    """Two points from x, y, x, y. Tools disagree on which eye is "right", so x decides."""
    first, second = sorted([(numbers[0], numbers[1]), (numbers[2], numbers[3])])
    return first, second


@dataclass(frozen=True)
class Photo:
    """One image of one person. `path` is relative to the data folder, with forward slashes.

    `columns` holds whatever else the list or the names say, under lower-case keys: `session` and
    `shot` for XM2VTS, `partition` (such as "dup1 dup2") for FERET, any extra column of a list.
    """

    path: str
    person: str
    eyes: Eyes | None = None
    role: Role | None = None
    columns: Mapping[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Photo {self.path} of {self.person}{', ' + self.role if self.role else ''}>"


@dataclass(frozen=True)
class Skipped:
    """A file or folder that is not used, and why."""

    path: str
    reason: str
