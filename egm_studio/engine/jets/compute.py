"""From images to jets (1), sixteen images at a time.

A block is a float32 array (H, W, M, lanes): the jet at every pixel of each of 16 images.
"""

import math
from collections.abc import Sequence

import numpy as np

from egm_studio.compiled import kernel
from egm_studio.engine import plugins
from egm_studio.engine._blocks import lanes
from egm_studio.engine._blocks.lanes import LANES, load, multiply_add, splat, sqrt, store
from egm_studio.engine.jets.gabor import gabor_magnitudes
from egm_studio.engine.jets.morphology import dilation_erosion
from egm_studio.engine.settings import Settings
from egm_studio.errors import InputError

_TINY = 1e-4  # Keeps a blank image's jets at zero.
_CONTRAST, _CONTRAST_FLOOR = 32, 1  # Grey levels: the even contrast, and what counts as none.
_SPREAD_REACH = 1.5  # Contrast is measured over this many times the width of the local mean.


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
    if settings.jets == "morphological":
        block = dilation_erosion(packed, settings.scales, settings.element)
    elif settings.jets == "gabor":
        sigma = settings.gabor_width * math.pi
        block = gabor_magnitudes(
            packed,
            settings.gabor_frequencies,
            settings.gabor_directions,
            sigma,
            settings.gabor_root,
        )
    else:
        block = pack([_plugged_in(settings.jets, packed[..., n]) for n in range(len(images))])
    scaling = settings.jet_scaling
    if scaling != "raw":
        floor = max(settings.noise_floor if scaling == "normalised" else 0, _TINY)
        _normalise(block, scaling != "unit-length", scaling != "zero-mean", float(floor))
    return block


def jets_at(points: np.ndarray, block: np.ndarray) -> np.ndarray:
    """The jets (P, M, lanes) at `points` (P, 2)."""
    return block[points[:, 1], points[:, 0]]


def _even_contrast(images: np.ndarray, deviation: float) -> None:
    """In place: subtract the local mean, and divide by the local spread about it."""
    from scipy.ndimage import gaussian_filter  # Slow to import, and most methods do without.

    images -= gaussian_filter(images, deviation, axes=(0, 1))
    spread = np.sqrt(gaussian_filter(images**2, _SPREAD_REACH * deviation, axes=(0, 1)))
    images *= _CONTRAST / (spread + _CONTRAST_FLOOR)


def _plugged_in(name: str, image: np.ndarray) -> np.ndarray:
    if name not in plugins.jet_functions:
        raise InputError(f"The jet function {name!r} is not registered in this program")
    jets = np.asarray(plugins.jet_functions[name](image.copy()), np.float32)
    if jets.ndim != 3 or jets.shape[:2] != image.shape or not jets.size:
        height, width = image.shape
        raise InputError(f"The jets {name!r} have shape {jets.shape}, not ({height}, {width}, M)")
    if not np.isfinite(jets).all():
        raise InputError(f"The jets {name!r} hold values that are not finite")
    return jets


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
