"""The Photos view: how a set was read, and the means to correct it."""

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit, QSplitter, QTabWidget, QWidget

from egm_studio.analysis.mislabels import NameCheck, check_names
from egm_studio.analysis.review import KINDS, Entry, Review, review
from egm_studio.drawing.scene import Figure
from egm_studio.faces.face import Face
from egm_studio.faces.records import Eyes
from egm_studio.gui.shell.menus import Menus
from egm_studio.gui.shell.state import Selection, State
from egm_studio.gui.views.photos.eye_editor import EyeEditor
from egm_studio.gui.views.photos.name_doubts import NameDoubts
from egm_studio.gui.views.photos.photo_actions import PhotoActions
from egm_studio.gui.views.photos.reading_bar import ReadingBar
from egm_studio.gui.views.photos.sheet import Sheet
from egm_studio.gui.views.photos.text_table import TextTable
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.editors import chooser
from egm_studio.gui.widgets.layouts import FLUSH, hbox, stacked, vbox
from egm_studio.gui.widgets.plain_text import message_label
from egm_studio.study.study import Study

_NAMES_TAB = "Names to check"


class PhotosView(View):
    name = "Photos"

    def __init__(self, state: State, menus: Menus) -> None:
        super().__init__(state, menus)
        self._review: Review | None = None
        self._study: Study | None = None
        self._followed = state.selection  # The sheet has already moved to this.
        self._listing = False
        self._checked: list[Face] | None = None
        self.reading = ReadingBar(self)
        self.sheet, self.editor = Sheet(), EyeEditor(self.run)
        self.photo_actions = PhotoActions(self, self.sheet)
        self.editor.controls.addWidget(self.photo_actions)
        self.kind = chooser(
            {kind: kind for kind in KINDS}, lambda _: self._filter(), "Which photos to show"
        )
        self.search = QLineEdit(placeholderText="Filter by person or file", clearButtonEnabled=True)
        self.skipped = TextTable("File", "Why it is not used")
        self._skipped_page = stacked(message_label("No file was skipped."), self.skipped)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self._faces_page(), "Faces")
        self.tabs.addTab(self._skipped_page, "Skipped files")
        self.names = NameDoubts()
        self.tabs.addTab(self.names, _NAMES_TAB)
        vbox(self.reading, (self.tabs, 1), on=self, margins=FLUSH, spacing=0)
        self.setFocusProxy(self.sheet)

        self.search.textChanged.connect(lambda _: self._filter())
        self.tabs.currentChanged.connect(self.photo_actions.follow)
        self.sheet.selectionModel().currentChanged.connect(self._choose)
        self.editor.placed.connect(self._place_eyes)
        self.names.chosen.connect(self._go_to)
        state.loading.connect(self._start_arrivals)
        state.face_arrived.connect(self._add_arrival)

    def refresh(self, study: Study) -> None:
        self.run(lambda: review(study), lambda found: self._show(study, found))

    def show_selection(self, before: Selection) -> None:
        if self._review and self.isVisible():
            self._follow_selection()

    def show_outdated(self) -> None:
        self._review = None
        self.sheet.set_outdated(True)
        self.editor.set_outdated()
        self.photo_actions.follow()

    def show_problem(self, message: str) -> None:
        if self.sheet.arriving:
            self.sheet.show_entries([])
        self.sheet.placeholder = ""
        self.show_outdated()
        self.editor.show_message(message)

    def figure(self) -> Figure | None:
        panels = [view.panel for view in (self.editor.photo, self.editor.aligned) if view.panel]
        return Figure(panels, title=self.editor.path.text()) if panels and self._review else None

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.show_selection(self.state.selection)
        self.photo_actions.follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self.photo_actions.follow()

    def _faces_page(self) -> QSplitter:
        left = QWidget()
        vbox(hbox((self.kind, 2), (self.search, 3)), self.sheet, on=left, margins=(8, 6, 2, 0))
        page = QSplitter(childrenCollapsible=False)
        page.addWidget(left)
        page.addWidget(self.editor)
        page.setSizes([5500, 4500])
        return page

    def _start_arrivals(self) -> None:
        self.sheet.start_arrivals()
        self.sheet.placeholder = "Reading the photos…"
        self.editor.show_message("Faces appear on the left as they are aligned.")
        self._show_counts(None)

    def _add_arrival(self, outcome: object) -> None:
        if isinstance(outcome, Face) and self.sheet.arriving:
            self.sheet.add_arrival(Entry(outcome))

    def _show(self, study: Study, found: Review) -> None:
        if self.sheet.arriving or not self._study or self._study.results is not study.results:
            self.search.clear()
            self.kind.setCurrentIndex(0)
            self.sheet.show_entries([])
            self._followed = Selection(person=study.first_person)
        self._study, self._review = study, found
        self._show_counts(found)
        self._filter(keep_place=True)
        self._follow_selection()
        self._check_names(found)

    def _check_names(self, found: Review) -> None:
        """Most edits change no face, and need no new check."""
        faces = [entry.face for entry in found.entries["All"] if not entry.excluded]
        if faces == self._checked:
            return

        def show(check: NameCheck) -> None:
            self._checked = faces
            self.names.show_check(check)
            self.tabs.setTabText(2, f"{_NAMES_TAB} ({len(check.doubts):,})")

        self._checked = None
        self.names.show_check(NameCheck("Comparing the faces…"))
        self.tabs.setTabText(2, _NAMES_TAB)
        self.run(lambda: check_names(faces), show, part="names")

    def _go_to(self, face: Face) -> None:
        self.search.clear()
        self.kind.setCurrentIndex(0)
        self._filter()
        self.tabs.setCurrentIndex(0)
        self.sheet.go_to(face.photo.path)
        self.sheet.setFocus()

    def _show_counts(self, found: Review | None) -> None:
        def titled(title: str, items: list | None) -> str:
            return title if items is None else f"{title} ({len(items):,})"

        for row, kind in enumerate(KINDS):
            self.kind.setItemText(row, titled(kind, found.entries[kind] if found else None))
        self.tabs.setTabText(0, titled("Faces", found.entries["All"] if found else None))
        self.tabs.setTabText(1, titled("Skipped files", found.skipped if found else None))
        self.skipped.show_rows([(one.path, one.reason) for one in found.skipped] if found else [])
        self._skipped_page.setCurrentIndex(0 if found and not found.skipped else 1)

    def _filter(self, keep_place: bool = False) -> None:
        """Stay on the same photo. If it has left, go to the first, or to the one in its place."""
        if not self._review:
            return
        sheet = self.sheet
        before, row = sheet.current, sheet.currentIndex().row()
        self._listing = True
        sheet.placeholder = "No photo fits this filter."
        sheet.show_entries(self._review.matching(self.kind.currentData(), self.search.text()))
        if not (before and sheet.go_to(before.path)):
            sheet.go_to_row(row if keep_place else 0)
        self._listing = False
        self._show_current()

    def _follow_selection(self) -> None:
        now, before = self.state.selection, self._followed
        self._followed = now
        if (now.person, now.image) == (before.person, before.image):
            return
        own = (entry.path for entry in self.sheet.entries if entry.face.photo.person == now.person)
        self._listing = True
        self.sheet.go_to(now.image if isinstance(now.image, str) else next(own, ""))
        self._listing = False
        self._show_current()

    def _choose(self) -> None:
        if self._listing or not self._review:
            return
        if entry := self.sheet.current:
            self._followed = Selection(person=entry.face.photo.person, image=entry.path)
            self.state.select(person=entry.face.photo.person, image=entry.path)
        self._show_current()

    def _show_current(self) -> None:
        if self._study and (entry := self.sheet.current):
            self.editor.show_entry(self._study, entry)
        else:
            self.editor.show_message("Choose a face to see its photo and correct its eyes.")
        self.photo_actions.follow()

    def _place_eyes(self, path: str, eyes: Eyes) -> None:
        self.state.edit("Move eyes", lambda edits: edits.with_eyes(path, eyes))
