"""Expand and erase: section III-B of the paper."""

from egm_studio.figures.learning import Display
from egm_studio.gui.lessons.scripts import equations
from egm_studio.gui.lessons.slide import Lesson, Pose, Slide
from egm_studio.gui.shell.state import Selection
from egm_studio.study.study import Study

_PERSON = "s10"


def _power(study: Study) -> Slide:
    learned = study.learn(_PERSON)
    nodes = learned.graphs[0]
    power = learned.power[nodes]
    text = (
        "Learning starts from an even grid. A node is worth having if impostors match it badly and "
        "its owner matches it well, and its power p is the ratio of the two mean costs. The best "
        f"node here, with p = {power.max():.3g}, is selected; click any other to see its evidence."
    )
    shown = Selection("Learn", _PERSON, step=0, node=int(nodes[power.argmax()]))
    return Slide("A node's power", text, equations.POWER, 8, study, shown)


def _expand(study: Study) -> Slide:
    step = study.learn(_PERSON).steps[1]
    text = (
        f"Good nodes tend to have good neighbours. So the {len(step.expanded)} best (diamonds) are "
        f"expanded: new nodes (pluses) go around each, Δ = {study.settings.spacing} pixels apart. "
        f"Each of the {len(step.added)} newcomers is matched into the training photos and gets "
        "its own p."
    )
    return Slide("Expand", text, equations.SPACING, 10, study, Selection("Learn", _PERSON, step=1))


def _erase(study: Study) -> Slide:
    start, _, step, *_ = study.learn(_PERSON).steps
    text = (
        f"Old and new nodes now compete. The L = {len(step.nodes)} with the highest p stay, and "
        f"the other {len(step.erased)} (crosses) are erased. The graph's mean power cannot fall "
        f"that way; here it rises from {start.energy:.3g} to {step.energy:.3g}."
    )
    return Slide("Erase", text, equations.ENERGY, 9, study, Selection("Learn", _PERSON, step=2))


def _repeat(study: Study) -> Slide:
    last = study.learn(_PERSON).steps[-1]
    text = (
        "The two steps alternate until the mean power stops rising, here after "
        f"{last.iteration} iterations, at {last.energy:.3g}. The nodes gather on what sets this "
        "person apart, so everyone gets a different graph. The slider and the arrow keys go "
        "through the steps."
    )
    shown = Selection("Learn", _PERSON, step=0)
    return Slide("Repeat", text, equations.STOP, None, study, shown, Pose(plays=True))


def _optimum(study: Study) -> Slide:
    learned = study.learn(_PERSON)
    text = (
        "The search is greedy, and can miss a peak that no node came near. The colours give p at "
        "every site, and the left face has the best graph that the lattice allows. The learner "
        f"reached {learned.energy[-1] / learned.optimum_energy:.1%} of its mean power."
    )
    pose = Pose(Display(map="training", beside="optimum"))
    shown = Selection("Learn", _PERSON)
    return Slide("How close to the best?", text, equations.BEST_GRAPH, 10, study, shown, pose)


def _held_out(study: Study) -> Slide:
    learned = study.learn(_PERSON)
    text = (
        f"The nodes were chosen on {len(learned.training)} photos, which flatter them. On photos "
        f"that took no part, their mean power is {learned.held_out_energy[-1]:.3g}, not "
        f"{learned.energy[-1]:.3g}. That is {learned.held_out_gain:.2f} times "
        "the rectangle's. This evaluation gain measures single nodes, not the graph's errors."
    )
    pose, shown = Pose(Display(map="held-out")), Selection("Learn", _PERSON)
    return Slide("On other photos", text, equations.GAIN, None, study, shown, pose)


LESSON = Lesson("Expand and erase", (_power, _expand, _erase, _repeat, _optimum, _held_out))
