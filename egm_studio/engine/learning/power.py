"""Discriminant power over the face: steps 1, 2, 5 and 6 for every site at once.

With the rectangle's translations fixed, a site's power depends on no other site. So one pass over
the images serves every iteration of the learner, the power map and the lattice optimum.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from egm_studio.engine._blocks.passes import Task, batches, sweep
from egm_studio.engine.cache import result_cache
from egm_studio.engine.gallery import Client, Gallery, genuine_only
from egm_studio.engine.learning.measures import power_by
from egm_studio.engine.learning.separation import blended_power, separates
from egm_studio.engine.matching.local_search import LocalSearch
from egm_studio.engine.matching.template import Template
from egm_studio.engine.samples import Sample, digest
from egm_studio.engine.settings import Stage
from egm_studio.engine.transforms.whitening import site_metric
from egm_studio.jobs import parallel_map, serial_blas

Claims = Callable[[], tuple[np.ndarray, np.ndarray]]
"""Gives a client's genuine and impostor costs, (P, claims) each: large, so made on demand."""


@dataclass(frozen=True, eq=False)
class Sites:
    """A client's jets at the points whose power is wanted.

    `mean` (P, D) is m of (6), the mean genuine jet. Without one, as in (21) and `separation`,
    costs are measured from each reference's own jet. `on_photo` is false where a training image
    has only padding.
    """

    client: Client
    rectangle: Template
    template: Template
    mean: np.ndarray | None
    on_photo: np.ndarray


def search_for(gallery: Gallery, *sites: Sites) -> LocalSearch:
    """Step 5 for some clients together, with the costs (6)."""
    rectangles, templates = [own.rectangle for own in sites], [own.template for own in sites]
    return LocalSearch(gallery.matcher, rectangles, templates, [own.mean for own in sites])


def measure_for(gallery: Gallery, client: Client) -> str:
    """The measure in the settings, or p3 for a client with a single training image."""
    able = client.genuine_pairs.any() or separates(gallery, client)
    return gallery.settings.measure if able else "p3"


def on_photo(client: Client, points: np.ndarray) -> np.ndarray:
    """Which of `points` (P, 2) lie inside every training photo of the client."""
    return np.all([sample.inside[points[:, 1], points[:, 0]] for sample in client.references], 0)


def training_power(
    gallery: Gallery, clients: Sequence[Client], points: np.ndarray | None = None
) -> list[np.ndarray]:
    """Each client's p at `points`, by default the lattice's sites. Padding has a power of 0."""
    return _cached_power(gallery, clients, points, None)


def held_out_power(
    gallery: Gallery,
    clients: Sequence[Client],
    evaluation: Sequence[Sample],
    points: np.ndarray | None = None,
) -> list[np.ndarray | None]:
    """p from `evaluation` images alone, about the training mean; None where they are too few.

    Its impostors are the people in `evaluation` who are not in the gallery.
    """
    people = {sample.person for sample in evaluation}
    able = [
        client
        for client in clients
        if people - gallery.clients.keys()
        and (client.name in people or measure_for(gallery, client) == "p3")
    ]
    powers = dict(zip(able, _cached_power(gallery, able, points, evaluation), strict=True))
    return [powers.get(client) for client in clients]


def sites_of(gallery: Gallery, clients: Sequence[Client], points: np.ndarray) -> list[Sites]:
    """Read the clients' references at `points`, and match them into each other for the means."""
    metric, count = site_metric(gallery), len(clients)
    rectangles = gallery.templates(clients, [gallery.lattice.sites[gallery.start]] * count, metric)
    templates = gallery.templates(clients, [points] * count, metric)
    sites = [
        Sites(client, rectangle, template, None, on_photo(client, points))
        for client, rectangle, template in zip(clients, rectangles, templates, strict=True)
    ]
    paired = [own for own in sites if measure_for(gallery, own.client) not in ("p3", "separation")]
    tasks = [Task(search_for(gallery, own).jets, own.client.columns) for own in paired]
    matched = sweep(clients[0].pool, gallery.settings, tasks, "Matching genuine images")
    means = {
        own: own.template.mapped(genuine_only(own.client, jets)).mean(0)
        for own, jets in zip(paired, matched, strict=True)
    }
    return [replace(own, mean=means.get(own)) for own in sites]


