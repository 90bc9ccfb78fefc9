"""How a graph matches."""

from egm_studio.analysis.annealing_course import annealing_course
from egm_studio.analysis.explanation import explain, hardest_probe
from egm_studio.figures.claim import pair_text
from egm_studio.gui.lessons.scripts import equations
from egm_studio.gui.lessons.slide import Lesson, Pose, Slide
from egm_studio.gui.shell.state import Selection
from egm_studio.study.study import Study

_PERSON = "s10"
_SHOWN = Selection("Match", _PERSON)


def _plain(sample: Study) -> Study:
    """The rectangle, on which a deformation is easy to see."""
    return sample.using("nmegm")


def _impostor_image(sample: Study) -> str:
    return hardest_probe(_plain(sample), _PERSON, genuine=False)


def _distances(study: Study, image: str) -> list[float]:
    """Of the person's own photo, and of another."""
    return [explain(study, _PERSON, probe).distances.min() for probe in (None, image)]


def _shift(sample: Study) -> Slide:
    study = _plain(sample)
    claim = explain(study, _PERSON)
    assert claim.graph
    text = (
        f"A reference graph is {study.settings.nodes} nodes on a training photo, each with its "
        "jet. To test a claim, the whole graph first slides over the probe by s, at most "
        f"{study.settings.max_shift} pixels each way. The small map shows the cost of every such "
        f"shift; the cheapest here is {pair_text(claim.graph.shifts[claim.nearest])}."
    )
    return Slide("Slide the graph", text, equations.PLACEMENT, 5, study, _SHOWN)


def _stretch(sample: Study) -> Slide:
    study = _plain(sample)
    claim = explain(study, _PERSON)
    assert claim.graph
    graph, nearest = claim.graph, claim.nearest
    moved = (graph.offsets[nearest] != graph.shifts[nearest]).any(1).sum()
    text = (
        f"Each node may then move by itself, up to {study.settings.max_move} pixels, to where the "
        f"probe's jet is most like its own. Here {moved} of {len(graph.sites)} did. This absorbs "
        "a smile or a turn of the head, but too much freedom lets impostors fit as well."
    )
    return Slide("Let it stretch", text, equations.FREEDOM, 5, study, _SHOWN)


def _search(sample: Study) -> Slide:
    study = _plain(sample)
    claim = explain(study, _PERSON)
    course = annealing_course(claim, claim.nearest)
    text = (
        "The paper searches by simulated annealing: random moves, with bad ones accepted less and "
        f"less often. Here it goes from {course.costs[0].sum():.2f} to "
        f"{course.costs[-1].sum():.2f}. Once s is fixed the nodes are independent, so the exact "
        f"minimum, {course.exact_costs.sum():.2f}, is quick to find, and is used by default."
    )
    pose = Pose(mode="annealing", frame=0, plays=True)
    return Slide("The search", text, equations.DISTANCE, 5, study, _SHOWN, pose)


def _impostor(sample: Study) -> Slide:
    study, image = _plain(sample), _impostor_image(sample)
    own, other = _distances(study, image)
    text = (
        f"The node costs add up to the claim's distance: {own:.2f} for {_PERSON}'s own photo, and "
        f"{other:.2f} for this one, the closest impostor of the evaluation set. Its rank among "
        "the training impostors' distances gives the score."
    )
    shown = Selection("Match", _PERSON, image)
    return Slide("An impostor", text, equations.DISTANCE, 5, study, shown)


def _learned(sample: Study) -> Slide:
    image = _impostor_image(sample)
    own, other = _distances(sample, image)
    text = (
        "An even grid spends nodes where all faces look alike. Here are the same photos with a "
        f"graph learned for {_PERSON}: the own photo is at {own:.2f}, and the impostor at "
        f"{other:.2f}. The next lesson shows how the nodes get there."
    )
    shown = Selection("Match", _PERSON, image)
    return Slide("Better places for nodes", text, equations.DISTANCE, 5, sample, shown)


LESSON = Lesson("How a graph matches", (_shift, _stretch, _search, _impostor, _learned))
