"""Simulated annealing on one match, sweep by sweep, beside the exact answer."""

from dataclasses import dataclass

import numpy as np

from egm_studio.analysis.explanation import Explanation
from egm_studio.engine.matching.annealing import anneal
from egm_studio.engine.matching.cost_maps import cost_maps
from egm_studio.engine.matching.matcher import Matcher


@dataclass(frozen=True, eq=False)
class Course:
    """s (T, 2), s + δ (T, L, 2) and node costs (T, L) at the start and after each sweep.

    The `exact_` fields are the same for the minimum of (5). Costs are those of (5), before any
    weighting or transform that follows matching.
    """

    shifts: np.ndarray
    offsets: np.ndarray
    costs: np.ndarray
    exact_shift: np.ndarray
    exact_offsets: np.ndarray
    exact_costs: np.ndarray


def annealing_course(claim: Explanation, reference: int) -> Course:
    """The very course that the setting `matcher=annealing` takes for this match."""
    assert claim.graph
    matcher, template, block = claim.graph.model.matcher, claim.graph.model.template, claim.block
    search, settings = matcher.search, matcher.settings
    maps = cost_maps(template, block, search.window)[reference : reference + 1, ..., :1]
    annealed = anneal(maps, search, settings.sweeps, matcher.seed)
    nodes = np.arange(len(template.nodes))
    places = np.vstack([np.full(len(nodes), search.reach[0, 0]), annealed.course_places])
    exact = Matcher(settings.changed(matcher="exact")).match(template, block)
    return Course(
        search.shifts[np.append(0, annealed.course_shifts)],
        search.window[places],
        np.sqrt(maps[0, nodes, places, 0]),
        search.shifts[exact.shifts[reference, 0]],
        exact.offsets[reference, :, 0],
        exact.costs[reference, :, 0],
    )
