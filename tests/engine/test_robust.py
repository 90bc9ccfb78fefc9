"""The `separation` measure and the rest of `robust`, against slow oracles and on real faces."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from egm_studio.engine._blocks import passes
from egm_studio.engine.arrays import compute_jets
from egm_studio.engine.gallery import Gallery
from egm_studio.engine.head import tilted, turned
from egm_studio.engine.jets.compute import jet_block, pack
from egm_studio.engine.jets.contrast import even_contrast
from egm_studio.engine.lattice import make_lattice
from egm_studio.engine.learning.client_graph import measure_for, training_power
from egm_studio.engine.learning.energy import Constraints
from egm_studio.engine.learning.separation import SEPARATION, GraphSeparation
from egm_studio.engine.presets import PRESETS
from egm_studio.errors import InputError
from egm_studio.jobs import Job, watching
from egm_studio.study.choices.shapes import Stroke
from egm_studio.study.data.data_set import sample_set
from egm_studio.study.study import Study
from tests.engine import tiny

ROBUST = PRESETS["robust"]
SMALL = ROBUST.changed(gabor_scales=2, gabor_directions=4, spacing=12, nodes=9)
LATTICE = make_lattice(8)
SITES = len(LATTICE.sites)


@pytest.fixture(scope="module")
def study():
    return Study(sample_set()).using("robust")


def gallery_of(study, settings, images=(3, 3, 3, 3)):
    people = zip(study.people.values(), images, strict=False)
    photos = [photo for own, count in people for photo in own[:count]]
    return Gallery(study.face_set(settings).samples(photos), settings)


def random_problem(seed):
    rng = np.random.default_rng(seed)
    spread = rng.normal(size=(SITES, 30)) + rng.normal(size=30)
    gap, covariance = rng.uniform(0, 5, SITES), spread @ spread.T / 30
    pinned = np.arange(SITES) == rng.integers(SITES)
    power = gap / np.sqrt(covariance.diagonal())
    return (
        GraphSeparation(power, gap, covariance),
        Constraints(rng.random(SITES) < 0.8, pinned),
        spread,
    )


def test_the_energy_is_d_prime_of_the_summed_costs():
    energy, _, spread = random_problem(0)
    nodes = np.array([3, 4, 20, 61])
    deviation = np.sqrt(np.mean(spread[nodes].sum(0) ** 2))
    assert energy(nodes) == pytest.approx(energy.gap[nodes].sum() / deviation)
    assert energy.with_power(energy.power / 2)(nodes) == pytest.approx(energy(nodes) / 2)


def test_a_weaker_site_is_preferred_to_the_twin_of_a_node():
    gap, covariance = np.zeros(SITES), np.eye(SITES)
    gap[:3], covariance[0, 1], covariance[1, 0] = (5, 4.9, 4), 1, 1
    assert GraphSeparation(gap, gap, covariance).optimum(Constraints.none(SITES), 2).tolist() == [
        0,
        2,
    ]


@pytest.mark.parametrize("seed", range(5))
def test_no_exchange_of_one_node_improves_the_optimum(seed):
    energy, limits, _ = random_problem(seed)
    nodes = set(energy.optimum(limits, 5))
    pins, allowed = set(np.flatnonzero(limits.pinned)), set(np.flatnonzero(limits.allowed))
    assert len(nodes) == 5
    assert pins <= nodes <= allowed | pins
    rivals = [
        energy(np.array([*rest, site]))
        for rest in combinations(nodes, 4)
        for site in allowed - nodes
        if pins <= set(rest)
    ]
    assert max(rivals) <= energy(np.array(list(nodes))) + 1e-5


@pytest.mark.parametrize("seed", range(5))
def test_learning_adds_neighbours_erases_and_never_loses_energy(seed):
    energy, limits, _ = random_problem(seed)
    start = np.union1d(np.flatnonzero(limits.allowed)[::8], np.flatnonzero(limits.pinned))
    settings = ROBUST.changed(nodes=len(start), expansions=3)
    steps = tiny.steps_on(LATTICE, start, energy, limits, settings)
    energies = [step.energy for step in steps]
    assert energies == sorted(energies)
    assert energies[-1] > energies[0]
    for before, grown, after in zip(steps[::2], steps[1::2], steps[2::2], strict=False):
        assert LATTICE.around(grown.expanded).any(0)[grown.added].all()
        assert set(grown.nodes) == {*before.nodes, *grown.added} == {*after.nodes, *after.erased}
        assert len(after.nodes) == len(start)
    assert steps[-1].iteration < settings.max_iterations


def slow_statistics(gallery, client):
    """One client's own gap and covariance, a claim at a time."""
    metric, sites = gallery.site_metric, gallery.lattice.sites

    def jets(sample, moves):
        planes = compute_jets(sample.image, gallery.settings)
        return np.array([metric(planes[sites[:, 1] + dy, sites[:, 0] + dx]) for dx, dy in moves])

    facing = [one for one in client.references if one.variant in ("", "mirrored")]
    references = [(one.origin, jets(one, [(0, 0)])) for one in facing]
    genuine, impostor = [], []
    for probe in gallery.training:
        found = jets(probe, gallery.matcher.search.moves)
        gaps = [found - own for origin, own in references if origin != probe.origin]
        costs = np.linalg.norm(gaps, axis=-1).min((0, 1))
        (genuine if probe.person == client.name else impostor).append(costs)
    return np.mean(impostor, 0) - np.mean(genuine, 0), np.cov(impostor, rowvar=False, bias=True)


