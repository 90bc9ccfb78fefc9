"""From a client's graph to its model: node transforms, node weights and the score scale."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from egm_studio.engine._blocks.lanes import LANES
from egm_studio.engine._blocks.passes import Task, Want, batches, in_groups
from egm_studio.engine.gallery import Client, Gallery, genuine_only
from egm_studio.engine.learning.client_graph import final_graphs
from egm_studio.engine.learning.energy import Constraints
from egm_studio.engine.learning.measures import p1
from egm_studio.engine.matching.crowd import summed_products
from egm_studio.engine.plugins import TRANSFORMS
from egm_studio.engine.samples import Sample
from egm_studio.engine.scoring.graph_model import (
    GraphModel,
    crowd_of,
    distances_of,
    places_of,
    poses_of,
    projected_parts,
)
from egm_studio.engine.scoring.thresholds import ScoreScale
from egm_studio.engine.settings import Settings
from egm_studio.engine.transforms.projections import Moments
from egm_studio.jobs import parallel_map

Trained = tuple[GraphModel, ScoreScale]
_FITTING = "Fitting node transforms"


def train_graph_models(
    gallery: Gallery, clients: Sequence[Client], constraints: Sequence[Constraints]
) -> list[Trained]:
    """Each client's model and score scale, from the gallery's training images alone."""
    return fit_graph_models(gallery, clients, final_graphs(gallery, clients, constraints))


def fits_to_graph(settings: Settings) -> bool:
    """Whether node costs are transformed or weighted in a way that is fitted to the graph."""
    transform = TRANSFORMS[settings.transform]
    return bool(settings.weighting or transform.in_matching or transform.after_matching)


def fit_graph_models(
    gallery: Gallery, clients: Sequence[Client], graphs: Sequence[np.ndarray]
) -> list[Trained]:
    """The same, for given `graphs` of lattice sites: one for each of `clients`."""
    pairs = list(zip(clients, graphs, strict=True))
    return [
        trained
        for batch in batches(pairs, partial(_working_bytes, gallery))
        for trained in _fit(gallery, *zip(*batch, strict=True))
    ]


def _working_bytes(gallery: Gallery, pair: tuple[Client, np.ndarray]) -> int:
    settings, references, nodes = gallery.settings, len(pair[0].columns), len(pair[1])
    transform, length = TRANSFORMS[settings.transform], settings.jet_length
    floats = 3 * references * length
    if fits_to_graph(settings):
        floats += references * (2 * len(gallery.training) + references * length)
    if transform.in_matching:
        floats += length * len(gallery.training)
    if transform.after_matching:
        floats += 6 * length**2
    return 4 * nodes * floats


def _fit(
    gallery: Gallery, clients: Sequence[Client], graphs: Sequence[np.ndarray]
) -> list[Trained]:
    settings = gallery.settings
    transform = TRANSFORMS[settings.transform]
    nodes = [gallery.lattice.sites[graph] for graph in graphs]
    templates = gallery.templates(clients, nodes, gallery.site_metric)
    if transform.in_matching:
        templates = transform.in_matching(gallery, clients, templates)
    models = [
        GraphModel(gallery.matcher, template, poses=poses_of(client, settings))
        for client, template in zip(clients, templates, strict=True)
    ]
    impostors = list(map(gallery.impostors, clients))
    if transform.after_matching or settings.weighting:
        genuine = _genuine_jets(gallery, clients, models)
    if settings.weighting:
        models = _with_weights(gallery, models, genuine, impostors)
    if transform.after_matching:
        models = _with_projections(gallery, models, genuine, impostors)
        models, distances = _fused(gallery, clients, models, impostors)
    else:
        training = gallery.pass_over(gallery.training, "Setting thresholds")
        distances = training.together(distances_of, models, impostors)
    return list(zip(models, map(gallery.score_scale, clients, distances), strict=True))


def _genuine_jets(
    gallery: Gallery, clients: Sequence[Client], models: Sequence[GraphModel]
) -> list[np.ndarray]:
    """(L, M, claims) for each client: what its references find in each other."""
    pairs = list(zip(clients, models, strict=True))
    tasks = [Task(model.matched_jets, client.columns) for client, model in pairs]
    return [
        model.template.mapped(genuine_only(client, jets)).transpose(1, 2, 0)
        for (client, model), jets in zip(
            pairs, gallery.run(clients[0].pool, tasks, _FITTING), strict=True
        )
    ]


def _with_weights(
    gallery: Gallery,
    models: Sequence[GraphModel],
    genuine: Sequence[np.ndarray],
    impostors: Sequence[np.ndarray],
) -> list[GraphModel]:
    """Each node's Fisher ratio (7), over the graph's mean."""

    def costs(model: GraphModel, mean: np.ndarray, block: np.ndarray) -> np.ndarray:
        jets = model.template.mapped(np.moveaxis(model.matched_jets(block), -1, 1))
        return ((jets - mean) ** 2).sum(3).transpose(2, 0, 1)

    means = {number: jets.mean(2) for number, jets in enumerate(genuine) if jets.size}
    tasks = [Task(partial(costs, models[n], mean), impostors[n]) for n, mean in means.items()]
    weighted = list(models)
    for number, far in zip(means, gallery.run(gallery.training, tasks, _FITTING), strict=True):
        near = ((genuine[number] - means[number][..., None]) ** 2).sum(1)
        if (fisher := p1(near, far.reshape(len(far), -1))).any():
            weights = (fisher / fisher.mean()).astype(np.float32)
            weighted[number] = replace(models[number], weights=weights)
    return weighted


def _with_projections(
    gallery: Gallery,
    models: Sequence[GraphModel],
    genuine: Sequence[np.ndarray],
    impostors: Sequence[np.ndarray],
) -> list[GraphModel]:
    """The impostors' jets are summed up block by block, as they would fill gigabytes."""
    centres = [model.template.jets.mean(0) for model in models]

    def of_one_kind(wants: list[Want], block: np.ndarray) -> np.ndarray:
        counts = np.zeros((len(wants), LANES), np.float32)
        for row, want in zip(counts, wants, strict=True):
            row[want.lanes] = 1
        some = [models[want.number] for want in wants]
        about = np.stack([centres[want.number] for want in wants])
        return summed_products(crowd_of(some, block), places_of(some, block), about, counts)

    def products(block: np.ndarray, wants: list[Want]) -> dict[int, np.ndarray]:
        work = partial(of_one_kind, block=block)
        found = in_groups(wants, lambda want: models[want.number].kind, work)
        return {want.number: part for want, part in zip(wants, found, strict=True)}

    sums: dict[int, np.ndarray] = {}
    for found in gallery.pass_over(gallery.training, _FITTING).visits(products, impostors):
        for number, part in found.items():
            if number in sums:
                sums[number] += part
            else:
                sums[number] = part.copy()

    fitter = TRANSFORMS[gallery.settings.transform].after_matching
    assert fitter

    def fit(number: int) -> GraphModel:
        model, impostor = models[number], Moments.summed(sums[number], centres[number])
        projection = fitter(genuine[number], impostor, model.template.jets, gallery.settings)
        return replace(model, projection=projection)

    return list(parallel_map(fit, range(len(models)), _FITTING))


