"""Aligned faces as the engine sees them, and where the face lies in them."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from egm_studio.engine.settings import Settings

# In pixels of the 92x112 face; a larger face multiplies them by its scale.
FACE_WIDTH, FACE_HEIGHT = 92, 112
FACE_MIDDLE = (46, 60)
REGION_LEFT, REGION_RIGHT, REGION_TOP, REGION_BOTTOM = 14, 77, 18, 102
_GOLDEN_RATIO = 0.618034  # Its multiples fill the gaps between earlier ones evenly.


@dataclass(frozen=True, eq=False)
class Sample:
    """An aligned face: uint8 `pixels` (H, W), with `inside` false on padding beyond the photo.

    `key` changes whenever the pixels do. A virtual sample has the `origin` of the image that it
    was made from, and `variant` says how; `alter` makes its image when that is needed. `unrounded`
    gives the pixels with fractions of a grey level, where the photo has them.
    """

    key: str
    person: str
    origin: str
    pixels: np.ndarray
    inside: np.ndarray
    variant: str = ""
    alter: Callable[[np.ndarray], np.ndarray] | None = None
    unrounded: Callable[[], np.ndarray] | None = None

    @property
    def image(self) -> np.ndarray:
        return self.alter(self.pixels) if self.alter else self.pixels

    def image_for(self, settings: Settings) -> np.ndarray:
        """What jets are taken from. A logarithm would turn rounding in the shadows into edges."""
        pixels = self.unrounded() if self.unrounded and settings.log_image else self.pixels
        return self.alter(pixels) if self.alter else pixels


def spread_sample(samples: Sequence[Sample], most: int) -> Sequence[Sample]:
    """All the samples or, of too many, everyone's first before anyone's second, from all over."""
    if len(samples) <= most:
        return samples
    seen: Counter[str] = Counter()
    turns = []
    for number, sample in enumerate(samples):
        turns.append(seen[sample.person] + number * _GOLDEN_RATIO % 1)
        seen[sample.person] += 1
    return [samples[index] for index in np.sort(np.argsort(turns)[:most])]


def digest(parts: Iterable[object], *data: bytes) -> str:
    """A short name for a sequence of values and any raw data, the same in every run."""
    return hashlib.sha256(b"".join((repr(tuple(parts)).encode(), *data))).hexdigest()[:32]


def seeded(seed: int, *purpose: object) -> np.random.Generator:
    """Random numbers that depend on the seed and their purpose, not on what was drawn before."""
    return np.random.default_rng(int(digest((seed, *purpose)), 16))
