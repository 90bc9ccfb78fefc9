"""What stands behind one site's discriminant power: its training and evaluation claims."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from egm_studio.engine.gallery import Gallery
from egm_studio.engine.inspection import local_matches
from egm_studio.engine.learning.costs import References, references_at
from egm_studio.engine.plugins import MEASURES
from egm_studio.engine.samples import Sample
from egm_studio.engine.transforms.discriminant import (
    discriminants,
    principal_components,
    regular_transform,
    scatter,
)
from egm_studio.study.learned import Learned
from egm_studio.study.study import Study


@dataclass(frozen=True, eq=False)
class LocalMatches:
    """What the node found in N claims, each of which matches one reference into one image.

    `costs` (N,) are (6), `places` (N, 2) are where the node went, and `jets` (N, M) what it met
    there. `features` (N, D) are those jets after any whitening. A `virtual` image is an altered
    copy of its `paths` entry.
    """

    paths: np.ndarray
    virtual: np.ndarray
    costs: np.ndarray
    places: np.ndarray
    jets: np.ndarray
    features: np.ndarray

    def __len__(self) -> int:
        return len(self.costs)

    def __getitem__(self, claims: np.ndarray) -> "LocalMatches":
        return LocalMatches(*(values[claims] for values in vars(self).values()))

    def best_by_image(self) -> "LocalMatches":
        """The cheapest claim of each real image, the cheapest first."""
        order = np.argsort(self.costs, kind="stable")
        order = order[~self.virtual[order]]
        return self[order[np.sort(np.unique(self.paths[order], return_index=True)[1])]]


@dataclass(frozen=True, eq=False)
class Plane:
    """Two named `directions` (2, D) through the genuine `mean` (D,)."""

    names: tuple[str, ...]
    mean: np.ndarray
    directions: np.ndarray

    def project(self, matches: LocalMatches) -> np.ndarray:
        return (matches.features - self.mean) @ self.directions.T


@dataclass(frozen=True, eq=False)
class NodeEvidence:
    """A `site` of `learned`, with its `jet` (M,) in the first training image."""

    learned: Learned
    site: int
    jet: np.ndarray
    genuine: LocalMatches
    impostor: LocalMatches
    held_out_genuine: LocalMatches
    held_out_impostor: LocalMatches
    plane: Plane | None

    @property
    def ranks(self) -> np.ndarray:
        """Its rank by p in the graph after each step, from 1, whether or not it is in it."""
        power = self.learned.power
        return np.array([1 + (power[s.nodes] > power[self.site]).sum() for s in self.learned.steps])

    def steps_where(self, part: str) -> np.ndarray:
        """The steps whose "nodes", "added", "expanded" or "erased" hold the site."""
        return np.flatnonzero([self.site in getattr(step, part) for step in self.learned.steps])


def node_evidence(study: Study, person: str, site: int) -> NodeEvidence:
    """The claims are those of step 5, from which p is computed."""
    learned, fold = study.learn(person), study.fold_of(person)
    gallery, point = fold.gallery, learned.sites[[site]]
    client = gallery.clients[person]
    (own,) = references_at(gallery, [client], point, MEASURES[learned.measure].about_mean)
    matches = partial(_matches, gallery, own)
    genuine = matches(client.pool, client.columns)[client.genuine_pairs.ravel()]
    impostor = matches(gallery.panel, np.flatnonzero([s.person != person for s in gallery.panel]))
    people = [sample.person for sample in fold.evaluation]
    is_own = [name == person for name in people]
    is_stranger = [name not in gallery.clients for name in people]
    own_jets = genuine.features if len(genuine) else own.template.jets[:, 0]
    return NodeEvidence(
        learned,
        site,
        jet=gallery.templates([client], [point])[0].jets[0, 0],
        genuine=genuine,
        impostor=impostor,
        held_out_genuine=matches(fold.evaluation, np.flatnonzero(is_own)),
        held_out_impostor=matches(fold.evaluation, np.flatnonzero(is_stranger)),
        plane=_plane(own_jets, impostor.features),
    )


def _matches(
    gallery: Gallery, own: References, samples: Sequence[Sample], columns: np.ndarray
) -> LocalMatches:
    """Every reference in each image, reference by reference."""
    costs, places, jets = local_matches(gallery, own, samples, columns)
    images = [samples[column] for column in columns] * len(own.client.columns)
    return LocalMatches(
        paths=np.array([sample.origin for sample in images], object),
        virtual=np.array([bool(sample.variant) for sample in images], bool),
        costs=costs,
        places=places,
        jets=jets,
        features=own.template.mapped(jets[:, None])[:, 0],
    )


def _plane(genuine: np.ndarray, impostor: np.ndarray) -> Plane | None:
    """The first regular and irregular directions (17), (18), or what stands in for them.

    Many genuine claims leave B no null space, and a single one leaves it no range.
    """
    own, others = (jets.T[None].astype(np.float64) for jets in (genuine, impostor))
    mean = own.mean(2)
    scatters = scatter(own, mean), scatter(others, mean)
    regular = regular_transform(*scatters, 2)[0]
    if regular.any():
        named = {"First regular direction": regular[0]}
        named["First irregular direction"] = discriminants(*scatters, 0, 1)[1][0, 0]
        named |= zip(["Second regular direction"], regular[1:], strict=False)
    else:
        components = principal_components(np.concatenate([own, others], 2), 2)[0]
        names = "First principal component", "Second principal component"
        named = dict(zip(names, components, strict=False))
    usable = tuple(name for name, direction in named.items() if direction.any())[:2]
    if len(usable) < 2:
        return None
    return Plane(usable, mean[0], np.array([named[name] for name in usable]))
