"""Which images of a study train, evaluate and test."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from egm_studio.errors import InputError
from egm_studio.evaluation.protocols.people import by_person
from egm_studio.evaluation.protocols.registry import (
    PROTOCOLS,
    fitting_protocol,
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


# Most changes leave the split as it is, and drawing it again would delay every brush stroke.
_last_drawn: WeakKeyDictionary[FaceSet, tuple[object, Splitting]] = WeakKeyDictionary()


def split_photos(face_set: FaceSet, plan: Plan, roles_from: str) -> Splitting:
    """Split before the edits are applied, so that editing one image moves no other."""
    if not face_set.data.faces(face_set.scale, face_set.align):
        raise InputError("None of the images can be read")
    # A protocol draws from the usable files alone, so it leaves the stand-ins out.
    photos = [
        face.photo for face in face_set.faces.values() if face.fingerprint or not plan.protocol
    ]
    choices = plan.protocol, plan.seed, plan.repeats
    if (last := _last_drawn.get(face_set)) is None or last[0] != choices:
        last = _last_drawn[face_set] = choices, _unedited(photos, plan, roles_from)
    splitting = last[1]
    if not (plan.edits.roles or plan.edits.excluded):
        return splitting
    roles: dict[str, Role | None] = {**plan.edits.roles, **dict.fromkeys(plan.edits.excluded)}
    cohort = tuple(photo for photo in splitting.cohort if photo.path not in roles)
    splits = tuple(split.with_roles(roles, photos) for split in splitting.splits)
    return replace(splitting, splits=splits, cohort=cohort)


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
    return Splitting(splits, PROTOCOLS[protocol].title, protocol, note or "")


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
