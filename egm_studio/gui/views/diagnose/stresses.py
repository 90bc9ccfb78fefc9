"""What breaks it? People by stresses, and the photos behind the chosen cell."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QScrollBar

from egm_studio.drawing.scene import Figure, Line
from egm_studio.engine.scoring.likeness import Likeness
from egm_studio.figures.diagnosis import (
    COLUMNS,
    RECTANGLE_AT,
    cells_of,
    matrix_plot,
    matrix_summary,
    most_fragile_first,
)
from egm_studio.gui.views.diagnose.page import QuestionPage
from egm_studio.gui.views.diagnose.widgets import AlteredPhotos, KeyedPanel
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.layouts import hbox
from egm_studio.gui.widgets.plain_text import plain_label
from egm_studio.study.diagnosis.findings import Row, Trial
from egm_studio.study.study import Study

_ROW_EMS, _GUIDES_EMS = 1.35, 11.5  # The guides are the title, the axis and the row for everyone.
_REDRAW_MS = 250
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) / 2


class StressesPage(QuestionPage):
    """`rows` has the most fragile first. The chosen cell is the selected person's, in `stress`."""

    question, kind = "What breaks it?", "stresses"

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.rows: list[Row] = []
        self.stress = ""
        self.trial: Trial | None = None
        self.matrix, self.scroll_bar = KeyedPanel("People by stresses"), QScrollBar()
        self.matrix.cell_clicked.connect(self._click)
        self.matrix.stepped.connect(self._step)
        self.matrix.entered.connect(self._go_to_photos)
        self.scroll_bar.valueChanged.connect(self._draw)
        self.sentence = plain_label(wrap=True)
        self.photos = AlteredPhotos(self.state, "The chosen cell's photos", 1, 8)
        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._redraw.timeout.connect(self._show_so_far)
        self.column.addLayout(hbox(self.matrix, self.scroll_bar, spacing=0), 7)
        self.column.addWidget(self.sentence)
        self.column.addWidget(self.photos, 2)

    def refresh(self, study: Study) -> None:
        self.show_waiting("Altering everyone's photos…")
        self.run(partial(_rows, study), self._finish, self._receive)

    def show_person(self) -> None:
        if self.rows and self.stress:
            self._choose(self.stress)

    def show_outdated(self) -> None:
        super().show_outdated()
        self._redraw.stop()
        self.rows, self.trial = [], None

    def figure(self) -> Figure | None:
        return Figure([matrix_plot(self.rows, self._in_sight)]) if self.rows else None

    def resizeEvent(self, event: QEvent) -> None:
        QTimer.singleShot(0, self, self._draw)  # By then the matrix has its size.

    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self.scroll_bar, event)
        event.accept()

    @property
    def _room(self) -> int:
        """How many people's rows fit."""
        return max(
            2, int((self.matrix.height() / self.fontInfo().pixelSize() - _GUIDES_EMS) / _ROW_EMS)
        )

    @property
    def _in_sight(self) -> range:
        first = self.scroll_bar.value()
        return range(len(self.rows))[first : first + self._room]

    @property
    def _chosen(self) -> int | None:
        person = self.state.selection.person
        return next((n for n, row in enumerate(self.rows) if row.person == person), None)

    def _receive(self, row: Row) -> None:
        self.rows.append(row)
        if not self._redraw.isActive():
            self._redraw.start()

    def _show_so_far(self) -> None:
        self.show_answer(f"Altering everyone's photos: {len(self.rows):,} people so far…")
        self.sentence.clear()
        self.photos.show_thumbnails([])
        self._draw()

    def _finish(self, _: None) -> None:
        self._redraw.stop()
        self.rows = most_fragile_first(self.rows)
        self.show_answer("\n".join(matrix_summary(self.rows)))
        self.column.activate()
        row = self.rows[self._chosen or 0]
        self._choose(self.stress or (row.weakest or row.unaltered).stress.name)

    def _click(self, row: int, column: int) -> None:
        if self.rows and self.study and column % RECTANGLE_AT < len(COLUMNS):
            person = self.rows[self._in_sight[row - 1]].person if row else None
            self._choose(COLUMNS[column % RECTANGLE_AT], person)

    def _step(self, right: int, down: int) -> None:
        if self.rows and self.stress:
            row = np.clip(0 if self._chosen is None else self._chosen + down, 0, len(self.rows) - 1)
            column = np.clip(COLUMNS.index(self.stress) + right, 0, len(COLUMNS) - 1)
            self._choose(COLUMNS[column], self.rows[row].person)

    def _choose(self, stress: str, person: str | None = None) -> None:
        self.stress, self.trial = stress, None
        if person and person != self.state.selection.person:
            self.state.select(person=person)  # That leads back here.
            return
        study, chosen = self.study, self._chosen
        self.photos.show_thumbnails([])
        self._draw()
        if study and chosen is not None:
            first = self.scroll_bar.value()
            self.scroll_bar.setValue(min(max(first, chosen - self._room + 1), chosen))
            row = self.rows[chosen]
            cell = cells_of(row)[COLUMNS.index(stress)]
            beside = [f"The rectangle accepts {cell.rectangle}."] if cell.rectangle else []
            self.sentence.setText(" ".join([cell.sentence, *beside, *row.notes]))
            self.run(lambda: study.diagnose().trial(row.person, stress), self._show, part="trial")
        else:
            self.sentence.setText("Click a cell to see its photos.")
        self.matrix.setAccessibleDescription(self.sentence.text())

    def _show(self, trial: Trial) -> None:
        assert self.study
        if trial.cell.person == self.state.selection.person:
            self.trial = trial
            self.photos.show_photos(trial.own, trial, Likeness.under(self.study.settings))

    def _go_to_photos(self) -> None:
        self.photos.setFocus()
        self.photos.setCurrentIndex(self.photos.model().index(0, 0))

    def _draw(self) -> None:
        if not self.rows:
            return
        self.scroll_bar.setPageStep(self._room)
        self.scroll_bar.setMaximum(max(len(self.rows) - self._room, 0))
        self.scroll_bar.setEnabled(len(self.rows) > self._room)
        plot, chosen, shown = matrix_plot(self.rows, self._in_sight), self._chosen, self._in_sight
        frames = []
        if self.stress and chosen is not None and chosen in shown:
            for first in (0, RECTANGLE_AT):
                corners = np.add(
                    _SQUARE, (first + COLUMNS.index(self.stress), 1 + shown.index(chosen))
                )
                frames.append(Line(corners[:, 0], corners[:, 1], "accent", width=1.3))
        self.matrix.show_panel(plot.under(*frames))


def _rows(study: Study) -> Iterator[Row]:
    yield from study.diagnose().people()
