"""Intervals and a permutation test whose unit is the person.

One person's graphs share photos and a face, so they count as one observation, however many.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from egm_studio.evaluation.uncertainty import FEWEST_CLIENTS, Interval, student, wilson

ByPerson = Mapping[str, NDArray]
"""Each person's values, all of one shape (K,)."""

LEVEL = 0.05
RELABELLINGS = 4999
_SPREAD_FLOOR = 0.2
"""Of a family's mean spread. A place that one person alone visits would otherwise rule the rest."""
_TIE = 1e-6


def mean_of(values: ByPerson) -> NDArray:
    return np.mean(list(values.values()), axis=0)


def mean_intervals(values: ByPerson, lowest: float = 0) -> list[Interval]:
    """Student's interval for each mean of fractions."""
    people = len(values)
    variance = np.var(list(values.values()), axis=0) / max(people - 1, 1)
    return _intervals(mean_of(values), variance, people, lowest)


def share_bounds(shares: NDArray, people: int) -> NDArray:
    """Wilson's bounds (2, K) for means of fractions, which stay open where nobody has a node."""
    if people < FEWEST_CLIENTS:
        return np.full((2, len(shares)), np.nan)
    return wilson(shares, people, people)


def difference_intervals(first: ByPerson, second: ByPerson) -> list[Interval]:
    """For the first means less the second. A person who is on both sides is paired."""
    means = mean_of(first), mean_of(second)
    pulls = dict.fromkeys([*first, *second], np.zeros_like(means[0]))
    for sign, side, mean in zip((1, -1), (first, second), means, strict=True):
        scale = sign / math.sqrt(len(side) * max(len(side) - 1, 1))
        for person, values in side.items():
            pulls[person] = pulls[person] + scale * (values - mean)
    variance = np.square(list(pulls.values())).sum(0)
    return _intervals(means[0] - means[1], variance, min(len(first), len(second)), -1)


def can_tell(first: ByPerson, second: ByPerson) -> bool:
    """Whether the people can be relabelled in enough ways for any p to reach `LEVEL`."""
    paired = len(first.keys() & second.keys())
    ways = math.comb(len(first) + len(second) - 2 * paired, len(first) - paired) * 2**paired
    return ways * LEVEL >= 2


def permutation_test(
    first: ByPerson,
    second: ByPerson,
    families: Sequence[slice],
    seed: int = 0,
    relabellings: int = RELABELLINGS,
) -> NDArray:
    """Two-sided p (K,) for each difference of means, corrected for looking at all K.

    People who are on one side only change sides among themselves, and those on both swap their own
    two rows. Each difference is ranked against the largest of its family under every relabelling,
    and that rank against the best rank of any family (Westfall and Young, 1993). So the
    `families`, which divide the K, get equal shares of the error whatever their sizes.
    """
    rows, weights = _relabelled(first, second, np.random.default_rng(seed), relabellings)
    differences = weights @ rows
    ranks, best = np.empty(rows.shape[1]), np.ones(len(weights))
    for family in families:
        spread = differences[:, family].std(0)
        sizes = np.abs(differences[:, family]) / (spread + _SPREAD_FLOOR * spread.mean() + _TIE)
        largest = sizes.max(1)
        ranks[family] = _share_at_least(largest, sizes[0])
        best = np.minimum(best, _share_at_least(largest, largest))
    return _share_at_least(-best, -ranks)


def _relabelled(
    first: ByPerson, second: ByPerson, random: np.random.Generator, count: int
) -> tuple[NDArray, NDArray]:
    """The rows (n, K), and the weights (count + 1, n) of a difference, the true ones first."""
    paired = [person for person in first if person in second]
    single = [
        [row for p, row in a.items() if p not in b] for a, b in ((first, second), (second, first))
    ]
    rows = [*single[0], *single[1], *(side[p] for side in (first, second) for p in paired)]
    sides = np.tile(np.arange(len(single[0]) + len(single[1])) < len(single[0]), (count + 1, 1))
    kept = np.ones((count + 1, len(paired)), bool)
    sides[1:], kept[1:] = random.permuted(sides[1:], axis=1), random.random(kept[1:].shape) < 0.5
    return np.array(rows), np.where(
        np.hstack([sides, kept, ~kept]), 1 / len(first), -1 / len(second)
    )


def _share_at_least(sample: NDArray, values: NDArray) -> NDArray:
    return (len(sample) - np.searchsorted(np.sort(sample), values - _TIE)) / len(sample)


def _intervals(means: NDArray, variance: NDArray, people: int, lowest: float) -> list[Interval]:
    if people < FEWEST_CLIENTS:
        return [Interval(mean) for mean in means.tolist()]
    half = student(people - 1) * np.sqrt(variance)
    ends = np.clip([means, means - half, means + half], lowest, 1)
    return [Interval(*three) for three in ends.T.tolist()]
