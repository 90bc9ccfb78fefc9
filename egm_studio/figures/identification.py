"""Identification: CMC curves, the confusion matrix, and one probe's candidates."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from egm_studio.drawing.palette import series, series_dash
from egm_studio.drawing.scene import (
    Axis,
    Bars,
    ColourBar,
    ColourScale,
    Layer,
    Line,
    Plot,
    Rule,
    Segments,
    matrix,
)
from egm_studio.evaluation.identification import NO_FACE, Identification
from egm_studio.evaluation.split import SET_NAMES
from egm_studio.study.decisions.ranking import Ranking

_MOST_RANKS = 50  # As in the FERET reports.
_MOST_WRITTEN = 100  # Clients; with more, no count would fit its cell.
MOST_CANDIDATES = 5


def cmc_plot(curves: Sequence[tuple[Identification, int]]) -> Plot:
    """Cumulative match score against rank. Each run comes with the number of its colour."""
    last = min(max(len(found.cmc) for found, _ in curves), _MOST_RANKS)
    layers: list[Layer] = []
    for found, place in curves:
        rate, scores = found.rank_1, 100 * found.cmc[:last]
        span = f" ({100 * rate.low:.0f}–{100 * rate.high:.0f})" if rate.is_known else ""
        label = f"{found.name}: {100 * rate.estimate:.1f}%{span}"
        ranks = np.arange(1, len(scores) + 1)
        layers.append(Line(ranks, scores, series(place), dash=series_dash(place), label=label))
    first = curves[0][0]
    lowest = max(0.0, 10 * np.floor(10 * min(found.cmc[0] for found, _ in curves) - 0.2))
    return Plot(
        layers,
        Axis("Rank", limits=(1 - last / 100, last), integer=True),
        Axis("Cumulative match score", "%", limits=(lowest, 101 - lowest / 100)),
        title=f"{_set_title(first)}: {first.probes:,} probes, gallery of {len(first.cmc):,}",
        caption="The legend gives rank 1, with its 95% interval.",
        free_corner="lower",
    )


def confusion_plot(found: Identification, marked: tuple[int, int] | None = None) -> Plot:
    """The cell of row r and column c lies at (c, r). One may be `marked` with a frame."""
    counts, names = found.confusion, [*found.clients, NO_FACE]
    if not counts[:, -1].any():
        counts, names = counts[:, :-1], names[:-1]
    # Even one probe in a hundred must show.
    depth = 0.25 + 0.5 * counts / np.maximum(counts.sum(1, keepdims=True), 1)
    shades = np.where(counts, np.where(np.eye(*counts.shape), depth, -depth), np.nan)
    bar = ColourBar(ColourScale("diverging", (-1, 1)))
    texts = np.where(counts, counts.astype(str), "") if len(counts) <= _MOST_WRITTEN else None
    title = f"{found.name}: {_set_title(found).lower()}"
    plot = matrix(shades, found.clients, names, bar, texts=texts, title=title)
    layers = list(plot.layers)
    if marked:
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2 + marked[::-1]
        layers.append(Segments(np.stack([corners, np.roll(corners, 1, 0)], 1), "selected", width=2))
    x, y = replace(plot.x, name="Named as"), replace(plot.y, name="Person shown")
    caption = f"{found.correct:,} of {found.probes:,} probes are named rightly, on the diagonal."
    return replace(plot, layers=layers, x=x, y=y, caption=caption, colour_bar=None)


def candidates_plot(ranking: Ranking, chosen: int | None = None) -> Plot:
    """The best likenesses, the nth at y = n, against the threshold."""
    best, likeness = ranking.candidates[:MOST_CANDIDATES], ranking.likeness
    layers: list[Layer] = []
    for row, (person, score) in enumerate(best):
        colour = "genuine" if person == ranking.person else "muted" if row == chosen else "disabled"
        layers.append(Bars([row], likeness.of([score]), colour, width=0.7, horizontal=True))
    if ranking.threshold is not None:
        needed = float(likeness.of(ranking.threshold))
        layers.append(Rule(needed, "text", dash="dashed", text="threshold"))
    names = Axis.of_names([person[:24] for person, _ in best], downward=True)
    of = f" of {len(ranking.candidates):,}" if len(ranking.candidates) > len(best) else ""
    return Plot(layers, Axis(likeness.name, limits=(0, 100)), names, title=f"Best matches{of}")


def _set_title(found: Identification) -> str:
    splits = f", {len(found.folds)} splits" if len(found.folds) > 1 else ""
    return f"{SET_NAMES[found.role].capitalize()} set{splits}"
