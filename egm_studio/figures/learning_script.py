"""Expand and erase as beats: who is on stage in each, and what is said about it.

Everything is read from the learner's own steps, so it is true for any measure and any climb.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from egm_studio.engine.lattice import lattice_of
from egm_studio.engine.learning.energy import union, without
from egm_studio.engine.settings import Settings
from egm_studio.figures.claim import figure_text
from egm_studio.study.learned import Learned
from egm_studio.study.regions import place_name
from egm_studio.wording import counted

_SECONDS, _SLOW_SECONDS = 1.5, 1.8
_no_sites = partial(np.empty, 0, np.intp)
_LEAPS = {
    "optimum": "Every place on the face is rated at once, with no search",
    "fiducial": "The nodes go to the usual facial points, whatever their power",
    "rectangle": "The grid is fixed, and only follows your masks and pins",
}


@dataclass(frozen=True, eq=False)
class Beat:
    """The stage at the end of a beat, within the learner's `step`. Arrays hold lattice sites.

    `ranked` are the rated nodes in the order of the strip, and `unrated` ones are still grey. Of
    these, `new` ones came in this iteration, from `parents` (S,), and `cut` ones have lost their
    place. The node in `focus` is being expanded. `lit` is the number of the paper's step.
    """

    step: int
    lit: int
    words: str
    ranked: np.ndarray
    parents: np.ndarray
    unrated: np.ndarray = field(default_factory=_no_sites)
    new: np.ndarray = field(default_factory=_no_sites)
    cut: np.ndarray = field(default_factory=_no_sites)
    focus: np.ndarray = field(default_factory=_no_sites)


def paper_steps(learned: Learned, settings: Settings) -> list[str]:
    """Steps 1 to 8 of section III-B in a few words each, with step 7 as this method takes it."""
    keep = "that work best together" if learned.rates_whole_graph else "strongest"
    steps = (
        "Match the grid in all training photos",
        "Rate each node: its power p",
        "Expand a strong node",
        "Drop places that are not free",
        "Match the new nodes close by",
        "Rate the new nodes",
        f"Keep the {settings.nodes} {keep}{', with luck' if settings.temperature else ''}",
        "Go round again, or stop",
    )
    return [f"{number}. {step}" for number, step in enumerate(steps, 1)]


class Script:
    """`beats` has one beat for each of the learner's steps or, if `slow`, the paper's steps.

    Slow motion takes the first `singly` nodes of each expansion one at a time; None means all.
    """

    def __init__(
        self, learned: Learned, settings: Settings, slow: bool = False, singly: int | None = None
    ) -> None:
        self._learned, self._settings, self._singly = learned, settings, singly
        self._lattice = lattice_of(settings)
        self.is_slow = slow and settings.graph == "learned"
        self.beats = list(self._beats())
        self.seconds = [_SLOW_SECONDS if self.is_slow else _SECONDS] * len(self.beats)

    def last_beat_of(self, step: int) -> int:
        return sum(beat.step <= step for beat in self.beats) - 1

    def _beats(self) -> Iterator[Beat]:
        steps = self._learned.steps
        grid = examined = steps[0].nodes
        words = (
            f"The start is an even grid of {counted(len(grid), 'node')}. The brighter a node, the "
            f"better it tells {self._learned.person} from other people: that is its power p."
        )
        start = Beat(0, 2, words, self._ranked(grid), np.arange(len(self._learned.sites)))
        if self.is_slow:
            words = "An even grid is matched into this person's training photos and into others'."
            yield replace(start, lit=1, words=words, ranked=_no_sites(), unrated=grid)
        yield start
        for number in range(1, len(steps) - 1, 2):
            grown = self._expansion(number, examined)
            yield from self._node_by_node(grown) if self.is_slow else [grown]
            yield (erased := self._erasure(grown))
            if self.is_slow:
                yield replace(erased, lit=8, words=self._going_on(erased.step))
            examined = union(examined, steps[number].nodes)

    def _ranked(self, sites: np.ndarray) -> np.ndarray:
        """Pins lead and forbidden sites trail, whatever their power."""
        learned, sites = self._learned, np.sort(sites)
        keys = -learned.power[sites], ~learned.allowed[sites], ~learned.pinned[sites]
        return sites[np.lexsort(keys)]

    def _around(self, sites: np.ndarray) -> np.ndarray:
        return self._lattice.around(sites, self._settings.neighbours == "all")

    def _expansion(self, number: int, examined: np.ndarray) -> Beat:
        """A site that came any other way than from an expanded node is its own parent."""
        learned, step = self._learned, self._learned.steps[number]
        parents = np.arange(len(learned.sites))
        fresh = step.added if learned.rates_whole_graph else without(step.added, examined)
        for parent, near in zip(step.expanded, self._around(step.expanded), strict=True):
            parents[fresh[near[fresh] & (parents[fresh] == fresh)]] = parent
        strays = step.added[parents[step.added] == step.added]
        if self._settings.graph != "learned":
            words = f"{_LEAPS[self._settings.graph]}: {counted(len(strays), 'new node')}."
        elif len(step.expanded):
            words = (
                f"Expanding {counted(len(step.expanded), 'node')} adds "
                f"{counted(len(step.added) - len(strays), 'neighbour')}, each in the colour of "
                f"its power p. {self._strays_text(strays)}"
            )
        else:
            words = f"Every node has been expanded before. {self._strays_text(strays)}"
        return Beat(number, 6, words.strip(), self._ranked(step.nodes), parents, new=step.added)

    def _strays_text(self, strays: np.ndarray) -> str:
        pins = int(self._learned.pinned[strays].sum())
        source = "annealing's earlier tries" if self._settings.temperature else "beyond the mask"
        counts = {"your pins": pins, source: len(strays) - pins}
        return " ".join(f"From {where}: {n} more." for where, n in counts.items() if n)

    def _node_by_node(self, grown: Beat) -> Iterator[Beat]:
        learned, settings, step = self._learned, self._settings, self._learned.steps[grown.step]
        shown = np.ones(len(learned.sites), bool)
        shown[step.added] = False
        parents = step.expanded[: self._singly]
        for turn, (parent, near) in enumerate(zip(parents, self._around(parents), strict=True)):
            children = step.added[grown.parents[step.added] == parent]
            ranked, focus = grown.ranked[shown[grown.ranked]], np.array([parent])
            tried = without(np.flatnonzero(near), ranked)
            origins = np.where(np.isin(np.arange(len(near)), tried), parent, grown.parents)
            beat = partial(replace, grown, ranked=ranked, parents=origins, focus=focus)
            place = place_name(learned.sites[parent], settings.face_scale)
            why = "the strongest not yet expanded"
            why = why if turn < settings.expansions else "drawn at random"
            words = (
                f"Node {turn + 1} of {len(step.expanded)}, on {place}, is {why} "
                f"(p = {figure_text(learned.power[parent])}). It tries the places around it."
            )
            yield beat(lit=3, words=words, unrated=tried)
            reasons = "taken" if learned.rates_whole_graph else "taken, tried before"
            words = (
                f"Of the places around it, {len(children)} can have a new node. A place is "
                f"dropped if it is {reasons}, masked or off the photo."
            )
            yield beat(lit=4, words=words, unrated=children)
            if len(children):
                words = (
                    f"In every training photo, each new node looks for its best match within "
                    f"{counted(settings.max_move, 'pixel')}."
                )
                yield beat(lit=5, words=words, unrated=children)
                shown[children] = True
                best = figure_text(learned.power[children].max())
                words = f"Each takes the colour of its p, at best {best}, and joins the ranking."
                yield beat(lit=6, words=words, ranked=grown.ranked[shown[grown.ranked]])
        if not shown.all() or not len(parents):
            lead = "The rest go the same way. " if len(parents) < len(step.expanded) else ""
            yield replace(grown, words=lead + grown.words)

    def _erasure(self, grown: Beat) -> Beat:
        learned, step = self._learned, self._learned.steps[grown.step + 1]
        kept, cut = self._ranked(step.nodes), self._ranked(step.erased)
        passed = len(without(kept, grown.ranked[: len(kept)]))
        if self._settings.graph != "learned":
            words = f"{counted(len(cut), 'node')} of the grid had to go, and {len(kept)} stay."
        elif not passed:
            words = f"The {len(kept)} strongest stay, and the {len(cut)} below the cut are erased."
            words = words if len(cut) else "No node is below the cut, so all stay."
        else:
            causes = ["nodes are judged as a team"] if learned.rates_whole_graph else []
            causes += ["annealing adds luck"] if self._settings.temperature else []
            words = (
                f"Kept: {len(kept)}. Erased: {len(cut)}. As {' and '.join(causes)}, "
                f"{counted(passed, 'weaker node')} crossed the cut and displaced stronger ones."
            )
        if learned.pinned.any():
            words += " Pins stay, whatever their power."
        if barred := (~learned.allowed[cut]).sum():
            words += f" Nodes under a mask or off the photo rank last, here {barred}."
        return Beat(grown.step + 1, 7, words, np.concatenate([kept, cut]), grown.parents, cut=cut)

    def _going_on(self, number: int) -> str:
        steps, settings = self._learned.steps, self._settings
        before, after = steps[number - 2].energy, steps[number].energy
        if number == len(steps) - 1:
            ran_out = steps[number].iteration == settings.max_iterations
            then = "No more iterations are allowed" if ran_out else "It has settled"
            then += ", so learning stops"
        elif abs(after - before) > settings.tolerance:
            then = "It is still changing, so back to step 3"
        else:
            then = "The search has more to try, so back to step 3"
        return f"The graph's power went from {figure_text(before)} to {figure_text(after)}. {then}."
