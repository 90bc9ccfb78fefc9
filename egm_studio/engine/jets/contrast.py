"""Evening out brightness and contrast before jets are taken."""

import numpy as np

from egm_studio.compiled import kernel
from egm_studio.engine._blocks import lanes
from egm_studio.engine._blocks.lanes import load, multiply_add, splat, store

_CONTRAST, _CONTRAST_FLOOR = 32, 1  # Grey levels: the even contrast, and what counts as none.
_SPREAD_REACH = 1.5  # Contrast is measured over this many times the width of the local mean.
_TAILS = 4  # Standard deviations.


def even_contrast(images: np.ndarray, deviation: float) -> None:
    """In (H, W, lanes): subtract the local mean, and divide by the local spread about it."""
    images -= _blurred(images, deviation)
    spread = np.sqrt(_blurred(images**2, _SPREAD_REACH * deviation))
    images *= _CONTRAST / (spread + _CONTRAST_FLOOR)


def _blurred(images: np.ndarray, deviation: float) -> np.ndarray:
    """SciPy's `gaussian_filter`, which takes ten times as long."""
    reach = int(_TAILS * deviation + 0.5)
    taps = np.exp(-0.5 * (np.arange(-reach, reach + 1) / deviation) ** 2)
    for _ in range(2):
        height, width, _ = images.shape
        turned, reflected = lanes.empty(width, height), np.pad(np.arange(width), reach, "symmetric")
        _blur_rows(images, reflected, (taps / taps.sum()).astype(np.float32), turned)
        images = turned
    return images


@kernel
def _blur_rows(
    images: np.ndarray, reflected: np.ndarray, taps: np.ndarray, turned: np.ndarray
) -> None:
    """Each row becomes a column, so that twice makes a blur along both."""
    height, width, _ = images.shape
    for y in range(height):
        for x in range(width):
            total = splat(0)
            for tap in range(len(taps)):
                value = load(images, y * width + reflected[x + tap])
                total = multiply_add(value, splat(taps[tap]), total)
            store(turned, x * height + y, total)
