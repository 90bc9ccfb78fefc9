"""Opening data on the worker, with the questions that it may raise."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QWidget

from egm_studio.errors import InputError
from egm_studio.gui.files.request import Request
from egm_studio.gui.shell.state import Selection, State, from_record
from egm_studio.gui.widgets.dialogs import ask_folder, confirm

if TYPE_CHECKING:
    from egm_studio.analysis.review import FirstLook
    from egm_studio.study.file.saved import SavedStudy
    from egm_studio.study.study import Study

_NOTHING_OPEN = "Nothing is open. Drop a folder of photos here, or use the File menu."


@dataclass(frozen=True)
class Opened:
    """`request` includes the user's answers. `file` is the study file, if it was for one."""

    request: Request
    saved: SavedStudy
    look: FirstLook
    file: Path | None
    selection: Selection


class Opener:
    """The open study is not touched: `then` gets the new one, once its faces have been read.

    Every stage runs on the channel "load", so a later request or Cancel ends the whole of it.
    """

    def __init__(self, window: QWidget, state: State) -> None:
        self._window, self._state = window, state
        self.may_ask = True

    def open(
        self,
        request: Request,
        then: Callable[[Opened], object],
        source: Callable[[], Study] | None = None,
    ) -> None:
        """`source` makes the study, in place of reading what `request` names."""
        may_ask = self.may_ask

        def read() -> SavedStudy | InputError:
            from egm_studio.datasets.who_is_who import AmbiguousNaming
            from egm_studio.study.file.location import PhotosNotFound
            from egm_studio.study.file.saved import SavedStudy
            from egm_studio.study.opening import open_data

            if source:
                return SavedStudy(source())
            try:
                return open_data(
                    request.paths or None,
                    split=request.split,
                    people_from=request.people_from,
                    photos_at=request.photos_at,
                )
            except (AmbiguousNaming, PhotosNotFound) as question:
                if not may_ask:
                    raise
                return question

        def go_on(outcome: SavedStudy | InputError) -> None:
            if isinstance(outcome, InputError):
                self._ask(request, outcome, then)
            else:
                look = partial(_look, request, outcome)
                self._state.load(lambda: outcome.study, lambda _: self._submit(look, then))

        self._submit(read, go_on)

    def _submit(self, work: Callable[[], Any], then: Callable[[Any], object]) -> None:
        self._state.runner.submit("load", work, then, on_error=self._fail)

    def _fail(self, message: str) -> None:
        self._state.fall_back(message)
        self._state.notify(message)

    def _ask(
        self, request: Request, question: InputError, then: Callable[[Opened], object]
    ) -> None:
        from egm_studio.datasets.who_is_who import AmbiguousNaming
        from egm_studio.gui.views.photos.naming_dialog import ask_naming
        from egm_studio.study.file.location import PhotosNotFound

        window, runner = self._window, self._state.runner
        if isinstance(question, AmbiguousNaming):
            if naming := ask_naming(
                window, runner, request.paths, question.choices, question.doubt
            ):
                return self.open(replace(request, people_from=naming), then)
        elif isinstance(question, PhotosNotFound):
            lost = (
                f"The photos of this study, such as {question.example}, "
                f"are not in {question.folder}."
            )
            if request.photos_at:
                return self._fail(lost)
            if confirm(window, lost, "Find the folder…") and (
                folder := ask_folder(window, f"The folder that holds {question.example}")
            ):
                return self.open(replace(request, photos_at=folder), then)
        return self._state.fall_back(_NOTHING_OPEN)


def _look(request: Request, saved: SavedStudy) -> Opened:
    from egm_studio.analysis.review import first_look
    from egm_studio.engine.lattice import lattice_of
    from egm_studio.study.opening import is_study_file

    file = next((path.absolute() for path in request.paths if is_study_file(path)), None)
    sites = 0
    with suppress(InputError):  # A study whose settings cannot run must still open.
        sites = len(lattice_of(saved.study.settings).sites)
    return Opened(request, saved, first_look(saved.study), file, from_record(saved.view, sites))
