"""Which images train, evaluate and test, and the claims that follow from that."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from egm_studio.errors import InputError
from egm_studio.faces.records import Photo, Role

SET_NAMES: dict[Role, str] = {"train": "training", "eval": "evaluation", "test": "test"}


@dataclass(frozen=True)
class Split:
    """The photos in use, each with its `role` set.

    People with training images are clients, and everyone else is an impostor.
    """

    name: str
    photos: tuple[Photo, ...]

    @classmethod
    def from_roles(cls, photos: Iterable[Photo], name: str) -> "Split":
        """The photos that have a role, in the order given. An image may be used only once."""
        used: dict[str, Photo] = {}
        for photo in photos:
            if photo.role is None:
                continue
            first = used.setdefault(photo.path, photo)
            if (first.role, first.person) != (photo.role, photo.person):
                raise InputError(
                    f"{name} lists {photo.path} twice: as {first.role} for {first.person} "
                    f"and as {photo.role} for {photo.person}."
                )
        if not used:
            raise InputError(f"{name} gives no photo a role (train, eval or test).")
        return cls(name, tuple(used.values()))

    def with_roles(self, roles: Mapping[str, Role | None], known: Iterable[Photo] = ()) -> "Split":
        """A copy with other roles for some paths, where None takes an image out of use.

        An image that was not in use joins if it is among `known`. Other paths are passed over,
        so an edit outlives the image that it was about.
        """
        joining = [p for p in known if p.path in roles and p.path not in self._roles]
        edited = (
            replace(photo, role=roles[photo.path]) if photo.path in roles else photo
            for photo in (*self.photos, *joining)
        )
        return Split(self.name, tuple(photo for photo in edited if photo.role))

    @cached_property
    def clients(self) -> tuple[str, ...]:
        """The people with training images: the rows of every score matrix."""
        return tuple(self._training)

    @cached_property
    def has_evaluation_set(self) -> bool:
        """Whether thresholds can be set, which takes evaluation claims of both kinds."""
        return all(self.claim_counts("eval"))

    def training(self, person: str) -> tuple[Photo, ...]:
        """A person's training images, of which an impostor has none."""
        return self._training.get(person, ())

    def probes(self, role: Role) -> tuple[Photo, ...]:
        """The images with this role: the columns of its score matrix."""
        return self._by_role[role]

    def role_of(self, path: str) -> Role | None:
        """An image's role, or None if it is not in use."""
        return self._roles.get(path)

    def claims(self, role: Role) -> NDArray[np.bool_]:
        """(clients, probes): a client's image claims that client, an impostor's claims them all."""
        rows = {person: row for row, person in enumerate(self.clients)}
        owner = np.array([rows.get(photo.person, -1) for photo in self.probes(role)], dtype=int)
        return (owner == np.arange(len(rows))[:, None]) | (owner < 0)

    def claim_counts(self, role: Role) -> tuple[int, int]:
        """How many genuine and how many impostor claims a set makes."""
        probes = self.probes(role)
        genuine = sum(photo.person in self._training for photo in probes)
        return genuine, (len(probes) - genuine) * len(self.clients)

    @cached_property
    def _roles(self) -> dict[str, Role | None]:
        return {photo.path: photo.role for photo in self.photos}

    @cached_property
    def _by_role(self) -> dict[Role, tuple[Photo, ...]]:
        return {role: tuple(p for p in self.photos if p.role == role) for role in SET_NAMES}

    @cached_property
    def _training(self) -> dict[str, tuple[Photo, ...]]:
        grouped: dict[str, list[Photo]] = {}
        for photo in self.probes("train"):
            grouped.setdefault(photo.person, []).append(photo)
        return {person: tuple(photos) for person, photos in grouped.items()}

    def __repr__(self) -> str:
        counts = ", ".join(f"{len(self.probes(role))} {name}" for role, name in SET_NAMES.items())
        return f"<Split {self.name}: {len(self.clients)} clients; {counts} photos>"


def missing_for_learning(split: Split) -> str | None:
    """One sentence on why no graph can be learned from this split, or None if one can."""
    if not split.clients:
        return "No photo has the role train, so there is nothing to learn from."
    if len(split.clients) == 1:
        return (
            f"Only {split.clients[0]} has training photos: learning needs a second person "
            "to act as a training impostor."
        )
    return None


def missing_for_rates(split: Split, role: Role) -> str | None:
    """One sentence on why the "eval" or "test" set gives no error rates, or None if it does."""
    if missing := missing_for_learning(split):
        return missing
    genuine, impostor = split.claim_counts(role)
    name = SET_NAMES[role]
    if not genuine and not impostor:
        return f"No photo has the role {role}, so there is no {name} set to measure errors on."
    if not genuine:
        return f"The {name} set has no genuine claims: it needs a photo of someone who trains."
    if not impostor:
        return (
            f"The {name} set has no impostor claims: it needs a photo of someone "
            "who has no training photos."
        )
    return None
