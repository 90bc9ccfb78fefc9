"""What does this graph rest on? One person's regions, swapped both ways round."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTreeWidgetItem

from egm_studio.drawing.scene import Figure, Layer, Region, circles
from egm_studio.engine.samples import FACE_HEIGHT, FACE_MIDDLE, FACE_WIDTH
from egm_studio.engine.scoring.likeness import Likeness
from egm_studio.figures import reliance as figures
from egm_studio.figures.reliance import Portrait
from egm_studio.gui.canvas.panel_view import Drag, PanelView
from egm_studio.gui.shell.menus import tool_button
from egm_studio.gui.views.diagnose.page import QuestionPage
from egm_studio.gui.views.diagnose.widgets import AlteredPhotos, FindingsTable, KeyedPanel
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets import theme
from egm_studio.gui.widgets.layouts import hbox, vbox
from egm_studio.gui.widgets.plain_text import Notes, plain_label
from egm_studio.gui.widgets.thumbnails import Index
from egm_studio.study.choices.shapes import Stroke
from egm_studio.study.diagnosis.findings import Cell, Row, Trial
from egm_studio.study.diagnosis.swaps import SWAPPED, region_pixels
from egm_studio.study.study import Study

_BRUSH = 6  # Its radius, and its step by keyboard, in pixels of the 92x112 face.
_PAINTED = len(SWAPPED)  # The table's last row.
_FAILS = " ✗"
_COLUMNS = {
    "Region": "What is swapped with a stranger's.",
    "Run": "How many of the person's photos are still accepted after the swap.",
    "Rectangle": "How many of the same photos the rectangle accepts.",
    "Reliance": "The share of the margin over the impostors that the swap takes away.",
}
_HOW_TO = "Click a region or drag to paint your own. By keyboard, arrows aim and Space paints."
_MAP = "Brighter where a stranger's patch takes more of the margin over the impostors."


class ReliancePage(QuestionPage):
    """`trial` is that of the table's chosen region. Painted `strokes` serve for everyone."""

    question, kind = "What does it rest on?", "reliance"

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.trial: Trial | None = None
        self.strokes: tuple[Stroke, ...] = ()
        self.asked: tuple[str, int] | None = None  # A person, and the row chosen for them.
        self._portrait: Portrait | None = None
        self._row: Row | None = None
        self._reliance: np.ndarray | None = None
        self._likeness, self._scale, self._brush = Likeness(), 1, np.array(FACE_MIDDLE, float)
        self.nodes, self.map = KeyedPanel("The face, to paint on"), PanelView(zoomable=False)
        self.map.link_to(self.nodes)
        for face in (self.nodes, self.map):
            face.clicked.connect(self._choose_at)
            face.claim_drag = self._paint_from
        self.nodes.setToolTip(_HOW_TO)
        self.map.setToolTip(_MAP)
        self.nodes.stepped.connect(self._aim)
        self.nodes.entered.connect(lambda: self._paint([self._scale * self._brush]))
        self.nodes.focus_changed.connect(self._draw_nodes)
        self.regions = FindingsTable("Regions", _COLUMNS, _PAINTED + 1)
        self.regions.setItemDelegate(_Failures(self))
        self.regions.currentItemChanged.connect(self._try_chosen)
        self.scores = PanelView(zoomable=False)
        self.scores.clicked.connect(self._open_at)
        self.own = AlteredPhotos(self.state, "The person's altered photos", 2, 4)
        self.strangers = AlteredPhotos(self.state, "Strangers' altered photos", 2, 4)
        self._headings = [plain_label(role="heading", wrap=True) for _ in range(2)]
        self.notes = Notes()
        self.clear = view.add_action("View/Diagnose", "Clear painting", self._clear, icon="eraser")
        self.clear.setEnabled(False)
        for part in ("nodes", "regions", "own", "strangers"):
            getattr(self, part).setObjectName(f"diagnose.{part}")
        self._lay_out()
        self.state.began.connect(partial(setattr, self, "asked", None))

    def refresh(self, study: Study) -> None:
        person = self.state.selection.person
        assert person
        self.show_waiting(f"Altering the photos of {person}…")
        asked = self._region(self.asked[1]) if self.asked and self.asked[0] == person else ()
        self.run(partial(_findings, study, person, asked), self._show)

    def show_person(self) -> None:
        for part in ("", "trial", "map"):
            self.state.runner.cancel(f"{self.view.name}/{self.kind}/{part}")
        self.show_outdated()
        self.study = None  # The view refreshes this page when it is next in sight.

    def show_outdated(self) -> None:
        super().show_outdated()
        self.trial = self._portrait = self._reliance = None

    def figure(self) -> Figure | None:
        if not (self._portrait and self.trial and self._reliance is not None):
            return None
        return figures.reliance_figure(self._portrait, self._reliance, self.trial, self._likeness)

    def _lay_out(self) -> None:
        faces = vbox(self.nodes, self.map, spacing=0)
        middle = vbox(
            plain_label("Photos accepted after a swap", "heading", wrap=True),
            self.regions,
            tool_button(self.clear, with_text=True),
            (self.scores, 1),
            plain_label("Click a photo to see its match.", "muted", wrap=True),
            margins=(0, 0, 0, 6),
        )
        photos = vbox(self._headings[0], (self.own, 1), self._headings[1], (self.strangers, 1))
        columns = hbox((faces, 21), (middle, 39), (photos, 41), spacing=10)
        self.column.addWidget(self.notes)
        self.column.addLayout(columns, 1)

    def _show(self, found: tuple[Portrait, Row, Trial]) -> None:
        assert self.study
        study, (self._portrait, row, trial) = self.study, found
        self._row = row
        self.clear.setEnabled(bool(self.strokes))
        self._likeness, self._scale = Likeness.under(study.settings), study.settings.face_scale
        self.notes.show_notes([figures.cautions(row)])
        self.regions.setColumnHidden(2, row.unaltered.rectangle is None)
        with QSignalBlocker(self.regions):
            self.regions.clear()
            self.regions.addTopLevelItems([QTreeWidgetItem() for _ in range(_PAINTED + 1)])
            for number, cell in enumerate([*row.regions.values(), None]):
                self._show_cell(number, cell)
            region = trial.cell.stress.region
            self.regions.choose(list(SWAPPED).index(region) if region in SWAPPED else _PAINTED)
        self.regions.updateGeometry()
        self._show_trial(trial)
        self.map.show_panel(self._portrait.map_panel(np.zeros(self._portrait.face.pixels.shape)))
        self.map.set_outdated()
        self.run(lambda: study.diagnose().reliance_map(row.person), self._show_map, part="map")

    def _show_cell(self, row: int, cell: Cell | None) -> None:
        item = self.regions.topLevelItem(row)
        assert item
        texts = ["Painted" if self.strokes else "Paint…", "", "", ""]
        if cell:
            title = cell.stress.name.split()[0].capitalize()
            texts = [title, str(cell.accepted), str(cell.rectangle), f"{cell.reliance:.0%}"]
        item.setToolTip(0, cell.stress.title.capitalize() if cell else _HOW_TO)
        for column, text in enumerate(texts):
            item.setText(column, text)
        for column, tally in ((1, cell and cell.accepted), (2, cell and cell.rectangle)):
            if tally and tally.fails:
                item.setText(column, f"{tally}{_FAILS}")

    def _show_map(self, reliance: np.ndarray) -> None:
        assert self._portrait
        self._reliance = reliance
        self.map.show_panel(self._portrait.map_panel(reliance))

    def _show_trial(self, trial: Trial) -> None:
        assert self._row
        self.trial = trial
        self.show_answer(figures.answer(self._row, trial))
        if not isinstance(trial.cell.stress.region, str):
            self._show_cell(_PAINTED, trial.cell)
        self._headings[0].setText(figures.own_heading(trial))
        self._headings[1].setText(figures.strangers_heading(trial))
        self.own.show_photos(trial.own, trial, self._likeness)
        self.strangers.show_photos(trial.strangers, trial, self._likeness)
        self.scores.show_panel(figures.scores_plot(trial, self._likeness))
        self._draw_nodes()

    def _draw_nodes(self, painting: tuple[Stroke, ...] = ()) -> None:
        if not (self._portrait and self.trial and self.trial.cell.stress.region):
            return
        pixels = region_pixels(painting or self.trial.cell.stress.region, self._scale)
        layers: list[Layer] = [Region(pixels, "selected")]
        if self.nodes.hasFocus():
            layers.append(circles(self._scale * self._brush, self._scale * _BRUSH, "selected"))
        self.nodes.show_panel(self._portrait.nodes_panel(*layers))

    def _region(self, row: int) -> str | tuple[Stroke, ...]:
        return self.strokes if row == _PAINTED else list(SWAPPED)[row]

    def _try_chosen(self) -> None:
        study, portrait, row = self.study, self._portrait, self.regions.chosen
        if study and portrait and (region := self._region(row)):
            self.asked = portrait.person, row
            work = lambda: study.diagnose().trial(portrait.person, region)  # noqa: E731
            self.run(work, self._show_trial, part="trial", on_error=self.state.notify)

    def _choose_at(self, x: float, y: float) -> None:
        column, row = np.clip(np.array([x, y]) / self._scale, 0, (FACE_WIDTH - 1, FACE_HEIGHT - 1))
        inside = [region_pixels(name)[int(row), int(column)] for name in SWAPPED]
        self.regions.choose(inside.index(True))

    def _open_at(self, x: float, y: float) -> None:
        if self.trial:
            number = self.scores.nearest(figures.score_points(self.trial, self._likeness), x, y)
            if number is not None:
                beyond = number - len(self.trial.own)
                self.own.open(number) if beyond < 0 else self.strangers.open(beyond)

    def _aim(self, right: int, down: int) -> None:
        moved = self._brush + _BRUSH * np.array([right, down])
        self._brush = np.clip(moved, 0, (FACE_WIDTH - 1, FACE_HEIGHT - 1))
        self._draw_nodes()

    def _paint_from(self, x: float, y: float) -> Drag:
        points = [np.array([x, y])]

        def extend(x: float, y: float) -> None:
            points.append(np.array([x, y]))
            self._draw_nodes(self._with_stroke(points))

        return Drag(extend, lambda x, y: self._paint([*points, np.array([x, y])]))

    def _with_stroke(self, points: list[np.ndarray]) -> tuple[Stroke, ...]:
        on_face = np.clip(np.array(points) / self._scale, 0, (FACE_WIDTH, FACE_HEIGHT))
        return (*self.strokes, Stroke(points=tuple(map(tuple, on_face.tolist())), radius=_BRUSH))

    def _paint(self, points: list[np.ndarray]) -> None:
        self.strokes = self._with_stroke(points)
        self.clear.setEnabled(True)
        with QSignalBlocker(self.regions):
            self.regions.choose(_PAINTED)
        self._try_chosen()

    def _clear(self) -> None:
        self.strokes = ()
        self.clear.setEnabled(False)
        if self.trial:
            self._show_cell(_PAINTED, None)
            if self.regions.chosen == _PAINTED:
                self.regions.choose(0)
        elif self.study:  # The trial that is on its way may be the painting's.
            self.refresh(self.study)


class _Failures(QStyledItemDelegate):
    """Colours a failing count as it is painted, so that it follows a change of scheme."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if option.text.endswith(_FAILS):
            for role in (QPalette.ColorRole.Text, QPalette.ColorRole.HighlightedText):
                option.palette.setColor(role, theme.colour("wrong"))


def _findings(
    study: Study, person: str, region: str | tuple[Stroke, ...]
) -> tuple[Portrait, Row, Trial]:
    diagnosis = study.diagnose()
    row = diagnosis.person(person)
    return (
        Portrait.of(study, person),
        row,
        diagnosis.trial(person, region or figures.main_region(row)),
    )
