"""A client's trained graph model, and the training that makes it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from egm_studio.engine._blocks.passes import Task, batches
from egm_studio.engine.gallery import Client, Gallery, genuine_only
from egm_studio.engine.learning.client_graph import final_graphs
from egm_studio.engine.learning.energy import Constraints
from egm_studio.engine.learning.measures import p1
from egm_studio.engine.matching.places import jets_found
from egm_studio.engine.matching.matcher import Matcher, Matches
from egm_studio.engine.matching.template import Template
from egm_studio.engine.plugins import TRANSFORMS
from egm_studio.engine.scoring.thresholds import ScoreScale
from egm_studio.engine.settings import Settings
from egm_studio.engine.transforms.projections import Projection
from egm_studio.engine.virtual import is_tilted
from egm_studio.jobs import parallel_map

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

    def match(self, block: np.ndarray) -> Matches:
        """Every reference in every image, with the node costs that the distance is made of."""
        matches = self.matcher.match(self.template, block)
        costs = matches.costs
        if self.projection:
            costs = self.projection.costs(jets_found(block, self.template.nodes, matches.offsets))
        return replace(matches, costs=self.weighted(costs))

    def matched_jets(self, block: np.ndarray) -> np.ndarray:
        """The plain jets (R, L, M, lanes) that matching finds."""
        offsets = self.matcher.offsets(self.template, block)
        return jets_found(block, self.template.nodes, offsets)

    def distances(self, block: np.ndarray) -> np.ndarray:
        """The distance of each image to the client, (lanes,)."""
        if self.projection:
            return self.total(self.weighted(self.projection.costs(self.matched_jets(block))))
        if self.weights is not None or self.poses is not None:
            return self.total(self.weighted(self.matcher.costs(self.template, block)))
        return self.matcher.distances(self.template, block).min(0)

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


def train_graph_models(
    gallery: Gallery, clients: Sequence[Client], constraints: Sequence[Constraints]
) -> list[tuple[GraphModel, ScoreScale]]:
    """Each client's model and score scale, from the gallery's training images alone."""
    return fit_graph_models(gallery, clients, final_graphs(gallery, clients, constraints))


def fits_to_graph(settings: Settings) -> bool:
    """Whether node costs are transformed or weighted in a way that is fitted to the graph."""
    transform = TRANSFORMS[settings.transform]
    return bool(settings.weighting or transform.in_matching or transform.after_matching)


def fit_graph_models(
    gallery: Gallery, clients: Sequence[Client], graphs: Sequence[np.ndarray]
) -> list[tuple[GraphModel, ScoreScale]]:
    """The same, for given `graphs` of lattice sites: one for each of `clients`."""
    settings = gallery.settings
    transform = TRANSFORMS[settings.transform]

    def bytes_of(pair: tuple[Client, np.ndarray]) -> int:
        references, nodes = len(pair[0].columns), len(pair[1])
        images = len(gallery.training) + references if fits_to_graph(settings) else 1
        return 4 * nodes * settings.jet_length * references * images

    trained = []
    for pairs in batches(list(zip(clients, graphs, strict=True)), bytes_of):
        batch = [client for client, _ in pairs]
        nodes = [gallery.lattice.sites[graph] for _, graph in pairs]
        templates = gallery.templates(batch, nodes, gallery.site_metric)
        if transform.in_matching:
            templates = transform.in_matching(gallery, batch, templates)
        models = [
            GraphModel(gallery.matcher, template, poses=poses_of(client, settings))
            for client, template in zip(batch, templates, strict=True)
        ]
        if transform.after_matching or settings.weighting:
            fitted = _fit_to_matches(gallery, batch, models)
        else:
            tasks = [
                Task(model.distances, gallery.impostors(client))
                for client, model in zip(batch, models, strict=True)
            ]
            distances = gallery.run(gallery.training, tasks, "Setting thresholds")
            fitted = list(zip(models, distances, strict=True))
        trained += [
            (model, gallery.score_scale(client, impostor))
            for client, (model, impostor) in zip(batch, fitted, strict=True)
        ]
    return trained


def _fit_to_matches(
    gallery: Gallery, clients: Sequence[Client], models: Sequence[GraphModel]
) -> list[tuple[GraphModel, np.ndarray]]:
    """Give each model its projection and weights; also returns its impostors' distances."""
    label = "Fitting node transforms"
    pairs = list(zip(clients, models, strict=True))
    own = gallery.run(clients[0].pool, [Task(m.matched_jets, c.columns) for c, m in pairs], label)
    tasks = [Task(model.matched_jets, gallery.impostors(client)) for client, model in pairs]
    others = gallery.run(gallery.training, tasks, label)
    fits = [partial(_fit, *pair, *jets) for pair, *jets in zip(pairs, own, others, strict=True)]
    return list(parallel_map(lambda fit: fit(), fits, label))


def _fit(
    client: Client, model: GraphModel, own: np.ndarray, others: np.ndarray
) -> tuple[GraphModel, np.ndarray]:
    """`own` and `others` are matched jets (R, L, M, images)."""
    settings, template = model.matcher.settings, model.template
    if template.metric:
        own, others = (
            np.moveaxis(template.mapped(np.moveaxis(jets, -1, 0)), 0, -1) for jets in (own, others)
        )
    genuine, impostor = genuine_only(client, own).transpose(1, 2, 0), np.concatenate(others, 2)
    if fit := TRANSFORMS[settings.transform].after_matching:
        projection = fit(genuine, impostor, template.jets, settings).fused(own, others)
        model, costs = replace(model, projection=projection), projection.costs(others)
    else:
        costs = np.linalg.norm(others - template.jets[..., None], axis=2)
    if settings.weighting and genuine.size:
        mean = genuine.mean(2, keepdims=True)
        fisher = p1(((genuine - mean) ** 2).sum(1), ((impostor - mean) ** 2).sum(1))
        if fisher.any():
            model = replace(model, weights=(fisher / fisher.mean()).astype(np.float32))
    return model, model.total(model.weighted(costs))
