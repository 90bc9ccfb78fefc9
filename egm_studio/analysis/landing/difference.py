"""Whether two sets of graphs put their nodes in different places."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from egm_studio.analysis.landing.graphs import Graph, Graphs
from egm_studio.analysis.landing.statistics import (
    LEVEL,
    RELABELLINGS,
    ByPerson,
    can_tell,
    difference_intervals,
    mean_of,
    permutation_test,
)
from egm_studio.engine.samples import REGION_BOTTOM, REGION_LEFT, REGION_RIGHT, REGION_TOP
from egm_studio.evaluation.uncertainty import Interval
from egm_studio.notebook import table_html
from egm_studio.study.regions import REGIONS, region_of
from egm_studio.wording import counted

PLACE_STEP = 3
PLACES = np.dstack(
    np.meshgrid(
        range(REGION_LEFT, REGION_RIGHT + 1, PLACE_STEP),
        range(REGION_TOP, REGION_BOTTOM + 1, PLACE_STEP),
    )
).reshape(-1, 2)
"""Where maps are compared, on the 92x112 face, so that runs need not share a lattice."""
FAMILIES = _BY_REGION, _BY_PLACE = slice(len(REGIONS)), slice(len(REGIONS), None)
_NEARBY = 4.0  # The standard deviation, in pixels, of the weight that a node has at a place.
_WORN_ON = {"glasses": "eyes", "beard": "mouth", "moustache": "mouth", "hair": "hair"}


def nearby(graph: Graph, places: NDArray = PLACES) -> NDArray:
    """The share of a graph's nodes near each of `places` (P, 2)."""
    squares = np.square(places[:, None] - graph.sites[graph.nodes]).sum(2)
    return np.asarray(np.exp(-squares / (2 * _NEARBY**2)).mean(1))


def profile(graph: Graph) -> NDArray:
    """All that is compared, in the order of `FAMILIES`."""
    return np.concatenate([graph.shares(), nearby(graph)])


