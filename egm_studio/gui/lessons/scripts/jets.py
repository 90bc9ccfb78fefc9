"""What a jet is."""

from typing import Any

import numpy as np

from egm_studio.analysis.claim_details import jet_fields
from egm_studio.analysis.explanation import explain
from egm_studio.gui.lessons.scripts import equations
from egm_studio.gui.lessons.scripts.examples import OWN_PHOTO, OWNER, claim
from egm_studio.gui.lessons.slide import TO_THE_END, Control, Lesson, Question, Scene, Slide
from egm_studio.study.study import Study

_EYE, _CHEEK = (29, 48), (27, 68)
_RADIUS = 4


def _plane(sample: Study, radius: int, pixel: tuple[int, int] = _EYE, **pose: Any) -> Scene:
    """The jet explorer on a dilation or, for a negative `radius`, an erosion."""
    frame = sample.settings.scales - radius
    return claim(sample, OWNER, OWN_PHOTO, mode="jets", pixel=pixel, frame=frame, **pose)


def _radii(sample: Study, sign: int) -> dict[str, Scene]:
    radii = 1, _RADIUS, sample.settings.scales
    return {f"Radius {radius}": _plane(sample, sign * radius) for radius in radii}


def _pixel(sample: Study) -> Slide:
    text = (
        "One grey level says little about where it lies on [a face](match.probe). So we describe "
        "each point by its surroundings too, with two simple operations.\n"
        "The first, dilation, gives each pixel the brightest value within some radius of it."
    )
    choices = "They grow", "They vanish", "They stay"
    question = Question("What does dilation do to the dark pupils?", choices, right=1)
    return Slide("More than a pixel", text, _plane(sample, 0), question, equations.DILATION)


def _dilation(sample: Study) -> Slide:
    scenes = _radii(sample, 1)
    text = (
        f"Within {_RADIUS} pixels of a pupil there is something brighter, which takes its place "
        "in [the dilated face](match.probe). The radius at which a dark thing vanishes tells "
        "its size."
    )
    control = Control("Change the radius, and see what survives.", scenes=scenes)
    return Slide("Dilation", text, scenes[f"Radius {_RADIUS}"], control, equations.DILATION)


def _erosion(sample: Study) -> Slide:
    scenes = _radii(sample, -1)
    text = (
        "Erosion takes the darkest value instead, so in [the eroded face](match.probe) the eyes "
        "and the hair spread. The radius at which a point turns dark tells how far it is from "
        "something dark."
    )
    control = Control("Change the radius, and watch the cheeks.", scenes=scenes)
    return Slide("Erosion", text, scenes[f"Radius {_RADIUS}"], control, equations.EROSION)


def _stack(sample: Study) -> Slide:
    scales = sample.settings.scales
    text = (
        f"Take one point through {scales} dilations, the photo itself and {scales} erosions. Those "
        f"{sample.settings.jet_length} grey levels are [its jet](match.bottom_plot). Each jet "
        "loses its mean and is scaled, so that brightness and contrast hardly count."
    )
    invitation = "[Play](match.play) the planes. Point at a face, or use Shift and the arrows."
    scene = _plane(sample, scales, _CHEEK, plays_to=TO_THE_END)
    return Slide("A jet", text, scene, Control(invitation, "match.play"), equations.JET)


def _comparison(sample: Study) -> Slide:
    match = explain(sample, OWNER, OWN_PHOTO)
    costs = jet_fields(match, match.nearest).costs_from(*_EYE)
    scenes = {"An eye": _plane(sample, 0), "A cheek": _plane(sample, 0, _CHEEK)}
    text = (
        "The cost of pairing two jets is the distance between them. [The map](match.top_plot) "
        "sets [the marked jet](match.reference) against every point of the probe. The eye's jet "
        f"costs {costs[_EYE[::-1]]:.2f} on that eye, and {np.median(costs):.2f} at a typical point."
        "\nOther places are cheap too, so one jet cannot find its way. That takes a graph."
    )
    control = Control("Which is easier to find again?", scenes=scenes)
    return Slide("Comparing jets", text, scenes["An eye"], control, equations.JET_COST)


LESSON = Lesson("What a jet is", (_pixel, _dilation, _erosion, _stack, _comparison))
