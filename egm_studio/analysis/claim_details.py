"""What lies under a claim's match: the jets at every pixel, and the course of an annealing."""

from dataclasses import dataclass, replace

import numpy as np

from egm_studio.analysis.explanation import Explanation
from egm_studio.engine.arrays import compute_jets
from egm_studio.engine.inspection import annealing_path, match_sample
from egm_studio.engine.scoring.graph_model import GraphModel


@dataclass(frozen=True, eq=False)
class JetFields:
    """`jets` (2, H, W, M) of the reference and the probe, and their squared `lengths` (2, H, W).

    `planes` (M, H, W) are pictures of the probe's values before normalisation.
    """

    jets: np.ndarray
    lengths: np.ndarray
    planes: np.ndarray

    def costs_from(self, x: int, y: int) -> np.ndarray:
        """The distance (2) from one jet of the reference to every jet of the probe, (H, W)."""
        products = np.einsum("yxm,m->yx", self.jets[1], self.jets[0, y, x])
        return np.sqrt(np.maximum(self.lengths[1] - 2 * products + self.lengths[0, y, x], 0))


def jet_fields(claim: Explanation, reference: int) -> JetFields:
    settings = claim.fold.settings
    images = [one.image_for(settings) for one in (claim.client.references[reference], claim.sample)]
    jets = compute_jets(images, settings)
    planes = np.moveaxis(
        compute_jets(images[1], settings.changed(jet_scaling="raw", patch=0)), 2, 0
    )
    if settings.jets != "morphological":  # Only dilations and erosions are in grey levels.
        planes = planes - planes.min((1, 2), keepdims=True)
        planes *= 255 / np.maximum(planes.max((1, 2), keepdims=True), 1e-9)
    pictures = planes.clip(0, 255).astype(np.uint8, order="C")
    return JetFields(jets, (jets**2).sum(3), np.concatenate([pictures] * len(settings.corners)))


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
