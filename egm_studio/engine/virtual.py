"""Virtual samples: altered copies of training images, as section IV-B.1 suggests."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from egm_studio.engine.head import tilted, turned
from egm_studio.engine.samples import FACE_MIDDLE, FACE_WIDTH, Sample, digest, seeded
from egm_studio.engine.settings import Settings

Alteration = Callable[[np.ndarray], np.ndarray]
_LOOKING = "looking"


def virtual_samples(samples: Sequence[Sample], settings: Settings, seed: int) -> list[Sample]:
    """The copies of `samples` that the settings ask for."""
    moves: dict[str, Alteration] = {"mirrored": mirrored} if settings.mirror else {}
    alterations = dict(moves)
    for degrees in (-settings.head_turn, settings.head_turn) if settings.head_turn else ():
        looking = f"{_LOOKING} {abs(degrees):g}° {'right' if degrees > 0 else 'left'}"
        alterations[looking] = partial(turned, degrees=degrees)
        if settings.mirror:
            alterations[f"mirrored, {looking}"] = partial(_mirrored_and_turned, degrees=degrees)
    for degrees in (settings.head_tilt, -settings.head_tilt) if settings.head_tilt else ():
        looking = f"{_LOOKING} {abs(degrees):g}° {'up' if degrees > 0 else 'down'}"
        alterations[looking] = partial(tilted, degrees=degrees)
    for sign in (-1, 1):
        if degrees := sign * settings.rotation:
            moves[f"turned {degrees:+g}°"] = partial(_warped, degrees=degrees, zoom=1)
        if percent := sign * settings.rescale:
            moves[f"scaled {percent:+g}%"] = partial(_warped, degrees=0, zoom=1 + percent / 100)
        alterations |= moves
        if percent := sign * settings.lighting:
            alterations[f"lit {percent:+g}%"] = partial(_side_lit, slope=percent / 100)
    copies = []
    for sample in samples:
        for variant, alter in alterations.items():
            inside = sample.inside
            if variant in moves and not inside.all():  # The padding moves with the face.
                inside = alter(inside * np.uint8(255)) > 127
            copies.append(replace(_copy(sample, variant, alter), inside=inside))
        if settings.noise:
            copies.append(noisy_copy(sample, settings.noise, seed))
    return copies


def looks_away(sample: Sample) -> bool:
    """Whether it is a copy with the head turned or tilted."""
    return _LOOKING in sample.variant


def is_tilted(sample: Sample) -> bool:
    return sample.variant.endswith(("up", "down"))


def noisy_copy(sample: Sample, deviation: float, seed: int, number: int = 1) -> Sample:
    """A copy with Gaussian noise of `deviation` grey levels."""

    def alter(pixels: np.ndarray) -> np.ndarray:
        noise = seeded(seed, "noise", sample.key, number).standard_normal(pixels.shape, np.float32)
        return np.clip(pixels + deviation * noise, 0, 255)

    return _copy(sample, f"noise {deviation:g}, copy {number}", alter, seed)


def mirrored(pixels: np.ndarray) -> np.ndarray:
    """Mirrored about the line between the eyes, which is half a pixel off the image's middle."""
    width = pixels.shape[1]
    return pixels[:, np.minimum(width - np.arange(width), width - 1)]


def _copy(sample: Sample, variant: str, alter: Alteration, seed: int = 0) -> Sample:
    return replace(sample, key=digest((sample.key, variant, seed)), variant=variant, alter=alter)


def _mirrored_and_turned(pixels: np.ndarray, degrees: float) -> np.ndarray:
    return turned(mirrored(pixels), degrees)


def _warped(pixels: np.ndarray, degrees: float, zoom: float) -> np.ndarray:
    from skimage.transform import SimilarityTransform, warp  # Slow to import, and seldom needed.

    middle = np.multiply(FACE_MIDDLE, pixels.shape[1] / FACE_WIDTH)
    turn = SimilarityTransform(scale=1 / zoom, rotation=np.radians(degrees))
    source = (
        SimilarityTransform(translation=-middle) + turn + SimilarityTransform(translation=middle)
    )
    return warp(pixels.astype(float), source, order=3, mode="edge").round().astype(np.uint8)


def _side_lit(pixels: np.ndarray, slope: float) -> np.ndarray:
    return np.clip(pixels * (1 + slope * np.linspace(-1, 1, pixels.shape[1])), 0, 255)
