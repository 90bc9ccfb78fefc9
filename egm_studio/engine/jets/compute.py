"""From images to jets (1), sixteen images at a time.

A block is a float32 array (H, W, M, lanes): the jet at every pixel of each of 16 images. Read it
through `jets_at`, as a `Block` may hold its jets in less room than that.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from egm_studio.compiled import kernel
from egm_studio.engine._blocks import lanes
from egm_studio.engine._blocks.lanes import LANES, load, multiply_add, splat, sqrt, store
from egm_studio.engine.jets.contrast import even_contrast
from egm_studio.engine.plugins import JETS, FaceFunction
from egm_studio.engine.settings import Settings
from egm_studio.errors import InputError

_TINY = 1e-4  # Keeps a blank image's jets at zero.


@dataclass(frozen=True)
class JetType:
    """The interface of `plugins.JETS`.

    `block(images, count, settings)` gives the unscaled jets of `images` (H, W, lanes), of which
    the first `count` are in use, at every pixel or at every second one of every second row.
    `length` is M, for which a guess will do, as it serves to plan
    memory. `reach` is how many pixels a jet sees around its node.
    """

    block: Callable[[np.ndarray, int, Settings], np.ndarray]
    length: Callable[[Settings], int] = lambda settings: 40
    reach: Callable[[Settings], float] = lambda settings: settings.scales


@dataclass(frozen=True, eq=False)
class Packing:
    """A block's values lie `step` pixels apart, and stand for the pixels between.

    With several `corners`, a jet is joined from the values at those offsets, and then `scale`d.
    """

    step: int = 1
    corners: tuple[tuple[int, int], ...] = ((0, 0),)
    scale: Callable[[np.ndarray], None] | None = None


class Block(np.ndarray):
    packing = Packing()


def packing_of(block: np.ndarray) -> Packing:
    return block.packing if isinstance(block, Block) else Block.packing


def jet_length_of(block: np.ndarray) -> int:
    return int(block.shape[2]) * len(packing_of(block).corners)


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
        even_contrast(packed, settings.local_contrast * settings.face_scale)
    block = JETS[settings.jets].block(packed, len(images), settings).view(Block)
    step, scale = 1 if block.shape[:2] == packed.shape[:2] else 2, partial(_scale, settings)
    if settings.patch:  # Joined as they are read, as they would take four times the room.
        block.packing = Packing(step, settings.corners, scale)
    else:
        block.packing = Packing(step)
        scale(block)
    return block


def jets_at(points: np.ndarray, block: np.ndarray) -> np.ndarray:
    """The jets (P, M, lanes) at `points` (P, 2). A place beyond the image takes the edge's."""
    packing, (height, width, length, _) = packing_of(block), block.shape
    last = np.array([width - 1, height - 1])
    cells = (points // packing.step).clip(0, last)[:, None]
    x, y = (cells + np.array(packing.corners) // packing.step).clip(0, last).transpose(2, 0, 1)
    jets = np.asarray(block).reshape(height * width, length, -1).take(y * width + x, 0)
    jets = jets.reshape(len(points), jet_length_of(block), -1)
    if packing.scale:
        packing.scale(jets)
    return jets


def _scale(settings: Settings, jets: np.ndarray) -> None:
    """In place, for (..., M, lanes)."""
    if (scaling := settings.jet_scaling) != "raw":
        floor = max(settings.noise_floor if scaling == "normalised" else 0, _TINY)
        rows = np.asarray(jets).reshape(-1, *jets.shape[-2:])
        _normalise(rows, scaling != "unit-length", scaling != "zero-mean", float(floor))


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
    length = block.shape[1]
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
