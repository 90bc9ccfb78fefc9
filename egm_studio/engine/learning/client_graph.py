"""A client's graph, of whichever kind the settings name and within the user's constraints."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from egm_studio.engine.gallery import Client, Gallery
from egm_studio.engine.graphs import fiducial_graph
from egm_studio.engine.learning.expansion import Step, Terrain, expand_and_erase
from egm_studio.engine.learning.joint_terrain import JointTerrain
from egm_studio.engine.learning.power import on_photo, training_power
from egm_studio.engine.learning.separation import blended_statistics, separates
from egm_studio.engine.samples import seeded
from egm_studio.errors import InputError
from egm_studio.jobs import checkpoint


@dataclass(frozen=True, eq=False)
class Constraints:
    """Masks over the lattice's sites: where no node may lie, and where one must."""

    forbidden: np.ndarray
    pinned: np.ndarray


def terrain_of(gallery: Gallery, client: Client, power: np.ndarray, limits: Constraints) -> Terrain:
    inside = on_photo(client, gallery.lattice.sites)
    parts = gallery.lattice, power, inside & ~limits.forbidden, limits.pinned
    if not separates(gallery, client):
        return Terrain(*parts)
    gap, covariance = blended_statistics(gallery, client)
    return JointTerrain(*parts, gap * inside, covariance)


def steps_of(
    gallery: Gallery, client: Client, terrain: Terrain, limits: Constraints
) -> Iterator[Step]:
    """From the rectangle to the client's graph. One that is not learned is reached in one leap."""
    settings, start = gallery.settings, gallery.start
    if settings.graph == "learned":
        random = seeded(gallery.seed, "expansion", client.name)
        yield from expand_and_erase(terrain, start, settings, random)
        return
    yield Step("start", 0, start, terrain.energy(start))
    nodes = (
        terrain.optimum(settings.nodes) if settings.graph == "optimum" else _fixed(gallery, limits)
    )
    if not np.array_equal(nodes, start):
        added, erased = np.setdiff1d(nodes, start), np.setdiff1d(start, nodes)
        yield Step("expand", 1, np.union1d(start, nodes), terrain.energy(start), added=added)
        yield Step("erase", 1, nodes, terrain.energy(nodes), erased=erased)


def final_graphs(
    gallery: Gallery, clients: Sequence[Client], constraints: Mapping[str, Constraints]
) -> list[np.ndarray]:
    """The sites of each client's graph."""
    if gallery.settings.graph in ("rectangle", "fiducial"):
        return [_fixed(gallery, constraints[client.name]) for client in clients]
    graphs = []
    for client, power in zip(clients, training_power(gallery, clients), strict=True):
        checkpoint()
        limits = constraints[client.name]
        *_, last = steps_of(gallery, client, terrain_of(gallery, client, power, limits), limits)
        graphs.append(last.nodes)
    return graphs


def _fixed(gallery: Gallery, limits: Constraints) -> np.ndarray:
    fiducial = gallery.settings.graph == "fiducial"
    nodes = fiducial_graph(gallery.lattice) if fiducial else gallery.start
    nodes = np.union1d(nodes[~limits.forbidden[nodes]], np.flatnonzero(limits.pinned))
    if not len(nodes):
        raise InputError("No node is left: the whole graph is forbidden")
    return nodes
