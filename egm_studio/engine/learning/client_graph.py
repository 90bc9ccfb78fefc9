"""From a client's images to its graph: the one path, for the screen and for the scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from egm_studio.engine.cache import cached_each
from egm_studio.engine.gallery import Client, Gallery
from egm_studio.engine.graphs import fiducial_graph
from egm_studio.engine.learning.energy import Constraints, Energy
from egm_studio.engine.learning.expansion import Frontier, Step, expand_and_erase
from egm_studio.engine.plugins import MEASURES
from egm_studio.engine.samples import Sample, seeded
from egm_studio.engine.settings import Stage
from egm_studio.errors import InputError
from egm_studio.jobs import checkpoint, serial_blas


@dataclass(frozen=True, eq=False)
class Learning:
    """A client's graph, of whichever kind the settings name and within what the user has `asked`.

    `power` (S,) is the client's `training_power`.
    """

    gallery: Gallery
    client: Client
    asked: Constraints
    power: np.ndarray

    @cached_property
    def constraints(self) -> Constraints:
        return self.asked.within(self.client.inside(self.gallery.lattice.sites))

    @cached_property
    def energy(self) -> Energy:
        measure = MEASURES[measure_for(self.gallery, self.client)]
        return measure.energy(self.gallery, self.client, self.power)

    @cached_property
    def optimum(self) -> np.ndarray:
        return self.energy.optimum(self.constraints, self.gallery.settings.nodes)

    def steps(self) -> Iterator[Step]:
        """From the rectangle to the graph. One that is not learned is reached in one leap."""
        gallery, energy = self.gallery, self.energy
        settings, start = gallery.settings, gallery.start
        if settings.graph == "learned":
            random = seeded(gallery.seed, "expansion", self.client.name)
            frontier = Frontier(gallery.lattice, start, self.constraints, settings, random)
            yield from expand_and_erase(start, energy, frontier, settings)
            return
        yield Step("start", 0, start, energy(start))
        nodes = self.optimum if settings.graph == "optimum" else _fixed(gallery, self.asked)
        if not np.array_equal(nodes, start):
            added, erased = np.setdiff1d(nodes, start), np.setdiff1d(start, nodes)
            yield Step("expand", 1, np.union1d(start, nodes), energy(start), added=added)
            yield Step("erase", 1, nodes, energy(nodes), erased=erased)


def final_graphs(
    gallery: Gallery, clients: Sequence[Client], constraints: Sequence[Constraints]
) -> list[np.ndarray]:
    """Where each client's `Learning` ends. A fixed graph is known without rating any site."""
    if gallery.settings.graph in ("rectangle", "fiducial"):
        return [_fixed(gallery, own) for own in constraints]
    return _learned(gallery, list(zip(clients, constraints, strict=True)))


@cached_each(Stage.GRAPH)
def _learned(gallery: Gallery, pairs: Sequence[tuple[Client, Constraints]]) -> Iterator[np.ndarray]:
    powers = training_power(gallery, [client for client, _ in pairs])
    for pair, power in zip(pairs, powers, strict=True):
        checkpoint()
        *_, last = Learning(gallery, *pair, power).steps()
        yield last.nodes


def measure_for(gallery: Gallery, client: Client) -> str:
    """The measure in the settings, or p3 for a client with too few images for it."""
    name = gallery.settings.measure
    return name if MEASURES[name].can_rate(client) else "p3"


def training_power(
    gallery: Gallery, clients: Sequence[Client], points: np.ndarray | None = None
) -> list[np.ndarray]:
    """Each client's p at `points`, by default the lattice's sites. Padding has a power of 0."""
    return _power(gallery, clients, points, ())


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
        and (client.name in people or not MEASURES[measure_for(gallery, client)].needs_genuine)
    ]
    powers = dict(zip(able, _power(gallery, able, points, evaluation), strict=True))
    return [powers.get(client) for client in clients]


@cached_each(Stage.POWER)
@serial_blas
def _power(
    gallery: Gallery,
    clients: Sequence[Client],
    points: np.ndarray | None,
    evaluation: Sequence[Sample],
) -> list[np.ndarray]:
    points = gallery.lattice.sites if points is None else points
    names = {client: measure_for(gallery, client) for client in clients}
    powers: dict[Client, np.ndarray] = {}
    for name in set(names.values()):
        group = [client for client in clients if names[client] == name]
        found = MEASURES[name].power(gallery, group, points, evaluation)
        powers.update(zip(group, found, strict=True))
    return [powers[client] * client.inside(points) for client in clients]


def _fixed(gallery: Gallery, constraints: Constraints) -> np.ndarray:
    fiducial = gallery.settings.graph == "fiducial"
    nodes = constraints.obeyed(fiducial_graph(gallery.lattice) if fiducial else gallery.start)
    if not len(nodes):
        raise InputError("No node is left: the whole graph is forbidden")
    return nodes
