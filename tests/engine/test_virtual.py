from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from egm_studio.engine.settings import Settings
from egm_studio.engine.virtual import noisy_copy, virtual_samples
from tests.engine import tiny


def spot_after(**changes):
    """Where the copies put a spot on the left eye, as x + iy."""
    y, x = np.ogrid[:112, :92]
    spot = tiny.repainted(tiny.sample(1, 1), 255 * np.exp(-((x - 29) ** 2 + (y - 48) ** 2) / 8))
    copies = virtual_samples([spot], Settings(**changes), 0)
    return [complex(*ndimage.center_of_mass(copy.image)[::-1]) for copy in copies]


def test_copies_move_the_face_as_they_say():
    middle, eye = 46 + 60j, -17 - 12j
    assert spot_after(mirror=True) == pytest.approx([63 + 48j])
    turns = np.exp(1j * np.radians([10, -10]))
    assert spot_after(rotation=10) == pytest.approx(middle + eye * turns, abs=0.1)
    assert spot_after(rescale=20) == pytest.approx(middle + eye * np.array([0.8, 1.2]), abs=0.1)


def test_noise_is_seeded_and_as_strong_as_asked():
    grey = tiny.repainted(tiny.sample(1, 1), 128)
    first, again, other = (noisy_copy(grey, 10, seed).image for seed in (1, 1, 2))
    assert first.std() == pytest.approx(10, rel=0.05)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("change", [{"mirror": True}, {"rotation": 20}, {"rescale": 20}])
def test_padding_moves_with_the_face(change):
    inside = np.broadcast_to(np.arange(92) >= 20, (112, 92))
    padded = replace(tiny.repainted(tiny.sample(1, 1), 200 * inside), inside=inside)
    for copy in virtual_samples([padded], Settings(lighting=10, **change), 0):
        assert np.mean(copy.inside != (copy.image > 90)) < 0.003
