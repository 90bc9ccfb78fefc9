"""What a user has changed by hand. Each method returns new edits, which makes undo simple."""

from collections.abc import Collection, Iterable
from typing import Annotated, Self

import numpy as np
from pydantic import FailFast, Field

from egm_studio.engine.samples import FACE_HEIGHT, FACE_WIDTH
from egm_studio.errors import InputError
from egm_studio.faces.records import Eyes, Role
from egm_studio.notebook import table_html
from egm_studio.study.choices.record import Record
from egm_studio.study.choices.shapes import Coordinate, Shape, covered
from egm_studio.wording import counted, some_of

Place = tuple[Coordinate, Coordinate]


class Mask(Record):
    """A shape that no node's jet may touch, for one `person` or all; or an eraser of such."""

    shape: Shape
    person: str | None = None
    erases: bool = False


class Occluder(Record):
    """A shape painted in `grey` on the aligned faces of `paths`. The files are never changed."""

    shape: Shape
    paths: Annotated[tuple[str, ...], FailFast()]
    grey: int = 15


class NodeEdit(Record):
    """The site nearest to `place` is pinned or, if not, deleted. A later edit of it wins."""

    person: str
    place: Place
    pinned: bool


class Edits(Record):
    """Changes by hand, for `Study.edited`. Each method returns new edits.

    Masks, node edits and occluders belong to one run. Eyes, roles and exclusions describe the
    photos and the split, so they hold for all runs. Paths are those of `Study.faces`. Places and
    shapes are in pixels of the 92x112 face.

    Examples
    --------
    >>> edits = egm.Edits().with_mask("hair").with_pin("s1", (46, 68))
    >>> egm.open_study().edited(edits).run.label
    'e-nmegm (hair masked, 1 node edit)'
    """

    eyes: dict[str, Eyes] = Field(default_factory=dict)
    excluded: Annotated[tuple[str, ...], FailFast()] = ()
    roles: dict[str, Role] = Field(default_factory=dict)
    masks: Annotated[tuple[Mask, ...], FailFast()] = ()
    nodes: Annotated[tuple[NodeEdit, ...], FailFast()] = ()
    occluders: Annotated[tuple[Occluder, ...], FailFast()] = ()

    def with_eyes(self, path: str, eyes: Eyes) -> Self:
        """Correct a photo's eyes, in place of any supplied or found.

        Parameters
        ----------
        path : str
        eyes : ((x, y), (x, y))
            In the photo's own pixels.
        """
        left, right = sorted(Edits(eyes={path: eyes}).eyes[path])
        if left == right:
            raise InputError(f"The two eyes of {path} cannot be at one point")
        return self.but(eyes=self.eyes | {path: (left, right)})

    def with_excluded(self, paths: Iterable[str], excluded: bool = True) -> Self:
        """Leave photos out of every role.

        Parameters
        ----------
        paths : str or iterable of str
        excluded : bool
            False takes them back.
        """
        now, paths = set(self.excluded), _listed(paths)
        return self.but(excluded=sorted(now.union(paths) if excluded else now.difference(paths)))

    def with_role(self, paths: Iterable[str], role: Role) -> Self:
        """Give photos a role, whatever the split says.

        Parameters
        ----------
        paths : str or iterable of str
        role : {"train", "eval", "test"}
        """
        paths = _listed(paths)
        return self.with_excluded(paths, False).but(roles=self.roles | dict.fromkeys(paths, role))

    def with_mask(self, shape: Shape, person: str | None = None, erases: bool = False) -> Self:
        """Keep every node's jet off a shape.

        Parameters
        ----------
        shape : Stroke or str
            The names are "eyeglasses", "hair", "mouth and beard", "frames" and "beard".
        person : str, optional
            By default, everyone.
        erases : bool
            True frees the shape from earlier masks instead.
        """
        return self.but(masks=(*self.masks, Mask(shape=shape, person=person, erases=erases)))

    def with_pin(self, person: str, place: Place) -> Self:
        """Force a node onto a site.

        Parameters
        ----------
        person : str
        place : (x, y)
            On the 92x112 face. The nearest site of the lattice is meant.
        """
        return self.but(nodes=(*self.nodes, NodeEdit(person=person, place=place, pinned=True)))

    def with_deleted(self, person: str, place: Place) -> Self:
        """Keep nodes off a site.

        Parameters
        ----------
        person : str
        place : (x, y)
            On the 92x112 face. The nearest site of the lattice is meant.
        """
        return self.but(nodes=(*self.nodes, NodeEdit(person=person, place=place, pinned=False)))

    def with_moved(self, person: str, old: Place, new: Place) -> Self:
        """Delete one site and pin another.

        Parameters
        ----------
        person : str
        old, new : (x, y)
        """
        return self.with_deleted(person, old).with_pin(person, new)

    def with_occluder(self, shape: Shape, paths: Iterable[str]) -> Self:
        """Draw a dark shape on some faces, in memory. The files are never changed.

        Parameters
        ----------
        shape : Stroke or str
            The names are "eyeglasses", "hair", "mouth and beard", "frames" and "beard".
        paths : str or iterable of str
        """
        return self.but(occluders=(*self.occluders, Occluder(shape=shape, paths=_listed(paths))))

    def summary(self) -> list[str]:
        """The masks, node edits and occluders in a few words each."""
        ready = [mask for mask in self.masks if isinstance(mask.shape, str) and not mask.erases]
        words = []
        for shape in dict.fromkeys(mask.shape for mask in ready):
            people = {mask.person for mask in ready if mask.shape == shape}
            whom = f"{len(people)} people" if len(people) > 1 else next(iter(people))
            words.append(f"{shape} masked" if None in people else f"{shape} masked for {whom}")
        counts = {
            "painted mask": len(self.masks) - len(ready),
            "node edit": len(self.nodes),
            "synthetic photo": len({path for one in self.occluders for path in one.paths}),
        }
        return words + [counted(n, what) for what, n in counts.items() if n]

    @property
    def of_run(self) -> "Edits":
        """The part that belongs to one run."""
        return Edits(masks=self.masks, nodes=self.nodes, occluders=self.occluders)

    @property
    def of_photos(self) -> "Edits":
        """The part that all runs share."""
        return Edits(eyes=self.eyes, excluded=self.excluded, roles=self.roles)

    def masks_for(self, person: str) -> tuple[Mask, ...]:
        """A person's own masks and everyone's, in order."""
        return tuple(mask for mask in self.masks if mask.person in (None, person))

    def masked(self, person: str, scale: int = 1) -> np.ndarray:
        """The pixels (112·scale, 92·scale) that are forbidden for a person."""
        return masked_by(self.masks_for(person), scale)

    def occluders_on(self, path: str) -> tuple[Occluder, ...]:
        """An image with any is synthetic, and must be marked so wherever it is shown."""
        return tuple(occluder for occluder in self.occluders if path in occluder.paths)

    def __repr__(self) -> str:
        changed = {"eyes corrected": self.eyes, "excluded": self.excluded, "role set": self.roles}
        words = [f"{what} ({some_of(paths, 1)})" for what, paths in changed.items() if paths]
        return f"<Edits: {', '.join([*self.summary(), *words]) or 'none'}>"

    __str__ = __repr__

    def _repr_html_(self) -> str | None:
        rows: list[tuple[str, str, object]] = [
            *(
                ("eraser" if m.erases else "mask", m.person or "everyone", m.shape)
                for m in self.masks
            ),
            *(("pin" if n.pinned else "deleted site", n.person, n.place) for n in self.nodes),
            *(("occluder", some_of(one.paths, 5), one.shape) for one in self.occluders),
            *(("eyes", path, eyes) for path, eyes in self.eyes.items()),
            *(("role", path, role) for path, role in self.roles.items()),
            *(("excluded", path, "") for path in self.excluded),
        ]
        cells = ({"Edit": kind, "For": whom, "What": what} for kind, whom, what in rows)
        return table_html(cells, count=len(rows)) if rows else None


