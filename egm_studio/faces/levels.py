"""Which values of a deep or floating-point image are black and white.

A set has one range, so that a dark photo stays darker than a bright one. Ranges are round numbers
and heed neither the brightest pixels nor the brightest images, so one of either moves no other.
"""

import math
import threading
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_USUAL_WHITES = (255, 1023, 4095, 16383, 65535)
_STRAY_PIXELS, _STRAY_IMAGES = 0.005, 0.1  # Shares, at each end.
_IMAGES_MEASURED, _PIXELS_MEASURED = 32, 50_000
# Noise and resampling leave floating-point values a little outside their range.
_OVERSHOOT = 1.25
# An image this much darker or brighter than its set has other units, and would come out blank.
_TOO_DARK, _TOO_BRIGHT = 1 / 128, 2


class Span(NamedTuple):
    """The values that an image's pixels lie between, but for strays."""

    low: float
    high: float
    is_float: bool

    @classmethod
    def of(cls, values: NDArray) -> "Span":
        stride = math.ceil(math.sqrt(values.size / _PIXELS_MEASURED))
        some = values[::stride, ::stride].astype(float)
        some = some[np.isfinite(some)]
        low, high = np.quantile(some, [_STRAY_PIXELS, 1 - _STRAY_PIXELS]) if some.size else (0, 0)
        return cls(float(low), float(high), values.dtype.kind in "fb")

    def rounded(self) -> "Span":
        """The smallest usual range that holds this one."""
        slack = _OVERSHOOT if self.is_float else 1
        if self.low < -0.25 * abs(self.high):
            return self._replace(low=-_power_of_two(-self.low), high=_power_of_two(self.high))
        white = next((w for w in _USUAL_WHITES if self.high <= slack * w), None)
        if self.is_float and 1 / 16 < self.high <= slack:
            white = 1
        elif self.is_float and self.high < 32:
            white = None
        return self._replace(low=0, high=white or _power_of_two(self.high))


class Levels:
    """Brings a set's images to 8 bits. `deep_images` is called when the first deep one is met."""

    def __init__(self, deep_images: Callable[[], Iterable[NDArray]] = tuple) -> None:
        self._deep_images = deep_images
        self._spans: list[Span] | None = None
        self._measuring = threading.Lock()

    def eight_bit(self, values: NDArray) -> NDArray[np.uint8]:
        if values.dtype == np.uint8:
            return values
        black, white, _ = self._range_for(Span.of(values))
        scaled = np.subtract(values, black, dtype=np.float32).clip(0, white - black)
        scaled *= 255 / (white - black)
        return np.rint(np.nan_to_num(scaled, copy=False)).astype(np.uint8)

    def _range_for(self, own: Span) -> Span:
        with self._measuring:
            if self._spans is None:
                self._spans = list(map(Span.of, islice(self._deep_images(), _IMAGES_MEASURED)))
        if alike := [span for span in self._spans if span.is_float == own.is_float]:
            strays = math.ceil(_STRAY_IMAGES * len(alike)) if len(alike) > 2 else 0
            low = sorted(span.low for span in alike)[strays]
            high = sorted(span.high for span in alike)[-1 - strays]
            shared = Span(low, high, own.is_float).rounded()
            if _TOO_DARK < (own.high - shared.low) / (shared.high - shared.low) < _TOO_BRIGHT:
                return shared
        return own.rounded()


def _power_of_two(value: float) -> float:
    return 2.0 ** math.ceil(math.log2(value)) if value > 0 else 1.0