def test_statistics_blend_the_clients_own_with_everyones(study):
    gallery = gallery_of(study, SMALL.changed(own_share=0.3, redundancy=15), (2, 3, 2))
    clients, sites = list(gallery.clients.values()), gallery.lattice.sites
    gap, covariance = (
        0.3 * parts[1] + 0.7 * np.mean(parts, 0)
        for parts in zip(*(slow_statistics(gallery, client) for client in clients), strict=True)
    )
    covariance *= np.exp(-((sites[:, None] - sites) ** 2).sum(2) / (2 * 15**2))
    (power,) = SEPARATION.power(gallery, [clients[1]], sites, ())
    found = SEPARATION.energy(gallery, clients[1], power)
    np.testing.assert_allclose(found.gap, gap * clients[1].inside(sites), atol=1e-4)
    np.testing.assert_allclose(found.covariance, covariance, atol=1e-4)
    np.testing.assert_allclose(power, (gap / np.sqrt(covariance.diagonal())).clip(0), atol=1e-3)


def test_power_at_any_points_agrees_with_the_lattices(study):
    gallery = gallery_of(study, SMALL)
    clients, some = [gallery.clients["s2"]], [30, 7, 20]
    (on_lattice,) = training_power(gallery, clients)
    (at_points,) = training_power(gallery, clients, gallery.lattice.sites[some])
    np.testing.assert_allclose(at_points, on_lattice[some], rtol=1e-4)


@pytest.mark.parametrize("changes", [{}, {"max_shift": 1, "matcher": "annealing", "sweeps": 3}])
def test_power_depends_on_neither_threads_nor_company(study, monkeypatch, changes):
    gallery = gallery_of(study, SMALL.changed(**changes))
    clients = list(gallery.clients.values())
    with watching(Job(threads=3)):
        together = training_power(gallery, clients)
    gallery.caches.trained.clear()
    monkeypatch.setattr(passes, "WORKING_MEMORY", 1)
    with watching(Job(threads=1)):
        alone = [training_power(gallery, [client])[0] for client in clients[::-1]]
    np.testing.assert_array_equal(together, alone[::-1])


@pytest.mark.parametrize("images", [(1, 1), (1, 3, 2)])
@pytest.mark.parametrize(("mirror", "measure"), [(True, "separation"), (False, "p3")])
def test_a_lone_image_is_compared_with_its_copies_if_it_has_any(study, images, mirror, measure):
    gallery = gallery_of(study, SMALL.changed(mirror=mirror, head_turn=0, head_tilt=0), images)
    clients = list(gallery.clients.values())
    assert measure_for(gallery, clients[0]) == measure
    for power in training_power(gallery, clients):
        assert np.isfinite(power).all()
        assert power.any()


