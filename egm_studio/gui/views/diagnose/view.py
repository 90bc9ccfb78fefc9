"""The Diagnose view: four questions about the current run, each on a page."""

from collections.abc import Callable
from functools import partial
from typing import cast

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QTabWidget

from egm_studio.drawing.scene import Figure
from egm_studio.gui.shell.menus import Menus
from egm_studio.gui.shell.state import Selection, State
from egm_studio.gui.views.diagnose.page import QuestionPage
from egm_studio.gui.views.diagnose.reliance import ReliancePage
from egm_studio.gui.views.diagnose.remedies import RemediesPage
from egm_studio.gui.views.diagnose.stresses import StressesPage
from egm_studio.gui.views.diagnose.verdict import VerdictPage
from egm_studio.gui.views.diagnose.widgets import PRESSING
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.keys import ARROWS, overrides
from egm_studio.gui.widgets.layouts import FLUSH, vbox
from egm_studio.gui.widgets.plain_text import Notes
from egm_studio.study.study import Study

_MENU = "View/Diagnose"
_OWN_KEYS = (*ARROWS, *PRESSING, Qt.Key.Key_Home, Qt.Key.Key_End)


class DiagnoseView(View):
    """`pages` go by their `kind`. Only the one in front starts to compute."""

    name = "Diagnose"

    def __init__(self, state: State, menus: Menus) -> None:
        super().__init__(state, menus)
        self._study: Study | None = None
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.setObjectName("diagnose.questions")
        self.notes = Notes(margins=(12, 0, 12, 4))
        kinds = VerdictPage, ReliancePage, StressesPage, RemediesPage
        for number, kind in enumerate(kinds, 5):  # Match has the first digits.
            show = partial(self.show_page, kind.kind)
            self.add_action(_MENU, kind.question, show, shortcut=f"Alt+{number}")
        self.add_action(_MENU, "Try remedies", self.try_remedies, shortcut="Ctrl+R")
        self.pages: dict[str, QuestionPage] = {kind.kind: kind(self) for kind in kinds}
        for page in self.pages.values():
            page.setObjectName(f"diagnose.{page.kind}")
            self.tabs.addTab(page, page.question)
        self.show_page("reliance")
        self.tabs.currentChanged.connect(self._refresh_page)
        vbox((self.tabs, 1), self.notes, on=self, margins=FLUSH, spacing=0)

    @property
    def page(self) -> QuestionPage:
        return cast(QuestionPage, self.tabs.currentWidget())

    def show_page(self, kind: str) -> None:
        self.tabs.setCurrentWidget(self.pages[kind])

    def try_remedies(self) -> None:
        self.show_page("remedies")
        cast(RemediesPage, self.page).try_remedies()

    def refresh(self, study: Study) -> None:
        self._study = study
        self._refresh_page()
        self.run(lambda: study.diagnose().notes, self.notes.show_notes, on_error=lambda _: None)

    def show_selection(self, before: Selection) -> None:
        if before.person != self.state.selection.person:
            for page in self.pages.values():
                page.show_person()
        self._refresh_page()

    def show_outdated(self) -> None:
        self._study = None
        for page in self.pages.values():
            page.study = None
            page.show_outdated()

    def show_cancelled(self, part: str) -> None:
        if page := self.pages.get(part.partition("/")[0]):
            page.show_cancelled()

    def show_problem(self, message: str) -> None:
        self.notes.hide()
        for page in self.pages.values():
            page.show_message(message)

    def figure(self) -> Figure | None:
        page = self.page
        return page.figure() if page.body.isEnabled() and page.message.isHidden() else None

    def bookmark(self) -> Callable[[], None]:
        reliance = cast(ReliancePage, self.pages["reliance"])
        kind, regions = self.page.kind, (reliance.asked, reliance.strokes)

        def go_back() -> None:
            reliance.asked, reliance.strokes = regions
            self.show_page(kind)

        return go_back

    def event(self, event: QEvent) -> bool:
        return overrides(event, _OWN_KEYS) or super().event(event)

    def _refresh_page(self) -> None:
        if self._study and not self.page.study and self.state.selection.view == self.name:
            self.page.study = self._study
            self.page.refresh(self._study)
