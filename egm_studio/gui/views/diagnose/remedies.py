"""What cures it? Remedies as they are measured, and adopting one as a run."""

from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import (
    QPushButton,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidgetItem,
)

from egm_studio.drawing.scene import Figure
from egm_studio.engine.presets import TITLES
from egm_studio.figures.diagnosis import (
    FEWER_ROUNDS,
    change_colour,
    costs_plot,
    points_text,
    remedies_plot,
    remedies_summary,
)
from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.views.diagnose.page import QuestionPage
from egm_studio.gui.views.diagnose.widgets import FindingsTable
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets import theme
from egm_studio.gui.widgets.editors import chooser
from egm_studio.gui.widgets.layouts import hbox
from egm_studio.gui.widgets.plain_text import plain_label, tooltip_text
from egm_studio.gui.widgets.thumbnails import Index
from egm_studio.study.choices.plan import assignments
from egm_studio.study.diagnosis.remedies import Remedy, ranked
from egm_studio.study.study import Study

_COLUMNS = {
    "Remedy": "A change to this run.",
    "EER": "Cross-validated on the training and evaluation photos.",
    "Change": "In points of EER against this run, on the same claims, with its 95% interval.",
    "": "",
    "EER under stress": "The EER when the clients' photos are altered by every stress.",
}
_BARS = list(_COLUMNS).index("")
_ORDERS = {"error": "Lowest error first", "stresses": "Best under stress first"}
_INTRODUCTION = (
    "Masks on the regions found, a spread graph, early stopping, virtual samples, lighting "
    "normalisation and more are each measured on the training and evaluation photos. "
    "No test photo is used."
)


class RemediesPage(QuestionPage):
    """`remedies` are in the table's order. They are tried when the user asks, and then kept."""

    question, kind = "What cures it?", "remedies"

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.remedies: list[Remedy] = []
        self._picked: Remedy | None = None
        self._is_wanted = False
        self.start, self.adopt = QPushButton("Try remedies"), QPushButton("Adopt as a run")
        self.test = QPushButton("Test this run")
        self.test.setToolTip("Show this run's errors on the test set. Choose first, and test last.")
        self.order = chooser(_ORDERS, lambda _: self._list(), "Order of the remedies")
        self.order.setSizeAdjustPolicy(self.order.SizeAdjustPolicy.AdjustToContents)
        self.table = FindingsTable("Remedies", _COLUMNS)
        self.table.setItemDelegateForColumn(_BARS, _Bars(self))
        self.table.currentItemChanged.connect(self._pick)
        self.table.itemDoubleClicked.connect(self._adopt)
        self.detail, self.costs = plain_label(wrap=True), PanelView(zoomable=False)
        self.rounds = plain_label(FEWER_ROUNDS, "muted", wrap=True)
        self.start.setProperty("role", "primary")
        self.start.clicked.connect(self.try_remedies)
        self.adopt.clicked.connect(self._adopt)
        self.test.clicked.connect(self._test)
        for button in (self.start, self.adopt, self.test):
            button.setAutoDefault(True)  # So that Enter presses the one in focus.
        self.column.addWidget(self.rounds)
        self.column.addLayout(hbox(self.start, self.adopt, self.test, None, self.order))
        self.column.addWidget(self.table, 7)
        self.column.addWidget(self.detail)
        self.column.addWidget(self.costs, 6)

    def refresh(self, study: Study) -> None:
        self._begin(f"Could the run “{study.run.title}” do better?")
        self.test.setEnabled(not study.missing_for_rates("test"))
        if self._is_wanted:
            self.try_remedies()
        else:
            self.run(
                lambda: study.diagnose().tried_remedies(), self._recall, on_error=lambda _: None
            )

    def try_remedies(self) -> None:
        """At once, or as soon as the study is ready."""
        self._is_wanted = self.study is None
        if self.study:
            self._begin("Trying remedies…")
            if self.start.hasFocus():
                self.setFocus()  # Or a second Enter would press "Test this run".
            self.start.setEnabled(False)
            self.run(partial(_remedies, self.study), self._finish, self._receive)

    def show_cancelled(self) -> None:
        """Each remedy that has arrived is a finished measurement, so they stay."""
        self.start.setEnabled(True)
        self.headline.setText(f"Stopped after {len(self.remedies)} of the remedies.")

    def figure(self) -> Figure | None:
        return Figure([remedies_plot(self.remedies)]) if self.remedies else None

    def _begin(self, headline: str) -> None:
        self.remedies, self._picked = [], None
        self.show_answer(headline)
        self.start.setEnabled(True)
        self._list()

    def _recall(self, tried: list[Remedy]) -> None:
        if tried:
            self.remedies = tried
            self._list()
            self._finish(None)

    def _receive(self, remedy: Remedy) -> None:
        self.remedies.append(remedy)
        self.headline.setText(f"Trying remedies: {len(self.remedies)} so far…")
        self._list()

    def _finish(self, _: None) -> None:
        self.start.setEnabled(True)
        self.headline.setText(remedies_summary(self.remedies))

    def _list(self) -> None:
        order: Literal["error", "stresses"] = self.order.currentData()
        self.remedies = ranked(self.remedies, order)
        with QSignalBlocker(self.table):
            self.table.clear()
            self.table.addTopLevelItems([_item(remedy) for remedy in self.remedies])
            self.table.choose(self.remedies.index(self._picked) if self._picked else 0)
        for part in (self.rounds, self.table, self.order, self.detail):
            part.setVisible(bool(self.remedies))
        self.adopt.setEnabled(bool(self.remedies))
        self._show_chosen()

    def _pick(self) -> None:
        self._picked = self.remedies[self.table.chosen]
        self._show_chosen()

    def _show_chosen(self) -> None:
        if self.remedies:
            remedy = self.remedies[self.table.chosen]
            self.detail.setText(f"{_name(remedy)}. {remedy.elsewhere}")
            self.costs.show_panel(costs_plot(remedy))
        else:
            self.costs.show_message(_INTRODUCTION)

    def _adopt(self) -> None:
        if self.study and self.remedies:
            remedy, before = self.remedies[self.table.chosen], self.study.current
            self.state.derive(f"Adopt {remedy.name}", partial(_adopted, remedy=remedy))
            if (study := self.state.study) and study.current != before:
                self.state.notify(
                    f"{study.run.title} is now the current run. It is not tested yet."
                )

    def _test(self) -> None:
        self.state.mark_tested()
        self.state.select(view="Evaluate")


