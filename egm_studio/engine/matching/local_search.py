"""Step 5's search (11) at many sites, where each match's translation is already known.

A block's images differ in their translations, so with images in the lanes every place of the window
would have to be tried. Here the lanes are turned to hold 16 sites of one image instead, which share
a translation, and only the few places within δ_max are tried.
"""

from collections.abc import Sequence

import numpy as np

from egm_studio.compiled import kernel
from egm_studio.engine._blocks import lanes
from egm_studio.engine._blocks.lanes import (
    LANES,
    if_less,
    load,
    multiply_add,
    splat,
    store,
    transpose,
)
from egm_studio.engine.matching.cost_maps import jets_found, window_jets
from egm_studio.engine.matching.matcher import Matcher
from egm_studio.engine.matching.template import Template
from egm_studio.jobs import checkpoint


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
        self._matcher, self._rectangles, self._sites = matcher, rectangles, templates[0]
        self._jets = self._centres = _by_group([template.jets for template in templates])
        if any(mean is not None for mean in means):
            self._centres = _by_group(
                [
                    template.jets if mean is None else np.broadcast_to(mean, template.jets.shape)
                    for template, mean in zip(templates, means, strict=True)
                ]
            )

    def costs(self, block: np.ndarray) -> np.ndarray:
        """(R, P, lanes)."""
        return self._run(block, False)

    def offsets(self, block: np.ndarray) -> np.ndarray:
        """Each site's s + δ, (R, P, lanes, 2). Ties go to the smallest move."""
        return self._matcher.search.window.take(self._run(block, True).astype(np.intp), 0)

    def jets(self, block: np.ndarray) -> np.ndarray:
        """The plain jets (R, P, M, lanes) that the search finds."""
        return jets_found(block, self._sites.nodes, self.offsets(block))

    def _run(self, block: np.ndarray, locate: bool) -> np.ndarray:
        groups, references, length, _ = self._jets.shape
        search, count = self._matcher.search, len(self._sites.nodes)
        shifts = np.concatenate([self._matcher.shifts(one, block) for one in self._rectangles])
        needed, reach = np.unique(search.reach[shifts], return_inverse=True)
        reach, window = reach.reshape(references, LANES, -1), search.window[needed]
        apart = self._centres is not self._jets and not locate
        found = lanes.empty(references, groups * LANES)
        turned, results = lanes.empty(len(needed), LANES, length), lanes.empty(references, LANES)
        for group in range(groups):
            checkpoint()
            sites = np.minimum(np.arange(group * LANES, (group + 1) * LANES), count - 1)
            _turn(*window_jets(self._sites, sites, block, window), turned)
            jets, centres = self._jets[group], self._centres[group]
            _search(turned, reach, needed, jets, centres, apart, locate, results)
            _turn_back(results, group, found)
        return found[:, :count]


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
    """From images in the lanes to sites in the lanes: `turned` is (places, images, D, sites)."""
    places, _, length, _ = turned.shape
    for place in range(places):
        rows = starts[place]
        for m in range(length):
            transpose(source, rows, m, turned, place * LANES * length + m, length)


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
    names: np.ndarray,
    jets: np.ndarray,
    centres: np.ndarray,
    apart: bool,
    locate: bool,
    results: np.ndarray,
) -> None:
    """The cost at each site's best place or, to `locate` it, that place's entry in `names`.

    Costs are measured from `centres` if those are `apart` from the `jets`.
    """
    length = turned.shape[2]
    references, _, moves = reach.shape
    for image in range(LANES):
        for reference in range(references):
            least, result = splat(np.inf), splat(0)
            for move in range(0, moves, 2):  # Two at a time keep the pipelines full.
                place_a = reach[reference, image, move]
                place_b = reach[reference, image, min(move + 1, moves - 1)]
                a, b = (place_a * LANES + image) * length, (place_b * LANES + image) * length
                gap_a = gap_b = cost_a = cost_b = splat(0)
                for m in range(length):
                    jet_a, jet_b = load(turned, a + m), load(turned, b + m)
                    wanted = load(jets, reference * length + m)
                    gap_a = multiply_add(jet_a - wanted, jet_a - wanted, gap_a)
                    gap_b = multiply_add(jet_b - wanted, jet_b - wanted, gap_b)
                    if apart:
                        centre = load(centres, reference * length + m)
                        cost_a = multiply_add(jet_a - centre, jet_a - centre, cost_a)
                        cost_b = multiply_add(jet_b - centre, jet_b - centre, cost_b)
                if locate:
                    cost_a, cost_b = splat(names[place_a]), splat(names[place_b])
                elif not apart:
                    cost_a, cost_b = gap_a, gap_b
                result = if_less(gap_a, least, cost_a, result)
                least = if_less(gap_a, least, gap_a, least)
                result = if_less(gap_b, least, cost_b, result)
                least = if_less(gap_b, least, gap_b, least)
            store(results, reference * LANES + image, result)