@dataclass(frozen=True, eq=False, repr=False)
class LandingDifference:
    """How the nodes of two groups or runs differ. It prints as its finding.

    Attributes
    ----------
    first, second
        The two sides, each with its `label`, `shares`, `density` and `people`.
    regions : dict of str to Interval
        The first side's share of nodes in each region less the second's. Each interval is for its
        region alone.
    region_p : dict of str to float
        From a permutation test over people, corrected for all regions and places together.
    places, map, map_p : (P, 2), (P,) and (P,) arrays
        The same for the share of nodes near each place of the 92x112 face.
    p : float
        The least of them all: the chance of so clear a difference anywhere, if there is none.
        Runs on different splits are not tested: each p is NaN, and there are no intervals.
    left_out : int
        The graphs that are on neither side, as their training photos have mixed values or none.

    Examples
    --------
    >>> landing = egm.where_nodes_land(egm.open_study())
    >>> glasses = landing.by("glasses")
    >>> glasses.first.label, 0 < glasses.region_p["eyes"] <= 1
    ('glasses = yes', True)
    """

    first: Graphs
    second: Graphs
    column: str = ""
    left_out: int = 0
    seed: int = 0

    @cached_property
    def regions(self) -> dict[str, Interval]:
        sides = (side.by_person(Graph.shares) for side in (self.first, self.second))
        gaps = (
            gap if self.shares_splits else Interval(gap.estimate)
            for gap in difference_intervals(*sides)
        )
        return dict(zip(REGIONS, gaps, strict=True))

    @cached_property
    def shares_splits(self) -> bool:
        """A split moves everyone's nodes together, which a test over people takes for an effect."""
        trained = [{one.learned.training for one in s.graphs} for s in (self.first, self.second)]
        return bool(self.column) or trained[0] == trained[1]

    @property
    def region_p(self) -> dict[str, float]:
        return dict(zip(REGIONS, self._p[_BY_REGION].tolist(), strict=True))

    @property
    def places(self) -> NDArray:
        return PLACES.copy()

    @property
    def map(self) -> NDArray:
        first, second = map(mean_of, self._profiles)
        return np.asarray((first - second)[_BY_PLACE])

    @property
    def map_p(self) -> NDArray:
        return self._p[_BY_PLACE]

    @property
    def p(self) -> float:
        return float(self._p.min())

    @cached_property
    def sentence(self) -> str:
        """The finding with its counts, for the region that the column is about or the clearest."""
        first, second, region_p = self.first, self.second, self.region_p
        clearest = min(
            REGIONS, key=lambda r: (np.nan_to_num(region_p[r]), -abs(self.regions[r].estimate))
        )
        told = next((on for word, on in _WORN_ON.items() if word in self.column), clearest)
        shares = " against ".join(
            f"{side.shares[told].estimate:.0%} ({side.count})" for side in (first, second)
        )
        lead = f"Nodes on the {told} do not clearly differ between {first.label} and {second.label}"
        if region_p[told] <= LEVEL:
            lead = f"With {first.label}, {self._amount(told)} nodes land on the {told} than with "
            lead += second.label
        if not self.shares_splits:
            found = (
                f"{first.label} and {second.label} differ most on the {told}: {shares}. They have "
                "different splits, which alone move nodes, so nothing is tested."
            )
        elif can_tell(*self._profiles):
            found = f"{lead}: {shares}, {p_text(region_p[told])}. {self._elsewhere(told)}"
        else:
            found = f"{lead}: {shares}. These are too few people to tell any difference."
        if self.left_out:
            found += f" Left out: {counted(self.left_out, 'graph')} with mixed or no values."
        return found

    def to_json(self) -> dict[str, Any]:
        """Plain values, with shares as fractions."""
        sides = {"first": self.first, "second": self.second}
        return {
            "sentence": self.sentence,
            "p": self.p,
            **{
                name: {"label": one.label, "people": len(one.people), "graphs": len(one.graphs)}
                for name, one in sides.items()
            },
            "left_out": self.left_out,
            "regions": {
                region: {
                    **{name: one.shares[region]._asdict() for name, one in sides.items()},
                    "difference": self.regions[region]._asdict(),
                    "p": p,
                }
                for region, p in self.region_p.items()
            },
            "map": {
                "places": PLACES.tolist(),
                "difference": self.map.tolist(),
                "p": self.map_p.tolist(),
            },
        }

    def __repr__(self) -> str:
        return self.sentence

    def _repr_html_(self) -> str:
        rows = (
            {
                "Region": name,
                **{
                    side.label: f"{side.shares[name].estimate:.1%}"
                    for side in (self.first, self.second)
                },
                "Difference": self.regions[name],
                "Corrected p": f"{p:.2g}",
            }
            for name, p in self.region_p.items()
        )
        return table_html(rows, self.sentence)

    def _amount(self, region: str) -> str:
        return "more" if self.regions[region].estimate > 0 else "fewer"

    def _elsewhere(self, told: str) -> str:
        others = [
            f"{self._amount(region)} on the {region} ({p_text(p)})"
            for region, p in self.region_p.items()
            if p <= LEVEL and region != told
        ]
        regions = f"The former has {', '.join(others)}" if others else "No other region differs"
        if not (places := int((self.map_p <= LEVEL).sum())):
            return f"{regions}. No place on the map stands out."
        where = REGIONS[region_of(PLACES[self.map_p.argmin()])]
        return (
            f"{regions}. The map differs at {places} of {len(PLACES)} places, most clearly on the "
            f"{where} ({p_text(self.map_p.min())})."
        )

    @cached_property
    def _profiles(self) -> tuple[ByPerson, ByPerson]:
        return self.first.by_person(profile), self.second.by_person(profile)

    @cached_property
    def _p(self) -> NDArray:
        if not self.shares_splits:
            return np.full(len(REGIONS) + len(PLACES), np.nan)
        return permutation_test(*self._profiles, FAMILIES, self.seed)


def p_text(p: float) -> str:
    return "p < 0.001" if p < 5 / RELABELLINGS else f"p = {p:.{2 if p >= 0.095 else 3}f}"
