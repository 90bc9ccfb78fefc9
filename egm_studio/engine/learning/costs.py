"""The genuine and impostor costs (6) from which sites are rated: steps 1 and 5 for all at once.

With the rectangle's translations fixed, a site's costs depend on no other site. So one pass over
the images serves every iteration of the learner, the power map and the lattice optimum.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from egm_studio.engine._blocks.lanes import EVERY_LANE
from egm_studio.engine._blocks.passes import Task, Want
from egm_studio.engine._blocks.store import remembered_each
from egm_studio.engine.cache import key_of
from egm_studio.engine.gallery import Client, Gallery, genuine_only
from egm_studio.engine.matching.local_search import LocalSearch
from egm_studio.engine.matching.places import jets_found
from egm_studio.engine.matching.template import Template
from egm_studio.engine.samples import Sample

_MOST_REMEMBERED = 160
"""Up to so many training images, as under M2VTS, all costs fit the cache and serve other folds."""

Claims = Callable[[], tuple[np.ndarray, np.ndarray]]
"""Gives a client's genuine and impostor costs, (P, claims) each: large, so made on demand."""


@dataclass(frozen=True, eq=False)
class References:
    """A client's jets on the `rectangle`, which finds translations, and at the points to be rated.

    `mean` (P, D) is m of (6), the mean genuine jet. Without one, as in (21), costs are measured
    from each reference's own jet.
    """

    client: Client
    rectangle: Template
    template: Template
    mean: np.ndarray | None = None
    key: Hashable = None  # Set where they depend on nobody else's images, and so serve other folds.


def references_at(
    gallery: Gallery, clients: Sequence[Client], points: np.ndarray, about_mean: bool = False
) -> list[References]:
    """Read the clients' references at `points`. For the mean, match them into each other."""
    if gallery.site_metric:
        return _read(gallery, clients, points, about_mean)
    shared = key_of(gallery.matcher, points, about_mean)
    keys = {client: (References, shared, client.key) for client in clients}

    def read(missing: Sequence[Client]) -> list[tuple[Any, ...]]:
        found = _read(gallery, missing, points, about_mean)
        return [(own.rectangle, own.template, own.mean) for own in found]

    kept = zip(clients, gallery.caches.trained.get_each(keys, read), strict=True)
    return [
        References(client, rectangle, template, mean, keys[client])
        for client, (rectangle, template, mean) in kept
    ]


def _read(
    gallery: Gallery, clients: Sequence[Client], points: np.ndarray, about_mean: bool
) -> list[References]:
    metric, count = gallery.site_metric, len(clients)
    rectangles = gallery.templates(clients, [gallery.lattice.sites[gallery.start]] * count, metric)
    templates = gallery.templates(clients, [points] * count, metric)
    references = list(map(References, clients, rectangles, templates))
    if not about_mean:
        return references

    def found(block: np.ndarray, wants: list[Want]) -> Iterator[np.ndarray]:
        some = [references[want.number] for want in wants]
        places = _by_client(search_for(gallery, *some).places(block), some)
        for own, want in zip(places, wants, strict=True):
            lanes = EVERY_LANE[want.lanes]
            yield jets_found(block, points, gallery.matcher.search.window[own[..., lanes]], lanes)

    pool = gallery.pass_over(clients[0].pool, "Matching genuine photos")
    matched = pool.collect(found, [client.columns for client in clients])
    return [
        replace(own, mean=own.template.mapped(genuine_only(own.client, jets)).mean(0))
        for own, jets in zip(references, matched, strict=True)
    ]


def search_for(gallery: Gallery, *references: References) -> LocalSearch:
    """Step 5 for some clients together, which is much faster than for each alone."""
    rectangles, templates, means = zip(
        *((own.rectangle, own.template, own.mean) for own in references), strict=True
    )
    return LocalSearch(gallery.matcher, rectangles, templates, means)


def training_costs(gallery: Gallery, references: Sequence[References]) -> list[Claims]:
    """Each client's costs on the training images."""
    gallery.impostors(references[0].client)  # Refuses a gallery of one person.
    people = np.array([sample.person for sample in gallery.panel])
    everyone = _costs(gallery, references, gallery.panel, np.arange(len(people)))
    if len(pool := references[0].client.pool) == len(people):
        pairs = zip(references, everyone, strict=True)
        genuine = [costs[..., own.client.columns] for own, costs in pairs]
    else:
        tasks = [Task(search_for(gallery, own).costs, own.client.columns) for own in references]
        genuine = gallery.run(pool, tasks, "Matching genuine photos")
    return [
        partial(_claims, genuine_only(own.client, near).T, far, people != own.client.name)
        for own, near, far in zip(references, genuine, everyone, strict=True)
    ]


def held_out_costs(
    gallery: Gallery, references: Sequence[References], evaluation: Sequence[Sample]
) -> list[Claims]:
    """Each client's costs on the `evaluation` images."""
    people = np.array([sample.person for sample in evaluation])
    names, strangers = [own.client.name for own in references], ~np.isin(people, gallery.people)
    wanted = np.flatnonzero(strangers | np.isin(people, names))
    return [
        partial(_claims, _by_point(costs, people[wanted] == name), costs, strangers[wanted])
        for name, costs in zip(names, _costs(gallery, references, evaluation, wanted), strict=True)
    ]


def _costs(
    gallery: Gallery,
    references: Sequence[References],
    samples: Sequence[Sample],
    columns: np.ndarray,
) -> list[np.ndarray]:
    """(R, P, columns) for each client."""
    search_of = lru_cache(2)(partial(search_for, gallery))

    def search(some: Sequence[References], block: np.ndarray) -> list[np.ndarray]:
        return _by_client(search_of(*some).costs(block), some)

    def recall(some: Sequence[References], block: np.ndarray) -> list[np.ndarray]:
        keys = {own: own.key for own in some}
        return remembered_each(block, keys, lambda new: map(np.copy, search(new, block)))

    is_small = len(gallery.training) <= _MOST_REMEMBERED and all(own.key for own in references)
    images = gallery.pass_over(samples, "Measuring discriminant power")
    return images.together(recall if is_small else search, references, [columns] * len(references))


def _by_client(costs: np.ndarray, references: Sequence[References]) -> list[np.ndarray]:
    return np.split(costs, np.cumsum([len(own.client.columns) for own in references])[:-1])


def _claims(
    genuine: np.ndarray, costs: np.ndarray, impostors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    return genuine, _by_point(costs, impostors)


def _by_point(costs: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """From (R, P, images) to (P, claims)."""
    return costs.transpose(1, 0, 2).compress(columns, 2).reshape(costs.shape[1], -1)
