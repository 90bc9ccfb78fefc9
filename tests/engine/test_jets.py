import math

import numpy as np
import pytest
from scipy import ndimage, signal

from egm_studio.engine.jets.compute import jet_block, pack
from egm_studio.engine.jets.gabor import gabor_magnitudes
from egm_studio.engine.jets.morphology import dilation_erosion
from egm_studio.engine.settings import Settings


def noise(shape, count=2, seed=0):
    return list(np.random.default_rng(seed).integers(0, 256, (count, *shape)).astype(float))


@pytest.mark.parametrize("element", ["disc", "hemisphere"])
@pytest.mark.parametrize(
    ("shape", "scales"), [((31, 23), 9), ((1, 1), 2), ((5, 2), 7), ((9, 40), 1), ((8, 7), 20)]
)
def test_morphology_equals_scipy(element, shape, scales):
    images = noise(shape)
    planes = dilation_erosion(pack(images), scales, element)
    assert planes.shape[:3] == (*shape, 2 * scales + 1)
    for lane, image in enumerate(images):
        assert np.array_equal(planes[..., scales, lane], image)
        for radius in range(1, scales + 1):
            y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
            inside = np.hypot(x, y) <= radius
            dome = radius * (np.sqrt(np.clip(1 - (x**2 + y**2) / radius**2, 0, 1)) - 1)
            g = {"footprint": inside, "structure": dome * (element != "disc"), "mode": "nearest"}
            for sign, operation in ((-1, ndimage.grey_dilation), (1, ndimage.grey_erosion)):
                error = planes[..., scales + sign * radius, lane] - operation(image, **g)
                assert np.abs(error).max() <= (0 if element == "disc" else 1e-4)


@pytest.mark.parametrize(("directions", "sigma"), [(8, 2 * math.pi), (5, math.pi), (1, 2.0)])
def test_gabor_equals_direct_convolution(directions, sigma):
    (image,), frequencies = noise((21, 17), 1), [math.pi / 2, math.pi / 3]
    planes = gabor_magnitudes(pack([image]), frequencies, directions, sigma)[..., 0]
    expected = []
    for k in frequencies:
        reach = math.ceil(3 * sigma / k)
        y, x = np.ogrid[-reach : reach + 1, -reach : reach + 1]
        gaussian = np.exp(-(k**2) * (x**2 + y**2) / (2 * sigma**2))
        gaussian *= 2 * math.pi / gaussian.sum()
        for angle in np.arange(directions) * math.pi / directions:
            wave = np.exp(1j * k * (x * math.cos(angle) + y * math.sin(angle)))
            kernel = gaussian * (wave - np.average(wave, weights=gaussian))
            expected.append(abs(signal.convolve2d(np.pad(image, reach, "edge"), kernel, "valid")))
    assert planes == pytest.approx(np.dstack(expected), abs=2e-3)
    roots = gabor_magnitudes(pack([image]), frequencies, directions, sigma, root=True)[..., 0]
    assert roots**2 == pytest.approx(planes, rel=1e-5)


@pytest.mark.parametrize("scaling", ["normalised", "zero-mean", "unit-length"])
def test_normalisation_follows_its_formula(scaling):
    images, settings = noise((12, 9)), Settings(scales=3, noise_floor=7, jet_scaling=scaling)
    raw = jet_block(images, settings.changed(jet_scaling="raw"))[..., :2].astype(float)
    centred = raw - raw.mean(2, keepdims=True)
    expected = {
        "normalised": centred / np.sqrt((centred**2).sum(2, keepdims=True) + 7 * 7**2),
        "zero-mean": centred,
        "unit-length": raw / np.linalg.norm(raw, axis=2, keepdims=True),
    }
    assert jet_block(images, settings)[..., :2] == pytest.approx(expected[scaling], abs=1e-4)


def test_without_a_floor_normalised_jets_ignore_brightness_and_contrast():
    (image,) = noise((12, 9), 1)
    block = jet_block([image, 0.3 * image + 50], Settings(noise_floor=0))
    assert block[..., 0] == pytest.approx(block[..., 1], abs=1e-4)