class _Bars(QStyledItemDelegate):
    """Each change within its interval, on one scale about the line of no change."""

    def __init__(self, page: RemediesPage) -> None:
        super().__init__(page)
        self._page = page

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(7 * option.fontMetrics.height(), option.fontMetrics.height())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        changes, cell = [one.change for one in self._page.remedies], option.rect.toRectF()
        change, unit, y = changes[index.row()], cell.height() / 8, cell.center().y()
        ends = min(np.nanmin(changes), -1e-3), max(np.nanmax(changes), 1e-3)
        room = cell.left() + 2 * unit, cell.right() - 2 * unit
        zero, middle, low, high = np.interp([0, *change], ends, room).tolist()
        colour = theme.colour(change_colour(change))
        painter.save()
        painter.setPen(theme.colour("disabled"))
        painter.drawLine(QLineF(zero, cell.top(), zero, cell.bottom()))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour, unit))
        painter.setBrush(colour)
        if change.is_known:
            painter.drawLine(QLineF(low, y, high, y))
        painter.drawEllipse(QPointF(middle, y), unit, unit)
        painter.restore()


def _name(remedy: Remedy) -> str:
    return remedy.name[0].upper() + remedy.name[1:]


def _item(remedy: Remedy) -> QTreeWidgetItem:
    eer, stressed = f"{remedy.eer.estimate:.1%}", f"{remedy.stressed_eer:.1%}"
    item = QTreeWidgetItem([_name(remedy), eer, points_text(remedy.change), "", stressed])
    changes = [*assignments(dict(remedy.set)), *(f"{mask} masked" for mask in remedy.masks)]
    item.setToolTip(0, tooltip_text(f"{_name(remedy)}\n{', '.join(changes)}"))
    item.setToolTip(1, str(remedy.eer))
    item.setToolTip(_BARS + 1, f"{remedy.stressed_before:.1%} without the remedy")
    for column in (1, _BARS + 1):
        item.setTextAlignment(column, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    return item


def _adopted(study: Study, remedy: Remedy) -> Study:
    """With the cured run, whose preset is named in words, as everywhere in the window."""
    cured, preset = study.with_remedy(remedy), study.method.preset
    if study.run.name or cured.current == study.current:
        return cured
    return cured.changing(
        cured.run, name=cured.run.name.replace(preset, TITLES.get(preset, preset), 1)
    )


def _remedies(study: Study) -> Iterator[Remedy]:
    yield from study.diagnose().remedies()
