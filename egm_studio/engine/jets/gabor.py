"""Gabor magnitudes, the jets of classic elastic graph matching."""

import math

import numpy as np

from egm_studio.compiled import kernel
from egm_studio.engine._blocks import lanes
from egm_studio.engine._blocks.lanes import load, multiply_add, splat, sqrt, store
from egm_studio.engine.jets.compute import JetType
from egm_studio.engine.settings import Settings

_ENVELOPE_REACH = 3  # Standard deviations.


def _block(images: np.ndarray, count: int, settings: Settings) -> np.ndarray:
    frequencies, directions = settings.gabor_frequencies, settings.gabor_directions
    sigma = settings.gabor_width * math.pi
    root, step = settings.gabor_root, settings.gabor_step
    return gabor_magnitudes(images, frequencies, directions, sigma, root, step)


GABOR = JetType(
    _block,
    length=lambda settings: settings.gabor_scales * settings.gabor_directions,
    # The deviation of the widest envelope.
    reach=lambda settings: settings.gabor_width * math.pi / settings.gabor_frequencies[-1],
)


def gabor_magnitudes(
    images: np.ndarray,
    frequencies: list[float],
    directions: int,
    sigma: float,
    root: bool = False,
    step: int = 1,
) -> np.ndarray:
    """Planes (H, W, frequencies * directions, lanes) of `images` (H, W, lanes), edges replicated.

    Plane `f * directions + d` answers to waves of `frequencies[f]` radians a pixel that travel at
    `pi * d / directions`, under a Gaussian of `sigma / frequency` pixels. Each filter ignores a
    constant. With `root`, the square roots of the magnitudes. H and W count every `step`-th pixel.
    """
    height, width, _ = images[::step, ::step].shape
    planes = lanes.empty(height, width, len(frequencies) * directions)
    rows = lanes.empty(width, len(images), 2)
    blurred, parts = lanes.empty(height, width, 4), lanes.empty(height, width, 4)
    for scale, frequency in enumerate(frequencies):
        deviation = sigma / frequency
        distance = np.arange(math.ceil(_ENVELOPE_REACH * deviation) + 1)
        envelope = np.exp(-0.5 * (distance / deviation) ** 2)
        envelope[0] /= 2  # The middle tap is met from both sides.
        envelope *= math.sqrt(2 * math.pi) / (2 * envelope.sum())
        flat = envelope.astype(np.complex64)
        _filter(images, flat, flat, step, rows, blurred)
        for direction in range(directions // 2 + 1):
            angle = math.pi * direction / directions
            across, down = (
                (envelope * np.exp(1j * frequency * part * distance)).astype(np.complex64)
                for part in (math.cos(angle), math.sin(angle))
            )
            _filter(images, across, down, step, rows, parts)
            constant = across.real.sum() * down.real.sum() / envelope.sum() ** 2
            first = scale * directions
            mirrored = first + -direction % directions
            _magnitudes(parts, blurred, constant, root, first + direction, mirrored, planes)
    return planes


@kernel
def _filter(
    images: np.ndarray,
    across: np.ndarray,
    down: np.ndarray,
    step: int,
    rows: np.ndarray,
    parts: np.ndarray,
) -> None:
    """The four separable responses cos·cos, sin·sin, sin·cos and cos·sin (across·down)."""
    height, width, _ = images.shape
    kept_rows, kept_columns, _, _ = parts.shape
    for y in range(height):
        for x in range(kept_columns):
            even = odd = splat(0)
            for tap in range(len(across)):
                before = load(images, y * width + max(step * x - tap, 0))
                after = load(images, y * width + min(step * x + tap, width - 1))
                even = multiply_add(after + before, splat(across[tap].real), even)
                odd = multiply_add(after - before, splat(across[tap].imag), odd)
            store(rows, 2 * (x * height + y), even)
            store(rows, 2 * (x * height + y) + 1, odd)
    for x in range(kept_columns):
        for y in range(kept_rows):
            cos_cos = sin_sin = sin_cos = cos_sin = splat(0)
            for tap in range(len(down)):
                above = 2 * (x * height + max(step * y - tap, 0))
                below = 2 * (x * height + min(step * y + tap, height - 1))
                cosine, sine = splat(down[tap].real), splat(down[tap].imag)
                even_above, odd_above = load(rows, above), load(rows, above + 1)
                even_below, odd_below = load(rows, below), load(rows, below + 1)
                cos_cos = multiply_add(even_below + even_above, cosine, cos_cos)
                sin_sin = multiply_add(odd_below - odd_above, sine, sin_sin)
                sin_cos = multiply_add(odd_below + odd_above, cosine, sin_cos)
                cos_sin = multiply_add(even_below - even_above, sine, cos_sin)
            pixel = 4 * (y * kept_columns + x)
            store(parts, pixel, cos_cos)
            store(parts, pixel + 1, sin_sin)
            store(parts, pixel + 2, sin_cos)
            store(parts, pixel + 3, cos_sin)


@kernel
def _magnitudes(
    parts: np.ndarray,
    blurred: np.ndarray,
    constant: float,
    root: bool,
    plane: int,
    mirrored_plane: int,
    planes: np.ndarray,
) -> None:
    """A direction and its mirror image are sums of the same four responses."""
    height, width, count, _ = planes.shape
    for pixel in range(height * width):
        cos_cos = load(parts, 4 * pixel) - splat(constant) * load(blurred, 4 * pixel)
        for target, sign in ((mirrored_plane, -1), (plane, 1)):
            real = cos_cos - splat(sign) * load(parts, 4 * pixel + 1)
            imaginary = load(parts, 4 * pixel + 3) + splat(sign) * load(parts, 4 * pixel + 2)
            magnitude = sqrt(real * real + imaginary * imaginary)
            store(planes, pixel * count + target, sqrt(magnitude) if root else magnitude)
