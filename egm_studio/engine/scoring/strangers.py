"""How near strangers come to a whitened graph, told from the training images alone.

The whitening centres jets on the gallery's mean, which pushes the gallery's own people apart: the
fewer they are, the further they lie beyond any stranger. Left out of that mean, a person comes as
near as a stranger does.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from egm_studio.engine._blocks.passes import Task
from egm_studio.engine.gallery import Client, Gallery
from egm_studio.engine.matching.template import Template
from egm_studio.engine.scoring.graph_model import GraphModel
from egm_studio.engine.scoring.verification import Verifier
from egm_studio.engine.settings import Settings
from egm_studio.engine.transforms.whitening import whitened_by
from egm_studio.jobs import serial_blas

_SPREAD, _SPREAD_OF_TWO, _WIDER_FOR_OTHERS = 0.019, 0.0155, 1.8  # Fitted to the development sets.


@dataclass(frozen=True, eq=False)
class Strangers:
    """Their mean distance to each of `verifiers`, and their `spread` as a share of that mean."""

    verifiers: Sequence[Verifier]
    means: np.ndarray
    spread: float

    def score_reached_by(self, share: float) -> float:
        """The score that this share of strangers' claims reach."""
        distances = self.means * (1 + NormalDist().inv_cdf(share) * self.spread)
        pairs = zip(self.verifiers, distances, strict=True)
        return float(np.mean([verifier.scale.scores(distance) for verifier, distance in pairs]))


def foresees_strangers(settings: Settings) -> bool:
    """Whether the method is near enough to `robust` for `_least_spread` to hold."""
    whitened = settings.applies("whitening_ridge") and not settings.weighting
    return whitened and settings.jets == "gabor" and min(settings.jet_length, settings.nodes) >= 40


@serial_blas
def strangers_of(
    gallery: Gallery, clients: Sequence[Client], verifiers: Sequence[Verifier]
) -> Strangers:
    """Each of two or more `clients` plays the stranger to the others."""
    tasks = []
    for client, verifier in zip(clients, verifiers, strict=True):
        tasks += _held_out_tasks(gallery, clients, client, verifier)
    found = gallery.run(gallery.training, tasks, "Setting the threshold")
    others = len(clients) - 1
    rows = [np.concatenate(found[first : first + others]) for first in range(0, len(found), others)]
    seen = np.concatenate([row / row.mean() for row in rows]).std()
    spread = max(float(seen), _least_spread(gallery))
    return Strangers(verifiers, np.array([row.mean() for row in rows]), spread)


def _held_out_tasks(
    gallery: Gallery, clients: Sequence[Client], client: Client, verifier: Verifier
) -> list[Task]:
    """The client's distances to each other client's images, which the centre is made without."""
    model = verifier.model
    assert isinstance(model, GraphModel) and model.template.metric
    nodes, metric, pooled = model.template.nodes, model.template.metric, whitened_by(gallery)
    count = sum(len(one.columns) for one in pooled)
    plain = dict(zip(clients, gallery.templates(clients, [nodes] * len(clients)), strict=True))
    own, tasks = plain.pop(client).jets, []
    for other, theirs in plain.items():
        leaving = theirs.jets if other in pooled else theirs.jets[:0]
        centre = (count * metric.centre - leaving.sum(0)) / (count - len(leaving))
        without = replace(model, template=Template.of(nodes, own, replace(metric, centre=centre)))
        tasks.append(Task(without.distances, np.flatnonzero(gallery.people == other.name)))
    return tasks


def _sees_as_robust(settings: Settings) -> bool:
    """Coarser jets or fewer nodes are fewer independent votes, so that strangers vary more."""
    fine = settings.gabor_wavelength <= 3.3 and 0 < settings.local_contrast <= 1.3
    fine = fine and settings.patch > 0 and settings.jet_length >= 160
    return fine and settings.jet_scaling == "unit-length" and settings.nodes >= 64


def _least_spread(gallery: Gallery) -> float:
    """A few people understate how strangers vary."""
    # With two, the centre is one person's own, which already brings the other too near.
    spread = _SPREAD if len(gallery.clients) > 2 else _SPREAD_OF_TWO
    return spread if _sees_as_robust(gallery.settings) else spread * _WIDER_FOR_OTHERS
