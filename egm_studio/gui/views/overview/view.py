"""The Overview: every client's graph, the most fragile first."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedLayout, QWidget

from egm_studio.analysis.overview import Card, OwnErrors, cards_of, own_error_rates, rows_of
from egm_studio.drawing.scene import Figure
from egm_studio.errors import InputError
from egm_studio.figures.overview import overview_figure
from egm_studio.gui.shell.menus import Menus
from egm_studio.gui.shell.state import Selection, State
from egm_studio.gui.views.overview.card_list import CardList
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.editors import chooser, offer, show_value
from egm_studio.gui.widgets.layouts import hbox, vbox
from egm_studio.gui.widgets.plain_text import message_label, plain_label, tooltip_text
from egm_studio.study.diagnosis.findings import Row
from egm_studio.study.regions import REGIONS
from egm_studio.study.study import Study
from egm_studio.wording import counted

_ORDERS = {
    "fragility": "Most fragile first",
    "error": "Error rate, worst first",
    "energy": "Training Eg, highest first",
    "name": "Name",
    **{region: f"Nodes on {region}" for region in REGIONS},
}
_KEY = "Under each face: its fragility from 0 to 1, and the main cause. Diagnose shows the photos."
_TERMS = (
    "Nodes run from purple to yellow as their power p rises.\n"
    "Error: the mean of FAR and FRR over the evaluation set's claims to be this person.\n"
    "Each person has a colour scale of their own."
)


class OverviewView(View):
    name = "Overview"

    def __init__(self, state: State, menus: Menus) -> None:
        super().__init__(state, menus)
        self._wanted = "fragility"
        self.cards = CardList()
        self.cards.picked.connect(lambda person: state.select(person=person))
        self.cards.opened.connect(lambda person: state.select(view="Learn", person=person))
        self.order = chooser(_ORDERS, self.sort_by, "Sort by")
        self.order.setSizeAdjustPolicy(self.order.SizeAdjustPolicy.AdjustToContents)
        self.count = plain_label(role="muted", wrap=True)
        self.count.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.note = plain_label(role="muted", wrap=True)
        self.note.setToolTip(tooltip_text(_TERMS))
        self.message = message_label("Reading the photos…")
        self._actions = {
            order: self.add_action("View/Sort the Overview by", text, partial(self.sort_by, order))
            for order, text in _ORDERS.items()
        }
        self.note.setIndent(5)
        self._results = QWidget()
        top = hbox(plain_label("Sort by"), self.order, (self.count, 1), margins=(5, 0, 0, 0))
        vbox(top, (self.cards, 1), self.note, on=self._results)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.message)
        self._pages.addWidget(self._results)

    def refresh(self, study: Study) -> None:
        missing = study.missing_for_rates("eval")
        orders = {o: text for o, text in _ORDERS.items() if not (missing and o == "error")}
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
        """One of the orders of `analysis.overview.sort_key`."""
        self._wanted = order
        self._apply_order()

    def show_selection(self, before: Selection) -> None:
        if before.person != self.state.selection.person:
            self.cards.mark(self.state.selection.person, reveal=True)

    def show_outdated(self) -> None:
        self.cards.set_outdated()

    def show_cancelled(self, part: str) -> None:
        self.show_outdated()
        self.count.setText("Not finished")
        self.message.setText("Stopped before the first graph was learned.")

    def show_problem(self, message: str) -> None:
        self.cards.clear()
        self.message.setText(message)
        self._pages.setCurrentWidget(self.message)

    def figure(self) -> Figure | None:
        cards = self.cards
        if cards.outdated or not (in_sight := cards.cards_in_sight()):
            return None
        return overview_figure(in_sight, cards.errors, cards.order, cards.columns)

    def _apply_order(self) -> None:
        order = self._wanted if self._actions[self._wanted].isEnabled() else "fragility"
        show_value(self.order, order)
        if order != self.cards.order:
            self.cards.sort(order)

    def _receive(self, card: Card) -> None:
        if self.cards.outdated:
            self.cards.clear()
            self._pages.setCurrentWidget(self._results)
        self.cards.add(card)
        self.count.setText(f"Learning: {len(self.cards.cards):,} so far…")

    def _finish(self, study: Study, _: None) -> None:
        count = counted(len(self.cards.cards), "client")
        self.count.setText(f"{count}; altering their photos…")

        def show(findings: tuple[dict[str, OwnErrors], dict[str, Row]]) -> None:
            self.cards.show_findings(*findings)
            self.count.setText(count)

        def explain(problem: str) -> None:
            self.count.setText(count)
            self.note.setText(f"There is no diagnosis: {problem}\n{self.note.text()}")

        self.run(lambda: (own_error_rates(study), rows_of(study)), show, on_error=explain)


def _survey(study: Study) -> Iterator[Card]:
    if study.settings.model != "graph":
        raise InputError(
            f"The model {study.settings.model} compares whole faces and has no graph to show. "
            "Diagnose shows what breaks it."
        )
    if not study.fold().people:
        raise InputError("No training photo shows a face, so there are no graphs. See Photos.")
    yield from cards_of(study)


def _note(study: Study, missing: str | None) -> str:
    absent = "Error rates are absent, as they need an evaluation set."
    if any(study.split.claim_counts("eval")):  # There is one, so say what it lacks.
        absent = f"Error rates are absent. {missing}"
    sentences = [_KEY, absent] if missing else [_KEY]
    if (splits := len(study.splitting.splits)) > 1:
        sentences.append(f"This is the first of {splits:,} splits.")
    return " ".join(sentences)
