"""The equal error rate of some runs against one setting."""

from collections.abc import Sequence

import numpy as np

from egm_studio.drawing.palette import series, series_dash
from egm_studio.drawing.scene import Axis, Layer, Line, Markers, Plot, Segments, Text
from egm_studio.evaluation.uncertainty import CONFIDENCE
from egm_studio.study.sweeps import ITERATION, SweepPoint, is_whole, present_value, title_of

_APART = 0.008  # Of the axis, between the runs' intervals at one value.


def sweep_plot(
    setting: str, values: Sequence[float], points: Sequence[SweepPoint], title: str = ""
) -> Plot:
    """The `points` so far of a sweep over `values`, with a ring at each run's present value."""
    measured = [point for point in points if point.eer is not None]
    refused = {point.value for point in points} - {point.value for point in measured}
    ends = [value for value in values if value not in refused] or [0]
    width = max(ends) - min(ends)
    runs = list(dict.fromkeys(point.run for point in measured))
    layers: list[Layer] = []
    present: list[SweepPoint] = []
    top = 1.0
    for place, run in enumerate(runs):
        assert run.method
        own = [point for point in measured if point.run == run]
        colour, shift = series(run.number), (place - (len(runs) - 1) / 2) * _APART * width
        bars = [
            [(p.value + shift, 100 * p.interval.low), (p.value + shift, 100 * p.interval.high)]
            for p in own
            if p.interval and p.interval.is_known
        ]
        places = sweep_places(own)
        top = max(top, *places[:, 1], *(high for _, (_, high) in bars))
        layers += [Segments(bars, colour, width=0.7)] if bars else []
        dash = series_dash(run.number)
        layers.append(
            Line(places[:, 0], places[:, 1], colour, dash=dash, marker="circle", label=run.title)
        )
        if len(runs) == 1:
            layers += [Text(x, eer, f"{eer:.2f}", "muted", side="right") for x, eer in places]
        present += [p for p in own if p.value == present_value(run.method.settings, setting)]
    if present:
        rings = sweep_places(present)
        layers.append(Markers(rings, "selected", shape="ring", size=1.1, label="Present value"))
    remarks = []
    if any(isinstance(layer, Segments) for layer in layers):
        remarks.append(f"Bars: {CONFIDENCE:.0%} intervals.")
    if few := next((p.claims for p in measured if p.claims and p.claims.are_few), None):
        remarks.append(f"On {few}.")
    if setting == ITERATION:
        remarks.append("Iteration 0 is the rectangular graph.")
    margin = width / 12 or 0.5
    limits = min(ends) - margin, max(ends) + margin
    return Plot(
        layers,
        Axis(title_of(setting), limits=limits, integer=is_whole(setting)),
        Axis("Equal error rate, EER", "%", limits=(0, 1.1 * top)),
        title=title,
        caption=" ".join(remarks),
    )


def sweep_places(points: Sequence[SweepPoint]) -> np.ndarray:
    """(n, 2): each value that was not refused, and its EER in per cent."""
    return np.reshape([(p.value, 100 * p.eer) for p in points if p.eer is not None], (-1, 2))
