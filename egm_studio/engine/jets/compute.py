"""From images to jets (1), sixteen images at a time.

A block is a float32 array (H, W, M, lanes): the jet at every pixel of each of 16 images.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from egm_studio.compiled import kernel
from egm_studio.engine._blocks import lanes
from egm_studio.engine._blocks.lanes import LANES, load, multiply_add, splat, sqrt, store
from egm_studio.engine.plugins import JETS, FaceFunction
from egm_studio.engine.settings import Settings
from egm_studio.errors import InputError

_TINY = 1e-4  # Keeps a blank image's jets at zero.
_CONTRAST, _CONTRAST_FLOOR = 32, 1  # Grey levels: the even contrast, and what counts as none.
_SPREAD_REACH = 1.5  # Contrast is measured over this many times the width of the local mean.


@dataclass(frozen=True)
class JetType:
    """The interface of `plugins.JETS`.

    `block(images, count, settings)` gives the unscaled jets of `images` (H, W, lanes), of which
    the first `count` are in use. `length` is M, for which a guess will do, as it serves to plan
    memory. `reach` is how many pixels a jet sees around its node.
    """

    block: Callable[[np.ndarray, int, Settings], np.ndarray]
    length: Callable[[Settings], int] = lambda settings: 40
    reach: Callable[[Settings], float] = lambda settings: settings.scales


class HalvedBlock(np.ndarray):
    """A block with the jets of even rows and columns only. Each stands for a square of four."""

    step = 2


def step_of(block: np.ndarray) -> int:
    """How many pixels apart the block's jets are."""
    return getattr(block, "step", 1)


def pack(arrays: Sequence[np.ndarray]) -> np.ndarray:
    """Up to 16 arrays of one shape as float32 lanes. Spare lanes are zero."""
    packed = lanes.empty(*arrays[0].shape)
    packed[..., : len(arrays)] = np.moveaxis(np.stack(arrays), 0, -1)
    packed[..., len(arrays) :] = 0
    return packed


def jet_block(images: Sequence[np.ndarray], settings: Settings) -> np.ndarray:
    """The block of up to 16 grey images (H, W)."""
    packed = pack(images)
    if settings.log_image:
        np.log1p(packed, out=packed)
        packed *= 255 / math.log(256)
    if settings.local_contrast:
        _even_contrast(packed, settings.local_contrast * settings.face_scale)
    block = JETS[settings.jets].block(packed, len(images), settings)
    scaling = settings.jet_scaling
    if scaling != "raw":
        floor = max(settings.noise_floor if scaling == "normalised" else 0, _TINY)
        _normalise(block, scaling != "unit-length", scaling != "zero-mean", float(floor))
    return block


def jets_at(points: np.ndarray, block: np.ndarray) -> np.ndarray:
    """The jets (P, M, lanes) at `points` (P, 2)."""
    x, y = points.T // step_of(block)
    return np.asarray(block)[y, x]


def _even_contrast(images: np.ndarray, deviation: float) -> None:
    """In place: subtract the local mean, and divide by the local spread about it."""
    from scipy.ndimage import gaussian_filter  # Slow to import, and most methods do without.

    images -= gaussian_filter(images, deviation, axes=(0, 1))
    spread = np.sqrt(gaussian_filter(images**2, _SPREAD_REACH * deviation, axes=(0, 1)))
    images *= _CONTRAST / (spread + _CONTRAST_FLOOR)


def by_function(
    function: FaceFunction, images: np.ndarray, count: int, settings: Settings
) -> np.ndarray:
    """`JetType.block` by a `function` of one image."""
    height, width, _ = images.shape
    each = [np.asarray(function(images[..., lane].copy()), np.float32) for lane in range(count)]
    for jets in each:
        if jets.ndim != 3 or jets.shape[:2] != (height, width) or not jets.size:
            shapes = f"{jets.shape}, not ({height}, {width}, M)"
            raise InputError(f"The jets {settings.jets!r} have shape {shapes}")
        if not np.isfinite(jets).all():
            raise InputError(f"The jets {settings.jets!r} hold values that are not finite")
    return pack(each)


@kernel
def _normalise(block: np.ndarray, centre: bool, scale: bool, floor: float) -> None:
    """In place: subtract each jet's mean, and divide by sqrt(‖j‖² + M·floor²)."""
    length = block.shape[2]
    for first in range(0, block.size // LANES, length):
        mean = splat(0)
        if centre:
            for index in range(first, first + length):
                mean = mean + load(block, index)
            mean = mean / splat(length)
        energy = splat(length * floor * floor)
        for index in range(first, first + length):
            centred = load(block, index) - mean
            energy = multiply_add(centred, centred, energy)
        gain = splat(1) / sqrt(energy) if scale else splat(1)
        for index in range(first, first + length):
            store(block, index, (load(block, index) - mean) * gain)
