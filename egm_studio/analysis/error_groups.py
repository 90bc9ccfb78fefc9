"""A study's errors by a column of its list, or by the person in the probe."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from egm_studio.datasets.naming import natural_key
from egm_studio.evaluation.protocols.people import column
from egm_studio.evaluation.scores import Scores, numbered
from egm_studio.faces.records import Photo

PERSON = "person"
MOST_GROUPS = 10


@dataclass(frozen=True)
class Group:
    """The claims of the probes that share a `value`, which is "" for those that have none."""

    value: str
    genuine: int
    false_rejects: int
    impostor: int
    false_accepts: int

    @property
    def far(self) -> float | None:
        return self.false_accepts / self.impostor if self.impostor else None

    @property
    def frr(self) -> float | None:
        return self.false_rejects / self.genuine if self.genuine else None


@dataclass(frozen=True, eq=False)
class Breakdown:
    """`groups` are all `total` of them, or the `MOST_GROUPS` with the highest error rates.

    `members` (groups, probes) tells which of the scores' probes are in each.
    """

    key: str
    groups: tuple[Group, ...]
    members: NDArray[np.bool_]
    total: int


def column_names(photos: Sequence[Photo]) -> list[str]:
    """What errors can be broken down by."""
    return [*sorted({key for photo in photos for key in photo.columns} - {PERSON}), PERSON]


def errors_by(key: str, scores: Scores, photos: Iterable[Photo], threshold: float) -> list[Group]:
    """One group for each value of the column `key`, whatever its letter case, in natural order."""
    value_of = {photo.path: column(photo, key) for photo in photos}
    values: dict[str, int] = {}
    group = numbered((value_of.get(path, "") for path in scores.probes), values)[scores.probe_index]
    kinds = (
        scores.is_genuine,
        scores.false_rejects(threshold),
        ~scores.is_genuine,
        scores.false_accepts(threshold),
    )
    counts = np.array([np.bincount(group[claims], minlength=len(values)) for claims in kinds])
    return [
        Group(value, *counts[:, values[value]].tolist())
        for value in sorted(values, key=lambda value: (not value, natural_key(value)))
    ]


def break_down(key: str, scores: Scores, photos: Sequence[Photo], threshold: float) -> Breakdown:
    if key == PERSON:
        probes = zip(scores.probes, scores.probe_people, strict=True)
        photos = [Photo(path, person, columns={PERSON: person}) for path, person in probes]
    groups = errors_by(key, scores, photos, threshold)
    total = len(groups)
    if total > MOST_GROUPS:
        groups = sorted(groups, key=lambda group: -(group.far or 0) - (group.frr or 0))
        del groups[MOST_GROUPS:]
    value_of = {photo.path: column(photo, key) for photo in photos}
    values = [value_of.get(path, "") for path in scores.probes]
    members = np.array([[value == group.value for value in values] for group in groups])
    return Breakdown(key, tuple(groups), members, total)
