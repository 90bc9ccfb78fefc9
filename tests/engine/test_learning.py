import math
from dataclasses import replace
from statistics import fmean, pvariance

import numpy as np
import pytest
from scipy import ndimage

from egm_studio.engine.gallery import Gallery
from egm_studio.engine.graphs import start_grid
from egm_studio.engine.lattice import make_lattice
from egm_studio.engine.learning.client_graph import (
    Learning,
    final_graphs,
    held_out_power,
    training_power,
)
from egm_studio.engine.learning.costs import references_at, training_costs
from egm_studio.engine.learning.energy import Constraints, Energy
from egm_studio.engine.learning.measures import MOST_POWER, p1, p2, p3
from egm_studio.engine.settings import Settings
from egm_studio.errors import InputError
from tests.engine import oracles, tiny

FORMULAS = {
    "p1": lambda c, i: (fmean(c) - fmean(i)) ** 2 / (pvariance(c) + pvariance(i)),
    "p2": lambda c, i: fmean(i) / fmean(c),
    "p3": lambda c, i: fmean(i),
}
SMALL = Settings(nodes=9, spacing=7, expansions=3, max_shift=1, scales=4)


class Paper:
    """Steps 1 to 8 as printed, one node at a time."""

    def __init__(self, gallery, person):
        self.settings, self.start = gallery.settings, gallery.lattice.sites[gallery.start]
        self.images = [tiny.planes_of(one, self.settings) for one in gallery.training]
        self.own = [n for n, one in enumerate(gallery.training) if one.person == person]
        self.inside = np.all([gallery.training[n].inside for n in self.own], 0)
        self.moves = oracles.disc(self.settings.max_move)
        self.shifts = {
            (r, t): oracles.match(
                self.images[t], self.start, oracles.jet_at(self.images[r], self.start),
                oracles.square(self.settings.max_shift), self.moves,
            )[1]
            for r in self.own
            for t in range(len(self.images))
            if r != t
        }  # fmt: skip

    def power(self, node):
        if not self.inside[node[::-1]]:
            return 0
        genuine, impostor = [], []
        for (r, t), shift in self.shifts.items():
            wanted = self.images[r][node[::-1]]
            _, place = oracles.local_match(
                self.images[t], np.add([node], shift), wanted, self.moves
            )
            jet = oracles.jet_at(self.images[t], place[0])
            (genuine if t in self.own else impostor).append((jet, wanted))
        measure = self.settings.measure if genuine else "p3"
        mean = None if measure == "p3" else np.mean([jet for jet, _ in genuine], 0)
        return FORMULAS[measure](
            *(
                [math.dist(jet, wanted if mean is None else mean) ** 2 for jet, wanted in claims]
                for claims in (genuine, impostor)
            )
        )

    def graphs(self):
        """Each iteration's nodes and E_g."""
        settings, expanded = self.settings, set()
        power = {tuple(node): self.power(tuple(node)) for node in self.start.tolist()}
        graph = list(power)
        history = [(set(graph), fmean(power.values()))]
        while len(history) < 2 or history[-1][1] - history[-2][1] > settings.tolerance:
            graph = sorted((n for n in graph if self.inside[n[::-1]]), key=power.get, reverse=True)
            for x, y in [node for node in graph if node not in expanded][: settings.expansions]:
                expanded.add((x, y))
                for dx, dy in oracles.square(1):
                    new = x + dx * settings.spacing, y + dy * settings.spacing
                    in_face = 14 <= new[0] <= 77 and 18 <= new[1] <= 102 and self.inside[new[::-1]]
                    if in_face and all(math.dist(new, old) >= settings.spacing for old in power):
                        power[new] = self.power(new)
                        graph.append(new)
            graph = sorted(graph, key=power.get, reverse=True)[: settings.nodes]
            history.append((set(graph), fmean(map(power.get, graph))))
        return history


def test_measures_follow_their_equations():
    random = np.random.default_rng(0)
    genuine, impostor = random.random((5, 6)), 3 * random.random((5, 40))
    for measure in (p1, p2, p3):
        expected = list(map(FORMULAS[measure.__name__], genuine.tolist(), impostor.tolist()))
        assert measure(genuine, impostor) == pytest.approx(expected)
    assert p2(0 * genuine, impostor) == pytest.approx([MOST_POWER] * 5)
    assert not p1(0 * genuine, 0 * impostor).any()


@pytest.mark.parametrize(
    ("changes", "images"),
    [
        ({"measure": "p1"}, (1, 2, 3)),
        ({"measure": "p2"}, (1, 2, 3)),
        ({"measure": "p3"}, (1, 2)),
        ({"tolerance": 1000}, (1, 2)),
        ({}, (1,)),
    ],
)
def test_learning_equals_the_papers_steps(changes, images):
    gallery = tiny.gallery_of(SMALL.changed(**changes), 3, images)
    client, limits = gallery.clients["s2"], tiny.unconstrained(gallery)
    learning = Learning(gallery, client, limits, *training_power(gallery, [client]))
    steps = [step for step in learning.steps() if step.kind != "expand"]
    graphs, energies = zip(*Paper(gallery, "s2").graphs(), strict=True)
    assert [set(map(tuple, gallery.lattice.sites[step.nodes])) for step in steps] == list(graphs)
    assert [step.energy for step in steps] == pytest.approx(energies, rel=1e-4)
    assert graphs[0] != graphs[-1]


