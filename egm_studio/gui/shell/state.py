"""What the window shows: one study, one selection, and the history of changes."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from egm_studio.errors import InputError
from egm_studio.gui.shell.tasks import TaskRunner
from egm_studio.paths import with_home, without_home

if TYPE_CHECKING:
    from egm_studio.faces.face import Face
    from egm_studio.study.choices.edits import Edits
    from egm_studio.study.choices.runs import Run
    from egm_studio.study.study import Study

_UNDO_STEPS = 500

Until = Literal["view left", "edit", "dismissed"]


@dataclass(frozen=True)
class Selection:
    """What links the views. A claim is a `person` with an `image`.

    `image` is a path in the data set, a `Path` to any other photo, or None for the view's own
    choice. `step` counts the timeline's steps, None being the last. `node` is a lattice site.
    `altered` is `image` as a diagnosis has altered it, for as long as the study stays the same.
    """

    view: str = "Learn"
    person: str | None = None
    image: str | Path | None = None
    step: int | None = None
    node: int | None = None
    altered: Face | None = None


@dataclass(frozen=True)
class Notice:
    """A sentence for the message bar, with a button if there is something to do about it.

    It stays `until` the user leaves the view that it is about, changes the study, or dismisses it.
    """

    text: str
    button: str = ""
    act: Callable[[], object] | None = None
    until: Until = "view left"


class State(QObject):
    """`study` holds the latest choices. `shown` is the last study that the worker made ready.

    Only on `shown` may the GUI thread read `faces`, `people`, `split` and `splitting`: on any
    other study they may have to be computed. A change emits `outdated` at once, and then `ready`,
    or `refused` with the reason. Loading emits `loading`, then `face_arrived` for each photo.
    `began` tells of another study altogether.
    """

    began = Signal()
    loading = Signal()
    face_arrived = Signal(object)
    outdated = Signal()
    ready = Signal()
    refused = Signal(str)
    selected = Signal(object)  # With the selection before.
    noticed = Signal(object)
    duplicated = Signal(int)  # With the number of the run that was copied.

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.runner = TaskRunner(self)
        self.history = QUndoStack(self, undoLimit=_UNDO_STEPS)
        self.study: Study | None = None
        self.shown: Study | None = None
        self.selection = Selection()
        self.problem = ""  # Why the study was refused, until it changes.
        self.example: str | None = None  # The person of the sample who is shown first.
        self._is_replaying = False
        self.runner.failed.connect(partial(self.notify, until="edit"))
        self.refused.connect(partial(setattr, self, "problem"))
        self.outdated.connect(partial(setattr, self, "problem", ""))

    @property
    def is_ready(self) -> bool:
        """Whether `shown` is up to date."""
        return (
            self.shown is not None and self.shown is self.study and not self.runner.is_busy("load")
        )

    def load(
        self,
        work: Callable[[], Study],
        then: Callable[[Study], object] | None = None,
        on_error: Callable[[str], object] | None = None,
    ) -> None:
        """Make a study on the worker and read its photos. `then` gets it; by default, `begin`.

        If that fails or is cancelled, the present study stays.
        """

        def read() -> Generator[object, None, Study]:
            from egm_studio.study.data.face_set import face_shape

            study = work()
            yield from study.data.loading(*face_shape(study.settings))
            return study

        def fail(message: str) -> None:
            self.fall_back(message)
            (on_error or self.notify)(message)

        self.runner.cancel("study")
        self.runner.submit("load", read, then or self.begin, self.face_arrived.emit, fail)
        self.outdated.emit()
        self.loading.emit()

    def fall_back(self, reason: str) -> None:
        """After a failure to load: go on with the present study, or say why there is none."""
        if self.study:
            self.refresh()
        else:
            self.refused.emit(reason)

    def read_again(self, label: str, **changes: Any) -> None:
        """`change` fields of the data's `Source`. If that fails, the study stays as it is."""
        before = self.study
        assert before

        def read() -> Study:
            from egm_studio.analysis.rereading import listed_again

            return replace(before, data=listed_again(before.data, **changes))

        def adopt(read: Study) -> None:
            assert self.study
            study = replace(self.study, data=read.data)
            if changes.get("split"):  # A protocol would take the place of its roles.
                study = study.but(protocol=None, repeats=1)
            self.change(label, study)

        self.load(read, adopt)

    def begin(self, study: Study, selection: Selection | None = None) -> None:
        """Start on another study, with no history."""
        if self.study and self.study.results is not study.results:
            self.study.results.engine.clear()  # Hidden views still hold the study that they showed.
            self.runner.collector.thaw_soon()
        self.study, self.shown = study, None
        self.history.clear()
        self.history.setClean()  # Clearing an empty history leaves it as it was.
        self.began.emit()
        self.select(**vars(selection or Selection(self.selection.view)))
        self.refresh()

    def bookmark(self) -> Callable[[], None]:
        """A function that goes back to the present study, selection and history, after `begin`."""
        history, study, selection = self.history, self.study, self.selection
        changes = [cast(_Change, history.command(n)).parts for n in range(history.count())]
        index, clean = history.index(), history.cleanIndex()

        def go_back() -> None:
            assert study
            self.runner.cancel("load")
            self.begin(study, selection)
            self._is_replaying = True
            for change in changes:
                history.push(_Change(self, *change))
            history.setIndex(max(clean, 0))
            (history.resetClean if clean < 0 else history.setClean)()
            history.setIndex(index)
            self._is_replaying = False

        return go_back

    def change(self, label: str, study: Study) -> None:
        """Go on with a study derived from the present one, as a step that can be undone."""
        if self.study and _undoable(study) != _undoable(self.study):
            self.history.push(_Change(self, label, self.study, study))

    def derive(self, label: str, derived: Callable[[Study], Study]) -> None:
        """`change` to what a function makes of the study, or tell the user why it refuses."""
        try:
            if self.study:
                self.change(label, derived(self.study))
        except InputError as error:
            self.notify(str(error), until="edit")

    def choose_run(self, run: Run) -> None:
        """Make a run the current one. Like any selection, that is no step to undo."""
        if self.study and run.number != self.study.current:
            if run.hidden:
                self.derive("Show run", lambda study: study.with_current(run))
            else:
                self._adopt(self.study.with_current(run))

    def duplicate_run(self) -> None:
        if self.study:
            original = self.study.current
            self.change("Duplicate run", self.study.with_run())
            self.duplicated.emit(original)

    def change_plan(self, label: str, **changes: Any) -> None:
        if self.study:
            self.change(label, self.study.but(**changes))

    def edit(self, label: str, change: Callable[[Edits], Edits]) -> None:
        """For example `state.edit("Pin node", lambda edits: edits.with_pin(person, place))`."""
        self.derive(label, lambda study: study.edited(change(study.edits)))

    def mark_tested(self) -> None:
        """Record that test results were asked for. What was seen cannot be undone."""
        if self.study and not self.study.is_tested:
            self.study = self.study.marked_tested()
            self.history.resetClean()
            self.refresh()

    def select(self, **changes: Any) -> None:
        """Change parts of the selection. Another person starts with no image, step or node."""
        before = self.selection
        if changes.get("person", before.person) != before.person:
            changes = {"image": None, "step": None, "node": None} | changes
        if "image" in changes:
            changes = {"altered": None} | changes
        self.selection = replace(before, **changes)
        if self.selection != before:
            self.selected.emit(before)

    def notify(
        self,
        text: str,
        button: str = "",
        act: Callable[[], object] | None = None,
        until: Until = "view left",
    ) -> None:
        self.noticed.emit(Notice(text, button, act, until))

    def refresh(self) -> None:
        """Make the study ready on the worker, after which every view computes what it shows."""
        study = self.study
        if study is None or self.runner.is_busy("load"):
            return
        self.outdated.emit()
        self.runner.submit(
            "study",
            lambda: (study.people, study.split.clients),
            lambda _: self._show(study),
            on_error=self.refused.emit,
        )

    def _show(self, study: Study) -> None:
        before, self.shown = self.shown, None
        if self.selection.person not in study.people:
            people = study.split.clients or study.people
            has_example = study.data.source.is_sample and self.example in people
            self.select(person=self.example if has_example else study.first_person)
        if isinstance(self.selection.image, str) and self.selection.image not in study.faces:
            self.select(image=None)
        if before and _lattice(before) != _lattice(study):
            self.select(node=None)
        self.shown = study
        self.ready.emit()

    def _adopt(self, study: Study) -> None:
        assert self.study
        if self._is_replaying:
            return
        self.study = replace(study, tested=self.study.tested)
        self.select(step=None, altered=None)
        self.refresh()


