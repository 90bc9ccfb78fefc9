"""Which images of a study train, evaluate and test."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from egm_studio.errors import InputError
from egm_studio.evaluation.protocols.conditions import Condition
from egm_studio.evaluation.protocols.people import Draw, by_person, column_named, spread_over
from egm_studio.evaluation.protocols.registry import (
    fitting_protocol,
    heading,
    is_published,
    make_splits,
    training_only_split,
)
from egm_studio.evaluation.split import Split
from egm_studio.faces.records import Photo, Role
from egm_studio.study.choices.plan import Plan
from egm_studio.study.data.face_set import BORROWED, FaceSet

MOST_TRAINING = 64
"""Images of one person. Each is matched into each, so memory grows as the square of this."""

_BORROWED_FOR_EVALUATION, _BORROWED_FOR_TEST = 4, 8  # People; the rest are training impostors.
_TRAIN: Role = "train"
_HELD_OUT: list[Role] = ["eval", "test"]


@dataclass(frozen=True)
class Splitting:
    """The `splits` are a protocol's folds, and then those of each repeat.

    `protocol` is "condition" for a split by a column, and None where the roles are not drawn.
    `note` is what a reader should know of it. `cohort` holds images that are only training
    impostors, never clients. `from_file` is true where a split file or a list gave the roles.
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
        raise InputError("None of the photos can be read")
    photos = _usable(face_set, plan)
    balance = plan.balance and column_named(photos, plan.balance)
    splitting = _unedited(photos, plan.but(balance=balance), roles_from)
    if not balance:
        return splitting
    if splitting.protocol and not is_published(photos, splitting.protocol):
        return replace(splitting, title=f"{splitting.title}, balanced by {balance}")
    note = f"{splitting.note} This split is fixed, so it is not balanced by {balance}."
    return replace(splitting, note=note.strip())


def edit_splits(splitting: Splitting, face_set: FaceSet, plan: Plan) -> Splitting:
    """With the roles and exclusions that the user gave, and no probe whose face is unpicked."""
    edits = plan.corrections
    crowded = {path for path, face in face_set.faces.items() if face.candidates}
    if not (edits.roles or edits.excluded or crowded):
        return _within_limit(splitting)
    roles: dict[str, Role | None] = {**edits.roles, **dict.fromkeys(edits.excluded)}
    cohort = tuple(photo for photo in splitting.cohort if photo.path not in roles)
    photos = _usable(face_set, plan)
    splits = tuple(split.with_roles(roles, photos) for split in splitting.splits)
    if crowded:
        splits = tuple(_without_unpicked(split, crowded) for split in splits)
    return _within_limit(replace(splitting, splits=splits, cohort=cohort))


def _without_unpicked(split: Split, paths: set[str]) -> Split:
    """Those that train keep their role. A client who has no other is left out altogether."""
    unknown = {who for who in split.clients if {p.path for p in split.training(who)} <= paths}
    left = split.with_roles({
        photo.path: None
        for photo in split.photos
        if photo.person in unknown or (photo.path in paths and photo.role != _TRAIN)
    })  # fmt: skip
    # A fold of m2vts has one impostor photo, and no error rates without it.
    return left if all(left.claim_counts("test")) or not all(split.claim_counts("test")) else split


def _within_limit(splitting: Splitting) -> Splitting:
    """With no one training on more than `MOST_TRAINING` images, and a note if any had to go."""

    def spare(split: Split) -> set[str]:
        crowded = (own for own in map(split.training, split.clients) if len(own) > MOST_TRAINING)
        return {
            path
            for paths in ([photo.path for photo in own] for own in crowded)
            for path in set(paths).difference(spread_over(paths, MOST_TRAINING))
        }

    if not any(spares := list(map(spare, splitting.splits))):
        return splitting
    pairs = zip(splitting.splits, spares, strict=True)
    note = (
        f"{splitting.note} A person trains on at most {MOST_TRAINING} photos, taken from all along "
        f"theirs, so {len(set().union(*spares)):,} are left out of training."
    )
    splits = tuple(split.with_roles(dict.fromkeys(paths)) for split, paths in pairs)
    return replace(splitting, splits=splits, note=note.strip())


def _usable(face_set: FaceSet, plan: Plan) -> list[Photo]:
    """A protocol draws from the usable files alone, so it leaves the stand-ins out."""
    faces = face_set.faces.values()
    return [face.photo for face in faces if face.fingerprint or not plan.draws_roles]


def _paths(split: Split, *roles: Role) -> set[str]:
    return {photo.path for role in roles for photo in split.probes(role)}


def _unedited(photos: Sequence[Photo], plan: Plan, roles_from: str) -> Splitting:
    if plan.sample_impostors:
        return _with_borrowed(photos)
    seeds = range(plan.seed, plan.seed + plan.repeats)
    if plan.split_by:
        condition = Condition.of(photos, plan.split_by, plan.train_on, plan.test_on)
        splits = tuple(condition.split(photos, Draw(seed, plan.balance)) for seed in seeds)
        return Splitting(splits, condition.title, "condition", condition.note(splits[0]))
    if plan.protocol is None and any(photo.role for photo in photos):
        return Splitting((Split.from_roles(photos, roles_from),), roles_from, from_file=True)
    protocol, note = (plan.protocol, None) if plan.protocol else fitting_protocol(photos)
    if protocol is None:
        return Splitting((training_only_split(photos),), "Training only", None, note or "")
    splits = tuple(s for seed in seeds for s in make_splits(photos, protocol, seed, plan.balance))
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
    if all(photo.role == _TRAIN for photo in used if not photo.person.startswith(BORROWED)):
        note = ""  # There are no error rates for it to be about.
    return Splitting((Split.from_roles(used, title),), title, None, note, tuple(cohort))
