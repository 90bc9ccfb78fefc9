from dataclasses import dataclass, replace

import numpy as np
import pytest

from egm_studio.engine.jets.compute import jet_block, pack
from egm_studio.engine.matching.matcher import Matcher
from egm_studio.engine.matching.template import Metric, Template
from egm_studio.engine.settings import Settings
from tests.engine import oracles, tiny


@dataclass
class Case:
    """Random jets of a random length, with a node in each far corner of the image."""

    planes: list
    template: Template
    settings: Settings

    @classmethod
    def drawn(cls, seed, mapped=False):
        random = np.random.default_rng(seed)
        height, width, length = random.integers((4, 4, 1), (14, 14, 45))
        inner = random.permutation(height * width - 2)[: random.integers(1, 7)] + 1
        nodes = np.column_stack(np.divmod([0, height * width - 1, *inner], width)[::-1])
        metric = None
        if mapped:
            matrix = random.normal(size=(len(nodes), random.integers(2, 50), length)).astype("f4")
            centre = random.normal(size=matrix.shape[::2]).astype("f4")
            if seed % 4 > 1:  # All nodes share it.
                matrix = np.tril(random.normal(size=(length, length)))
            metric = Metric(centre, matrix, seed % 2 > 0)
        shift, move, step = random.integers((0, 0, 1), (3, 5, 3)).tolist()
        return cls(
            list(random.normal(size=(3, height, width, length)).astype("f4")),
            Template.of(nodes, random.normal(size=(2, len(nodes), length)), metric),
            Settings(max_shift=shift, max_move=move, move_step=step),
        )

    def matched(self, seed=0, **changes):
        matcher = Matcher(self.settings.changed(**changes), seed)
        return matcher.match(self.template, pack(self.planes))

    def distances(self, **changes):
        return self.matched(**changes).costs.sum(1)[:, :3]

    def jet_cost(self, reference, lane, offsets):
        found = oracles.jet_at(self.planes[lane], self.template.nodes + offsets)
        return np.linalg.norm(found - self.template.jets[reference], axis=1).sum()

    @property
    def moves(self):
        return oracles.disc(self.settings.max_move, self.settings.move_step)


def by_hand(metric, jets):
    if metric is None:
        return jets
    matrix = np.broadcast_to(metric.matrix, (len(metric.centre), *metric.matrix.shape[-2:]))
    mapped = np.einsum("ldm,...lm->...ld", matrix, jets - metric.centre, dtype=float)
    return mapped / np.linalg.norm(mapped, axis=-1, keepdims=True) if metric.unit else mapped


@pytest.mark.parametrize("mapped", [False, True], ids=["plain", "metric"])
@pytest.mark.parametrize("seed", range(12))
def test_exact_matcher_equals_brute_force(seed, mapped):
    case = Case.drawn(seed, mapped)
    template, matcher, found = case.template, Matcher(case.settings), case.matched()
    other = replace(template, nodes=template.nodes[::-1].copy())
    _, outline = matcher.outlines([other, template], pack(case.planes))
    quick = outline.distances
    np.testing.assert_array_equal(outline.places[..., :3], found.places[..., :3])
    for reference, lane in np.ndindex(2, 3):
        distance, shift, places = oracles.match(
            case.planes[lane], template.nodes, template.jets[reference],
            oracles.square(case.settings.max_shift), case.moves,
            lambda jets: by_hand(template.metric, jets),
        )  # fmt: skip
        assert found.costs[reference, :, lane].sum() == pytest.approx(distance, rel=1e-4)
        assert quick[reference, lane] == pytest.approx(distance, rel=1e-4)
        assert tuple(matcher.search.shifts[found.shifts[reference, lane]]) == shift
        assert np.array_equal(template.nodes + found.offsets[reference, :, lane], places)


