"""Matching a template into a block of images with the matcher that the settings name."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from egm_studio.engine._blocks.lanes import LANES
from egm_studio.engine._blocks.store import remembered
from egm_studio.engine.cache import key_of
from egm_studio.engine.matching.annealing import anneal
from egm_studio.engine.matching.cost_maps import cost_maps, least_costs
from egm_studio.engine.matching.elastic import relax
from egm_studio.engine.matching.exact import best_match, cost_surface, costs_at
from egm_studio.engine.matching.search import Search, search_space
from egm_studio.engine.matching.template import Template
from egm_studio.engine.settings import Settings, Stage


@dataclass(frozen=True, eq=False)
class Matches:
    """R reference graphs of L nodes, each matched into every image of a block.

    `shifts` (R, lanes) index `Search.shifts`, `offsets` (R, L, lanes, 2) are each node's s + δ,
    and `costs` (R, L, lanes) add up to the distance.
    """

    shifts: np.ndarray
    offsets: np.ndarray
    costs: np.ndarray


@dataclass(frozen=True, eq=False)
class _Outline:
    """What is remembered of `Matches`: `places` index `Search.window`, in the fewest bytes."""

    shifts: np.ndarray
    places: np.ndarray
    distances: np.ndarray


@dataclass(frozen=True)
class Matcher:
    """Minimises (5), or (4), as `settings` say.

    `distances`, `shifts` and `offsets` share one match, also between methods and between folds.
    """

    settings: Settings
    seed: int = 0

    @property
    def search(self) -> Search:
        settings = self.settings
        return search_space(settings.max_shift, settings.max_move, settings.move_step)

    @cached_property
    def key(self) -> str:
        return key_of(self.settings.key(Stage.POWER), self.seed)

    def match(self, template: Template, block: np.ndarray) -> Matches:
        shifts, places, costs = self._place(template, block)
        return Matches(shifts, self.search.window.take(places, 0), costs)

    def costs(self, template: Template, block: np.ndarray) -> np.ndarray:
        """Only `Matches.costs`."""
        if self.settings.matcher == "exact" and not self.settings.max_shift:
            return np.sqrt(least_costs(template, block, self.search.window))
        return self._place(template, block)[2]

    def distances(self, template: Template, block: np.ndarray) -> np.ndarray:
        """D_t(r), (R, lanes)."""
        return self._outline(template, block).distances

    def offsets(self, template: Template, block: np.ndarray) -> np.ndarray:
        """Only `Matches.offsets`."""
        return self.search.window.take(self._outline(template, block).places, 0)

    def shifts(self, template: Template, block: np.ndarray) -> np.ndarray:
        """Only `Matches.shifts`."""
        if not self.settings.max_shift:
            return np.zeros((len(template.jets), LANES), np.intp)
        return self._outline(template, block).shifts

    def surface(self, template: Template, block: np.ndarray) -> np.ndarray:
        """The least (5) for each translation, (R, S, lanes)."""
        return cost_surface(cost_maps(template, block, self.search.window), self.search.reach)

    def _outline(self, template: Template, block: np.ndarray) -> _Outline:
        def outline() -> _Outline:
            shifts, places, costs = self._place(template, block)
            small = np.min_scalar_type(len(self.search.window))
            return _Outline(shifts, places.astype(small), costs.sum(1))

        if template.metric:  # It is fitted to one method's fold, and large to name.
            return outline()
        return remembered(block, (self.key, template.key), outline)

    def _place(self, template: Template, block: np.ndarray) -> tuple[np.ndarray, ...]:
        """The shifts, places and costs."""
        search, settings = self.search, self.settings
        maps = cost_maps(template, block, search.window)
        if settings.matcher == "exact":
            return best_match(maps, search.reach)
        penalties: np.ndarray | float = 0
        if settings.matcher == "annealing":
            annealed = anneal(maps, search, settings.sweeps, self.seed)
            shifts, places = annealed.shifts, annealed.places
        else:
            shifts, places, penalties = relax(maps, search, template.edges, settings.stiffness)
        return shifts, places, np.sqrt(costs_at(maps, places)) + penalties
