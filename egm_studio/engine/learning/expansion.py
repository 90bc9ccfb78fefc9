"""The expandable graph: steps 3, 4, 7 and 8 of section III-B, given each site's power."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar, Literal

import numpy as np

from egm_studio.engine.lattice import Lattice
from egm_studio.engine.settings import Settings
from egm_studio.errors import InputError

_COOLING = 0.6
_FROZEN = 0.02


def _no_sites() -> np.ndarray:
    return np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class Step:
    """One state of the learning. All arrays are indices of lattice sites.

    `nodes` is the graph after the step. `energy` is E_g (9); an expansion leaves it as it was.
    """

    kind: Literal["start", "expand", "erase"]
    iteration: int
    nodes: np.ndarray
    energy: float
    expanded: np.ndarray = field(default_factory=_no_sites)
    added: np.ndarray = field(default_factory=_no_sites)
    erased: np.ndarray = field(default_factory=_no_sites)


@dataclass(frozen=True, eq=False)
class Terrain:
    """What the learner walks on: each site's `power`, and whether it is `allowed` or `pinned`.

    On a `joint` terrain, what a site is worth depends on the other nodes.
    """

    lattice: Lattice
    power: np.ndarray
    allowed: np.ndarray
    pinned: np.ndarray
    joint: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if not (self.allowed | self.pinned).any():
            raise InputError("No site is left for a node: all are forbidden or outside the photos")

    def energy(self, nodes: np.ndarray) -> float:
        """E_g (9)."""
        return float(self.power[nodes].mean())

    def best(
        self,
        candidates: np.ndarray,
        count: int,
        luck: np.ndarray | float = 1,
        graph: np.ndarray | None = None,
    ) -> np.ndarray:
        """Step 7: the pinned sites and the best allowed `candidates` (a mask), `count` in all.

        A joint terrain searches from the present `graph`.
        """
        free = np.flatnonzero(candidates & self.allowed & ~self.pinned)
        ranked = free[np.argsort(-(self.power * luck)[free], kind="stable")]
        kept = self.pinned.copy()
        kept[ranked[: max(0, count - self.pinned.sum())]] = True
        return kept

    def optimum(self, count: int) -> np.ndarray:
        """The sites that solve (10) on this lattice; on a joint terrain, the best found."""
        return np.flatnonzero(self.best(self.allowed, count))


def expand_and_erase(
    terrain: Terrain, start: np.ndarray, settings: Settings, random: np.random.Generator
) -> Iterator[Step]:
    """Yield the start graph, then each expansion and each erasure until E_g settles."""
    lattice, power = terrain.lattice, terrain.power
    graph = np.zeros(len(power), bool)
    graph[start] = True
    examined, expanded = graph.copy(), np.zeros_like(graph)
    energy, temperature = terrain.energy(start), settings.temperature
    yield Step("start", 0, np.flatnonzero(graph), energy)
    for iteration in range(1, settings.max_iterations + 1):
        chosen = _to_expand(graph & terrain.allowed & ~expanded, power, settings, random)
        expanded[chosen] = True
        new = lattice.around(chosen, settings.neighbours == "all").any(0)
        # Among other nodes, a site that was erased from a joint terrain may be worth having.
        new &= terrain.allowed & ~(graph if terrain.joint else examined)
        missing = settings.nodes - (graph & terrain.allowed).sum()
        if missing > 0 and not new.any():
            # The graph is walled in by forbidden sites, so it starts afresh beyond them.
            new[random.permutation(np.flatnonzero(terrain.allowed & ~examined))[:missing]] = True
        examined |= new
        hot = temperature > _FROZEN and iteration < settings.max_iterations
        # Gumbel noise on log p draws the survivors from a Boltzmann distribution. As erased sites
        # may come back, cooling ends on the best graph among all that were examined.
        luck = np.exp(temperature * random.gumbel(size=len(power))) if hot else 1
        candidates = examined if settings.temperature else graph | new
        kept = terrain.best(candidates, settings.nodes, luck, graph)
        grown = graph | new | kept
        added, erased, nodes = map(np.flatnonzero, (grown & ~graph, grown & ~kept, kept))
        yield Step("expand", iteration, np.flatnonzero(grown), energy, expanded=chosen, added=added)
        change = terrain.energy(nodes) - energy
        graph, energy, temperature = kept, terrain.energy(nodes), temperature * _COOLING
        yield Step("erase", iteration, nodes, energy, erased=erased)
        full = len(nodes) >= min(settings.nodes, terrain.allowed.sum())
        # There, too, a weak node may have useful neighbours, so every node gets its turn.
        waiting = terrain.joint and not change and (graph & terrain.allowed & ~expanded).any()
        if full and not hot and not waiting and abs(change) <= settings.tolerance:
            return


def _to_expand(
    open_nodes: np.ndarray, power: np.ndarray, settings: Settings, random: np.random.Generator
) -> np.ndarray:
    """Step 3: the strongest unexpanded nodes, and any that are to be drawn at random."""
    sites = np.flatnonzero(open_nodes)
    ranked = sites[np.argsort(-power[sites], kind="stable")]
    drawn = random.permutation(ranked[settings.expansions :])[: settings.random_expansions]
    return np.concatenate([ranked[: settings.expansions], drawn])
