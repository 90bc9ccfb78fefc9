"""One set's scores under a threshold that can be moved: on its curve, and on its histograms."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from egm_studio.drawing.axes import Span
from egm_studio.drawing.scene import Axis, Histogram, Markers, Plot, Rule
from egm_studio.engine.scoring.likeness import Likeness
from egm_studio.evaluation.rates import NO_SCORE, Rates, Roc
from egm_studio.figures.errors import CurveKind, placed

_STOPS = 300  # For each of FAR, log FAR and FRR: about one for every other pixel.
_BINS = 60


@dataclass(frozen=True, eq=False)
class Stops:
    """Thresholds that cover a curve closely, with their rates. They are few however many claims."""

    thresholds: NDArray[np.float64]
    far: NDArray[np.float64]
    frr: NDArray[np.float64]

    @classmethod
    def of(cls, roc: Roc) -> Self:
        even, last = np.linspace(0, 1, _STOPS), len(roc.thresholds) - 1
        far = np.append(even, np.geomspace(1 / len(roc.impostor), 1, _STOPS))
        at = np.append(last - np.searchsorted(roc.far[::-1], far), np.searchsorted(roc.frr, even))
        # The threshold before each is the other end of its step.
        at = np.unique(np.concatenate([at - 1, at, at + 1, [last]]).clip(0, last))
        return cls(roc.thresholds[at], roc.far[at], roc.frr[at])


def with_marker(plot: Plot, kind: CurveKind, rates: Rates) -> Plot:
    """A plot of curves, with a ring where a threshold lies."""
    ring = Markers(placed(kind, *rates), "selected", shape="ring", size=1.3, label="Threshold")
    return plot.under(ring)


def _score_axis(name: str, low: float, high: float, bins: int) -> tuple[Axis, NDArray[np.float64]]:
    """An axis for scores from `low` to `high`, and the edges of bins that are equally wide on it.

    Ranks among impostors run down from 1, and nearly all that matters lies among the first few,
    so scores of that range get a compressed axis.
    """
    if low == high:
        return Axis(name), np.array([low - 0.5, low + 0.5])
    span = Span(low, high, compressed=low < -1 < high <= 1)
    inner = [span.value(edge / bins) for edge in range(1, bins)]
    return Axis(name, compressed=span.compressed), np.array([low, *inner, high]).clip(low, high)


def histogram_plot(roc: Roc, likeness: Likeness, title: str = "") -> Plot:
    """Genuine and impostor scores. The counts are on a log axis, as the errors are in the tails."""
    kinds = {"impostor": roc.impostor, "genuine": roc.genuine}
    scored = {kind: likeness.of(values[values > NO_SCORE]) for kind, values in kinds.items()}
    ends = [end for values in scored.values() for end in (*values[:1], *values[-1:])] or [0.0]
    if likeness.kind:
        x, edges = Axis(likeness.name, limits=(0, 100)), np.linspace(0, 100, _BINS + 1)
    else:
        x, edges = _score_axis("Score (higher is more alike)", min(ends), max(ends), _BINS)
    layers = [
        Histogram(edges, np.histogram(values, edges)[0], kind, label=f"{kind.title()} claims")
        for kind, values in scored.items()
    ]
    caption = "Claims at or above the threshold are accepted."
    if unscored := sum(len(kinds[kind]) - len(scored[kind]) for kind in kinds):
        caption += f" Without a score, and so rejected: {unscored:,}."
    y = Axis("Claims", log=True, limits=(0.7, None))
    return Plot(layers, x, y, title=title, caption=caption)


def with_rule(plot: Plot, threshold: float) -> Plot:
    """A plot of histograms, with a threshold to drag, in the units of its axis."""
    return plot.under(Rule(threshold, "selected", text="Threshold", draggable=True))
