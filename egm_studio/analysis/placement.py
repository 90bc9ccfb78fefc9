"""Where a person's graphs land when they are matched onto an image."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from egm_studio.engine._blocks.passes import block_of
from egm_studio.engine.transforms.whitening import site_metric
from egm_studio.jobs import checkpoint
from egm_studio.study.learned import Learned
from egm_studio.study.study import Study


@dataclass(frozen=True, eq=False)
class Placement:
    """`points` (S, 2) is the whole lattice, translated as the graph was, with its nodes moved too.

    `distance` is D_t(r) of (5), or None if the graph was not matched but simply laid on the face.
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
    gallery = study.fold_of(learned.person).gallery
    client, matcher = gallery.clients[learned.person], gallery.matcher
    (template,) = gallery.templates([client], [gallery.lattice.sites], site_metric(gallery))
    block = block_of([sample], study.settings)
    placements = []
    for nodes in graphs:
        checkpoint()
        matches = matcher.match(template[nodes], block)
        distances = matches.costs[..., 0].sum(1)
        nearest = distances.argmin()
        points = learned.sites + matcher.search.shifts[matches.shifts[nearest, 0]]
        points[nodes] = learned.sites[nodes] + matches.offsets[nearest, :, 0]
        placements.append(Placement(points, float(distances[nearest])))
    return placements
