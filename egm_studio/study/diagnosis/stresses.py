"""The ways in which a person's photos are altered, to see whether they are still accepted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from egm_studio.engine.head import side_lit, turned
from egm_studio.engine.samples import FACE_MIDDLE, FACE_WIDTH
from egm_studio.errors import InputError
from egm_studio.study.diagnosis.swaps import SWAPPED, Region
from egm_studio.study.shapes import ReadyShape, Stroke, covered

Alteration = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Stress:
    """A swap of a `region` with strangers, or some `alterations` of a photo by itself.

    `title` heads a column, and `condition` begins a sentence.
    """

    name: str
    title: str
    condition: str
    region: Region | None = None
    alterations: tuple[Alteration, ...] = ()


def _worn(shape: ReadyShape, darkness: float, cover: float, pixels: np.ndarray) -> np.ndarray:
    """With a shape drawn at this `darkness` of the face's mean grey, hiding a share of it."""
    share = np.float32(cover) * covered(shape, pixels.shape[1] // FACE_WIDTH)
    return pixels + share * ((1 - darkness) * pixels.mean(dtype=np.float32) - pixels)


def _blurred(deviation: float, pixels: np.ndarray) -> np.ndarray:
    from scipy.ndimage import gaussian_filter  # Slow to import, so the window paints first.

    return gaussian_filter(pixels, deviation * pixels.shape[1] / FACE_WIDTH, output=np.float32)


def _misaligned(left: complex, right: complex, pixels: np.ndarray) -> np.ndarray:
    """As if the eyes had been found so far, as x + iy, from where they are."""
    from scipy.ndimage import affine_transform

    scale = pixels.shape[1] / FACE_WIDTH
    step = 1 + (right - left) / 34
    origin = scale * ((left + right) / 2 + (1 - step) * complex(FACE_MIDDLE[0], 48))
    matrix = [[step.real, step.imag], [-step.imag, step.real]]
    offset = origin.imag, origin.real
    return affine_transform(pixels, matrix, offset, output=np.float32, order=1, mode="nearest")


def _each(alter: Callable[..., np.ndarray], *degrees: float) -> tuple[Alteration, ...]:
    return tuple(partial(alter, degrees=one) for one in degrees)


_OTHER = {
    "hair": "other hair", "eyes": "other eyes", "nose": "another nose", "cheeks": "other cheeks",
    "mouth": "another mouth", "background": "another background",
}  # fmt: skip
_LAMPS = 35, 45, 55, 65

UNALTERED = Stress("unaltered", "unaltered", "Unaltered")

STRESSES: dict[str, Stress] = {
    stress.name: stress
    for stress in (
        *(Stress(name, title, f"With {_OTHER[name]}", name) for name, title in SWAPPED.items()),
        Stress(
            "glasses", "glasses", "In glasses",
            alterations=tuple(partial(_worn, "frames", 0.8, c) for c in (0.2, 0.3, 0.4, 0.5)),
        ),
        Stress(
            "beard", "a beard", "With a beard",
            alterations=tuple(partial(_worn, "beard", 0.7, c) for c in (0.5, 0.6, 0.7, 0.8)),
        ),
        Stress(
            "left light", "light from the left", "Lit from the left",
            alterations=_each(side_lit, *(-lamp for lamp in _LAMPS)),
        ),
        Stress(
            "right light", "light from the right", "Lit from the right",
            alterations=_each(side_lit, *_LAMPS),
        ),
        Stress(
            "blur", "blur", "Blurred",
            alterations=tuple(partial(_blurred, deviation) for deviation in (1.5, 2, 2.5, 3)),
        ),
        Stress("turn", "a turn", "Turned aside", alterations=_each(turned, -20, 20, 30, -30)),
        Stress(
            "misplaced eyes", "misplaced eyes", "With misplaced eyes",
            alterations=tuple(
                partial(_misaligned, *errors)
                for errors in ((2j, -2j), (-2, 2), (2 - 2j, -2 - 2j), (2 - 1j, 2 + 3j))
            ),
        ),
    )
}  # fmt: skip


def stress_named(name: str | Stroke | Sequence[Stroke]) -> Stress:
    """One of `STRESSES`, the photos as they are, or the swap of a painted region."""
    if not isinstance(name, str):
        strokes = (name,) if isinstance(name, Stroke) else tuple(name)
        return Stress("painted region", "painted region", "With another painted region", strokes)
    known = {UNALTERED.name: UNALTERED} | STRESSES
    if (stress := known.get(name.strip().lower())) is None:
        raise InputError(f"There is no stress called {name!r}: choose from {', '.join(known)}")
    return stress