def _fused(
    gallery: Gallery,
    clients: Sequence[Client],
    models: Sequence[GraphModel],
    impostors: Sequence[np.ndarray],
) -> tuple[list[GraphModel], list[np.ndarray]]:
    """The models with their projections' parts on one scale (19), and the impostors' distances."""

    def parts(samples: Sequence[Sample], columns: Sequence[np.ndarray]) -> list[np.ndarray]:
        def work(some: list[GraphModel], block: np.ndarray) -> list[np.ndarray]:
            return in_groups(some, lambda model: model.kind, partial(projected_parts, block=block))

        return gallery.pass_over(samples, "Setting thresholds").together(work, models, columns)

    def fuse(model: GraphModel, own: np.ndarray, far: np.ndarray) -> tuple[GraphModel, np.ndarray]:
        assert model.projection
        if len(far) > 1:
            usual = (own.sum((1, 3)) + far.sum((1, 3))) / (own[0, :, 0].size + far[0, :, 0].size)
            usual[usual <= 0] = 1
            model = replace(model, projection=model.projection.fused(usual))
            far /= usual[:, None, :, None]
        return model, model.total(model.weighted(far.sum(0)))

    own = parts(clients[0].pool, [client.columns for client in clients])
    each = list(zip(models, own, parts(gallery.training, impostors), strict=True))
    fused, distances = zip(*parallel_map(lambda one: fuse(*one), each, _FITTING), strict=True)
    return list(fused), list(distances)
