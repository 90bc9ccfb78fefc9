"""Error rates side by side: of runs, and of groups of probes."""

from collections.abc import Sequence

import numpy as np

from egm_studio.analysis.error_groups import Breakdown
from egm_studio.drawing.axes import shortened
from egm_studio.drawing.palette import series
from egm_studio.drawing.scene import Axis, Bars, Layer, Markers, Plot, Segments, Text
from egm_studio.evaluation.uncertainty import CONFIDENCE, Interval
from egm_studio.figures.errors import Trace

_EER = "Equal error rate, EER"
_BAR = 0.4


def interval_plot(rows: Sequence[tuple[Trace, Interval]], title: str = "") -> Plot:
    """Each method's EER within its confidence interval, the first at the top."""
    layers: list[Layer] = []
    for row, (trace, interval) in enumerate(rows):
        eer, low, high = (100 * rate for rate in interval)
        text = f"{eer:.2f} on {trace.claims}: no interval"
        if interval.is_known:
            text = f"{eer:.2f} ({interval.span})"
            layers.append(Segments([[(low, -row), (high, -row)]], series(trace.place), width=2.5))
        layers.append(Markers([(eer, -row)], series(trace.place), size=1.3))
        layers.append(Text(np.fmax(eer, high), -row, text, "muted", side="right"))
    names = tuple((-row, shortened(trace.name, 32)) for row, (trace, _) in enumerate(rows))
    # The text beside a rate that has no interval is long.
    ends = (one.high if one.is_known else 3 * one.estimate for _, one in rows)
    reach = 140 * max(ends, default=0) or 1
    return Plot(
        layers,
        Axis(_EER, "%", limits=(0, reach)),
        Axis(limits=(0.4 - len(rows), 0.6), ticks=names),
        title=title,
        caption=f"{CONFIDENCE:.0%} confidence intervals, for other people like these.",
    )


def breakdown_plot(breakdown: Breakdown, title: str = "") -> Plot:
    """FAR and FRR of group i at x = i, each under its count of errors."""
    groups = breakdown.groups
    bars: list[Layer] = []
    texts: list[Layer] = []
    top = 1.0
    for side, colour, label, counts in (
        (-1, "impostor", "False accepts, FAR", [(g.false_accepts, g.impostor) for g in groups]),
        (1, "genuine", "False rejects, FRR", [(g.false_rejects, g.genuine) for g in groups]),
    ):
        claimed = [(at, wrong, claims) for at, (wrong, claims) in enumerate(counts) if claims]
        # A group with one kind of claim has its one bar in the middle.
        x = [at + side * _BAR / 2 * bool(groups[at].genuine and groups[at].impostor)
             for at, _, _ in claimed]  # fmt: skip
        rates = [100 * wrong / claims for _, wrong, claims in claimed]
        top = max([top, *rates])
        bars.append(Bars(x, rates, colour, width=_BAR, label=label))
        for at, rate, (_, wrong, claims) in zip(x, rates, claimed, strict=True):
            texts.append(Text(at, rate, f"{wrong}/{claims}" if len(groups) <= 4 else str(wrong)))
    room = max(6, 48 // len(groups))
    names = tuple((at, shortened(g.value or "(none)", room)) for at, g in enumerate(groups))
    caption = "The numbers count errors."
    if breakdown.total > len(groups):
        caption += f" These are the worst {len(groups)} of {breakdown.total:,} groups."
    return Plot(
        [*bars, *texts],
        Axis(f"The probe's {breakdown.key}", limits=(-0.6, len(groups) - 0.4), ticks=names),
        Axis("Error rate", "%", limits=(0, 1.15 * top)),
        title=title,
        caption=caption,
    )
