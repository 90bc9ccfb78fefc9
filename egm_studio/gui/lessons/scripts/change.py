"""Why nodes avoid what changes: the paper's Figure 7, with a beard in place of hair."""

import numpy as np

from egm_studio.figures.learning import Display
from egm_studio.gui.lessons.scripts import equations
from egm_studio.gui.lessons.scripts.what_if import against, drawn_on, nodes_on
from egm_studio.gui.lessons.slide import Lesson, Pose, Slide
from egm_studio.gui.shell.state import Selection
from egm_studio.study.shapes import covered
from egm_studio.study.study import Study

_PERSON = "s15"


def _shown(sample: Study) -> Selection:
    return Selection("Learn", _PERSON, sample.learn(_PERSON).image)


def _power_on_chin(study: Study) -> float:
    learned = study.learn(_PERSON)
    x, y = learned.sites.T
    return float(np.median(learned.power[covered("beard")[y, x] & learned.allowed]))


def _shaven(sample: Study) -> Slide:
    learned = sample.learn(_PERSON)
    text = (
        f"{_PERSON} has no beard in any of the {len(learned.training)} training photos, and "
        f"{nodes_on(learned, 'beard')} of the {len(learned.nodes)} learned nodes lie where one "
        "would grow. A node's cost is how far a photo's jet is from the person's mean jet, so it "
        "is low wherever the person always looks the same."
    )
    return Slide("A steady chin", text, equations.NODE_COST, 6, sample, _shown(sample))


def _sometimes(sample: Study) -> Slide:
    study = drawn_on(sample, _PERSON, "beard", 1)
    before, after = (nodes_on(one.learn(_PERSON), "beard") for one in (sample, study))
    text = (
        "Now a beard is drawn on just one of the training photos, and the graph is learned again. "
        f"The nodes in that region go from {before} (left) to {after} (right), though nobody told "
        "the learner about beards. The paper's Figure 7 shows the same with a changing hairstyle."
    )
    study = against(study, sample)
    return Slide("A beard, sometimes", text, equations.NODE_COST, 6, study, _shown(sample))


def _why(sample: Study) -> Slide:
    study = drawn_on(sample, _PERSON, "beard", 1)
    text = (
        "The mean jet on the chin is now a blend of beard and skin, which fits none of the photos. "
        "The genuine cost there grows, and it is the denominator of p. The median power under the "
        f"beard goes from {_power_on_chin(sample):.3g} to {_power_on_chin(study):.3g}."
    )
    pose = Pose(Display(map="training"))
    return Slide("Why they left", text, equations.POWER, 8, study, _shown(sample), pose)


def _always(sample: Study) -> Slide:
    study = drawn_on(sample, _PERSON, "beard")
    learned = study.learn(_PERSON)
    text = (
        "With the same beard on every training photo, it is steady again, and unlike anyone else. "
        "Its genuine cost is next to nothing, so it draws "
        f"{nodes_on(learned, 'beard')} of the {len(learned.nodes)} nodes. The learner avoids only "
        "the changes that it has seen, which leads to the next lesson."
    )
    study = against(study, sample)
    return Slide("A beard, always", text, equations.POWER, 8, study, _shown(sample))


LESSON = Lesson("Why nodes avoid what changes", (_shaven, _sometimes, _why, _always))
