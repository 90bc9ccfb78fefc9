"""What a view shows, in the terms of the exports: a figure with its size, or a command."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, QRect

from egm_studio.drawing.scene import Panel, Plot
from egm_studio.export.figures import SizedFigure
from egm_studio.export.material import Material
from egm_studio.figures.learning import Display
from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.views.classroom.view import ClassroomView
from egm_studio.gui.views.diagnose.view import DiagnoseView
from egm_studio.gui.views.evaluate.view import EvaluateView
from egm_studio.gui.views.landing.view import LandingView
from egm_studio.gui.views.learn.view import LearnView
from egm_studio.gui.views.match.view import MatchView
from egm_studio.gui.views.view import View

if TYPE_CHECKING:
    from egm_studio.gui.shell.window import MainWindow

_EMS_AN_INCH = 8  # Exported text is 9 points high.
_RESTACKED = ("Node", "Photos")  # Their panels stand in a column on screen, and in rows on a page.
_EVALUATE_PAGES = {
    "ROC": "roc",
    "Verification": "verification",
    "DET": "det",
    "Scores": "histogram",
    "Breakdown": "breakdown",
    "CMC": "cmc",
    "Confusion": "confusion",
}


def shot_of(view: View) -> SizedFigure | None:
    """The view's figure with the screen's zoom, and its proportions to the size of the text."""
    if not (figure := view.figure()):
        return None
    canvases = [one for one in view.findChildren(PanelView) if one.panel and one.isVisible()]
    figure = replace(figure, panels=[_zoomed(panel, canvases) for panel in figure.panels])
    verdict = figure.title if isinstance(view, MatchView) else ""  # It goes with the caption.
    figure = replace(figure, title="") if verdict else figure
    if isinstance(view, LandingView):
        return SizedFigure(figure, verdict=view.sentence.text())
    places = (QRect(one.mapTo(view, QPoint()), one.size()) for one in canvases)
    area = reduce(QRect.united, places, QRect())
    if view.name in _RESTACKED or len(canvases) != len(figure.panels):
        return SizedFigure(figure, verdict=verdict)
    inch = _EMS_AN_INCH * view.fontInfo().pixelSize()
    height = max(area.height() / inch, 2) + (0.3 if figure.title else 0)
    return SizedFigure(figure, (area.width() / inch, height), verdict)


def learn_material(window: MainWindow, material: Material) -> Material:
    """With the image, step, map and left graph of the Learn view."""
    view, selection = window.views["Learn"], window.state.selection
    assert isinstance(view, LearnView)
    image = selection.image if isinstance(selection.image, str) else None
    return replace(material, display=view.options.display, image=image, step=selection.step)


def match_material(window: MainWindow, material: Material) -> Material:
    """With the probe, reference, node and jet of the Match view."""
    view, selection = window.views["Match"], window.state.selection
    assert isinstance(view, MatchView)
    return replace(
        material, display=Display(on_photo=view.on_photos.isChecked()), image=selection.image,
        node=selection.node, pixel=view.pixel, reference=view.reference,
        altered=selection.altered,
    )  # fmt: skip


def view_material(window: MainWindow, material: Material) -> tuple[Material, str]:
    """The material as the view in front shows it, and its `--what`, which Photos has none of."""
    selection = window.state.selection
    match view := window.views[selection.view]:
        case LearnView():
            return learn_material(window, material), "learn"
        case MatchView():
            return match_material(window, material), view.mode
        case DiagnoseView():
            return material, view.page.kind
        case ClassroomView() if isinstance(view.asked, Path):
            return replace(material, image=view.asked), "identify"
        case EvaluateView() if view.page is view.sweeps and material.study.sweeps:
            return material, "sweep"
        case EvaluateView():
            what = _EVALUATE_PAGES.get(view.plot_name, "table")
            by = view.groups.columns.currentData() if what == "breakdown" else None
            return replace(material, test=view.role == "test", by=by), what
    return material, "overview" if view.name == "Overview" else ""


def _zoomed(panel: Panel, canvases: list[PanelView]) -> Panel:
    """A canvas may have added a ring or a cursor to the panel, but keeps its lowest layer."""
    for canvas in canvases:
        shown, spans = canvas.panel, canvas.zoomed_spans
        same = shown and shown.layers and panel.layers and shown.layers[0] is panel.layers[0]
        if not (same and spans):
            continue
        x, y = ((span.start, span.end) for span in spans)
        if isinstance(panel, Plot):
            return replace(panel, x=replace(panel.x, limits=x), y=replace(panel.y, limits=y))
        return replace(panel, window=(x[0], y[1], x[1], y[0]))
    return panel
