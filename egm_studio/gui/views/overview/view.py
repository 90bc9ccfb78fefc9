"""The Overview: every client's graph, the most overfitted first, and where nodes land."""

from collections.abc import Generator
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QStackedLayout, QVBoxLayout, QWidget

from egm_studio.analysis.overview import (
    REGIONS,
    Card,
    Landing,
    OwnErrors,
    cards_of,
    fits_graphs,
    own_error_rates,
    region_of,
)
from egm_studio.drawing.scene import Figure
from egm_studio.errors import InputError
from egm_studio.figures.overview import density_panel, overview_figure, regions_panel
from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.shell.menus import Menus
from egm_studio.gui.shell.state import Selection, State
from egm_studio.gui.views.overview.card_list import CardList
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.editors import chooser, offer, show_value
from egm_studio.gui.widgets.plain_text import plain_label, tooltip_text
from egm_studio.study.study import Study

_ORDERS = {
    "gain": "Held-out gain, worst first",
    "error": "Error rate, worst first",
    "energy": "Training Eg, highest first",
    "name": "Name",
    **{region: f"Nodes on {region}" for region in REGIONS},
}
_HELD_OUT_ORDERS = ("gain", "error")
_COLOURS = "Nodes run from purple to yellow as their power p rises."
_HELD_OUT = (
    "Orange triangles do not hold up on held-out images. Below a gain of 1, learning did harm."
)
_TERMS = (
    "Held-out gain: the learned graph's mean power Eg over the rectangle's, both on the evaluation "
    "set. A node does not hold up if its power there is below the rectangle's mean.\n"
    "Error: the mean of FAR and FRR over the evaluation set's claims to be this person.\n"
    "Each person has a colour scale of their own."
)
_SUMMARY_EMS, _BARS_EMS = 22, 14
_FIRST_SUMMARY = 32  # People. Another follows whenever their number has doubled.


