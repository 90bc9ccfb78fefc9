"""Simulated annealing on one match, step by step, beside the exact answer."""

from dataclasses import dataclass, replace

import numpy as np

from egm_studio.analysis.explanation import Explanation
from egm_studio.engine.inspection import annealing_path, match_sample
from egm_studio.engine.scoring.graph_model import GraphModel


@dataclass(frozen=True, eq=False)
class Course:
    """s (T, 2), s + δ (T, L, 2) and node costs (T, L) at the start and after each of the `sweeps`.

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
    gallery, model = claim.fold.gallery, claim.graph.model
    matcher = replace(model.matcher, settings=model.matcher.settings.changed(matcher="exact"))
    exact = match_sample(gallery, GraphModel(matcher, model.template), claim.sample)
    return Course(
        **vars(annealing_path(gallery, model, claim.sample, reference)),
        exact_shift=exact.shifts[reference],
        exact_offsets=exact.offsets[reference],
        exact_costs=exact.costs[reference],
    )
