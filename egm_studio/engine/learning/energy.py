"""The problem that the learner solves: the most E_g (9), (10) within the user's constraints."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from egm_studio.errors import InputError


def union(*sites: np.ndarray) -> np.ndarray:
    """As `np.union1d`, which would take most of the learner's time."""
    return np.bincount(np.concatenate(sites)).nonzero()[0]


def without(sites: np.ndarray, others: np.ndarray) -> np.ndarray:
    """As `np.setdiff1d`, for the same reason."""
    return sites[np.bincount(others, minlength=sites.max(initial=0) + 1)[sites] == 0]


@dataclass(frozen=True, eq=False)
class Constraints:
    """Masks over the lattice's sites: where a node is `allowed`, and where one is `pinned`."""

    allowed: np.ndarray
    pinned: np.ndarray

    @classmethod
    def none(cls, sites: int) -> Self:
        return cls(np.ones(sites, bool), np.zeros(sites, bool))

    def within(self, inside: np.ndarray) -> Self:
        """Allowing only the sites that are also `inside` the photos."""
        if not (self.allowed & inside | self.pinned).any():
            raise InputError("No site is left for a node: all are forbidden or outside the photos")
        return replace(self, allowed=self.allowed & inside)

    def obeyed(self, nodes: np.ndarray) -> np.ndarray:
        """The allowed `nodes` and the pinned sites, in rising order."""
        return union(nodes[self.allowed[nodes]], self.pinned.nonzero()[0])


@dataclass(frozen=True, eq=False)
class Energy:
    """E_g (9), the mean `power` (S,) of a graph's nodes.

    A measure that rates the graph as a whole brings its own kind of this.
    """

    power: np.ndarray

    def __call__(self, nodes: np.ndarray) -> float:
        return float(self.power[nodes].mean())

    def with_power(self, power: np.ndarray) -> Self:
        """The same sites with another power each, such as the held-out one."""
        return replace(self, power=power)

    def best(
        self,
        candidates: np.ndarray,
        constraints: Constraints,
        count: int,
        luck: np.ndarray | int,
        graph: np.ndarray,
    ) -> np.ndarray:
        """The best `count` of the `candidates`, pins included. A search may start from `graph`."""
        sites = constraints.obeyed(candidates)
        pinned = constraints.pinned[sites]
        ranked = sites[np.lexsort((-(self.power * luck)[sites], ~pinned))]
        return np.sort(ranked[: max(count, pinned.sum())])

    def optimum(self, constraints: Constraints, count: int) -> np.ndarray:
        """The sites that solve (10) on the whole lattice, or the best that a search finds."""
        sites = np.arange(len(self.power))
        return self.best(sites, constraints, count, 1, sites[:0])

    def spent(self, examined: np.ndarray, graph: np.ndarray) -> np.ndarray:
        """The sites that are not worth inserting: one that lost its place would lose it again."""
        return examined

    def has_settled(self, change: float, tolerance: float, unexpanded: np.ndarray) -> bool:
        return abs(change) <= tolerance
