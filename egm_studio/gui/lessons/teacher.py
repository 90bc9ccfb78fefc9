"""Running a lesson: the user's work goes aside, the steps take the window, and the work returns."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication

from egm_studio.gui.lessons.bar import LessonBar
from egm_studio.gui.lessons.equation import Outline, typeset
from egm_studio.gui.lessons.slide import Lesson, Pose, Slide
from egm_studio.gui.lessons.staging import Staging
from egm_studio.jobs import report
from egm_studio.study.opening import open_study
from egm_studio.study.study import Study

if TYPE_CHECKING:
    from egm_studio.gui.shell.window import MainWindow

_CHANNEL = "lesson"
_LEAST_VIEW_HEIGHT = 400  # The views give way to the bar, or the window could outgrow a projector.


class Teacher:
    """`lesson` is the one that is open, at the step numbered `step` from 0."""

    def __init__(self, window: MainWindow) -> None:
        self._window, self._state = window, window.state
        self.lesson: Lesson | None = None
        self.step = 0
        self._sample: Study | None = None
        self._users_pose: Pose | None = None  # Set while their work is aside.
        self._staging = Staging(window)
        add = partial(window.menus.add, "Help")
        self._actions = (
            add("Previous step of the lesson", partial(self._turn, -1), "PgUp"),
            add("Next step of the lesson", partial(self._turn, 1), "PgDown"),
            add("Close the lesson", self.close, tip="Go back to your own study, as you left it"),
        )
        self.bar = LessonBar(*self._actions)
        window.middle.insertWidget(0, self.bar)
        self._enable()
        self._state.runner.cancelled.connect(self._note_cancelled)

    def start(self, lesson: Lesson, step: int = 0) -> None:
        self.lesson, self.step, known = lesson, step, self._sample
        self._window.tabs.setMinimumHeight(_LEAST_VIEW_HEIGHT)
        self.bar.show_waiting(lesson.title, step + 1, len(lesson.steps))
        self._enable()

        def prepare() -> tuple[Study, Slide, Outline]:
            report("Preparing the lesson")
            sample = known or open_study()
            slide = lesson.steps[step](sample)
            return sample, slide, typeset(slide.equation, slide.number)

        self._state.runner.submit(
            _CHANNEL, prepare, lambda prepared: self._show(*prepared), on_error=self._fail
        )

    def close(self) -> None:
        if self._users_pose:
            self._window.documents.bring_back()
        else:
            self._end()

    def _turn(self, by: int) -> None:
        if self.lesson and 0 <= self.step + by < len(self.lesson.steps):
            self.start(self.lesson, self.step + by)

    def _show(self, sample: Study, slide: Slide, equation: Outline) -> None:
        self._sample, state = sample, self._state
        if not self._users_pose:
            # Either would go on with the lesson's study in place of the user's.
            if state.runner.is_busy("load") or QApplication.activeModalWidget():
                self._end()
                state.notify(
                    "A lesson cannot start while photos are being read or a dialog is open."
                )
                return
            if not state.study:
                state.begin(sample)
            self._users_pose = self._staging.pose()
            self._window.documents.set_aside("Lesson", self._end)
        state.runner.cancel("load")
        state.begin(slide.study, slide.selection)
        self._staging.strike(slide.pose)
        self.bar.show_words(slide.heading, slide.text, equation)

    def _end(self) -> None:
        self.lesson = self._sample = None
        self._state.runner.cancel(_CHANNEL)
        self.bar.hide()
        self._window.tabs.setMinimumHeight(0)
        self._enable()
        if pose := self._users_pose:
            self._users_pose = None
            self._staging.strike(pose)

    def _fail(self, message: str) -> None:
        self.bar.show_words("This step is not shown", message, [])

    def _note_cancelled(self, channel: str) -> None:
        if channel == _CHANNEL and self.lesson:
            self._fail("It was cancelled. Back and Next still work.")

    def _enable(self) -> None:
        """The keys stay taken at both ends, or one click too many would scroll the people."""
        for action in self._actions:
            action.setEnabled(self.lesson is not None)