def check_edits(
    edits: Edits, before: Edits, people: Collection[str], paths: Collection[str]
) -> None:
    """Refuse what is new in `edits` and misses the set. An old edit may outlive its photo."""
    for person in sorted(_people(edits) - _people(before)):
        if person not in people:
            raise InputError(f"An edit is for {person!r}, and there is no such person")
    for path in sorted(_paths(edits) - _paths(before)):
        if path not in paths:
            raise InputError(f"An edit is for {path!r}, and the set has no such photo")
    for x, y in {node.place for node in edits.nodes} - {node.place for node in before.nodes}:
        if not (0 <= x <= FACE_WIDTH and 0 <= y <= FACE_HEIGHT):
            raise InputError(f"({x:g}, {y:g}) lies outside the {FACE_WIDTH}x{FACE_HEIGHT} face")


def masked_by(masks: Iterable[Mask], scale: int) -> np.ndarray:
    """The pixels that `masks` leave forbidden, each painted over those before it."""
    pixels = np.zeros((FACE_HEIGHT * scale, FACE_WIDTH * scale), bool)
    for mask in masks:
        pixels[covered(mask.shape, scale)] = not mask.erases
    return pixels


def _people(edits: Edits) -> set[str]:
    masked = {mask.person for mask in edits.masks if mask.person is not None}
    return masked | {node.person for node in edits.nodes}


def _paths(edits: Edits) -> set[str]:
    drawn_on = (path for occluder in edits.occluders for path in occluder.paths)
    return {*edits.eyes, *edits.excluded, *edits.roles, *drawn_on}


def _listed(paths: Iterable[str]) -> tuple[str, ...]:
    return (paths,) if isinstance(paths, str) else tuple(paths)
