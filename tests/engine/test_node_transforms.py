import numpy as np
import pytest
from scipy import linalg
from sklearn.decomposition import PCA

from egm_studio.engine.jets.compute import jet_block
from egm_studio.engine.settings import Settings
from egm_studio.engine.transforms.discriminant import (
    discriminants,
    principal_components,
    regular_transform,
    scatter,
)
from egm_studio.engine.transforms.node_lda import lda
from egm_studio.engine.transforms.projections import Moments, fit_projection
from egm_studio.engine.virtual import noisy_copy
from egm_studio.errors import InputError
from tests.engine import oracles, tiny

SMALL = Settings(graph="rectangle", nodes=4, max_shift=1)


def jets(genuine=6, seed=0):
    """One node's genuine and impostor jets, (1, 19, claims) each."""
    random = np.random.default_rng(seed)
    return random.normal(size=(1, 19, genuine)), random.normal(0.5, 2, (1, 19, 200))


def scatters(genuine, impostor):
    return scatter(genuine, genuine.mean(2)), scatter(impostor, genuine.mean(2))


def assert_same_directions(rows, expected, tolerance=1e-6):
    signs = np.sign((rows * expected).sum(1, keepdims=True))
    assert rows * signs == pytest.approx(expected, abs=tolerance)


class Matched:
    """s1's references matched into the gallery and a probe by brute force: (R, images, L, M)."""

    def __init__(self, settings):
        self.gallery, self.probe = tiny.gallery_of(settings), tiny.sample(1, 4)
        images = [tiny.planes_of(one, settings) for one in [*self.gallery.training, self.probe]]
        nodes = self.gallery.lattice.sites[self.gallery.start]
        self.references = np.array([oracles.jet_at(planes, nodes) for planes in images[:3]])
        search = oracles.square(settings.max_shift), oracles.disc(settings.max_move)
        self.jets = np.array(
            [
                [oracles.jet_at(t, oracles.match(t, nodes, own, *search)[2]) for t in images]
                for own in self.references
            ]
        )
        self.genuine = self.jets[:, :3][~np.eye(3, dtype=bool)]
        self.impostor = np.concatenate(self.jets[:, 3:-1])
        self.mean = self.genuine.mean(0)
        centre = self.mean if settings.measured_from == "mean" else self.references[:, None]
        self.gaps = self.jets - centre

    def check(self, costs):
        """`costs` (R, images, L) must give the engine's distances and thresholds."""
        (verifier,) = tiny.verifiers_of(self.gallery, ["s1"])
        distances = costs.sum(2).min(0)
        block = jet_block([self.probe.pixels], self.gallery.settings)
        assert verifier.model.distances(block)[0] == pytest.approx(distances[-1], rel=1e-3)
        assert verifier.scale.impostors == pytest.approx(np.sort(distances[3:-1]), rel=1e-3)


def test_scatter_follows_its_equations():
    genuine, impostor = jets()
    mean = genuine.mean(2)
    expected = np.mean([np.outer(jet - mean, jet - mean) for jet in impostor[0].T], 0)
    assert scatter(impostor, mean)[0] == pytest.approx(expected)


@pytest.mark.parametrize("claims", [2, 6, 60])
def test_regular_transform_agrees_with_scipy(claims):
    b, w = scatters(*jets(claims))
    span = linalg.orth(b[0], 1e-9)
    expected = (span @ linalg.eigh(span.T @ w[0] @ span, span.T @ b[0] @ span)[1]).T[::-1]
    transform = regular_transform(b, w, 19)[0]
    assert len(expected) == min(claims - 1, 19)
    assert_same_directions(transform[: len(expected)], expected)
    assert not transform[len(expected) :].any()


def test_irregular_transform_agrees_with_scipy():
    b, w = scatters(*jets())
    null = linalg.null_space(b[0], 1e-9)
    expected = (null @ linalg.eigh(null.T @ w[0] @ null)[1]).T[::-1]
    assert_same_directions(discriminants(b, w, 0, 14)[1][0], expected)
    assert not discriminants(*scatters(*jets(60)), 0, 3)[1].any()


def test_every_genuine_training_jet_falls_on_one_point():
    matched = Matched(SMALL.changed(transform="fd", regular_dims=0, irregular_dims=14))
    (verifier,) = tiny.verifiers_of(matched.gallery, ["s1"])
    irregular = verifier.model.projection.transforms[1]
    genuine, impostor = (
        np.einsum("ldm,nlm->nld", irregular, own) for own in (matched.genuine, matched.impostor)
    )
    assert np.ptp(genuine, axis=0).max() < 1e-4
    assert np.ptp(impostor, axis=0).max(1).min() > 0.1


