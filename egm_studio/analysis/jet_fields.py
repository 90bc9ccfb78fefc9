"""The jet at every pixel of a reference and a probe, and the planes that they are read from."""

from dataclasses import dataclass

import numpy as np

from egm_studio.analysis.explanation import Explanation
from egm_studio.engine.arrays import compute_jets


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
    planes = np.moveaxis(compute_jets(images[1], settings.changed(jet_scaling="raw")), -1, 0)
    if settings.jets != "morphological":  # Only dilations and erosions are in grey levels.
        planes = planes - planes.min((1, 2), keepdims=True)
        planes *= 255 / np.maximum(planes.max((1, 2), keepdims=True), 1e-9)
    return JetFields(jets, (jets**2).sum(3), planes.clip(0, 255).astype(np.uint8, order="C"))
