"""The ways in which a person's photos are altered, to see whether they are still accepted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from numpy.typing import ArrayLike

from egm_studio.engine.head import side_lit, turned
from egm_studio.engine.samples import FACE_HEIGHT, FACE_MIDDLE, FACE_WIDTH, seeded
from egm_studio.errors import InputError
from egm_studio.study.choices.shapes import Stroke, covered
from egm_studio.study.diagnosis.swaps import SWAPPED, Region

Alteration = Callable[[np.ndarray], np.ndarray]

_EYE_LINE = 48
_NOISE = 5  # Grey levels.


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

    @property
    def called(self) -> str:
        """Its name in a sentence. The swap of "hair" takes two of the regions that nodes lie in."""
        return self.title if self.name == "hair" else self.name


def _bearded(cover: float, pixels: np.ndarray) -> np.ndarray:
    from scipy.ndimage import gaussian_filter  # Slow to import, so the window paints first.

    scale = pixels.shape[1] // FACE_WIDTH
    share = gaussian_filter(covered("beard", scale) * np.float32(cover), 1.5 * scale)
    hair = np.maximum(0.35 + 0.1 * _mottling(scale, 0.6), 0) * pixels.mean()
    return pixels + share * (hair - pixels)


def _lit(pixels: np.ndarray, degrees: float) -> np.ndarray:
    """Shading alone would divide out, but what lies in a real shadow is lost in noise."""
    noise = _NOISE * _mottling(pixels.shape[1] // FACE_WIDTH, 0.5)
    return np.clip(side_lit(pixels, degrees) + noise, 0, 255)


def _turned(pixels: np.ndarray, degrees: float) -> np.ndarray:
    """The eyes draw together in a turn, so aligning them makes the face longer."""
    shrink, eyes = np.cos(np.radians(degrees)), _EYE_LINE * pixels.shape[1] / FACE_WIDTH
    return _read_at(turned(pixels, degrees), [[shrink, 0], [0, 1]], (eyes * (1 - shrink), 0))


def _blurred(deviation: float, pixels: np.ndarray) -> np.ndarray:
    from scipy.ndimage import gaussian_filter  # Slow to import, so the window paints first.

    return gaussian_filter(pixels, deviation * pixels.shape[1] / FACE_WIDTH, output=np.float32)


def _misaligned(left: complex, right: complex, pixels: np.ndarray) -> np.ndarray:
    """As if the eyes had been found so far, as x + iy, from where they are."""
    scale = pixels.shape[1] / FACE_WIDTH
    step = 1 + (right - left) / 34
    origin = scale * ((left + right) / 2 + (1 - step) * complex(FACE_MIDDLE[0], _EYE_LINE))
    matrix = [[step.real, step.imag], [-step.imag, step.real]]
    return _read_at(pixels, matrix, (origin.imag, origin.real))


def _read_at(pixels: np.ndarray, matrix: ArrayLike, offset: tuple[float, float]) -> np.ndarray:
    from scipy.ndimage import affine_transform

    return affine_transform(pixels, matrix, offset, output=np.float32, order=1, mode="nearest")


@lru_cache(maxsize=16)
def _mottling(scale: int, grain: float) -> np.ndarray:
    """A fixed random pattern with a deviation of 1, in blots of about `grain` pixels."""
    from scipy.ndimage import gaussian_filter

    noise = seeded(0, "mottling", grain).standard_normal((FACE_HEIGHT, FACE_WIDTH), np.float32)
    blots = gaussian_filter(noise.repeat(scale, 0).repeat(scale, 1), grain * scale)
    return blots / blots.std()


def _each(alter: Callable[..., np.ndarray], *degrees: float) -> tuple[Alteration, ...]:
    return tuple(partial(alter, degrees=one) for one in degrees)


_OTHER = {
    "hair": "other hair and forehead", "eyes": "other eyes", "nose": "another nose",
    "cheeks": "other cheeks", "mouth": "another mouth", "background": "another background",
}  # fmt: skip
_LAMPS = 35, 45, 55, 65

UNALTERED = Stress("unaltered", "unaltered", "Unaltered")

STRESSES: dict[str, Stress] = {
    stress.name: stress
    for stress in (
        *(Stress(name, title, f"With {_OTHER[name]}", name) for name, title in SWAPPED.items()),
        Stress(
            "beard", "a beard", "With a beard",
            alterations=tuple(partial(_bearded, cover) for cover in (0.5, 0.6, 0.7, 0.8)),
        ),
        Stress(
            "left light", "light from the left", "Lit from the left",
            alterations=_each(_lit, *(-lamp for lamp in _LAMPS)),
        ),
        Stress(
            "right light", "light from the right", "Lit from the right",
            alterations=_each(_lit, *_LAMPS),
        ),
        Stress(
            "blur", "blur", "Blurred",
            alterations=tuple(partial(_blurred, deviation) for deviation in (1.5, 2, 2.5, 3)),
        ),
        Stress("turn", "a turn", "Turned aside", alterations=_each(_turned, -20, 20, 30, -30)),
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
        if not strokes:
            raise InputError("A painted region needs a stroke")
        return Stress("painted region", "painted region", "With another painted region", strokes)
    known = {UNALTERED.name: UNALTERED} | STRESSES
    if (stress := known.get(name.strip().lower())) is None:
        raise InputError(f"There is no stress called {name!r}: choose from {', '.join(known)}")
    return stress
