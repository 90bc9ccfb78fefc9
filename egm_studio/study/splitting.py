"""Which images of a study train, evaluate and test."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from egm_studio.errors import InputError
from egm_studio.evaluation.protocols.people import by_person
from egm_studio.evaluation.protocols.registry import (
    fitting_protocol,
    heading,
    make_splits,
    training_only_split,
)
from egm_studio.evaluation.split import Split
from egm_studio.faces.records import Photo, Role
from egm_studio.study.face_set import BORROWED, FaceSet
from egm_studio.study.plan import Plan

_BORROWED_FOR_EVALUATION, _BORROWED_FOR_TEST = 4, 8  # People; the rest are training impostors.
_TRAIN: Role = "train"
_HELD_OUT: list[Role] = ["eval", "test"]


@dataclass(frozen=True)
class Splitting:
    """The `splits` are a protocol's folds, and then those of each repeat.

    `protocol` is None where the roles come from elsewhere. `note` says why, if the usual protocol
    did not fit. `cohort` holds images that are only training impostors, never clients.
    `from_file` is true where a split file or a list gave the roles.
    """

    splits: tuple[Split, ...]
    title: str
    protocol: str | None = None
    note: str = ""
    cohort: tuple[Photo, ...] = ()
    from_file: bool = False

    @cached_property
    def guiding(self) -> tuple[Split, ...]:
        """The splits that may guide a choice: they neither train nor evaluate on the first's tests.

        Repeats draw the roles anew, so that is mostly the first alone.
        """
        held_back = _paths(self.splits[0], "test")
        return tuple(s for s in self.splits if held_back.isdisjoint(_paths(s, "train", "eval")))

    @cached_property
    def retested(self) -> int:
        """How many of the first split's training and evaluation images are tested in another."""
        seen = _paths(self.splits[0], "train", "eval")
        return len(seen & {path for split in self.splits[1:] for path in _paths(split, "test")})


def draw_splits(face_set: FaceSet, plan: Plan, roles_from: str) -> Splitting:
    """The splits before any edit, so that editing one image moves no other."""
    if not face_set.data.faces(face_set.scale, face_set.align):
        raise InputError("None of the images can be read")
    return _unedited(_usable(face_set, plan), plan, roles_from)


def edit_splits(splitting: Splitting, face_set: FaceSet, plan: Plan) -> Splitting:
    """With the roles and exclusions that the user gave."""
    edits = plan.corrections
    if not (edits.roles or edits.excluded):
        return splitting
    roles: dict[str, Role | None] = {**edits.roles, **dict.fromkeys(edits.excluded)}
    cohort = tuple(photo for photo in splitting.cohort if photo.path not in roles)
    photos = _usable(face_set, plan)
    splits = tuple(split.with_roles(roles, photos) for split in splitting.splits)
    return replace(splitting, splits=splits, cohort=cohort)


def _usable(face_set: FaceSet, plan: Plan) -> list[Photo]:
    """A protocol draws from the usable files alone, so it leaves the stand-ins out."""
    faces = face_set.faces.values()
    return [face.photo for face in faces if face.fingerprint or not plan.protocol]


def _paths(split: Split, *roles: Role) -> set[str]:
    return {photo.path for role in roles for photo in split.probes(role)}


def _unedited(photos: Sequence[Photo], plan: Plan, roles_from: str) -> Splitting:
    if plan.sample_impostors:
        return _with_borrowed(photos)
    if plan.protocol is None and any(photo.role for photo in photos):
        return Splitting((Split.from_roles(photos, roles_from),), roles_from, from_file=True)
    protocol, note = (plan.protocol, None) if plan.protocol else fitting_protocol(photos)
    if protocol is None:
        return Splitting((training_only_split(photos),), "Training only", None, note or "")
    seeds = range(plan.seed, plan.seed + plan.repeats)
    splits = tuple(split for seed in seeds for split in make_splits(photos, protocol, seed))
    return Splitting(splits, heading(photos, protocol), protocol, note or "")


def _with_borrowed(photos: Sequence[Photo]) -> Splitting:
    """All the user's people are clients, and the sample's are the impostors of all three sets."""
    used: list[Photo] = []
    cohort: list[Photo] = []
    strangers = 0
    given = any(photo.role for photo in photos)
    for person, own in by_person(photos).items():
        if not person.startswith(BORROWED):
            training = min(3, max(1, len(own) - 2))
            roles = [_TRAIN] * training + _HELD_OUT * len(own)
            used += own if given else [replace(p, role=r) for p, r in zip(own, roles, strict=False)]
        elif (strangers := strangers + 1) <= _BORROWED_FOR_EVALUATION + _BORROWED_FOR_TEST:
            role: Role = "eval" if strangers <= _BORROWED_FOR_EVALUATION else "test"
            used += [replace(photo, role=role) for photo in own]
        else:
            cohort += own[:3]
    title = "Sample's people as impostors"
    note = (
        "The sample's people differ in camera and light too, so impostors are too easy to reject."
    )
    return Splitting((Split.from_roles(used, title),), title, None, note, tuple(cohort))
