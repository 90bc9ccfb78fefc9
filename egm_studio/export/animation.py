"""The timeline of a learning as an animated GIF for slides."""

from egm_studio.drawing.scene import Figure
from egm_studio.drawing.to_matplotlib import to_gif
from egm_studio.errors import InputError
from egm_studio.figures.energy import energy_plot
from egm_studio.figures.learning import LearningScenes, describe

_INCHES, _DPI = (8.0, 4.5), 160  # 1280x720 pixels.


def timeline_frames(scenes: LearningScenes) -> list[Figure]:
    """For each step, the graph beside E_g(r) so far, under the step's name."""
    learned = scenes.learned
    if len(learned.steps) == 1:
        raise InputError("This graph is not learned in steps, so it has no timeline")
    return [
        Figure([graph.panel, energy_plot(learned, number, scenes.before)], title=describe(step))
        for number, (step, graph) in enumerate(zip(learned.steps, scenes.steps, strict=True))
    ]


def timeline_gif(scenes: LearningScenes) -> bytes:
    return to_gif(timeline_frames(scenes), size=_INCHES, dpi=_DPI)
