"""What the window's players show, as animations for slides."""

from collections.abc import Callable

from egm_studio.analysis.explanation import explain
from egm_studio.drawing.animation import Animation
from egm_studio.errors import InputError
from egm_studio.export.material import Material
from egm_studio.figures.learning_play import LearningPlay
from egm_studio.figures.match_modes import Mode, Pointer, display_of

_SINGLY = 3  # Nodes. All of an expansion, one at a time, would take minutes to watch.


def gif(animate: Callable[[Material], Animation], material: Material) -> bytes:
    """This imports matplotlib."""
    from egm_studio.drawing.to_gif import to_gif

    return to_gif(animate(material), material.pace, material.slide)


def learning(material: Material) -> Animation:
    if len(material.learned.steps) == 1:
        raise InputError("This graph is not learned in steps, so it has no timeline")
    return LearningPlay(material.scenes).animation()


def slow_motion(material: Material) -> Animation:
    """The iteration of the material's step, or else the first."""
    play = LearningPlay(material.scenes, slow=True, singly=_SINGLY)
    if not play.script.is_slow:
        raise InputError("This graph is not learned by expanding and erasing")
    steps = material.learned.steps
    iteration = steps[min(material.step or 1, len(steps) - 1)].iteration
    first = play.script.last_beat_of(2 * iteration - 2) if iteration > 1 else 0
    return play.animation(first, play.script.last_beat_of(2 * iteration))


def claim(mode: Mode, material: Material) -> Animation:
    claimed = explain(material.study, material.person, material.altered or material.image)
    if not claimed.graph:
        raise InputError(f"The model {material.study.settings.model} has no graph to play")
    reference = claimed.nearest if material.reference is None else material.reference
    display = display_of(mode, claimed, None, reference, material.display.on_photo)
    return display.animation(Pointer(material.node, material.pixel, 0))
