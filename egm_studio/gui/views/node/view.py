"""The node inspector: why the selected site has the power that it has."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, QModelIndex, QSize, Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QSizePolicy, QStackedLayout, QWidget

from egm_studio.analysis.node_evidence import NodeEvidence
from egm_studio.drawing.scene import Figure
from egm_studio.faces.face import Face
from egm_studio.figures import node as figures
from egm_studio.figures.node import NodeScenes
from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.shell.menus import Menus, icon_button
from egm_studio.gui.shell.state import Selection, State
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.layouts import FLUSH, scrolling, vbox
from egm_studio.gui.widgets.plain_text import Notes, message_label, plain_label
from egm_studio.gui.widgets.thumbnails import FaceList, Thumbnail
from egm_studio.study.study import Study

_EMS_HIGH, _COLUMNS = 20, 3

if TYPE_CHECKING:
    from egm_studio.gui.shell.window import MainWindow

_HOW_TO = (
    "Click a node in Learn or Match, or press N there, to see why it has its discriminant power."
)


class NodeView(View):
    name = "Node"
    follows = ("person", "node")

    def __init__(self, state: State, menus: Menus) -> None:
        super().__init__(state, menus)
        self._findings: NodeScenes | None = None
        self.message = message_label(_HOW_TO, margin=16)
        self.title, self.power = plain_label(role="title", wrap=True), plain_label(wrap=True)
        self.history = plain_label(role="muted", wrap=True)
        self.notes = Notes()
        self.plots = [PanelView(zoomable=False) for _ in range(5)]
        self.rank, self.jets, self.costs, self.held_out_costs, self.projection = self.plots
        self.own, self.impostors = self._strips = FaceList(ems=4.1), FaceList(ems=4.1)
        self._board = PlotBoard(self.plots)
        self.enlarge = icon_button("arrow-expand", "Show all the plots, large", "Enlarge the plots")
        self.enlarge.setObjectName("node.enlarge")
        self.enlarge.clicked.connect(self._board.enlarge)
        self._page = QWidget()
        self._page.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        vbox(
            *(self.title, self.notes, self.power, self.history, self.enlarge),
            plain_label("Own patches, with their costs", "heading", wrap=True),
            self.own,
            plain_label("Nearest impostors' patches", "heading", wrap=True),
            *(self.impostors, self._board, None),
            on=self._page, margins=(8, 6, 2, 6), spacing=4,
        )  # fmt: skip
        self.scroller = scrolling(self._page)
        self.scroller.setObjectName("node.page")
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self.message)
        self._stack.addWidget(self.scroller)
        self.rank.clicked.connect(self._choose_step)
        self.projection.clicked.connect(self._choose_point)
        for strip in self._strips:
            strip.setSelectionMode(FaceList.SelectionMode.NoSelection)
            strip.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            strip.clicked.connect(partial(self._choose_patch, strip))

    @property
    def evidence(self) -> NodeEvidence | None:
        """What is shown, unless it is outdated."""
        return self._findings.evidence if self._findings else None

    def refresh(self, study: Study) -> None:
        person, site = self.state.selection.person, self.state.selection.node
        if person is None or site is None:
            self.show_problem(_HOW_TO)
        else:
            self.run(partial(NodeScenes.of, study, person, site), self._show)

    def show_selection(self, before: Selection) -> None:
        if before.step != self.state.selection.step:
            self._show_step()
        if before.image != self.state.selection.image:
            self._show_image()

    def show_outdated(self) -> None:
        self._findings = None
        self._page.setEnabled(False)
        for view in self.plots:
            view.set_outdated()

    def show_problem(self, message: str) -> None:
        self.message.setText(message)
        self._board.large.reject()
        self._stack.setCurrentWidget(self.message)

    def figure(self) -> Figure | None:
        panels = [view.panel for view in self.plots if view.panel and not view.isHidden()]
        return Figure(panels, 3, self.title.text()) if self._findings else None

    def sizeHint(self) -> QSize:
        """The plots take the width that there is, and must not widen the dock."""
        return self.minimumSizeHint()

    def _show(self, findings: NodeScenes) -> None:
        self._findings, evidence = findings, findings.evidence
        self.title.setText(figures.title_text(evidence, findings.study.settings))
        self._board.large.setWindowTitle(self.title.text())
        self.notes.show_notes(evidence.learned.notes)
        self.power.setText(figures.power_text(evidence))
        self.history.setText(figures.history_text(evidence))
        for strip, patches in zip(self._strips, findings.patches, strict=True):
            strip.show_thumbnails([_thumbnail(findings.study, *patch) for patch in patches])
        self.rank.setVisible(len(evidence.learned.steps) > 1)
        self.jets.show_panel(findings.jets)
        self.held_out_costs.setVisible(len(findings.costs) > 1)
        for view, plot in zip((self.costs, self.held_out_costs), findings.costs, strict=False):
            view.show_panel(plot)
        self._show_step()
        self._show_image()
        self._page.setEnabled(True)
        self._stack.setCurrentWidget(self.scroller)

    def _show_step(self) -> None:
        if shown := self._findings:
            step = self.state.selection.step
            self.rank.show_panel(figures.at_step(shown.rank, shown.evidence, step))

    def _show_image(self) -> None:
        if self._findings and (scene := self._findings.projection):
            self.projection.show_panel(scene.marking(self.state.selection.image))
        elif self._findings:
            self.projection.show_message("The jets here vary in fewer than two directions.")

    def _choose_step(self, x: float, y: float) -> None:
        if self.evidence:
            self.state.select(step=int(np.abs(figures.step_places(self.evidence) - x).argmin()))

    def _choose_point(self, x: float, y: float) -> None:
        scene = self._findings.projection if self._findings else None
        if scene and (point := self.projection.nearest(scene.points, x, y)) is not None:
            self.state.select(image=scene.paths[point])

    def _choose_patch(self, strip: FaceList, index: QModelIndex) -> None:
        self.state.select(image=strip.thumbnails[index.row()].face.photo.path)


def _thumbnail(study: Study, patch: Face, caption: str) -> Thumbnail:
    whole = Thumbnail.of(study, patch.photo.path)
    return Thumbnail(patch, caption, whole.colour, whole.synthetic)


def add_node_panel(window: MainWindow) -> NodeView:
    """Add the inspector beside the method. It comes to the front when a node is selected."""
    state, view = window.state, NodeView(window.state, window.menus)
    window.side.addTab(view, view.name)

    def come_forward(before: Selection) -> None:
        if state.selection.node not in (None, before.node):
            window.side.setCurrentWidget(view)

    state.selected.connect(come_forward)
    return view


class PlotBoard(QWidget):
    """The plots, in a column or all at once in a `large` window, which is not modal."""

    def __init__(self, plots: Sequence[QWidget]) -> None:
        super().__init__()
        self._plots, self.large = plots, QDialog(self)
        self._column, self._grid = vbox(on=self, margins=FLUSH), QGridLayout(self.large)
        self.large.finished.connect(self._shrink)
        self._shrink()

    def enlarge(self) -> None:
        for number, plot in enumerate(self._plots):
            is_last = plot is self._plots[-1]  # The projection, whose points need the most room.
            place = (0, _COLUMNS - 1, 2, 1) if is_last else (*divmod(number, _COLUMNS - 1), 1, 1)
            plot.setMinimumHeight(0)
            self._grid.addWidget(plot, *place)
        self.large.resize(self.window().size() * 0.85)
        self.large.show()
        self.large.raise_()
        self.large.setFocus()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange and not self.large.isVisible():
            self._shrink()

    def _shrink(self) -> None:
        for plot in self._plots:
            plot.setMinimumHeight(_EMS_HIGH * self.fontInfo().pixelSize())
            self._column.addWidget(plot)
