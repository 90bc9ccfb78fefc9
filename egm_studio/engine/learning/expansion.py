"""The expandable graph: steps 1 to 8 of section III-B."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import numpy as np

from egm_studio.engine.lattice import Lattice
from egm_studio.engine.learning.energy import Constraints, Energy, union, without
from egm_studio.engine.settings import Settings
from egm_studio.jobs import checkpoint

_COOLING = 0.6
_FROZEN = 0.02
_no_sites = partial(np.empty, 0, np.intp)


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

    def __repr__(self) -> str:
        return (
            f"<Step {self.iteration}, {self.kind}: {len(self.nodes)} nodes, E_g {self.energy:.3g}>"
        )


def expand_and_erase(
    start: np.ndarray, energy: Energy, frontier: "Frontier", settings: Settings
) -> Iterator[Step]:
    """Yield the `start` graph, then each expansion and each erasure until E_g settles."""
    climb = Annealing(settings, frontier) if settings.temperature else Greedy()
    # Steps 1 and 2: match the start graph into every training image, and rate its nodes.
    # That fixes each image's translation, so `energy` has rated all sites in the same pass.
    graph, before = np.sort(start), energy(start)
    yield Step("start", 0, graph, before)
    for iteration in range(1, settings.max_iterations + 1):
        checkpoint()
        # Step 3: expand the most discriminant nodes that have not been expanded yet.
        expanded = frontier.expand(graph, energy.power)
        # Step 4: insert their neighbours, but for those that were examined before.
        inserted = frontier.insert(expanded, graph, energy.spent(frontier.examined, graph))
        # Steps 5 and 6: match the inserted nodes locally (11) and rate them, as `energy` has.
        candidates, luck = climb.candidates(union(graph, inserted), iteration)
        # Step 7: keep the L most discriminant nodes, and erase the others.
        kept = energy.best(candidates, frontier.constraints, settings.nodes, luck, graph)
        grown, after = union(graph, inserted, kept), energy(kept)
        added, erased = without(grown, graph), without(grown, kept)
        yield Step("expand", iteration, grown, before, expanded=expanded, added=added)
        yield Step("erase", iteration, kept, after, erased=erased)
        # Step 8: stop once E_g changes by no more than τ.
        settled = energy.has_settled(after - before, settings.tolerance, frontier.unexpanded(kept))
        if settled and climb.is_cold and frontier.is_full(kept):
            return
        graph, before = kept, after


class Frontier:
    """Where a graph may grow: the sites that are allowed, examined and expanded."""

    def __init__(
        self,
        lattice: Lattice,
        start: np.ndarray,
        constraints: Constraints,
        settings: Settings,
        random: np.random.Generator,
    ) -> None:
        self.constraints, self.random, self.examined = constraints, random, start
        self._lattice, self._settings, self._allowed = lattice, settings, constraints.allowed
        self._open = self._allowed.copy()

    def unexpanded(self, graph: np.ndarray) -> np.ndarray:
        return graph[self._open[graph]]

    def expand(self, graph: np.ndarray, power: np.ndarray) -> np.ndarray:
        """The strongest unexpanded nodes, and any that are to be drawn at random."""
        nodes, count = self.unexpanded(graph), self._settings.expansions
        ranked = nodes[np.argsort(-power[nodes], kind="stable")]
        drawn = self.random.permutation(ranked[count:])[: self._settings.random_expansions]
        chosen = np.concatenate([ranked[:count], drawn])
        self._open[chosen] = False
        return chosen

    def insert(self, expanded: np.ndarray, graph: np.ndarray, spent: np.ndarray) -> np.ndarray:
        """The allowed neighbours of the `expanded` nodes, without the `spent` sites."""
        near = self._lattice.around(expanded, self._settings.neighbours == "all").any(0)
        inserted = without(np.flatnonzero(near & self._allowed), spent)
        missing = self._settings.nodes - self._allowed[graph].sum()
        if missing > 0 and not len(inserted):
            # The graph is walled in by forbidden sites, so it starts afresh beyond them.
            beyond = without(np.flatnonzero(self._allowed), self.examined)
            inserted = self.random.permutation(beyond)[:missing]
        self.examined = union(self.examined, inserted)
        return inserted

    def is_full(self, graph: np.ndarray) -> bool:
        return len(graph) >= min(self._settings.nodes, self._allowed.sum())


class Greedy:
    """The paper's hill climbing: the graph and its inserted nodes compete on merit alone."""

    is_cold = True

    def candidates(self, grown: np.ndarray, iteration: int) -> tuple[np.ndarray, np.ndarray | int]:
        """The sites that compete in step 7, and the factor by which luck scales their power."""
        return grown, 1


class Annealing(Greedy):
    """Annealing on E_g. Erased sites may come back, so it ends on the best of all it examined."""

    def __init__(self, settings: Settings, frontier: Frontier) -> None:
        self._temperature, self._last = settings.temperature, settings.max_iterations
        self._frontier = frontier

    def candidates(self, grown: np.ndarray, iteration: int) -> tuple[np.ndarray, np.ndarray | int]:
        frontier, temperature = self._frontier, self._temperature
        self._temperature *= _COOLING
        self.is_cold = temperature <= _FROZEN or iteration == self._last
        if self.is_cold:
            return frontier.examined, 1
        # Gumbel noise on log p draws the survivors from a Boltzmann distribution.
        noise = frontier.random.gumbel(size=len(frontier.constraints.pinned))
        return frontier.examined, np.exp(temperature * noise)
