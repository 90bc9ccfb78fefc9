"""Where a person's graphs land when they are matched onto an image."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from egm_studio.engine.inspection import match_sample
from egm_studio.engine.scoring.graph_model import GraphModel, poses_of
from egm_studio.engine.scoring.graph_training import fit_graph_models, fits_to_graph
from egm_studio.jobs import checkpoint
from egm_studio.study.fold import Fold
from egm_studio.study.learned import Learned
from egm_studio.study.study import Study


@dataclass(frozen=True, eq=False)
class Placement:
    """`points` (S, 2) is the whole lattice, translated as the graph was, with its nodes moved too.

    `distance` is the nearest reference's, after any node transform. It is None if the graph was
    not matched but simply laid on the face.
    """

    points: np.ndarray
    distance: float | None = None


def place_graphs(
    study: Study, learned: Learned, path: str, graphs: Sequence[np.ndarray]
) -> list[Placement]:
    """Each graph, given as lattice sites, as its nearest reference matches the image at `path`."""
    sample = study.face_set(study.settings).sample(path)
    if sample is None or path in learned.training:
        return [Placement(learned.sites)] * len(graphs)
    fold = study.fold_of(learned.person)
    placements = []
    for nodes, model in zip(graphs, _models(fold, learned.person, graphs), strict=True):
        checkpoint()
        matches = match_sample(fold.gallery, model, sample)
        distances = matches.costs.sum(1)
        nearest = model.nearest(matches.costs)
        points = learned.sites + matches.shifts[nearest]
        points[nodes] = learned.sites[nodes] + matches.offsets[nearest]
        placements.append(Placement(points, float(distances[nearest])))
    return placements


def _models(fold: Fold, person: str, graphs: Sequence[np.ndarray]) -> list[GraphModel]:
    """The model that the person's verifier would have with each graph."""
    gallery = fold.tuned.gallery
    client = gallery.clients[person]
    if fits_to_graph(gallery.settings):
        return [model for model, _ in fit_graph_models(gallery, [client] * len(graphs), graphs)]
    (template,) = gallery.templates([client], [gallery.lattice.sites], gallery.site_metric)
    poses = poses_of(client, gallery.settings)
    return [GraphModel(gallery.matcher, template[nodes], poses=poses) for nodes in graphs]
