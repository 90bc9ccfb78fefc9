"""The dense graph of sites, Δ apart, of which every graph is a part (section III-B)."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from egm_studio.engine.samples import REGION_BOTTOM, REGION_LEFT, REGION_RIGHT, REGION_TOP
from egm_studio.engine.settings import Settings
from egm_studio.errors import InputError

MOST_SITES = 6000


@dataclass(frozen=True, eq=False)
class Lattice:
    """`sites` (S, 2) covers the face region row by row; `rows` lists each row's site indices."""

    sites: np.ndarray
    rows: tuple[np.ndarray, ...]
    spacing: int
    triangular: bool
    scale: int

    def nearest(self, points: np.ndarray) -> np.ndarray:
        """The index of the site nearest to each of `points` (P, 2)."""
        gaps = np.reshape(points, (-1, 1, 2)) - self.sites
        return (gaps**2).sum(2).argmin(1)

    def around(self, sites: np.ndarray, diagonal: bool = True) -> np.ndarray:
        """(len(sites), S), true for each site and its 8, 4 or, if triangular, 6 neighbours."""
        dx, dy = (np.abs(along[sites, None] - along) for along in self._axes)
        if self.triangular:
            return (dy <= self.spacing) & (dx <= np.where(dy, -(-self.spacing // 2), self.spacing))
        return (np.maximum(dx, dy) if diagonal else dx + dy) <= self.spacing

    @cached_property
    def _axes(self) -> np.ndarray:
        """(2, S), small and in order: the learner asks `around` in every iteration."""
        return np.ascontiguousarray(self.sites.T, np.int16)


@lru_cache(maxsize=16)
def make_lattice(spacing: int, triangular: bool = False, scale: int = 1) -> Lattice:
    """Sites lie on whole pixels, so a triangular lattice's rows are rounded apart to keep Δ."""
    stagger = spacing // 2 if triangular else 0
    pitch = math.ceil(math.sqrt(spacing**2 - stagger**2))
    sites: list[tuple[int, int]] = []
    rows = []
    for row, y in enumerate(range(REGION_TOP * scale, REGION_BOTTOM * scale + 1, pitch)):
        xs = range(REGION_LEFT * scale + row % 2 * stagger, REGION_RIGHT * scale + 1, spacing)
        rows.append(np.arange(len(sites), len(sites) + len(xs)))
        sites += [(x, y) for x in xs]
    if len(sites) > MOST_SITES:
        raise InputError(
            f"A spacing of {spacing} gives {len(sites):,} sites, and the limit is {MOST_SITES:,}"
        )
    return Lattice(np.array(sites, np.int64), tuple(rows), spacing, triangular, scale)


def lattice_of(settings: Settings) -> Lattice:
    return make_lattice(settings.spacing, settings.lattice == "triangular", settings.face_scale)
