"""How far a person's nodes come back to the same sites when the split is drawn anew."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from egm_studio.analysis.landing.graphs import Graph, Graphs
from egm_studio.analysis.landing.statistics import ByPerson, mean_intervals
from egm_studio.evaluation.uncertainty import FEWEST_CLIENTS, Interval
from egm_studio.wording import counted


@dataclass(frozen=True, eq=False, repr=False)
class Recurrence:
    """For each of `people`, the share of nodes that two of their graphs have in common, and chance.

    Chance is what a graph has in common with other people's in the other split. Those start from
    the same grid and favour the same places, which nodes scattered at random would not.
    `apart`: only graphs with no training photo in common are paired, as shared photos alone would
    make nodes recur. That is given up where it leaves too few people.
    """

    people: ByPerson
    pairs: int
    apart: bool

    @classmethod
    def of(cls, graphs: Graphs) -> Self | None:
        """None if nobody has two graphs, or if there is nobody else to compare with."""
        totals: dict[int, NDArray] = {}
        for graph in graphs.graphs:
            totals[graph.split] = totals.get(graph.split, 0) + graph.occupied()
        clients = np.bincount([graph.split for graph in graphs.graphs])

        def overlaps(one: Graph, other: Graph) -> tuple[float, float]:
            own = other.occupied()[one.nodes].mean()
            return own, (totals[other.split][one.nodes].mean() - own) / (clients[other.split] - 1)

        pairs = {
            person: found
            for person, own in graphs.people.items()
            if (found := list(combinations((g for g in own if clients[g.split] > 1), 2)))
        }
        disjoint = {
            person: found
            for person, own in pairs.items()
            if (found := [(a, b) for a, b in own if {*a.faces}.isdisjoint(b.faces)])
        }
        apart = len(disjoint) >= FEWEST_CLIENTS or disjoint == pairs
        pairs = disjoint if apart else pairs
        people = {
            person: np.mean([(overlaps(a, b), overlaps(b, a)) for a, b in own], axis=(0, 1))
            for person, own in pairs.items()
        }
        return cls(people, sum(map(len, pairs.values())), apart) if people else None

    @property
    def own(self) -> Interval:
        return mean_intervals(self.people)[0]

    @property
    def chance(self) -> Interval:
        return mean_intervals(self.people)[1]

    @cached_property
    def excess(self) -> Interval:
        """`own` less `chance`, person by person."""
        gaps = {person: both[:1] - both[1:] for person, both in self.people.items()}
        return mean_intervals(gaps, lowest=-1)[0]

    @property
    def sentence(self) -> str:
        excess = self.excess
        counts = f"{counted(len(self.people), 'person')}, {counted(self.pairs, 'pair')} of graphs"
        found = (
            f"{self.own.estimate:.0%} of a person's nodes recur in another split, against "
            f"{self.chance.estimate:.0%} in other people's graphs"
        )
        if not self.apart:
            return f"{found} ({counts}). Shared training photos may explain that: draw more splits."
        verdict = "too few people to tell that from chance"
        if excess.is_known:
            verdict = "above chance" if excess.low > 0 else "not clearly above chance"
            verdict += f", by {100 * excess.low:z.0f} to {100 * excess.high:z.0f} points"
        return f"{found}: {verdict} ({counts} with no training photo in common)."

    def to_json(self) -> dict[str, Any]:
        return {
            "sentence": self.sentence,
            **{name: getattr(self, name)._asdict() for name in ("own", "chance", "excess")},
            "pairs": self.pairs,
            "apart": self.apart,
            "people": {
                person: {"own": float(own), "chance": float(chance)}
                for person, (own, chance) in self.people.items()
            },
        }

    def __repr__(self) -> str:
        return self.sentence