def _undoable(study: Study) -> tuple[object, ...]:
    return study.data, study.plan, study.runs, study.current, study.sweeps


def _lattice(study: Study) -> tuple[object, ...]:
    return study.settings.spacing, study.settings.lattice, study.settings.geometry


class _Change(QUndoCommand):
    def __init__(self, state: State, label: str, before: Study, after: Study) -> None:
        super().__init__(label)
        self._state, self._before, self._after = state, before, after

    @property
    def parts(self) -> tuple[str, Study, Study]:
        return self.text(), self._before, self._after

    def redo(self) -> None:
        self._state._adopt(self._after)

    def undo(self) -> None:
        self._state._adopt(self._before)


def to_record(selection: Selection) -> dict[str, Any]:
    """A photo from outside the set is kept apart, as `probe`, with no word of the home folder."""
    record = {key: value for key, value in vars(selection).items() if key != "altered"}
    if isinstance(probe := selection.image, Path):
        return record | {"image": None, "probe": without_home(probe.as_posix())}
    return record


def from_record(record: Mapping[str, Any], sites: int) -> Selection:
    """The file may come from anywhere, so a wrong value, or a node past `sites`, is dropped."""

    def text(key: str) -> str | None:
        return value if isinstance(value := record.get(key), str) else None

    def index(key: str) -> int | None:
        return value if type(value := record.get(key)) is int and value >= 0 else None

    probe = text("probe")
    image = with_home(probe) if probe else text("image")
    view = text("view") or Selection().view
    node = index("node")
    node = node if node is not None and node < sites else None
    return Selection(view, text("person"), image, index("step"), node)
