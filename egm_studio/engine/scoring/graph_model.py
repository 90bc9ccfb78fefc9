"""A client's trained graph model, and its distance to images."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from egm_studio.engine._blocks.lanes import LANES
from egm_studio.engine._blocks.passes import batches, in_groups
from egm_studio.engine.gallery import Client
from egm_studio.engine.matching.crowd import Crowd, projected_lengths
from egm_studio.engine.matching.matcher import Matcher, Matches
from egm_studio.engine.matching.places import jets_found
from egm_studio.engine.matching.template import Template
from egm_studio.engine.settings import Settings
from egm_studio.engine.transforms.projections import Projection
from egm_studio.engine.virtual import is_tilted
from egm_studio.jobs import checkpoint

_TILT_HANDICAP = 1.01  # Few photos are tilted, and each further pose is a chance for a stranger.


@dataclass(frozen=True, eq=False)
class Poses:
    """Each of the `rows` lists references among which every node takes its nearest.

    The row that costs least counts. A reference's costs are multiplied by its `handicap` (R,).
    """

    rows: np.ndarray
    handicap: np.ndarray


@dataclass(frozen=True, eq=False)
class GraphModel:
    """A client's reference graphs, with any `projection` and node `weights` (L,) after matching.

    Without `poses`, each reference stands alone.
    """

    matcher: Matcher
    template: Template
    projection: Projection | None = None
    weights: np.ndarray | None = None
    poses: Poses | None = None

    @cached_property
    def kind(self) -> Hashable:
        """Models of one kind can be matched together."""
        projection = self.projection
        arrays = (projection.centres, *projection.transforms) if projection else ()
        shapes = tuple(array.shape for array in (self.template.jets, *arrays))
        is_plain = self.weights is None and not self.poses
        return self.matcher.key, shapes, bool(self.template.metric), is_plain

    def match(self, block: np.ndarray) -> Matches:
        """Every reference in every image, with the node costs that the distance is made of."""
        matches = self.matcher.match(self.template, block)
        costs = matches.costs
        if self.projection:
            costs = _parts([self], block, matches.places[None])[0].sum(0)
        return replace(matches, costs=self.weighted(costs))

    def matched_jets(self, block: np.ndarray) -> np.ndarray:
        """The plain jets (R, L, M, lanes) that matching finds."""
        offsets = self.matcher.search.window.take(places_of([self], block)[0], 0)
        return jets_found(block, self.template.nodes, offsets)

    def distances(self, block: np.ndarray) -> np.ndarray:
        """The distance of each image to the client, (lanes,)."""
        return distances_of([self], block)[0]

    def weighted(self, costs: np.ndarray) -> np.ndarray:
        if self.poses:
            costs = costs * self.poses.handicap[:, None, None]
        return costs if self.weights is None else costs * self.weights[:, None]

    def total(self, costs: np.ndarray) -> np.ndarray:
        """(20) and the minimum over references: from (R, L, N) to (N,)."""
        return self._by_pose(costs).sum(1).min(0)

    def counted(self, costs: np.ndarray) -> np.ndarray:
        """From (R, L, N) to the terms (L, N) of `total`."""
        costs = self._by_pose(costs)
        return np.take_along_axis(costs, costs.sum(1).argmin(0)[None, None], 0)[0]

    def nearest(self, costs: np.ndarray) -> int:
        """From one image's (R, L) to the nearest of the references that its `total` draws on."""
        best = self._by_pose(costs).sum(1).argmin()
        if self.poses is None:
            return int(best)
        row = self.poses.rows[best]
        return int(row[costs[row].sum(1).argmin()])

    def _by_pose(self, costs: np.ndarray) -> np.ndarray:
        return costs if self.poses is None else costs[self.poses.rows].min(1)


def distances_of(models: Sequence[GraphModel], block: np.ndarray) -> list[np.ndarray]:
    """Each model's `distances`, which are quicker together."""
    return in_groups(models, lambda model: model.kind, partial(_distances, block=block))


def _distances(models: Sequence[GraphModel], block: np.ndarray) -> Iterator[np.ndarray]:
    first = models[0]
    if first.projection:
        for some in batches(models, lambda model: LANES * model.template.jets.nbytes):
            for model, costs in zip(some, projected_parts(some, block).sum(1), strict=True):
                yield model.total(model.weighted(costs))
    elif first.weights is not None or first.poses:
        for model in models:
            checkpoint()
            yield model.total(model.weighted(model.matcher.costs(model.template, block)))
    else:
        outlines = first.matcher.outlines([model.template for model in models], block)
        yield from np.min([outline.distances for outline in outlines], 1)


def places_of(models: Sequence[GraphModel], block: np.ndarray) -> np.ndarray:
    """`Matches.places` (K, R, L, lanes) of K models of one kind."""
    outlines = models[0].matcher.outlines([model.template for model in models], block)
    return np.array([outline.places for outline in outlines], np.uint16)


def crowd_of(models: Sequence[GraphModel], block: np.ndarray) -> Crowd:
    return Crowd.of([model.template for model in models], block, models[0].matcher.search)


def projected_parts(models: Sequence[GraphModel], block: np.ndarray) -> np.ndarray:
    """(K, transforms, R, L, lanes): the terms of the node costs of K models of one kind."""
    return _parts(models, block, places_of(models, block))


def _parts(models: Sequence[GraphModel], block: np.ndarray, places: np.ndarray) -> np.ndarray:
    projections = [model.projection for model in models if model.projection]
    centres = np.array([projection.centres for projection in projections])
    transforms = zip(*(projection.transforms for projection in projections), strict=True)
    stacked = list(map(np.array, transforms))
    return projected_lengths(crowd_of(models, block), places, centres, stacked)


def poses_of(client: Client, settings: Settings) -> Poses | None:
    """`GraphModel.poses`, by the setting `references`."""
    if settings.references == "best-graph":
        return None
    kinds = np.array(
        [s.variant if settings.references == "best-pose" else "" for s in client.references]
    )
    rows = np.array([np.flatnonzero(kinds == kind) for kind in dict.fromkeys(kinds)])
    tilted = list(map(is_tilted, client.references))
    return Poses(rows, np.where(tilted, _TILT_HANDICAP, 1).astype(np.float32))
