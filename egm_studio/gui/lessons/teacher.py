"""Running a lesson: the user's work goes aside, the steps take the window, and the work returns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QHBoxLayout

from egm_studio.gui.lessons.equation import Outline, typeset
from egm_studio.gui.lessons.panel import LessonPanel
from egm_studio.gui.lessons.slide import Lesson, Question, Slide
from egm_studio.gui.lessons.spotlight import Spotlight
from egm_studio.gui.lessons.staging import Staging
from egm_studio.jobs import report
from egm_studio.study.opening import open_study
from egm_studio.study.study import Study

if TYPE_CHECKING:
    from egm_studio.gui.shell.window import MainWindow

_CHANNEL = "lesson"
_MOST_CHOICES = 3
_LEAST_VIEW_SIZE = 400, 400  # The views give way, or the window could outgrow a projector.


class Teacher:
    """`lesson` is the one that is open, at the step numbered `step` from 0."""

    def __init__(self, window: MainWindow, lessons: Sequence[Lesson]) -> None:
        self._window, self._state, self._lessons = window, window.state, lessons
        self._course = [(one, step) for one in lessons for step in range(len(one.steps))]
        self.lesson: Lesson | None = None
        self.step = 0
        self._sample: Study | None = None
        self._give_back: Callable[[], None] | None = None  # Set while the user's work is aside.
        self._staging, self._spotlight = Staging(window), Spotlight(window)
        add = partial(window.menus.add, "Help/In a lesson")
        self._actions = [
            add("Previous step", partial(self._turn, -1), "PgUp"),
            add("Next step", partial(self._turn, 1), "PgDown"),
            add("Show all panels", self._spotlight.show_all_panels, "Ctrl+L", "tune", "", True),
            add("Close the lesson", self.close, "Ctrl+W", "close", "Go back to your own study"),
        ]
        self.panel = panel = LessonPanel(window, self._state, *self._actions)
        self._actions.append(add("Use the step's control", panel.use_control, "T"))
        for n in range(_MOST_CHOICES):
            self._actions.append(add(f"Choice {n + 1}", partial(panel.press_choice, n), str(n + 1)))
        panel.answered.connect(self._answer)
        panel.switched.connect(self._staging.show)
        row = QHBoxLayout()
        window.middle.removeWidget(window.tabs)
        window.middle.addLayout(row, 1)
        row.addWidget(panel)
        row.addWidget(window.tabs, 1)
        self._enable()
        self._state.runner.cancelled.connect(self._note_cancelled)

    def start(
        self, lesson: Lesson, step: int = 0, guess: tuple[Question, int] | None = None
    ) -> None:
        self.lesson, self.step, known = lesson, step, self._sample
        self._window.tabs.setMinimumSize(*_LEAST_VIEW_SIZE)
        place = (
            f"Lesson {self._lessons.index(lesson) + 1} of {len(self._lessons)}, "
            f"step {step + 1} of {len(lesson.steps)}\n{lesson.title}"
        )
        self.panel.show_waiting(place, (step + 1) / len(lesson.steps), self._place > 0)
        self._enable()

        def prepare() -> tuple[Study, Slide, Outline]:
            report("Preparing the lesson")
            sample = known or open_study()
            slide = lesson.steps[step](sample)
            return sample, slide, typeset(*slide.equation) if slide.equation else []

        self._state.runner.submit(
            _CHANNEL, prepare, partial(self._show, guess), on_error=self._fail
        )

    def close(self) -> None:
        if self._give_back:
            self._window.documents.bring_back()
        else:
            self._end()

    @property
    def _place(self) -> int:
        assert self.lesson
        return self._course.index((self.lesson, self.step))

    def _turn(self, by: int) -> None:
        """Each lesson leads to the next, and the last to the Classroom."""
        if self._place + by == len(self._course):
            self.close()
            self._state.select(view="Classroom")
        elif self._place + by >= 0:
            self.start(*self._course[self._place + by])

    def _answer(self, choice: int) -> None:
        slide = self.panel.slide
        assert self.lesson and slide and isinstance(slide.task, Question)
        self.start(self.lesson, self.step + 1, (slide.task, choice))

    def _show(
        self, guess: tuple[Question, int] | None, prepared: tuple[Study, Slide, Outline]
    ) -> None:
        sample, slide, equation = prepared
        self._sample, state = sample, self._state
        if not self._give_back:
            # Either would go on with the lesson's study in place of the user's.
            if state.runner.is_busy("load") or QApplication.activeModalWidget():
                self._end()
                state.notify(
                    "A lesson cannot start while photos are being read or a dialog is open."
                )
                return
            if not state.study:
                state.begin(sample)
            self._give_back = self._staging.bookmark()
            self._window.documents.set_aside("Lesson", self._end)
        self._spotlight.point_at(slide.mentions)  # First, as it notes the user's own layout.
        self._staging.show(slide.scene)
        self.panel.show_slide(slide, equation, self._onward(slide), guess)

    def _onward(self, slide: Slide) -> str:
        assert self.lesson
        if self._place + 1 == len(self._course):
            return "To the Classroom"
        if self.step + 1 == len(self.lesson.steps):
            return "Next lesson"
        return "Show me" if isinstance(slide.task, Question) else "Next"

    def _end(self) -> None:
        self.lesson = self._sample = self.panel.slide = None
        self._state.runner.cancel(_CHANNEL)
        self.panel.hide()
        self._spotlight.turn_off()
        self._window.tabs.setMinimumSize(0, 0)
        self._enable()
        if give_back := self._give_back:
            self._give_back = None
            give_back()

    def _fail(self, message: str) -> None:
        self.panel.show_message("This step is not shown", message)

    def _note_cancelled(self, channel: str) -> None:
        if channel == _CHANNEL and self.lesson:
            self._fail("It was cancelled. Back and Next still work.")

    def _enable(self) -> None:
        for action in self._actions:
            action.setEnabled(self.lesson is not None)
