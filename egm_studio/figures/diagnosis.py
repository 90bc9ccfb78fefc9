"""A diagnosis of the whole set: whether learning helped, what breaks it, and the remedies."""

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from egm_studio.drawing.scene import (
    Axis,
    Band,
    ColourScale,
    Heatmap,
    Layer,
    Line,
    Markers,
    Plot,
    Rule,
    Segments,
    Text,
)
from egm_studio.evaluation.uncertainty import Interval
from egm_studio.study.diagnosis.findings import Cell, Row, Tally
from egm_studio.study.diagnosis.remedies import ROUNDS, Remedy, ranked
from egm_studio.study.diagnosis.stresses import STRESSES, UNALTERED
from egm_studio.study.diagnosis.verdict import Stop, Verdict

COLUMNS = (UNALTERED.name, *STRESSES)
RECTANGLE_AT = len(COLUMNS) + 1
"""The x of the matrix's first column for the rectangle. One stays empty before it."""

FEWER_ROUNDS = (
    f"For speed, these EERs rest on {ROUNDS} rounds of cross-validation. “Did learning help?” "
    "uses more, so its EERs differ."
)

_POOR = 0.75  # A run that accepts fewer unaltered photos has a worse fault than any stress.
_NOTABLE = 0.1  # A difference in the share of photos that are accepted.
_REJECTED = ColourScale("cost", (0, 1.25))  # The darkest red would make a table shout.


def change_colour(change: Interval) -> str:
    """Grey unless the whole interval lies on one side of no change."""
    return "right" if change.high < 0 else "wrong" if change.low > 0 else "muted"


def points_text(change: Interval) -> str:
    """A difference of rates, in percentage points."""
    text = f"{100 * change.estimate:+z.1f}"
    if change.is_known:
        text += f" ({100 * change.low:+z.1f} to {100 * change.high:+z.1f})"
    return text.replace("-", "−")


def verdict_plot(verdict: Verdict) -> Plot | None:
    """The paired difference about zero, or None if there is none with an interval."""
    if (change := verdict.difference) is None or not change.is_known:
        return None
    reach = 130 * float(np.nanmax(np.abs(change))) or 1
    return Plot(
        [
            Rule(0, "text"),
            *_interval(change, 0),
            Text(100 * change.estimate, 0.15, points_text(change)),
            Text(-0.98 * reach, -0.6, "← learning helps", "right", side="right"),
            Text(0.98 * reach, -0.6, "learning harms →", "wrong", side="left"),
        ],
        Axis("Change in false rejects over all thresholds", "points", limits=(-reach, reach)),
        Axis(limits=(-1, 1), ticks=()),
        title="The learned graph against its rectangle",
    )


def stops_plot(stops: Sequence[Stop], colour: str, finished: bool = True) -> Plot:
    """The error if learning stops early. The iterations stand at even steps."""
    x, (eer, low, high) = np.arange(len(stops)), 100 * np.array([stop.eer for stop in stops]).T
    layers: list[Layer] = [
        Band(x, low, high, colour, label="95% interval" if np.isfinite(low).any() else ""),
        Rule(eer[0], vertical=False, dash="dashed"),
        Line(x, eer, colour, marker="circle", label="EER if learning stops there"),
    ]
    if finished:
        best = int(eer.argmin())
        side: Literal["above", "left"] = "above" if best < x[-1] else "left"
        clear = 0.06 * np.nanmax([*high, *eer])
        layers.append(Markers([(best, eer[best])], "selected", shape="ring", size=1.2))
        layers.append(Text(best, eer[best] + clear, f"lowest: {eer[best]:.1f}%", side=side))
    names = [str(stop.iteration or "rectangle") for stop in stops]
    return Plot(
        layers,
        Axis.of_names(names, "Iteration"),
        Axis("Cross-validated EER", "%", limits=(0, None)),
        title="Where to stop",
    )


def cells_of(row: Row) -> list[Cell]:
    """In the order of `COLUMNS`."""
    return [row.unaltered, *row.cells.values()]


def most_fragile_first(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: -row.fragility)


def matrix_summary(rows: Sequence[Row]) -> list[str]:
    """A sentence on the worst stress, and one on any that the rectangle withstands better."""
    columns = list(zip(*(row.cells.values() for row in rows), strict=True))
    run = {cells[0].stress: Tally.total(cell.accepted for cell in cells) for cells in columns}
    worst = min(run, key=lambda stress: run[stress].share)
    if run[worst].share == 1:
        return ["No stress gets a photo rejected."]
    sentences = [f"{worst.condition}, only {run[worst]} photos are accepted."]
    if (unaltered := Tally.total(row.unaltered.accepted for row in rows)).share < _POOR:
        sentences = [f"Even unaltered, only {unaltered} photos are accepted."]
    if rows[0].unaltered.rectangle:
        rectangle = {
            cells[0].stress: Tally.total(cell.rectangle for cell in cells if cell.rectangle)
            for cells in columns
        }
        lost = min(run, key=lambda stress: run[stress].share - rectangle[stress].share)
        if rectangle[lost].share - run[lost].share >= _NOTABLE:
            sentences.append(
                f"{lost.condition}, this run accepts {run[lost]} and the rectangle "
                f"{rectangle[lost].accepted}."
            )
    return sentences


