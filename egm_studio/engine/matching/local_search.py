"""Step 5's search (11) at many sites, where each match's translation is already known.

A block's images differ in their translations, so with images in the lanes every place of the window
has to be tried. For many references it pays to turn the lanes to hold 16 sites of one image, which
share a translation, so that only the places within δ_max are tried. Both ways give the same bits.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numba.extending import register_jitable

from egm_studio.compiled import kernel
from egm_studio.engine._blocks import lanes
from egm_studio.engine._blocks.lanes import (
    LANES,
    if_less,
    minimum,
    splat,
    squared_distances,
    store,
    transpose,
)
from egm_studio.engine.matching.cost_maps import cost_maps, least_costs, window_jets
from egm_studio.engine.matching.exact import best_places, costs_at
from egm_studio.engine.matching.matcher import Matcher
from egm_studio.engine.matching.places import four_from
from egm_studio.engine.matching.template import Template
from egm_studio.jobs import checkpoint

_SITES_AT_ONCE = 48  # Their cost maps stay in the processor's cache.
_TURNING = 8  # Turning a place takes as long as trying it for this many references.


class LocalSearch:
    """Searches for the references of `templates`, which share their nodes and metric.

    Each template's translations are those of its rectangle. Given its mean (P, D), its costs are
    (6); otherwise they are (2), squared. Results have all the templates' references as rows.
    """

    def __init__(
        self,
        matcher: Matcher,
        rectangles: Sequence[Template],
        templates: Sequence[Template],
        means: Sequence[np.ndarray | None] = (),
    ) -> None:
        self._matcher, self._rectangles, self._templates = matcher, rectangles, templates
        self._sites, self._means = templates[0], means or [None] * len(templates)
        self._has_means = any(mean is not None for mean in means)

    def costs(self, block: np.ndarray) -> np.ndarray:
        """(R, P, lanes)."""
        search = self._matcher.search
        if len(search.shifts) > 1 or self._has_means:
            return self._run(block, False)
        return np.concatenate(
            [least_costs(part, block, search.window) for part in self._parts[0]], 1
        )

    def places(self, block: np.ndarray) -> np.ndarray:
        """Each site's index in `Search.window`, (R, P, lanes). Ties go to the smallest move."""
        return self._run(block, True)

    def offsets(self, block: np.ndarray) -> np.ndarray:
        """Those places' s + δ, (R, P, lanes, 2)."""
        return self._matcher.search.window.take(self.places(block), 0)

    def _run(self, block: np.ndarray, locate: bool) -> np.ndarray:
        search = self._matcher.search
        shifts = self._matcher.shifts(self._rectangles, block)
        used, shifts = np.unique(shifts, return_inverse=True)
        needed, reach = np.unique(search.reach[used], return_inverse=True)
        shifts, reach = shifts.reshape(-1, LANES), reach.reshape(len(used), -1).astype(np.uint16)
        wasted = len(shifts) * (len(needed) - 2 * len(search.moves))
        run = self._turned if wasted > _TURNING * len(needed) else self._straight
        return run(block, needed, reach, shifts, locate)

    def _straight(
        self,
        block: np.ndarray,
        needed: np.ndarray,
        reach: np.ndarray,
        shifts: np.ndarray,
        locate: bool,
    ) -> np.ndarray:
        window, (parts, rows) = self._matcher.search.window[needed], self._parts
        found = []
        for part in parts:
            checkpoint()
            maps = cost_maps(
                replace(part, jets=part.jets[: len(rows)]) if locate else part, block, window
            )
            places = best_places(maps, reach, shifts)
            found.append(needed[places] if locate else costs_at(maps, places, rows))
        return np.concatenate(found, 1)

    def _turned(
        self,
        block: np.ndarray,
        needed: np.ndarray,
        reach: np.ndarray,
        shifts: np.ndarray,
        locate: bool,
    ) -> np.ndarray:
        jets, window = self._grouped, self._matcher.search.window[needed]
        (groups, references, *_), (_, count, length) = jets.shape, self._sites.jets.shape
        order = np.argsort(shifts, 0, kind="stable")  # Neighbours read the same places.
        apart = self._has_means and not locate
        found = lanes.empty(references, groups * LANES)
        turned, results = lanes.empty(LANES, len(needed), length), lanes.empty(references, LANES)
        for group in range(groups):
            checkpoint()
            sites = np.minimum(np.arange(group * LANES, (group + 1) * LANES), count - 1)
            _turn(*window_jets(self._sites, sites, block, window), turned)
            _search(turned, reach, shifts, order, jets[group], apart, locate, results)
            _turn_back(results, group, found)
        return needed[found[:, :count].astype(np.intp)] if locate else found[:, :count]

    @cached_property
    def _parts(self) -> tuple[list[Template], np.ndarray]:
        """A few sites each, with the means after the references; and each reference's cost row."""
        jets = [template.jets for template in self._templates]
        rows: list[int] = []
        references = sum(map(len, jets))
        for template, mean in zip(self._templates, self._means, strict=True):
            count = len(template.jets)
            if mean is None:
                rows += range(len(rows), len(rows) + count)
            else:
                rows += [references + len(jets) - len(self._templates)] * count
                jets.append(mean[None])
        whole = replace(self._sites, jets=np.concatenate(jets, dtype=np.float32))
        firsts = range(0, len(whole.nodes), _SITES_AT_ONCE)
        return [whole[first : first + _SITES_AT_ONCE] for first in firsts], np.array(rows)

    @cached_property
    def _grouped(self) -> np.ndarray:
        """The references' jets, each followed by its mean if any has one."""
        parts = [template.jets for template in self._templates]
        if self._has_means:
            parts = [
                np.dstack([jets, jets if mean is None else np.broadcast_to(mean, jets.shape)])
                for jets, mean in zip(parts, self._means, strict=True)
            ]
        return _by_group(parts)


