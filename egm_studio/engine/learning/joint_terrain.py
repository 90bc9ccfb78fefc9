"""Erasing by what a node adds to the rest of the graph, for the `separation` measure."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from egm_studio.engine.learning.expansion import Terrain
from egm_studio.engine.learning.separation import d_prime

_LEAST_GAIN = 1e-6  # An exchange must beat rounding errors, or two could undo each other for ever.


@dataclass(frozen=True, eq=False)
class JointTerrain(Terrain):
    """E_g is d′ of the graph's summed costs, from the sites' `gap` (S,) and `covariance` (S, S)."""

    gap: np.ndarray
    covariance: np.ndarray
    joint: ClassVar[bool] = True

    def energy(self, nodes: np.ndarray) -> float:
        variance = self.covariance[np.ix_(nodes, nodes)].sum(dtype=np.float64)
        return max(float(d_prime(self.gap[nodes].sum(), variance)), 0)

    def with_power(self, power: np.ndarray) -> "JointTerrain":
        """The same sites with another d′ each, such as the held-out one."""
        return replace(self, power=power, gap=power * np.sqrt(self.covariance.diagonal()))

    def best(
        self,
        candidates: np.ndarray,
        count: int,
        luck: np.ndarray | float = 1,
        graph: np.ndarray | None = None,
    ) -> np.ndarray:
        """Fill or trim `graph` to `count` nodes, then exchange nodes for as long as E_g rises."""
        sites = np.flatnonzero(candidates & self.allowed | self.pinned)
        pinned, gap = self.pinned[sites], (self.gap * luck)[sites]
        covariance = self.covariance[np.ix_(sites, sites)].astype(np.float64)
        kept = pinned.copy() if graph is None else pinned | graph[sites]
        count = min(max(count, pinned.sum()), len(sites))
        variance, shared = covariance.diagonal(), covariance[kept].sum(0)
        while True:
            members, spare = np.flatnonzero(kept & ~pinned), np.flatnonzero(~kept)
            total, spread = gap[kept].sum(), shared[kept].sum()
            # What the variance of the sum gains as a spare site joins, or as a member leaves.
            joining = variance[spare] + 2 * shared[spare]
            leaving = variance[members] - 2 * shared[members]
            if kept.sum() < count:
                changed = [spare[d_prime(total + gap[spare], spread + joining).argmax()]]
            elif kept.sum() > count:
                changed = [members[d_prime(total - gap[members], spread + leaving).argmax()]]
            else:
                after = d_prime(
                    total - gap[members, None] + gap[spare],
                    spread + leaving[:, None] + joining - 2 * covariance[members][:, spare],
                )
                if after.max(initial=-np.inf) <= d_prime(total, spread) + _LEAST_GAIN:
                    break
                out, into = np.unravel_index(after.argmax(), after.shape)
                changed = [members[out], spare[into]]
            for site in changed:
                kept[site] = not kept[site]
                shared += covariance[site] if kept[site] else -covariance[site]
        chosen = np.zeros_like(self.pinned)
        chosen[sites[kept]] = True
        return chosen