class OverviewView(View):
    name = "Overview"

    def __init__(self, state: State, menus: Menus) -> None:
        super().__init__(state, menus)
        self._wanted = "gain"
        self._landing: Landing | None = None
        self.cards = CardList()
        self.cards.picked.connect(lambda person: state.select(person=person))
        self.cards.opened.connect(lambda person: state.select(view="Learn", person=person))
        self.order = chooser(_ORDERS, self.sort_by)
        self.order.setSizeAdjustPolicy(self.order.SizeAdjustPolicy.AdjustToContents)
        self.order.setAccessibleName("Sort by")
        self.count = plain_label(role="muted", wrap=True)
        self.count.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.note = plain_label(role="muted", wrap=True)
        self.note.setToolTip(tooltip_text(_TERMS))
        self.message = plain_label("Reading the photos…", "muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.density, self.regions = PanelView(zoomable=False), PanelView(zoomable=False)
        self.density.clicked.connect(self._sort_by_place)
        self.regions.clicked.connect(self._sort_by_bar)
        for summary in (self.density, self.regions):
            summary.setToolTip("Click a region to see who has the most nodes there")
            summary.setCursor(Qt.CursorShape.PointingHandCursor)
        self._actions = {
            order: self.add_action("View/Sort the Overview by", text, partial(self.sort_by, order))
            for order, text in _ORDERS.items()
        }
        self._lay_out()

    def refresh(self, study: Study) -> None:
        missing = study.missing_for_rates("eval")
        orders = {
            o: text for o, text in _ORDERS.items() if not missing or o not in _HELD_OUT_ORDERS
        }
        offer(self.order, orders)
        for order, action in self._actions.items():
            action.setEnabled(order in orders)
        self._apply_order()
        self.cards.mark(self.state.selection.person)
        self.note.setText(_note(study, missing))
        self.count.setText("Learning…")
        self.show_outdated()
        if not self.cards.cards:
            self.message.setText("Learning everyone's graph…")
        self.run(partial(_survey, study), partial(self._finish, study), self._receive)

    def sort_by(self, order: str) -> None:
        """One of the orders of `study.overview.sort_key`."""
        self._wanted = order
        self._apply_order()
        if self._landing and not self.density.outdated:
            self._show_landing(self._landing)

    def show_selection(self, before: Selection) -> None:
        if before.person != self.state.selection.person:
            self.cards.mark(self.state.selection.person, reveal=True)

    def show_outdated(self) -> None:
        self._landing = None
        for part in (self.cards, self.density, self.regions):
            part.set_outdated()

    def show_cancelled(self, part: str) -> None:
        self.show_outdated()
        self.count.setText("Not finished")
        self.message.setText("Stopped before the first graph was learned.")

    def show_problem(self, message: str) -> None:
        self._landing = None
        self.cards.clear()
        self.message.setText(message)
        self._pages.setCurrentWidget(self.message)

    def figure(self) -> Figure | None:
        if not self._landing:
            return None
        cards = self.cards
        return overview_figure(
            cards.cards_in_sight(), cards.errors, cards.order, self._landing, cards.columns
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        em = self.fontInfo().pixelSize()
        self.regions.setMinimumHeight(_BARS_EMS * em)
        least = min(_SUMMARY_EMS * em, 0.45 * self.width())
        self._summaries.setMaximumWidth(round(max(least, 0.27 * self.width())))

    def _lay_out(self) -> None:
        top = QHBoxLayout()
        top.setContentsMargins(5, 0, 0, 0)
        top.addWidget(plain_label("Sort by"))
        top.addWidget(self.order)
        top.addWidget(self.count, 1)
        self._summaries = QWidget()
        summaries = QVBoxLayout(self._summaries)
        summaries.setContentsMargins(0, 0, 0, 0)
        summaries.addWidget(self.density, 6)
        summaries.addWidget(self.regions, 5)
        middle = QHBoxLayout()
        middle.addWidget(self.cards, 1)
        middle.addWidget(self._summaries, 100)  # It takes all that `resizeEvent` allows.
        self.note.setIndent(5)
        self._results = QWidget()
        column = QVBoxLayout(self._results)
        column.addLayout(top)
        column.addLayout(middle, 1)
        column.addWidget(self.note)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.message)
        self._pages.addWidget(self._results)

    def _apply_order(self) -> None:
        order = self._wanted if self._actions[self._wanted].isEnabled() else "energy"
        show_value(self.order, order)
        if order != self.cards.order:
            self.cards.sort(order)

    def _receive(self, news: Card | Landing) -> None:
        if isinstance(news, Landing):
            self._show_landing(news)
            return
        if self.cards.outdated:
            self.cards.clear()
            self.density.show_message("Counting where nodes land…")
            self.regions.show_message("")
            self._pages.setCurrentWidget(self._results)
        self.cards.add(news)
        self.count.setText(f"Learning: {len(self.cards.cards):,} so far…")

    def _finish(self, study: Study, landing: Landing) -> None:
        self._show_landing(landing)
        count = _count(self.cards.cards)
        self.count.setText(f"{count}; error rates follow…")

        def show_rates(errors: dict[str, OwnErrors]) -> None:
            self.cards.show_error_rates(errors)
            self.count.setText(count)

        def explain(problem: str) -> None:
            self.count.setText(count)
            self.note.setText(f"There are no error rates: {problem}\n{self.note.text()}")

        self.run(partial(own_error_rates, study), show_rates, on_error=explain)

    def _show_landing(self, landing: Landing) -> None:
        self._landing = landing
        self.density.show_panel(density_panel(landing, self.cards.order))
        self.regions.show_panel(regions_panel(landing, self.cards.order))

    def _sort_by_place(self, x: float, y: float) -> None:
        if self._landing and self.state.shown:
            place = np.array([x, y]) / self.state.shown.settings.face_scale
            self.sort_by(REGIONS[int(region_of(place))])

    def _sort_by_bar(self, x: float, y: float) -> None:
        if self._landing:
            self.sort_by(REGIONS[np.clip(round(-y), 0, len(REGIONS) - 1)])


def _survey(study: Study) -> Generator[Card | Landing, None, Landing]:
    if study.settings.model != "graph":
        raise InputError(
            f"The model {study.settings.model} compares whole faces and has no graph to show. "
            "See a claim in Match, or the error rates in Evaluate."
        )
    cards: list[Card] = []
    due = _FIRST_SUMMARY
    for card in cards_of(study):
        cards.append(card)
        yield card
        if len(cards) == due:
            due *= 2
            yield Landing.of(cards)
    if not cards:
        raise InputError("No training image shows a face, so there are no graphs. See Photos.")
    return Landing.of(cards)


def _count(cards: list[Card]) -> str:
    people = "1 client" if len(cards) == 1 else f"{len(cards):,} clients"
    if all(card.gain is None or not card.fitted for card in cards):
        return people
    return f"{people}, {sum(card.overfitted for card in cards) or 'none'} overfitted"


def _note(study: Study, missing: str | None) -> str:
    absent = "Held-out gain and error rate are absent, as they need an evaluation set."
    if any(study.split.claim_counts("eval")):  # There is one, so say what it lacks.
        absent = f"Held-out gain and error rate are absent. {missing}"
    sentences = [_COLOURS, absent if missing else _HELD_OUT]
    if not (fits_graphs(study) or missing):
        sentences[1] = "This method's graph is fixed. Its gain compares it with the rectangle."
    if (splits := len(study.splitting.splits)) > 1:
        sentences.append(f"This is the first of {splits:,} splits.")
    return " ".join(sentences)