def test_one_person_alone_is_refused(study):
    gallery = gallery_of(study, SMALL, (3,))
    with pytest.raises(InputError, match="second person"):
        training_power(gallery, list(gallery.clients.values()))


def test_a_large_gallery_lends_everyones_first_images_as_impostors(study):
    gallery = gallery_of(study, SMALL.changed(most_impostors=5), (6, 1, 2))
    assert gallery.panel == [gallery.training[n] for n in (0, 1, 6, 7, 8)]


@pytest.mark.parametrize("measure", ["p2", "separation"])
def test_sites_are_rated_against_those_impostors_alone(study, measure):
    settings = SMALL.changed(measure=measure, transform="none", own_share=1)
    capped = gallery_of(study, settings.changed(most_impostors=6), (2, 4, 4))
    small, whole = (gallery_of(study, settings, images) for images in ((2, 2, 2), (2, 4, 4)))
    found, expected, other = (
        training_power(gallery, [gallery.clients["s1"]])[0] for gallery in (capped, small, whole)
    )
    np.testing.assert_array_equal(found, expected)
    assert not np.allclose(found, other)


def test_halved_jets_are_those_of_the_even_pixels(study):
    face = study.faces["s1/1.pgm"].pixels
    full, halved = (compute_jets(face, SMALL.changed(patch=0, gabor_step=n)) for n in (1, 2))
    np.testing.assert_array_equal(halved, full[::2, ::2].repeat(2, 0).repeat(2, 1))


@pytest.mark.parametrize("scaling", ["raw", "unit-length"])
def test_a_patch_joins_the_jets_at_its_corners_and_scales_them_as_one(study, scaling):
    face = study.faces["s1/1.pgm"].pixels
    single = compute_jets(face, SMALL.changed(patch=0, gabor_step=1, jet_scaling="raw"))
    padded = np.pad(single, ((3, 3), (3, 3), (0, 0)), "edge")
    joined = np.dstack([padded[y : y + 112, x : x + 92] for y in (0, 6) for x in (0, 6)])
    if scaling != "raw":
        joined /= np.linalg.norm(joined, axis=2, keepdims=True)
    found = compute_jets(face, SMALL.changed(patch=3, gabor_step=1, jet_scaling=scaling))
    np.testing.assert_allclose(found, joined, rtol=1e-5)


def test_whitening_evens_out_the_variation_within_people(study):
    gallery = gallery_of(study, SMALL.changed(whitening_ridge=0.001))
    metric, (x, y) = gallery.site_metric, gallery.lattice.sites.T
    jets = np.array([
        compute_jets([one.image for one in client.references], gallery.settings)[:, y, x]
        for client in gallery.clients.values()
    ])  # fmt: skip
    np.testing.assert_allclose(metric.centre, jets.mean((0, 1)), atol=1e-5)
    gaps = (jets - jets.mean(1, keepdims=True)).reshape(-1, jets.shape[-1])
    scatter = gaps.T @ gaps / (gaps**2).sum(0).mean() + 0.001 * np.eye(jets.shape[-1])
    evened = metric.matrix @ scatter @ metric.matrix.T
    np.testing.assert_allclose(evened, np.eye(len(evened)), atol=2e-3)


@pytest.mark.parametrize("deviation", [0.1, 1.3, 20])
def test_local_contrast_equals_that_by_scipy(deviation):
    images = pack(list(np.random.default_rng(0).uniform(0, 255, (16, 9, 30))))
    detail = images - gaussian_filter(images, deviation, axes=(0, 1))
    spread = np.sqrt(gaussian_filter(detail**2, 1.5 * deviation, axes=(0, 1)))
    even_contrast(images, deviation)
    np.testing.assert_allclose(images, 32 * detail / (spread + 1), atol=2e-3)


