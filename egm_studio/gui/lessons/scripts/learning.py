"""Expand and erase: section III-B of the paper."""

from typing import Any

from egm_studio.figures.learning import Display
from egm_studio.gui.lessons.scripts import equations
from egm_studio.gui.lessons.scripts.examples import (
    FOOLED,
    FOOLED_OWN_PHOTO,
    FOOLING_PHOTO,
    claim,
    likeness,
    rectangle,
)
from egm_studio.gui.lessons.slide import TO_THE_END, Control, Lesson, Question, Scene, Slide
from egm_studio.gui.shell.state import Selection
from egm_studio.study.regions import place_name
from egm_studio.study.study import Study

_PERSON = "s33"
_AGAIN = Control("Step back, and [play](learn.play) it again.", "learn.play")


def _at(sample: Study, step: int | None, node: int | None = None, **pose: Any) -> Scene:
    return Scene(sample, Selection("Learn", _PERSON, step=step, node=node), **pose)


def _power(sample: Study) -> Slide:
    learned = sample.learn(_PERSON)
    worst, *_, best = sorted(map(int, learned.usable_graphs[0]), key=learned.power.__getitem__)
    good, poor = (place_name(learned.sites[node]) for node in (best, worst))
    text = (
        "A node is worth having if impostors match it badly and its owner matches it well. Its "
        "power p is the ratio of those costs.\n"
        f"The best of [{_PERSON}'s grid](learn.face) is on {good}, with p = "
        f"{learned.power[best]:.3g}: [its costs](node.page) are lower in every photo of "
        f"{_PERSON} than in any impostor's. The worst, on {poor}, has {learned.power[worst]:.2g}."
    )
    scenes = {"The best node": _at(sample, 0, best), "The worst node": _at(sample, 0, worst)}
    control = Control("Compare them, or click any node.", scenes=scenes)
    return Slide("A node's power", text, scenes["The best node"], control, equations.POWER)


def _expand(sample: Study) -> Slide:
    step = sample.learn(_PERSON).steps[1]
    text = (
        f"Good places tend to have good neighbours. So the {len(step.expanded)} best "
        f"[nodes](learn.face) grow new ones around them, {sample.settings.spacing} pixels away. "
        f"Each of the {len(step.added)} newcomers is matched into the training photos, gets its "
        "own p, and joins [the ranking](learn.strip)."
    )
    return Slide("Expand", text, _at(sample, 0, plays_to=1), _AGAIN)


def _before_erasing(sample: Study) -> Slide:
    step = sample.learn(_PERSON).steps[1]
    text = (
        f"There are now {len(step.nodes)} nodes. Only the best {sample.settings.nodes} of "
        "[the ranking](learn.strip), old or new, will stay. The graph's power is the mean of "
        "their p."
    )
    choices = "Yes, by bad luck", "No, never"
    question = Question("Can it end up lower than the grid's?", choices, right=1)
    return Slide("Too many nodes", text, _at(sample, 1), question, equations.GRAPH_POWER)


def _erase(sample: Study) -> Slide:
    start, _, step, *_ = sample.learn(_PERSON).steps
    text = (
        f"The {len(step.erased)} nodes under [the cut](learn.strip) fade. An old node only gives "
        "way to a better one, so [the graph's power](learn.energy) in training cannot fall. Here "
        f"it rises from {start.energy:.3g} to {step.energy:.3g}."
    )
    return Slide("Erase", text, _at(sample, 1, plays_to=2), _AGAIN, equations.GRAPH_POWER)


def _slowly(sample: Study) -> Slide:
    text = (
        "That is the whole algorithm. Here it is again, one node at a time, beside "
        "[the paper's steps](learn.paper_steps). The one that is running is lit."
    )
    control = Control("Take it a step at a time, or [play](learn.play) it.", "learn.play")
    return Slide("In slow motion", text, _at(sample, 0, slow=True), control)


def _repeat(sample: Study) -> Slide:
    learned = sample.learn(_PERSON)
    text = (
        "Expand and erase alternate until [the power](learn.energy) stops rising, here after "
        f"{learned.steps[-1].iteration} iterations. The search is greedy, yet it reaches "
        f"{learned.energy[-1] / learned.optimum_energy:.0%} of the best possible.\n"
        "[The nodes](learn.face) gather where the map of p is bright: on what sets this person "
        "apart. So everyone gets a different graph."
    )
    scene = _at(sample, 0, display=Display(map="training"), plays_to=TO_THE_END)
    control = Control("Change person with Ctrl+Down, and [play](learn.play).", "learn.play")
    return Slide("Repeat", text, scene, control, equations.STOP)


def _payoff(sample: Study) -> Slide:
    before, after = (
        [likeness(study, FOOLED, photo) for photo in (FOOLING_PHOTO, FOOLED_OWN_PHOTO)]
        for study in (rectangle(sample), sample)
    )
    text = (
        f"Back to [the impostor](match.probe) who fooled the rectangle. On {FOOLED}'s learned "
        f"graph [his likeness](match.verdict) falls from {before[0]} to {after[0]}, and "
        f"{FOOLED}'s own goes from {before[1]} to {after[1]}.\n"
        "One chosen example proves little, though. Next we count every error."
    )
    learned = claim(sample, FOOLED, FOOLING_PHOTO)
    scenes = {
        "Learned graph": learned,
        "Rectangle": claim(rectangle(sample), FOOLED, FOOLING_PHOTO),
    }
    return Slide("No longer fooled", text, learned, Control("Change the graph.", scenes=scenes))


LESSON = Lesson(
    "Expand and erase", (_power, _expand, _before_erasing, _erase, _slowly, _repeat, _payoff)
)