@pytest.mark.parametrize("matcher", ["exact", "elastic"])
def test_ties_go_to_the_smallest_move(matcher):
    planes = np.zeros((15, 15, 2))
    template = Template.of(np.array([[7, 7], [3, 9]]), np.ones((1, 2, 2)))
    match = Matcher(Settings(matcher=matcher, max_shift=0, stiffness=0)).match
    assert not match(template, pack([planes])).offsets.any()
    planes[7, [5, 8, 9]] = 1
    assert match(template, pack([planes])).offsets[0, :, 0].tolist() == [[1, 0], [0, 0]]


@pytest.mark.parametrize("matcher", ["exact", "annealing", "elastic"])
def test_a_moved_face_is_found_again(matcher):
    settings = Settings(matcher=matcher, max_move=0, sweeps=400)
    gallery = tiny.gallery_of(settings)
    client = gallery.clients["s1"]
    nodes = gallery.lattice.sites[gallery.start][8:-8]
    (template,) = gallery.templates([client], [nodes])
    moved = np.roll(client.references[0].pixels, (-1, 2), (0, 1))
    found = gallery.matcher.match(template, jet_block([moved], settings))
    assert (found.offsets[0, :, 0] == (2, -1)).all()
    assert not found.costs[0, :, 0].any()


@pytest.mark.parametrize("seed", range(8))
def test_annealing_never_beats_the_exact_matcher(seed):
    case = Case.drawn(seed)
    annealed = case.matched(matcher="annealing", sweeps=1 + 10 * seed)
    assert (annealed.costs.sum(1)[:, :3] >= case.distances() * (1 - 1e-6)).all()
    for reference, lane in np.ndindex(2, 3):
        offsets = annealed.offsets[reference, :, lane]
        shift = Matcher(case.settings).search.shifts[annealed.shifts[reference, lane]]
        assert set(map(tuple, offsets - shift)) <= set(case.moves)
        cost = case.jet_cost(reference, lane, offsets)
        assert annealed.costs[reference, :, lane].sum() == pytest.approx(cost, rel=1e-5)


def test_annealing_is_seeded():
    case = Case.drawn(3)
    first, again, other = (
        case.matched(seed, matcher="annealing", sweeps=5, max_move=4).offsets for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_annealing_comes_close_to_the_exact_answer_on_faces():
    gallery = tiny.gallery_of(Settings())
    (template,) = gallery.templates([gallery.clients["s1"]], [gallery.lattice.sites[gallery.start]])
    block = jet_block([one.pixels for one in tiny.samples(8, (4, 5))], gallery.settings)
    exact, annealed = (
        Matcher(Settings(matcher=name)).outlines([template], block)[0].distances
        for name in ("exact", "annealing")
    )
    assert 1 < (annealed / exact).mean() < 1.1


@pytest.mark.parametrize("seed", range(6))
def test_elastic_cost_is_a_local_minimum_of_equation_4(seed):
    case, stiffness = Case.drawn(seed), 0.03
    case.settings = case.settings.changed(max_move=2)
    found = case.matched(matcher="elastic", stiffness=stiffness)
    edges = case.template.edges.tolist()
    assert (found.costs.sum(1)[:, :3] <= case.distances(max_move=0) * (1 + 1e-6)).all()
    for reference, lane in np.ndindex(2, 2):

        def cost(offsets, reference=reference, lane=lane):
            strain = oracles.deformation(offsets, edges)
            return case.jet_cost(reference, lane, offsets) + stiffness * strain

        offsets = found.offsets[reference, :, lane]
        least = cost(offsets)
        assert found.costs[reference, :, lane].sum() == pytest.approx(least, rel=1e-5)
        shift = Matcher(case.settings).search.shifts[found.shifts[reference, lane]]
        for node in range(len(offsets)):
            for move in case.moves:
                other = offsets.copy()
                other[node] = shift + move
                assert cost(other) >= least * (1 - 1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_stiffness_runs_from_free_nodes_to_a_rigid_graph(seed):
    case = Case.drawn(seed)
    rigid, free = case.distances(max_move=0), case.distances(max_shift=0, max_move=3)
    elastic = {"matcher": "elastic", "max_move": 3}
    assert case.distances(**elastic, stiffness=1000) == pytest.approx(rigid)
    assert case.distances(**elastic, stiffness=0, max_shift=0) == pytest.approx(free)
