"""Errors at a threshold, by what a list says of each probe: glasses, session, lighting."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from egm_studio.datasets.naming import natural_key
from egm_studio.evaluation.protocols.people import column
from egm_studio.evaluation.scores import Scores, numbered
from egm_studio.faces.records import Photo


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