def test_a_head_that_looks_up_has_its_nose_nearer_its_eyes():
    face = np.zeros((112, 92))
    face[66, 46] = face[48, 63] = 1
    up, down = (tilted(face, degrees) for degrees in (25, -25))
    assert up[:, 46].argmax() < 62 and down[:, 46].argmax() > 68
    assert up[:, 63].argmax() == down[:, 63].argmax() == 48


@pytest.mark.parametrize(
    ("move", "degrees", "look"),
    [(turned, -24, "30° left"), (turned, 24, "30° right"), (tilted, 22, "25° up")],
)
def test_a_turned_probe_is_matched_by_references_that_look_its_way(study, move, degrees, look):
    fold = study.fold()
    (verifier,) = fold.verifiers(fold.people[:1])
    references = fold.gallery.clients[fold.people[0]].references
    block = jet_block([move(references[0].pixels, degrees)], ROBUST)
    nearest = references[verifier.model.nearest(verifier.model.match(block).costs[..., 0])]
    assert (nearest.origin, nearest.variant) == (references[0].origin, f"looking {look}")


def test_local_contrast_discounts_uneven_light(study):
    face = study.faces["s1/1.pgm"].pixels
    lit = face * np.linspace(0.3, 1, face.shape[1])

    def change(deviation):
        settings = PRESETS["mdla"].changed(local_contrast=deviation)
        block = jet_block([face, lit, np.zeros_like(face)], settings)
        assert not block[..., 2].any()
        return np.linalg.norm(block[..., 0] - block[..., 1]) / block[..., 0].std()

    assert change(2) < change(0) / 2


def test_the_learning_shows_a_rising_energy_that_holds_up(study):
    learned = study.learn(study.fold().people[0])
    assert len(learned.nodes) == 64
    assert learned.allowed[learned.graphs[-1]].all()
    assert learned.energy == sorted(learned.energy)
    assert learned.energy[0] < learned.energy[-1] <= learned.optimum_energy
    assert len(learned.whole_graph_held_out) == len(learned.energy)
    assert learned.held_out_gain > 1


def test_masks_and_pins_are_obeyed(study):
    person = study.fold().people[1]
    band = Stroke(points=((0, 30), (91, 30)), radius=4)
    edits = study.edits.with_mask(band, person).with_pin(person, (46, 30))
    nodes = study.edited(edits).learn(person).nodes
    near = np.abs(nodes[:, 1] - 30) <= ROBUST.jet_reach
    assert len(nodes) == 64
    assert nodes[near].tolist() == [[46, 30]]


def test_node_costs_add_up_to_the_distance_whatever_else_is_scored(study):
    fold = study.fold()
    (verifier,) = fold.verifiers(fold.people[:1])
    block = jet_block([one.image for one in fold.evaluation[:16]], ROBUST)
    distances = verifier.model.distances(block)
    costs = verifier.model.match(block).costs
    kinds = np.array([one.variant for one in fold.gallery.clients[fold.people[0]].references])
    by_pose = {kind: costs[kinds == kind].min(0).sum(0) for kind in set(kinds)}
    assert len(by_pose) == 8
    np.testing.assert_allclose(np.min(list(by_pose.values()), 0), distances, 1e-5)
    np.testing.assert_allclose(verifier.model.counted(costs).sum(0), distances, 1e-5)
    for lane, distance in enumerate(distances):
        shown = kinds[verifier.model.nearest(costs[..., lane])]
        assert by_pose[shown][lane] == pytest.approx(distance)
    alone = verifier.model.distances(jet_block([fold.evaluation[5].image], ROBUST))
    assert alone[0] == distances[5]


def test_learned_nodes_separate_unseen_images_better_than_the_rectangle(study):
    def separation_with(**changes):
        scores = replace(study.fold(), settings=ROBUST.changed(**changes)).scores("test")
        return (scores.genuine.mean() - scores.impostor.mean()) / scores.impostor.std()

    assert study.fold().scores("test").roc.eer < 0.02
    assert separation_with() > 1.1 * separation_with(graph="rectangle")