def training_costs(gallery: Gallery, sites: Sequence[Sites]) -> list[Claims]:
    """Each client's costs on the training images."""
    gallery.impostors(sites[0].client)  # Refuses a gallery of one person.
    tasks = [Task(search_for(gallery, own).costs, own.client.columns) for own in sites]
    genuine = sweep(sites[0].client.pool, gallery.settings, tasks, "Matching genuine images")
    everyone = _costs(gallery, sites, gallery.training)
    return [
        partial(_claims, genuine_only(own.client, near).T, far, gallery.people != own.client.name)
        for own, near, far in zip(sites, genuine, everyone, strict=True)
    ]


def held_out_costs(
    gallery: Gallery, sites: Sequence[Sites], evaluation: Sequence[Sample]
) -> list[Claims]:
    """Each client's costs on the `evaluation` images."""
    people = np.array([sample.person for sample in evaluation])
    strangers = ~np.isin(people, gallery.people)
    wanted = np.flatnonzero(strangers | np.isin(people, [own.client.name for own in sites]))
    return [
        partial(
            _claims, _by_point(costs, people[wanted] == own.client.name), costs, strangers[wanted]
        )
        for own, costs in zip(sites, _costs(gallery, sites, evaluation, wanted), strict=True)
    ]


@serial_blas
def _cached_power(
    gallery: Gallery,
    clients: Sequence[Client],
    points: np.ndarray | None,
    evaluation: Sequence[Sample] | None,
) -> list[np.ndarray]:
    where = gallery.lattice.sites if points is None else points
    images = evaluation and digest((sample.key, sample.person) for sample in evaluation)
    key = (
        "power",
        gallery.key,
        gallery.settings.key(Stage.POWER),
        images,
        digest([], where.tobytes()),
    )

    def bytes_of(client: Client) -> int:
        references = len(client.columns)
        per_site = (
            len(evaluation or gallery.training) + 3 * references * gallery.settings.jet_length
        )
        return 5 * len(where) * references * per_site

    def power(claims: tuple[Sites, Claims]) -> np.ndarray:
        own, costs = claims
        return power_by(measure_for(gallery, own.client), *costs()) * own.on_photo

    def compute(missing: list[Client]) -> list[np.ndarray]:
        joint = [client for client in missing if separates(gallery, client)]
        found = blended_power(gallery, joint, where, evaluation) if joint else []
        powers = {c: own * on_photo(c, where) for c, own in zip(joint, found, strict=True)}
        for batch in batches([client for client in missing if client not in powers], bytes_of):
            sites = sites_of(gallery, batch, where)
            if evaluation:
                costs = held_out_costs(gallery, sites, evaluation)
            else:
                costs = training_costs(gallery, sites)
            rated = parallel_map(power, list(zip(sites, costs, strict=True)), "Rating nodes")
            powers.update(zip(batch, rated, strict=True))
        return [powers[client] for client in missing]

    return result_cache.get_many(clients, lambda client: (key, client.key), compute)


def _costs(
    gallery: Gallery,
    sites: Sequence[Sites],
    samples: Sequence[Sample],
    columns: np.ndarray | None = None,
) -> list[np.ndarray]:
    """(R, P, columns) for each client, who are searched together as that is much faster."""
    task = Task(
        search_for(gallery, *sites).costs, np.arange(len(samples)) if columns is None else columns
    )
    (costs,) = sweep(samples, gallery.settings, [task], "Measuring discriminant power")
    return np.split(costs, np.cumsum([len(own.client.columns) for own in sites])[:-1])


def _claims(
    genuine: np.ndarray, costs: np.ndarray, impostors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    return genuine, _by_point(costs, impostors)


def _by_point(costs: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """From (R, P, images) to (P, claims)."""
    return costs.transpose(1, 0, 2).compress(columns, 2).reshape(costs.shape[1], -1)
