"""Error rates, as fractions, and the thresholds of the paper's three operating points.

A claim is accepted at or above the threshold, so equal scores always share a fate.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from egm_studio.errors import InputError, check_choice

NO_SCORE = float(np.finfo(np.float32).min)
"""The score of a claim that could not be scored, below every threshold that is chosen here.

It is the lowest number that stays finite in single precision and in a spreadsheet.
"""

OperatingPoint = Literal["FAE=FRE", "FRE=0", "FAE=0"]
OPERATING_POINTS: tuple[OperatingPoint, ...] = ("FAE=FRE", "FRE=0", "FAE=0")


class Rates(NamedTuple):
    """The false acceptance and false rejection rates at one threshold."""

    far: float
    frr: float

    @property
    def total(self) -> float:
        """The paper's total error rate, TER."""
        return self.far + self.frr


class ClaimCounts(NamedTuple):
    """How many claims of each kind lie behind a rate."""

    genuine: int
    impostor: int

    @property
    def are_few(self) -> bool:
        """Whether one claim moves a rate by over a point, so that the rate alone misleads."""
        return min(self) < 100

    def __str__(self) -> str:
        return f"{self.genuine:,} genuine and {self.impostor:,} impostor claims"


@dataclass(frozen=True, eq=False)
class Roc:
    """Every pair of error rates that a threshold can give, from the lowest threshold up.

    `thresholds` lie midway between neighbouring scores, as bob.measure's do. The first accepts
    every scored claim and the last none. `genuine` and `impostor` are the scores, rising.
    """

    genuine: NDArray[np.float64]
    impostor: NDArray[np.float64]
    thresholds: NDArray[np.float64]
    far: NDArray[np.float64]
    frr: NDArray[np.float64]

    @classmethod
    def of(cls, genuine: ArrayLike, impostor: ArrayLike) -> "Roc":
        """The curve of two sets of finite scores."""
        # A stable sort passes over runs that are in order already, as those of `Scores` are.
        genuine, impostor = (
            np.sort(np.asarray(scores, dtype=np.float64), kind="stable")
            for scores in (genuine, impostor)
        )
        if not genuine.size or not impostor.size:
            kind = "impostor" if genuine.size else "genuine"
            raise InputError(f"Error rates need {kind} claims, and there are none.")
        levels = np.sort(np.concatenate([[NO_SCORE], genuine, impostor]), kind="stable")
        levels = levels[1:][levels[1:] > levels[:-1]]
        # The midpoint of two adjacent floats can round down onto the lower one.
        between = np.maximum((levels[:-1] + levels[1:]) / 2, _just_above(levels[:-1]))
        top = _just_above(levels[-1:]) if levels.size else np.zeros(1)
        thresholds = np.concatenate([levels[:1], between, top])
        far = (impostor.size - np.searchsorted(impostor, thresholds)) / impostor.size
        frr = np.searchsorted(genuine, thresholds) / genuine.size
        return cls(genuine, impostor, thresholds, far, frr)

    def rates_at(self, threshold: float) -> Rates:
        """Measure at a threshold, which may have been chosen on another set."""
        accepted = self.impostor.size - int(np.searchsorted(self.impostor, threshold))
        rejected = int(np.searchsorted(self.genuine, threshold))
        return Rates(accepted / self.impostor.size, rejected / self.genuine.size)

    def threshold_for(self, point: OperatingPoint) -> float:
        """Choose a threshold on this set. FRE=0 accepts every genuine claim that has a score."""
        check_choice("point", point, OPERATING_POINTS)
        if point == "FAE=FRE":
            return self.eer_threshold
        if point == "FAE=0":
            return float(max(_just_above(self.impostor[-1:])[0], self.thresholds[0]))
        scored = self.genuine[self.genuine > NO_SCORE]
        return float(scored[0] if scored.size else self.thresholds[-1])

    @property
    def eer(self) -> float:
        """(FAR + FRR) / 2 where the two are closest, as in bob.measure."""
        return float(self.far[self._closest] + self.frr[self._closest]) / 2

    @property
    def eer_threshold(self) -> float:
        """The threshold at which FAR and FRR are closest."""
        return float(self.thresholds[self._closest])

    @cached_property
    def _closest(self) -> int:
        return int(closest_rates(self.far, self.frr))


def closest_rates(far: NDArray[np.float64], frr: NDArray[np.float64]) -> NDArray[np.intp]:
    """Where |FAR - FRR| is least along the last axis, on which the threshold rises.

    Ties go as in bob.measure: to the higher threshold, unless it has FAR = 0 or FRR = 1.
    """
    gap = np.abs(far - frr) + 1e-13 * ((far == 0) | (frr == 1))
    tied = gap <= gap.min(axis=-1, keepdims=True) + 1e-14
    return far.shape[-1] - 1 - np.argmax(tied[..., ::-1], axis=-1)


def _just_above(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.nextafter(scores, np.inf)
