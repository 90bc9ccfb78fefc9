import numpy as np
from scipy import ndimage

from egm_studio.faces.eyes import model as eye_model
from egm_studio.faces.eyes import perceptron
from egm_studio.faces.eyes.cascade import propose
from egm_studio.faces.eyes.patches import sample, summed_area
from tools.eye_model import fitting
from tools.eye_model.train import sample_faces, save, train

FACES = list(sample_faces().values())


def test_sampling_is_bilinear_when_enlarging_and_a_mean_when_shrinking():
    grey = FACES[0].grey
    sums, step = summed_area(grey), 0.6 + 0.3j
    points = 8 + 9j + step * (np.arange(-20, 21) + 1j * np.arange(-15, 16)[:, None])
    bilinear = ndimage.map_coordinates(grey, [points.imag, points.real], float, 1, "nearest")
    assert np.allclose(sample(sums, 8 + 9j, step, 1j * step, 31, 41), bilinear, atol=0.3)
    means = grey.reshape(28, 4, 23, 4).mean(axis=(1, 3))
    assert np.allclose(sample(sums, 45.5 + 55.5j, 4 + 0j, 4j, 28, 23), means, atol=0.1)


def test_the_cascade_proposes_the_face_first():
    errors = [
        np.abs(propose(summed_area(grey), [28.0, 35.0, 44.0], 5)[0] - eyes).max()
        for grey, eyes in FACES[::10]
    ]
    assert np.median(errors) < 5


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    layers = [rng.normal(size=shape) for shape in ((6, 4), (5, 3), (4, 1))]
    inputs, targets = rng.normal(size=(9, 5)), rng.integers(0, 2, (9, 1))

    def loss():
        log_odds = perceptron.predict(layers, inputs)
        return np.mean(np.logaddexp(0, log_odds) - targets * log_odds)

    slopes = fitting.gradients(layers, inputs, lambda o: fitting.logistic_slope(o, targets))
    for layer, slope in zip(layers, slopes, strict=True):
        for index in np.ndindex(layer.shape):
            before = loss()
            layer[index] += 1e-7
            assert abs((loss() - before) / 1e-7 - slope[index]) < 1e-4


def test_a_short_training_finds_the_eyes_of_other_people(tmp_path):
    save(train(FACES[:300], scenes=400), tmp_path / "model.npz")
    model = eye_model.load(tmp_path / "model.npz")
    errors = [
        np.abs(eye_model.settled(model, summed_area(grey), eyes[None] + (6 - 6j)) - eyes).max()
        for grey, eyes in FACES[310::3]
    ]
    assert np.median(errors) < 4


def test_training_is_repeatable():
    first, second = (train(FACES, scenes=50) for _ in range(2))
    for name, layers in first.items():
        assert all(map(np.array_equal, layers, second[name]))
