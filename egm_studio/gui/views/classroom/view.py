"""The Classroom view: enrol a few people from their photos, and ask who another photo shows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication

from egm_studio.drawing.scene import Figure
from egm_studio.errors import InputError
from egm_studio.faces.face import Face
from egm_studio.figures.answer import AnswerScene
from egm_studio.gui.shell.menus import Menus
from egm_studio.gui.shell.state import Selection, State
from egm_studio.gui.views.classroom.question import WhoIsThis
from egm_studio.gui.views.classroom.roster import Roster
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.drop_zone import DropZone, images_in
from egm_studio.gui.widgets.layouts import hbox
from egm_studio.study import classroom
from egm_studio.study.classroom import METHOD, Image, is_classroom
from egm_studio.study.study import Study

if TYPE_CHECKING:
    from egm_studio.gui.shell.window import MainWindow

_NO_PHOTO = "There is no photo to paste. Copy a picture, or its file, first."


class ClassroomView(View):
    """Any study can be asked. Adding photos to one that is no classroom begins a classroom."""

    name = "Classroom"

    def __init__(self, state: State, menus: Menus) -> None:
        super().__init__(state, menus)
        self.asked: Image | None = None
        self._place = 0
        self._waiting: list[tuple[str, Callable[[Study | None], Study]]] = []
        self._problems: list[str] = []
        self.roster, self.question = Roster(), WhoIsThis()
        self.roster.added.connect(self.add_photos)
        self.roster.renamed.connect(self._rename)
        self.roster.removed.connect(self._remove)
        self.question.given.connect(self.ask)
        self.question.picked.connect(self._explain)
        self.question.remedy.clicked.connect(
            lambda: state.derive(f"Use {METHOD}", lambda study: study.using(METHOD))
        )
        menus.add(
            "Edit", "Paste a photo", self._paste, QKeySequence.StandardKey.Paste,
            tip="Add it to the selected person of a classroom, or else ask who it shows.",
        )  # fmt: skip
        state.began.connect(self._forget)
        hbox((self.roster, 1), (self.question, 2), on=self)

    def ask(self, images: list[Image]) -> None:
        if len(images) != 1:
            self.state.notify("Ask about one photo at a time." if images else _NO_PHOTO)
            return
        self.asked, self._place = images[0], 0
        self.question.show_message("Looking…")
        self.recompute()

    def add_photos(self, images: list[Image], beside: list[str]) -> None:
        """To the person of the photos `beside`, whatever they are called by then, or a new one."""

        def added(study: Study | None) -> Study:
            photos = study.data.catalogue.photos if study else ()
            person = next((photo.person for photo in photos if photo.path in beside), "")
            named, problems = classroom.read_named(images, person)
            if not named:
                raise InputError(" ".join(problems[:3]))
            self._problems = problems
            return classroom.with_named(study, named)

        window = cast("MainWindow", self.window())
        if not images:
            self.state.notify(_NO_PHOTO)
        elif is_classroom(self.state.study) or self._is_changing or window.documents.may_replace():
            self._change("Add photos", added)

    def refresh(self, study: Study) -> None:
        people: dict[str, list[Face]] = {}
        for photo in study.data.catalogue.photos if is_classroom(study) else ():
            people.setdefault(photo.person, []).append(study.faces[photo.path])
        self.roster.show_people(people, classroom.advice(study) if people else [])
        if self.asked is not None:
            self.run(partial(AnswerScene.of, study, self.asked, self._place), self._show)
            return
        among = "the people on the left" if people else f"the people of {study.data.name}"
        self.question.show_message(f"Drop or paste a new photo here, to look for it among {among}.")
        if people:  # So that the first answer comes at once.
            self.run(partial(classroom.train, study), lambda _: None, on_error=lambda _: None)

    def show_outdated(self) -> None:
        self.question.show_outdated()

    def show_problem(self, message: str) -> None:
        self.question.show_message(message)

    def figure(self) -> Figure | None:
        return self.question.figure()

    def bookmark(self) -> Callable[[], None]:
        kept = self.asked, self._place

        def go_back() -> None:
            self.asked, self._place = kept

        return go_back

    @property
    def _is_changing(self) -> bool:
        return bool(self._waiting) and self.state.runner.is_busy("load")

    def _show(self, scene: AnswerScene) -> None:
        self.question.show_answer(scene)
        is_robust = scene.claim.study.method.preset == METHOD
        self.question.remedy.setVisible(scene.ranking.threshold is None and not is_robust)

    def _explain(self, place: int) -> None:
        self._place = place
        self.recompute()

    def _rename(self, paths: list[str], person: str) -> None:
        self._change("Rename", lambda study: classroom.renamed(cast(Study, study), paths, person))

    def _remove(self, paths: list[str]) -> None:
        self._change("Remove photos", lambda s: classroom.without_photos(cast(Study, s), paths))

    def _change(self, label: str, change: Callable[[Study | None], Study]) -> None:
        """Changes take turns, as loading for one would cancel that for the last."""
        if self._is_changing:
            self._waiting.append((label, change))
        else:
            self._waiting = [(label, change)]
            self._load_next()

    def _load_next(self) -> None:
        state, (label, change) = self.state, self._waiting[0]
        before = state.study if is_classroom(state.study) else None

        def adopt(study: Study) -> None:
            waiting = self._waiting
            if before and state.study:
                state.change(label, replace(state.study, data=study.data))
                state.refresh()
            else:
                state.begin(study, Selection(self.name))
                state.history.resetClean()
            self._waiting = waiting
            problems, self._problems = self._problems, []
            go_on(" ".join(problems[:3]))

        def go_on(problem: str) -> None:
            if problem:
                state.notify(problem, until="dismissed")
            self._waiting.pop(0)
            if self._waiting:
                self._load_next()

        state.load(partial(change, before), adopt, go_on)

    def _paste(self) -> None:
        zone = DropZone.around(QApplication.focusWidget()) if self.isVisible() else None
        if images_in(QApplication.clipboard().mimeData()):
            self.state.select(view=self.name)
        (zone or self.question).paste()

    def _forget(self) -> None:
        self.asked, self._waiting = None, []
        self.roster.show_people({}, [])
