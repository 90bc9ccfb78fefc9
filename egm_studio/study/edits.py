"""What a user has changed by hand. Each method returns new edits, which makes undo simple."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from egm_studio.engine.samples import FACE_HEIGHT, FACE_WIDTH
from egm_studio.faces.records import Eyes, Role
from egm_studio.study.shapes import Coordinate, Shape, covered

Place = tuple[Coordinate, Coordinate]


class Record(BaseModel):
    """An immutable, validated value that a study file holds as JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def but(self, **changes: Any) -> Self:
        """A copy with some fields replaced."""
        return type(self)(**dict(self) | changes)


class Mask(Record):
    """A shape that no node's jet may touch, for one `person` or all; or an eraser of such."""

    shape: Shape
    person: str | None = None
    erases: bool = False


class Occluder(Record):
    """A shape painted in `grey` on the aligned faces of `paths`. The files are never changed."""

    shape: Shape
    paths: tuple[str, ...]
    grey: int = 15


class NodeEdit(Record):
    """The site nearest to `place` is pinned or, if not, deleted. A later edit of it wins."""

    person: str
    place: Place
    pinned: bool


class Edits(Record):
    """Paths are those of `Photo.path`. Places and shapes are in pixels of the 92x112 face."""

    eyes: dict[str, Eyes] = {}
    excluded: tuple[str, ...] = ()
    roles: dict[str, Role] = {}
    masks: tuple[Mask, ...] = ()
    nodes: tuple[NodeEdit, ...] = ()
    occluders: tuple[Occluder, ...] = ()

    def with_eyes(self, path: str, eyes: Eyes) -> Self:
        """Eyes in the photo's own pixels, in place of any supplied or found."""
        return self.but(eyes=self.eyes | {path: tuple(sorted(eyes))})

    def with_excluded(self, paths: Iterable[str], excluded: bool = True) -> Self:
        now = set(self.excluded)
        return self.but(excluded=sorted(now.union(paths) if excluded else now.difference(paths)))

    def with_role(self, paths: Iterable[str], role: Role) -> Self:
        paths = list(paths)
        return self.with_excluded(paths, False).but(roles=self.roles | dict.fromkeys(paths, role))

    def with_mask(self, shape: Shape, person: str | None = None, erases: bool = False) -> Self:
        return self.but(masks=(*self.masks, Mask(shape=shape, person=person, erases=erases)))

    def with_pin(self, person: str, place: Place) -> Self:
        return self.but(nodes=(*self.nodes, NodeEdit(person=person, place=place, pinned=True)))

    def with_deleted(self, person: str, place: Place) -> Self:
        return self.but(nodes=(*self.nodes, NodeEdit(person=person, place=place, pinned=False)))

    def with_moved(self, person: str, old: Place, new: Place) -> Self:
        return self.with_deleted(person, old).with_pin(person, new)

    def with_occluder(self, shape: Shape, paths: Iterable[str]) -> Self:
        return self.but(occluders=(*self.occluders, Occluder(shape=shape, paths=tuple(paths))))

    def masks_for(self, person: str) -> tuple[Mask, ...]:
        return tuple(mask for mask in self.masks if mask.person in (None, person))

    def masked(self, person: str, scale: int = 1) -> np.ndarray:
        """The pixels (112·scale, 92·scale) that are forbidden for a person."""
        return masked_by(self.masks_for(person), scale)

    def occluders_on(self, path: str) -> tuple[Occluder, ...]:
        """An image with any is synthetic, and must be marked so wherever it is shown."""
        return tuple(occluder for occluder in self.occluders if path in occluder.paths)


def masked_by(masks: Iterable[Mask], scale: int) -> np.ndarray:
    """The pixels that `masks` leave forbidden, each painted over those before it."""
    pixels = np.zeros((FACE_HEIGHT * scale, FACE_WIDTH * scale), bool)
    for mask in masks:
        pixels[covered(mask.shape, scale)] = not mask.erases
    return pixels