@pytest.mark.parametrize("measured_from", ["mean", "reference"])
def test_fusion_follows_its_equations(measured_from):
    matched = Matched(SMALL.changed(transform="fd", measured_from=measured_from))
    b, w = scatters(matched.genuine.transpose(1, 2, 0), matched.impostor.transpose(1, 2, 0))
    costs = 0
    for transform in discriminants(b, w, 3, 3):
        part = np.linalg.norm(np.einsum("ldm,rnlm->rnld", transform, matched.gaps), axis=3)
        costs = costs + part / part[:, :-1].mean((0, 1))
    matched.check(costs)


@pytest.mark.parametrize("measured_from", ["mean", "reference"])
def test_node_pca_agrees_with_scikit_learn(measured_from):
    matched = Matched(SMALL.changed(transform="pca", measured_from=measured_from))
    training = np.concatenate([matched.genuine, matched.impostor])
    components = [PCA(5).fit(training[:, node]).components_ for node in range(4)]
    matched.check(np.linalg.norm(np.einsum("ldm,rnlm->rnld", components, matched.gaps), axis=3))


def test_weighting_multiplies_each_node_by_p1():
    matched = Matched(SMALL.changed(weighting=True))
    near, far = (((own - matched.mean) ** 2).sum(2) for own in (matched.genuine, matched.impostor))
    fisher = (near.mean(0) - far.mean(0)) ** 2 / (near.var(0) + far.var(0))
    matched.check(np.linalg.norm(matched.gaps, axis=3) * fisher / fisher.mean())


def test_plain_distance_is_that_of_the_nearest_reference():
    matched = Matched(SMALL)
    matched.check(np.linalg.norm(matched.gaps, axis=3))


def test_pca_stands_in_for_the_discriminants_with_one_image():
    probes = tiny.samples(5, (4,))
    fd, pca = (
        tiny.scores_of(tiny.gallery_of(SMALL.changed(transform=name), images=(1,)), probes)
        for name in ("fd", "pca")
    )
    assert np.array_equal(fd, pca)


@pytest.mark.parametrize(
    ("claims", "regular_dims", "rank"), [(12, 3, 11), (60, 3, 5), (60, 19, 19)]
)
def test_many_genuine_claims_leave_b_the_papers_rank(claims, regular_dims, rank):
    genuine, impostor = jets(claims)
    settings = Settings(transform="fd", regular_dims=regular_dims, irregular_dims=19)
    regular, irregular = fit_projection(
        genuine, Moments.of(impostor), np.zeros((3, 1, 19)), settings
    ).transforms
    axes = PCA().fit(genuine[0].T).components_
    assert np.linalg.matrix_rank(irregular[0]) == 19 - rank
    assert irregular[0] @ axes[:rank].T == pytest.approx(0, abs=1e-5)
    assert regular[0] @ axes[:rank].T @ axes[:rank] == pytest.approx(regular[0], abs=1e-5)


def test_no_dimension_at_all_is_refused():
    settings = Settings(transform="fd", regular_dims=0, irregular_dims=0)
    with pytest.raises(InputError, match="at least one"):
        fit_projection(jets()[0], Moments.of(jets()[1]), np.zeros((3, 1, 19)), settings)


def test_lda_agrees_with_scipy():
    genuine, impostor = jets(60)
    b, w = scatters(genuine, impostor)
    expected = linalg.eigh(w[0], b[0])[1].T[::-1][:2]
    assert_same_directions(lda(genuine, impostor, 2)[0], expected, 2e-3)


def test_mdla_matches_on_its_pca_then_lda_features():
    settings = SMALL.changed(transform="lda", element="hemisphere", jet_scaling="raw", lda_copies=2)
    gallery, probe = tiny.gallery_of(settings), tiny.sample(1, 4)
    nodes = gallery.lattice.sites[gallery.start]
    copies = [noisy_copy(one, 10, 0, n) for one in gallery.training[:3] for n in (1, 2)]
    training, noisy = (
        np.dstack([oracles.jet_at(tiny.planes_of(one, settings), nodes) for one in group])
        for group in (gallery.training, copies)
    )
    pca = principal_components(training, 5)
    matrix = lda(pca @ np.dstack([training[..., :3], noisy]), pca @ training[..., 3:], 2) @ pca

    def features(jets):
        return np.einsum("ldm,...lm->...ld", matrix, jets)

    planes, search = tiny.planes_of(probe, settings), (oracles.square(1), oracles.disc(2))
    expected = min(
        oracles.match(planes, nodes, features(training[..., r]), *search, features)[0]
        for r in range(3)
    )
    (verifier,) = tiny.verifiers_of(gallery, ["s1"])
    distance = verifier.model.distances(jet_block([probe.pixels], settings))[0]
    assert distance == pytest.approx(expected, rel=1e-3)
