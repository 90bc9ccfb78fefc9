"""The paper's Figures 6, 8 and 9, of the user's own people. Figure 11 is `errors.curve_plot`."""

from collections.abc import Sequence
from dataclasses import replace
from string import ascii_lowercase

import numpy as np

from egm_studio.analysis.overview import Card
from egm_studio.drawing.scene import Figure, Layer, Markers
from egm_studio.engine.learning.expansion import Step
from egm_studio.figures.claim import figure_text
from egm_studio.figures.energy import E_G, energy_plot, gain_remark
from egm_studio.figures.learning import LearningScenes
from egm_studio.figures.overview import card_panel, gain_text, grid_of_faces
from egm_studio.study.learned import Learned

_COLUMNS = 4
_STEPS_SHOWN = 8
_CHANGES = ("added", "expanded", "erased")


def steps_figure(scenes: LearningScenes) -> Figure:
    """Figure 6: the rectangle, the steps of two iterations and a later one, and the result."""
    steps, panels = scenes.learned.steps, []
    for letter, number in zip(ascii_lowercase, _chosen_steps(len(steps)), strict=False):
        step, panel = steps[number], scenes.steps[number].panel
        title = f"({letter}) {_step_name(step, step is steps[-1])}"
        caption = f"{len(step.nodes)} nodes"
        caption += "" if step.kind == "expand" else f", {E_G} = {figure_text(step.energy)}"
        layers = _plain_nodes(panel.layers, "node" if number in (0, len(steps) - 1) else "")
        panels.append(replace(panel, layers=layers, title=title, caption=caption, colour_bar=None))
    return grid_of_faces(panels, min(len(panels), _COLUMNS))


def energy_figure(learned: Learned, card: Card) -> Figure:
    """Figure 8: E_g(r) against the iteration."""
    badge = "synthetic" if card.synthetic else ""
    plot = replace(energy_plot(learned), title=learned.person, badge=badge)
    return Figure([replace(plot, caption=gain_remark(learned).capitalize() if card.fitted else "")])


def examples_figure(cards: Sequence[Card]) -> Figure:
    """Figure 9: some people's graphs."""
    panels = []
    for card in cards:
        panel, gain = card_panel(card), gain_text(card) if card.fitted else ""
        layers = _plain_nodes(panel.layers)
        caption = gain and f"evaluation {gain}"
        panels.append(replace(panel, layers=layers, title=card.person, caption=caption))
    return grid_of_faces(panels, min(len(panels), _COLUMNS))


def _chosen_steps(count: int) -> list[int]:
    if count <= _STEPS_SHOWN:
        return list(range(count))
    later = 5 + 2 * ((count - 9) // 6)  # An expansion. Little happens in the last iterations.
    return [*range(5), later, later + 1, count - 1]


def _step_name(step: Step, is_last: bool) -> str:
    if step.kind == "start":
        return "Graph" if is_last else "Start"
    return (
        f"Result, i = {step.iteration}" if is_last else f"{step.kind.title()}, i = {step.iteration}"
    )


def _plain_nodes(layers: Sequence[Layer], label: str = "") -> list[Layer]:
    """All nodes alike, as in the paper, so that no panel needs a colour bar of its own."""
    plain: list[Layer] = []
    for layer in layers:
        if not isinstance(layer, Markers):
            plain.append(layer)
        elif not np.size(layer.points):
            continue
        elif layer.label == "expanded":  # On a small face, rings would hide the added nodes.
            plain.append(replace(layer, shape="circle", size=0.8 * layer.size))
        elif layer.label in _CHANGES:
            plain.append(replace(layer, size=1.25 * layer.size))
        else:
            plain.append(Markers(layer.points, "accent", size=layer.size, label=label))
    return plain