def matrix_plot(rows: Sequence[Row], shown: range | None = None) -> Plot:
    """The share of photos rejected: all `rows` together at y = 0, then those `shown` from y = 1.

    The run's columns begin at x = 0, and any rectangle's at `RECTANGLE_AT`.
    """
    has_rectangle = rows[0].unaltered.rectangle is not None
    tallies = np.array([_tallies(row, has_rectangle) for row in rows], float)
    shown = range(len(rows)) if shown is None else shown
    accepted, of = np.moveaxis(np.concatenate([[tallies.sum(0)], tallies[shown]]), -1, 0)
    rejected = 1 - accepted / of
    texts = np.char.mod("%.0f", np.nan_to_num(100 * rejected))
    texts[1:][rejected[1:] <= 0.5] = ""
    height, width = rejected.shape
    rules = [[(-0.5, y), (width - 0.5, y)] for y in np.arange(height) + 0.5]
    rules += [[(x, -0.5), (x, height - 0.5)] for x in np.arange(width) + 0.5]
    layers: list[Layer] = [
        Heatmap(np.where(rejected > 0, rejected, np.nan), _REJECTED, texts=texts),
        Segments(rules, "background", width=0.6),
        Segments(rules[:1], "background", width=2.5),
    ]
    ticks = list(enumerate(COLUMNS))
    if has_rectangle:
        ticks += [(RECTANGLE_AT + x, name) for x, name in ticks]
        middle = (len(COLUMNS) - 1) / 2
        layers += [
            Text(middle, -1.2, "This run", side="centre"),
            Text(RECTANGLE_AT + middle, -1.2, "The rectangle", side="centre"),
        ]
    names = ["Everyone", *(rows[n].person for n in shown)]
    return Plot(
        layers,
        Axis(limits=(-0.5, width - 0.5), ticks=tuple(ticks)),
        Axis(limits=(height - 0.5, -1.9 if has_rectangle else -0.5), ticks=tuple(enumerate(names))),
        title="Per cent of photos rejected",
    )


def remedies_summary(remedies: Sequence[Remedy]) -> str:
    if not remedies:
        return "There is too little to tell: no photo can be spared to measure a remedy."
    best = ranked(remedies)[0]
    if not best.change.is_known:
        return "There are too few people to tell these remedies apart."
    if not (clear := sum(remedy.change.high < 0 for remedy in remedies)):
        return f"None of {len(remedies)} remedies clearly lowers the error."
    before = best.eer.estimate - best.change.estimate
    return (
        f"{clear} of {len(remedies)} remedies clearly help{'s' if clear == 1 else ''}. "
        f"The best takes the EER from {before:.1%} to {best.eer.estimate:.1%}."
    )


def remedies_plot(remedies: Sequence[Remedy]) -> Plot:
    """Each remedy's paired change in error, the first at the top."""
    layers: list[Layer] = [Rule(0, "text")]
    for y, remedy in enumerate(remedies):
        layers += _interval(remedy.change, y)
    left = 100 * min(0, np.nanmin([remedy.change for remedy in remedies]))
    layers += [Text(left, y - 0.42, one.name, side="right") for y, one in enumerate(remedies)]
    rows = Axis(limits=(len(remedies) - 0.6, -0.9), ticks=())
    caption = f"With 95% intervals. Left of zero is better. {FEWER_ROUNDS}"
    return Plot(
        layers,
        Axis("Change in cross-validated EER", "points"),
        rows,
        title="Remedies",
        caption=caption,
    )


def costs_plot(remedy: Remedy) -> Plot:
    """How many people's photo is accepted under each stress, without a remedy and with it."""
    before, after = (
        np.array([(x, one.accepted) for x, one in enumerate(tallies.values())])
        for tallies in (remedy.accepted_before, remedy.accepted)
    )
    people = next(iter(remedy.accepted.values())).of
    moves, is_worse = np.stack([before, after], axis=1), after[:, 1] < before[:, 1]
    return Plot(
        [
            Segments(moves[~is_worse], "right", width=2.5, label="better"),
            Segments(moves[is_worse], "wrong", width=2.5, label="worse"),
            Markers(before, "muted", shape="ring", size=0.7, label="this run"),
            Markers(after, "text", label="with the remedy"),
        ],
        Axis.of_names(list(remedy.accepted)),
        Axis("Accepted", limits=(-0.07 * people, 1.07 * people), integer=True),
    )


def _interval(change: Interval, y: float) -> list[Layer]:
    (estimate, low, high), colour = (100 * rate for rate in change), change_colour(change)
    return [
        Segments([[(low, y), (high, y)]], colour, width=2.5),
        Markers([(estimate, y)], colour, size=1.3),
    ]


def _tallies(row: Row, with_rectangle: bool) -> list[Tally | tuple[float, float] | None]:
    cells = cells_of(row)
    rectangle = [(np.nan, np.nan), *(cell.rectangle for cell in cells)] if with_rectangle else []
    return [*(cell.accepted for cell in cells), *rectangle]
