"""How a graph matches, shown on the rectangle, whose deformation is easy to see."""

from egm_studio.analysis.claim_details import annealing_course
from egm_studio.analysis.explanation import explain
from egm_studio.figures.matching_play import PLACED, RELAXED, SLID
from egm_studio.gui.lessons.scripts import equations
from egm_studio.gui.lessons.scripts.examples import (
    FOOLED,
    FOOLED_OWN_PHOTO,
    FOOLING_PHOTO,
    OWN_PHOTO,
    OWNER,
    STRANGER_PHOTO,
    claim,
    likeness,
    rectangle,
)
from egm_studio.gui.lessons.slide import TO_THE_END, Control, Lesson, Question, Slide
from egm_studio.study.study import Study

_LOOSE = 8


def _cost(study: Study, photo: str) -> float:
    return float(explain(study, OWNER, photo).distances.min())


def _place(sample: Study) -> Slide:
    study = rectangle(sample)
    text = (
        f"[A graph](match.reference) is {study.settings.nodes} nodes on a reference, each with its "
        "jet. Laid on [the probe](match.probe), each node pays the cost of the jet that it finds "
        "there. First the whole graph slides to where [the sum](match.bottom_plot) is least."
    )
    invitation = (
        "Drag the graph, or use Shift and the arrows. How low can you get the cost? Then "
        "[play](match.play), and the matcher finishes."
    )
    scene = claim(study, OWNER, OWN_PHOTO, frame=PLACED)
    return Slide("Place and slide", text, scene, Control(invitation, "match.play"))


def _relax(sample: Study) -> Slide:
    study = rectangle(sample)
    text = (
        f"Then [each node](match.probe) moves by itself, up to {study.settings.max_move} pixels "
        "each way, to the jet most like its own. That is what makes the graph elastic: it absorbs "
        f"a smile or a small turn. [The total cost](match.bottom_plot) falls to "
        f"{_cost(study, OWN_PHOTO):.2f}, which is the distance between the two photos."
    )
    scene = claim(study, OWNER, OWN_PHOTO, frame=SLID, plays_to=RELAXED)
    control = Control("Step back, and [play](match.play) it again.", "match.play")
    return Slide("Relax", text, scene, control, equations.PLACEMENT)


def _freedom(sample: Study) -> Slide:
    study = rectangle(sample)
    text = (
        f"Here is [an impostor](match.probe). His cost is {_cost(study, STRANGER_PHOTO):.1f}, "
        f"against {_cost(study, OWN_PHOTO):.1f} for {OWNER}. Suppose that each node may move "
        f"{_LOOSE} pixels, not {study.settings.max_move}."
    )
    question = Question("Whose cost falls?", (f"Only {OWNER}'s", "Only his", "Both"), right=2)
    return Slide("More freedom", text, claim(study, OWNER, STRANGER_PHOTO, frame=RELAXED), question)


def _too_loose(sample: Study) -> Slide:
    study = rectangle(sample).using(max_move=_LOOSE)
    text = (
        f"[A loose graph](match.probe) fits anyone better: {OWNER} now costs "
        f"{_cost(study, OWN_PHOTO):.1f}, and the impostor {_cost(study, STRANGER_PHOTO):.1f}.\n"
        "So a low cost means little by itself. [The likeness](match.verdict) comes from where a "
        "cost ranks among those of the training impostors."
    )
    control = Control("Set how far a node may move. At 0 the graph is rigid.", setting="max_move")
    scene = claim(study, OWNER, STRANGER_PHOTO)
    return Slide("Everyone fits better", text, scene, control, equations.DISTANCE)


def _search(sample: Study) -> Slide:
    study = rectangle(sample)
    match = explain(study, OWNER, OWN_PHOTO)
    course = annealing_course(match, match.nearest)
    text = (
        "The paper searches by simulated annealing: [random moves](match.probe), with bad ones "
        f"allowed less and less often. [Its cost](match.bottom_plot) ends at "
        f"{course.costs[-1].sum():.2f}. Once the slide is fixed the nodes are independent, so "
        f"[the exact minimum](match.reference), {course.exact_costs.sum():.2f}, is quick to find."
    )
    scene = claim(study, OWNER, OWN_PHOTO, mode="annealing", frame=0, plays_to=TO_THE_END)
    return Slide("The search", text, scene, Control("[Play](match.play) it again.", "match.play"))


def _fooled(sample: Study) -> Slide:
    study = rectangle(sample)
    own, other = (claim(study, FOOLED, photo) for photo in (FOOLED_OWN_PHOTO, FOOLING_PHOTO))
    text = (
        "An even grid, the rectangle, spends many nodes where faces look alike, and can be "
        f"fooled. [This impostor](match.probe) gets [a likeness](match.verdict) of "
        f"{likeness(study, FOOLED, FOOLING_PHOTO)} as {FOOLED}, whose own photo gets only "
        f"{likeness(study, FOOLED, FOOLED_OWN_PHOTO)}.\nCould the nodes learn better places?"
    )
    scenes = {"The impostor": other, f"{FOOLED} in person": own}
    return Slide("The rectangle is fooled", text, other, Control("Compare them.", scenes=scenes))


LESSON = Lesson("How a graph matches", (_place, _relax, _search, _freedom, _too_loose, _fooled))