@pytest.mark.parametrize(("images", "pairs"), [((1, 2, 3), 6 * 16), ((1,), 0)])
def test_a_copy_of_an_image_is_never_its_genuine_match(images, pairs):
    gallery = tiny.gallery_of(SMALL.changed(mirror=True, rotation=3), 2, images)
    client = gallery.clients["s1"]
    (claims,) = training_costs(gallery, references_at(gallery, [client], gallery.lattice.sites))
    genuine, impostor = claims()
    assert genuine.shape[1] == pairs
    assert impostor.shape[1] == 4 * len(images) ** 2
    for a, b in np.argwhere(client.genuine_pairs):
        assert client.references[a].origin != client.references[b].origin


def test_held_out_power_needs_the_client_and_a_stranger():
    gallery = tiny.gallery_of(SMALL)
    clients = [gallery.clients["s1"], gallery.clients["s2"]]
    own, stranger = tiny.sample(1, 4), tiny.sample(9, 1)
    assert held_out_power(gallery, clients, [own]) == [None, None]
    power, absent = held_out_power(gallery, clients, [own, stranger])
    assert absent is None
    assert power.mean() > 1
    same = replace(own, person="s9", origin="elsewhere")
    assert set(held_out_power(gallery, clients, [own, same])[0].round(5)) <= {0, 1}


def test_no_node_is_learned_on_padding():
    inside = np.broadcast_to(np.arange(92) > 40, (112, 92))
    first, *others = tiny.samples()
    gallery = Gallery([replace(first, key="padded", inside=inside), *others], SMALL)
    (nodes,) = final_graphs(gallery, [gallery.clients["s1"]], [tiny.unconstrained(gallery)])
    assert len(nodes) == 9
    assert gallery.lattice.sites[nodes, 0].min() > 40


def hills(seed, triangular=False):
    lattice = make_lattice(3, triangular)
    heights = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(112, 92)), 3)
    return lattice, Energy(np.exp(5 * heights[*lattice.sites.T[::-1]]))


def walk(hills, seed=0, constraints=None, **changes):
    (lattice, energy), settings = hills, Settings(**changes)
    constraints = constraints or Constraints.none(len(lattice.sites))
    start = start_grid(lattice, settings.nodes)
    return tiny.steps_on(lattice, start, energy, constraints, settings, seed)


@pytest.mark.parametrize("seed", range(8))
def test_energy_never_falls_and_the_optimum_bounds_it(seed):
    (lattice, energy), nodes = hills(seed, triangular=seed % 2), 5 + 11 * seed
    steps = walk(
        (lattice, energy), nodes=nodes, expansions=1 + 3 * seed, random_expansions=seed % 3
    )
    best = energy(energy.optimum(Constraints.none(len(lattice.sites)), nodes))
    assert best == pytest.approx(np.sort(energy.power)[-nodes:].mean())
    assert (np.diff([*(step.energy for step in steps), best]) >= 0).all()
    for before, grown, after in zip(steps[::2], steps[1::2], steps[2::2], strict=False):
        assert set(grown.expanded) <= set(before.nodes)
        assert sorted([*before.nodes, *grown.added]) == sorted([*after.nodes, *after.erased])
        assert len(after.nodes) == nodes


@pytest.mark.parametrize("escape", [{"random_expansions": 6}, {"temperature": 1}])
def test_random_expansions_and_annealing_escape_local_maxima(escape):
    small = {"nodes": 16, "expansions": 2}
    greedy, escaped = (
        fmean(walk(hills(seed), **small, **changes)[-1].energy for seed in range(12))
        for changes in ({}, escape)
    )
    assert escaped > greedy
    first, again, other = (
        [step.nodes.tolist() for step in walk(hills(0), seed, **small, **escape)]
        for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize("temperature", [0, 1])
@pytest.mark.parametrize("share", [0.02, 0.12, 0.7])
def test_masks_and_pins_hold(share, temperature):
    power, random = hills(1)[1].power, np.random.default_rng(0)
    pinned = power <= np.sort(power)[2]
    allowed = (random.random(len(pinned)) < share) | pinned
    last = walk(hills(1), 0, Constraints(allowed, pinned), temperature=temperature)[-1]
    assert set(np.flatnonzero(pinned)) <= set(last.nodes) <= set(np.flatnonzero(allowed))
    assert len(last.nodes) == min(64, allowed.sum())


def test_forbidding_every_site_is_refused():
    with pytest.raises(InputError, match="No site is left"):
        Constraints.none(5).within(np.zeros(5, bool))
