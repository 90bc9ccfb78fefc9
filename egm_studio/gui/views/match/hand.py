"""Dragging the graph, or one node, over the probe."""

from collections.abc import Callable

import numpy as np

from egm_studio.figures.matching_play import MatchingPlay, Posture
from egm_studio.gui.canvas.panel_view import Drag, PanelView


def grab(
    view: PanelView,
    play: MatchingPlay,
    posture: Posture,
    at: tuple[float, float],
    hold: Callable[[Posture, int | None], object],
) -> Drag | None:
    """Tells `hold` each new posture and the node in hand. Outside the graph, a drag pans."""
    probe = play.scene.backdrops[1]
    points = probe.place(play.scene.graph.nodes + posture.offsets)
    node = view.nearest(points, *at, ems=0.7)
    if node is None and not np.all((points.min(0) <= at) & (at <= points.max(0))):
        return None

    def move(x: float, y: float) -> None:
        by = np.subtract((x, y), at)
        hold(posture.moved(node, probe.photograph.on_face(by) if probe.photograph else by), node)

    return Drag(move, move)
