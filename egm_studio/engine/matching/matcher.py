"""Matching a template into a block of images with the matcher that the settings name."""

from dataclasses import dataclass

import numpy as np

from egm_studio.engine._blocks.lanes import LANES
from egm_studio.engine.matching.annealing import anneal
from egm_studio.engine.matching.cost_maps import cost_maps
from egm_studio.engine.matching.elastic import relax
from egm_studio.engine.matching.exact import best_places, cost_surface, costs_at
from egm_studio.engine.matching.search import Search, search_space
from egm_studio.engine.matching.template import Template
from egm_studio.engine.settings import Settings


@dataclass(frozen=True, eq=False)
class Matches:
    """R reference graphs of L nodes, each matched into every image of a block.

    `shifts` (R, lanes) index `Search.shifts`, `offsets` (R, L, lanes, 2) are each node's s + δ,
    and `costs` (R, L, lanes) add up to the distance.
    """

    shifts: np.ndarray
    offsets: np.ndarray
    costs: np.ndarray


@dataclass(frozen=True)
class Matcher:
    """Minimises (5), or (4), as `settings` say."""

    settings: Settings
    seed: int = 0

    @property
    def search(self) -> Search:
        settings = self.settings
        return search_space(settings.max_shift, settings.max_move, settings.move_step)

    def match(self, template: Template, block: np.ndarray) -> Matches:
        search, settings = self.search, self.settings
        maps = cost_maps(template, block, search.window)
        penalties: np.ndarray | float = 0
        if settings.matcher == "exact":
            shifts = cost_surface(maps, search.reach).argmin(1)
            places = best_places(maps, search.reach, shifts)
        elif settings.matcher == "annealing":
            annealed = anneal(maps, search, settings.sweeps, self.seed)
            shifts, places = annealed.shifts, annealed.places
        else:
            shifts, places, penalties = relax(maps, search, template.edges, settings.stiffness)
        costs = np.sqrt(costs_at(maps, places)) + penalties
        return Matches(shifts, search.window.take(places, 0), costs)

    def distances(self, template: Template, block: np.ndarray) -> np.ndarray:
        """D_t(r) (R, lanes), without the work of saying where the nodes went."""
        if self.settings.matcher != "exact":
            return self.match(template, block).costs.sum(1)
        return self.surface(template, block).min(1)

    def shifts(self, template: Template, block: np.ndarray) -> np.ndarray:
        """Only `Matches.shifts`."""
        if not self.settings.max_shift:
            return np.zeros((len(template.jets), LANES), np.intp)
        if self.settings.matcher != "exact":
            return self.match(template, block).shifts
        return self.surface(template, block).argmin(1)

    def surface(self, template: Template, block: np.ndarray) -> np.ndarray:
        """The least (5) for each translation, (R, S, lanes)."""
        return cost_surface(cost_maps(template, block, self.search.window), self.search.reach)
