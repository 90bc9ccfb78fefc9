"""Scores as people read them: from 0 to 100, alike for every method. Files keep the raw score."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from egm_studio.engine.settings import Settings

_NEAREST_Z, _Z_UNIT = 2.5, 1.5  # The nearest of some hundred impostor photos lies near this z.
_LEAD_UNIT = 0.15  # The share of the nearest impostor's distance by which a likeness of 75 leads.


@dataclass(frozen=True)
class Likeness:
    """Rises with the raw score, so it changes no order and no verdict.

    About 50 is as alike as the nearest training impostor. `kind` is the setting `thresholds`, or
    None for another system's scores, which stay as they are.
    """

    kind: str | None = None

    @classmethod
    def under(cls, settings: Settings | None) -> Self:
        return cls(settings.thresholds if settings else None)

    @property
    def name(self) -> str:
        """For an axis or a column."""
        return "Likeness, 0 to 100" if self.kind else "Score"

    def of(self, scores: ArrayLike) -> NDArray[np.float64]:
        raw = np.asarray(scores, np.float64)
        if self.kind is None:
            return raw
        raw = raw.clip(-1e12, 1e12)
        if self.kind == "z":
            lead = (raw - _NEAREST_Z) / _Z_UNIT
        else:
            lead = np.where(raw > 0, raw / _LEAD_UNIT, -np.log1p(np.abs(raw)) / 2)
        return 50 + 50 * lead / (1 + np.abs(lead))

    def raw(self, likeness: float) -> float:
        """The score that has this likeness."""
        if self.kind is None:
            return likeness
        share = float(np.clip(likeness / 50 - 1, -0.99, 0.99))
        lead = share / (1 - abs(share))
        if self.kind == "z":
            return _NEAREST_Z + _Z_UNIT * lead
        return _LEAD_UNIT * lead if lead > 0 else -float(np.expm1(-2 * lead))

    def text(self, score: float, beside: float | None = None) -> str:
        """A whole number, or as many decimals as tell it from the score `beside` it."""
        value, other = self.of([score, score if beside is None else beside])
        if self.kind is None:
            return f"{value:.4g}"
        apart = (n for n in range(4) if round(value, n) != round(other, n))
        return f"{value:.{next(apart, 0)}f}"
