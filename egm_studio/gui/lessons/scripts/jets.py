"""What a jet is."""

import numpy as np

from egm_studio.analysis.explanation import explain
from egm_studio.analysis.jet_fields import jet_fields
from egm_studio.gui.lessons.scripts import equations
from egm_studio.gui.lessons.slide import Lesson, Pose, Slide
from egm_studio.gui.shell.state import Selection
from egm_studio.study.study import Study

_PERSON = "s10"
_SHOWN = Selection("Match", _PERSON)
_EYE, _CHEEK = (29, 48), (24, 68)
_RADIUS = 4


def _at(pixel: tuple[int, int], study: Study, radius: int = 0, plays: bool = False) -> Pose:
    """The jet explorer on a dilation or, for a negative `radius`, an erosion."""
    return Pose(mode="jets", pixel=pixel, frame=study.settings.scales - radius, plays=plays)


def _costs_from(pixel: tuple[int, int], study: Study) -> np.ndarray:
    claim = explain(study, _PERSON)
    return jet_fields(claim, claim.nearest).costs_from(*pixel)


def _pixel(study: Study) -> Slide:
    text = (
        "One grey level says little about where it lies on a face. So each point gets a jet: "
        f"{study.settings.jet_length} numbers that describe its surroundings, from near to far. "
        "The plot shows the jets under the crosses. Point at a face to see others."
    )
    return Slide("More than a pixel", text, equations.JET, 1, study, _SHOWN, _at(_EYE, study))


def _dilation(study: Study) -> Slide:
    text = (
        "A dilation gives each pixel the brightest value within a radius σ, here "
        f"{_RADIUS} pixels. Small dark things, such as pupils and brows, shrink and vanish. The "
        "left half of a jet therefore tells how far away something bright is, and how bright."
    )
    pose = _at(_EYE, study, _RADIUS)
    return Slide("Dilation", text, equations.DILATION, None, study, _SHOWN, pose)


def _erosion(study: Study) -> Slide:
    text = (
        "An erosion takes the darkest value instead, so the eyes and the hair spread. These make "
        "the right half of a jet. On an eye that half is flat, as nothing near is much darker; on "
        "a cheek it drops when the disc reaches the eye or the hair."
    )
    pose = _at(_EYE, study, -_RADIUS)
    return Slide("Erosion", text, equations.EROSION, None, study, _SHOWN, pose)


def _stack(study: Study) -> Slide:
    scales = study.settings.scales
    text = (
        f"Stack {scales} dilations, the image and {scales} erosions, and read down through one "
        "pixel: that is its jet. The dotted line follows the plane on show. Each jet then loses "
        "its mean and is scaled towards unit length, so that brightness and contrast hardly count."
    )
    pose = _at(_CHEEK, study, scales, plays=True)
    return Slide("The stack", text, equations.JET, 1, study, _SHOWN, pose)


def _comparison(study: Study) -> Slide:
    costs = _costs_from(_EYE, study)
    own = costs[_EYE[::-1]]
    text = (
        "The cost of pairing two jets is the distance between them. The small map sets the "
        f"marked jet against every pixel of the probe: {own:.2f} on that eye, "
        f"{np.median(costs):.2f} at the median. Other places are cheap too, so it takes a graph."
    )
    return Slide("Comparing jets", text, equations.JET_COST, 2, study, _SHOWN, _at(_EYE, study))


LESSON = Lesson("What a jet is", (_pixel, _dilation, _erosion, _stack, _comparison))