def _by_group(parts: Sequence[np.ndarray]) -> np.ndarray:
    """From (R, P, D) each to (groups, all R, D, lanes), with 16 sites in the lanes."""
    jets = np.concatenate(parts)
    references, count, length = jets.shape
    padded = np.pad(jets, ((0, 0), (0, -count % LANES), (0, 0)))
    grouped = lanes.empty(padded.shape[1] // LANES, references, length)
    grouped[:] = padded.reshape(references, -1, LANES, length).transpose(1, 0, 3, 2)
    return grouped


@kernel
def _turn(source: np.ndarray, starts: np.ndarray, turned: np.ndarray) -> None:
    """From images in the lanes to sites in the lanes: `turned` is (images, places, D, sites)."""
    _, places, length, _ = turned.shape
    for place in range(places):
        rows = starts[place]
        for m in range(length):
            transpose(source, rows, m, turned, place * length + m, places * length)


@kernel
def _turn_back(results: np.ndarray, group: int, found: np.ndarray) -> None:
    rows = np.arange(LANES)
    for reference in range(len(results)):
        first = reference * found.shape[1] + group * LANES
        transpose(results, rows, reference * LANES, found, first, 1)


@kernel
def _search(
    turned: np.ndarray,
    reach: np.ndarray,
    shifts: np.ndarray,
    order: np.ndarray,
    jets: np.ndarray,
    apart: bool,
    locate: bool,
    results: np.ndarray,
) -> None:
    """The cost at each site's best place or, to `locate` it, that place.

    Each of the `jets` is followed by the one that costs are measured from, if that is `apart`.
    """
    _, places, length, _ = turned.shape
    nowhere = splat(np.inf), splat(0)
    for image in range(LANES):
        first = image * places
        for reference in order[:, image]:
            shift, row = shifts[reference, image], reference * jets.shape[1]
            # A disc has its centre and fours of moves, which side by side fill the pipelines.
            a, b, c, d = _four_starts(reach, shift, 1, first, length)
            five = (first + reach[shift, 0]) * length, a, b, c, d
            best = _best_of(turned, first, five, jets, row, apart, locate, nowhere)
            for move in range(5, reach.shape[1], 4):
                four = _four_starts(reach, shift, move, first, length)
                best = _best_of(turned, first, four, jets, row, apart, locate, best)
            store(results, reference * LANES + image, best[1])


@register_jitable(forceinline=True, _nrt=False)
def _four_starts(reach: np.ndarray, shift: int, move: int, first: int, length: int) -> Any:
    a, b, c, d = four_from(min(move, reach.shape[1] - 1), reach.shape[1], 1)
    return (
        (first + reach[shift, a]) * length,
        (first + reach[shift, b]) * length,
        (first + reach[shift, c]) * length,
        (first + reach[shift, d]) * length,
    )


@register_jitable(forceinline=True, _nrt=False)
def _best_of(
    turned: np.ndarray,
    first: int,
    starts: Any,
    jets: np.ndarray,
    row: int,
    apart: bool,
    locate: bool,
    best: Any,
) -> Any:
    """The least gap so far, and the cost or the place that goes with it."""
    (least, result), length = best, turned.shape[2]
    if apart:
        gaps, costs = squared_distances(turned, starts, jets, (row, row + length), length)
    else:
        (gaps,) = squared_distances(turned, starts, jets, (row,), length)
        costs = gaps
    for index in range(len(starts)):
        found = splat(starts[index] // length - first) if locate else costs[index]
        result, least = if_less(gaps[index], least, found, result), minimum(gaps[index], least)
    return least, result
