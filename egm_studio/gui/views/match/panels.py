"""The Match view's panels, and the column beside them in which the two images are chosen."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from egm_studio.drawing.scene import Figure
from egm_studio.engine.samples import Sample
from egm_studio.figures.claim import reference_name
from egm_studio.figures.match_modes import Content
from egm_studio.figures.matching_play import MatchingPlay, Posture
from egm_studio.gui.canvas.panel_view import Drag, PanelView
from egm_studio.gui.shell.state import State
from egm_studio.gui.views.playing.arrangement import Arrangement
from egm_studio.gui.views.playing.image_chooser import ImageChooser
from egm_studio.gui.widgets.editors import chooser, offer, show_value

_NEAREST = ""


class _Cell(PanelView):
    def hasHeightForWidth(self) -> bool:
        """A wrapped sentence would otherwise take its row's height from the faces."""
        return False


class ClaimPanels(Arrangement):
    """The faces `left` and, large, `right`, the `pickers`, `top_plot` and `bottom_plot`."""

    def __init__(self, pickers: QWidget) -> None:
        views: list[PanelView] = [_Cell() for _ in range(4)]
        super().__init__(views[1], views[0], pickers, views[2:], abreast=True)
        self.views = views
        self.left, self.right, self.top_plot, self.bottom_plot = views
        self.left.link_to(self.right)
        for view, name in zip(
            views, ("reference", "probe", "top_plot", "bottom_plot"), strict=True
        ):
            view.setObjectName(f"match.{name}")
        self.show_contents([None, ""])

    def figure(self, title: str) -> Figure | None:
        panels = [view.panel for view in self.views if view.panel]
        return Figure(panels, 2, title) if panels else None

    def show_contents(self, contents: Sequence[Content]) -> None:
        """In the order of `views`. Only those that are new objects are drawn again."""
        contents = [*contents, *[None] * (len(self.views) - len(contents))]
        for view, content in zip(self.views, contents, strict=True):
            if view.isHidden() != (content is None):  # Any touch of a layout repaints everything.
                view.setVisible(content is not None)
            if content is None or isinstance(content, str):
                if view.panel or view.message != (content or ""):
                    view.show_message(content or "")
            elif content is not view.panel or view.outdated:
                view.show_panel(content)

    def set_outdated(self) -> None:
        for view in self.views:
            view.set_outdated()


class Pickers(ImageChooser):
    """The probe is the selection's image. The reference is the view's own affair."""

    reference_chosen = Signal()

    def __init__(self, state: State) -> None:
        tip = "Whose photo makes the claim. Anyone else is an impostor."
        super().__init__(state, "Probe", tip, ("eval", None, "train", "test"), across=3)
        self.reference = chooser({_NEAREST: "Nearest"}, lambda _: self.reference_chosen.emit())
        self.reference.setToolTip("The training photo whose graph is matched. The nearest decides.")
        self.form.insertRow(0, "Reference", self.reference)

    @property
    def chosen_reference(self) -> str | None:
        """A `reference_name`, or None for the nearest."""
        return self.reference.currentData() or None

    def choose_reference(self, name: str | None) -> None:
        """For the claim that is on its way, whose references are not yet known."""
        offer(self.reference, {_NEAREST: "Nearest"} | ({name: name} if name else {}))
        show_value(self.reference, name or _NEAREST)

    def show_references(self, references: Sequence[Sample]) -> None:
        """The choice stays for as long as it is among them."""
        chosen, names = self.chosen_reference, [reference_name(sample) for sample in references]
        offer(self.reference, {_NEAREST: "Nearest"} | {name: name for name in names})
        show_value(self.reference, chosen if chosen in names else _NEAREST)
        popup = self.reference.view()
        popup.setMinimumWidth(popup.sizeHintForColumn(0) + 24)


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
