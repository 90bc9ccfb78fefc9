"""Matching a template into a block of images with the matcher that the settings name."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from egm_studio.engine._blocks.lanes import LANES
from egm_studio.engine._blocks.passes import in_groups
from egm_studio.engine._blocks.store import remembered_each
from egm_studio.engine.cache import key_of
from egm_studio.engine.matching.annealing import anneal
from egm_studio.engine.matching.cost_maps import cost_maps, least_costs
from egm_studio.engine.matching.crowd import best_matches
from egm_studio.engine.matching.elastic import relax
from egm_studio.engine.matching.exact import best_match, cost_surface, costs_at
from egm_studio.engine.matching.search import Search, search_space
from egm_studio.engine.matching.template import Template
from egm_studio.engine.settings import Settings, Stage
from egm_studio.jobs import checkpoint


@dataclass(frozen=True, eq=False)
class Matches:
    """R reference graphs of L nodes, each matched into every image of a block.

    `shifts` (R, lanes) index `Search.shifts`, and `places` (R, L, lanes) `Search.window`. `offsets`
    (R, L, lanes, 2) are those places' s + δ, and `costs` (R, L, lanes) add up to the distance.
    """

    shifts: np.ndarray
    places: np.ndarray
    offsets: np.ndarray
    costs: np.ndarray


@dataclass(frozen=True, eq=False)
class Outline:
    """What is remembered of `Matches`: `places` (R, L, lanes) index `Search.window`.

    They take the fewest bytes. `distances` (R, lanes) are D_t(r).
    """

    shifts: np.ndarray
    places: np.ndarray
    distances: np.ndarray


@dataclass(frozen=True)
class Matcher:
    """Minimises (5), or (4), as `settings` say.

    `outlines` are matched once, also between methods and between folds.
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
        return Matches(shifts, places.astype(np.uint16), self.search.window.take(places, 0), costs)

    def costs(self, template: Template, block: np.ndarray) -> np.ndarray:
        """Only `Matches.costs`."""
        if self.settings.matcher == "exact" and not self.settings.max_shift:
            return np.sqrt(least_costs(template, block, self.search.window))
        return self._place(template, block)[2]

    def outlines(self, templates: Sequence[Template], block: np.ndarray) -> list[Outline]:
        """Of `templates` of one shape, which are quicker together."""
        if templates[0].metric:  # It is fitted to one method's fold, and large to name.
            return self._outlines(templates, block)
        keys = {number: (self.key, template.key) for number, template in enumerate(templates)}
        return remembered_each(
            block, keys, lambda missing: self._outlines([templates[n] for n in missing], block)
        )

    def shifts(self, templates: Sequence[Template], block: np.ndarray) -> np.ndarray:
        """`Matches.shifts` of all the references of `templates`, (R, lanes)."""
        if not self.settings.max_shift:
            return np.zeros((sum(len(template.jets) for template in templates), LANES), np.intp)
        found = in_groups(
            templates, lambda one: one.jets.shape, partial(self.outlines, block=block)
        )
        return np.concatenate([outline.shifts for outline in found])

    def surface(self, template: Template, block: np.ndarray) -> np.ndarray:
        """The least (5) for each translation, (R, S, lanes)."""
        return cost_surface(cost_maps(template, block, self.search.window), self.search.reach)

    def _outlines(self, templates: Sequence[Template], block: np.ndarray) -> list[Outline]:
        if self.settings.matcher == "exact" and not templates[0].metric:
            shifts, places, distances = best_matches(templates, block, self.search)
        else:
            placed = [self._place(template, block) for template in templates]
            shifts, places, costs = map(np.stack, zip(*placed, strict=True))
            distances = costs.sum(2)
        small = np.min_scalar_type(len(self.search.window))
        return list(map(Outline, shifts, places.astype(small), distances))

    def _place(self, template: Template, block: np.ndarray) -> tuple[np.ndarray, ...]:
        """The shifts, places and costs."""
        checkpoint()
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
