"""Error curves for plotting: thinned, averaged over folds, and on DET axes."""

from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from egm_studio.evaluation.rates import Roc

MOST_POINTS = 600
DET_FLOOR = 1e-7
"""Rates of 0 and 1 lie at infinity on DET axes, so they are drawn this far inside."""


class Curve(NamedTuple):
    """Points to join with straight lines, with FAR rising and FRR falling."""

    far: NDArray[np.float64]
    frr: NDArray[np.float64]


def plotted_curve(rocs: Sequence[Roc]) -> Curve:
    """One fold's curve, or the folds' mean FRR at each FAR, in at most `MOST_POINTS` points."""
    curves = [_corners(Curve(roc.far[::-1], roc.frr[::-1])) for roc in rocs]
    return _thinned(curves[0] if len(curves) == 1 else _corners(_averaged(curves)))


def det_scale(rates: ArrayLike) -> NDArray[np.float64]:
    """Rates as normal deviates, on which Gaussian scores give a straight line."""
    inside = np.clip(rates, DET_FLOOR, 1 - DET_FLOOR)
    return np.vectorize(NormalDist().inv_cdf, otypes=[np.float64])(inside)


def _corners(curve: Curve) -> Curve:
    """The same line without the points inside its level and upright runs.

    The neighbours of a rate of 0 or 1 stay, as they end the line on log and DET axes.
    """
    keep = np.ones(len(curve.far), dtype=bool)
    for rates in curve:
        keep[1:-1] &= rates[:-2] != rates[2:]
    for rates in curve:
        finite = np.flatnonzero((rates > 0) & (rates < 1))
        keep[finite[:1]] = keep[finite[-1:]] = True
    return Curve(curve.far[keep], curve.frr[keep])


def _averaged(curves: Sequence[Curve]) -> Curve:
    far = np.unique(np.concatenate([curve.far for curve in curves]))
    # An upright step has two FRRs at one FAR. Given equal FARs, np.interp takes the last.
    tops = np.mean([np.interp(-far, -c.far[::-1], c.frr[::-1]) for c in curves], axis=0)
    bottoms = np.mean([np.interp(far, c.far, c.frr) for c in curves], axis=0)
    return Curve(np.repeat(far, 2), np.column_stack([tops, bottoms]).ravel())


def _thinned(curve: Curve) -> Curve:
    """Cut the line into equally long pieces, and keep both ends of each.

    Length counts on linear and log-odds axes alike, so the rare errors keep all their steps.
    """
    if len(curve.far) <= MOST_POINTS:
        return curve
    length = _position(curve.far) - _position(curve.frr)
    piece = np.digitize(length, np.linspace(length[0], length[-1], MOST_POINTS // 2 + 1)[1:-1])
    keep = np.ones(len(piece), dtype=bool)
    keep[1:-1] = piece[:-2] != piece[2:]
    return Curve(curve.far[keep], curve.frr[keep])


def _position(rates: NDArray[np.float64]) -> NDArray[np.float64]:
    """From 0 to 2: the rate's place on a linear axis plus its place on a log-odds axis."""
    margin = np.minimum(rates, 1 - rates)
    floor = margin[margin > 0].min(initial=0.5) / 2
    inside = np.clip(rates, floor, 1 - floor)
    return rates + 0.5 + np.log(inside / (1 - inside)) / (2 * np.log((1 - floor) / floor))
