"""The open study's file, and whether any of the work is unsaved."""

from __future__ import annotations

from pathlib import Path

import shiboken6
from PySide6.QtCore import QEventLoop, QObject, QTimer, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from egm_studio.gui.files.drafts import Draft
from egm_studio.gui.shell.state import State, to_record
from egm_studio.gui.widgets.dialogs import ask_save_path, confirm
from egm_studio.gui.widgets.plain_text import message_box

STUDIES = "EGM Studio study (*.egm)"
_DRAFT_DELAY_MS = 700


class Saver(QObject):
    """Keeps the title and the draft up to date. Emits `saved(path)` after each save.

    When another study begins, whoever begins it, the link to the last one's file ends.
    """

    saved = Signal(object)
    _finished = Signal()

    def __init__(self, window: QWidget, state: State) -> None:
        super().__init__(window)
        self._window, self._state = window, state
        self.path: Path | None = None
        self.draft = Draft(self)
        self._name = ""
        self._stamp: int | None = None
        self._drafted: object = None
        self._warned = self._is_shelved = False
        self._delay = QTimer(self, singleShot=True, interval=_DRAFT_DELAY_MS)
        self._delay.timeout.connect(self._write_draft)
        self.draft.failed.connect(self._warn)
        state.runner.cancelled.connect(self._notice_cancel)
        state.began.connect(lambda: self.belong_to(None))
        state.outdated.connect(self._follow)
        state.history.cleanChanged.connect(self._follow)
        self._follow()

    @property
    def name(self) -> str:
        study = self._state.study
        return self._name or (study.data.name if study else "")

    @property
    def is_modified(self) -> bool:
        return not self._state.history.isClean()

    def belong_to(self, path: Path | None, name: str = "") -> None:
        """Say which file the study is in or, if none, what it is called."""
        if self._is_shelved:
            return
        self.path, self._name = path, path.stem if path else name
        self._stamp = _stamp(path) if path else None
        self._follow()

    def shelve(self, title: str) -> None:
        """Bring the draft up to date, and ignore the study and its history until `unshelve`."""
        self._wait()
        state = self._state
        if state.study and self._delay.isActive():
            self._delay.stop()
            self.draft.write(state.study, to_record(state.selection), self.name)
        self._is_shelved = True
        self._window.setWindowTitle(f"{title}[*] - EGM Studio")
        self._window.setWindowModified(False)

    def unshelve(self) -> None:
        self._is_shelved = False
        self._follow()

    def save(self) -> None:
        self._wait()
        path = self.path
        if path is None:
            return self.save_as()
        changed = f"{path.name} has been changed by something else since it was opened."
        if _stamp(path) in (None, self._stamp) or confirm(self._window, changed, "Replace"):
            self._write(path)
        return None

    def save_as(self) -> None:
        from egm_studio.study.exports.files import safe_file_name

        self._wait()
        suggested = str(self.path or f"{safe_file_name(self.name)}.egm")
        if path := ask_save_path(self._window, "Save the study", STUDIES, suggested):
            self._write(path)

    def settle(self) -> bool:
        """Ask about any unsaved work. True once it is saved, or the user has given it up."""
        self._wait()
        if not self.is_modified:
            return True
        buttons = QMessageBox.StandardButton
        choices = buttons.Save | buttons.Discard | buttons.Cancel
        box = message_box(self._window, f"Save the changes to {self.name}?", choices)
        box.setDefaultButton(buttons.Save)
        answer = box.exec()
        if answer == buttons.Save:
            self.save()
            self._wait()
        return answer == buttons.Discard or not self.is_modified

    def close(self) -> None:
        self._delay.stop()
        self.draft.close()

    def _wait(self) -> None:
        """Until a save that is under way has ended. The window keeps painting."""
        if self._state.runner.is_busy("save"):
            loop = QEventLoop()
            self._finished.connect(loop.quit)
            loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)

    def _write(self, path: Path) -> None:
        state, study = self._state, self._state.study
        view = to_record(state.selection)
        assert study

        def write() -> None:
            from egm_studio.jobs import report
            from egm_studio.study.file.writing import save_study

            report(f"Saving {path.name}")
            save_study(study, path, view)

        def done(_: object) -> None:
            if state.study and state.study.results is study.results:
                self.belong_to(path)
                # A change made during the save is not in the file.
                (state.history.setClean if state.study is study else state.history.resetClean)()
            self.saved.emit(path)
            self._finished.emit()

        def failed(message: str) -> None:
            message_box(self._window, f"The study was not saved. {message}").open()
            self._finished.emit()

        state.runner.submit("save", write, done, on_error=failed)

    def _notice_cancel(self, channel: str) -> None:
        if channel == "save":
            self._finished.emit()

    def _follow(self) -> None:
        # The history signals while it is being destroyed.
        if self._is_shelved or not shiboken6.isValid(self._state.history):
            return
        name = self.name.replace("[*]", "[*][*]")  # Qt's place for the modified mark.
        self._window.setWindowTitle(f"{name}[*] - EGM Studio" if name else "EGM Studio[*]")
        self._window.setWindowModified(self.is_modified)
        if not self.is_modified:
            self._delay.stop()
            self._drafted = None
            self.draft.discard()
        elif self._state.study is not self._drafted and not self._delay.isActive():
            self._delay.start()

    def _write_draft(self) -> None:
        if self._state.runner.is_busy("study"):  # Or the faces would be read twice at once.
            self._delay.start()
        elif study := self._state.study:
            self._drafted = study
            self.draft.write(study, to_record(self._state.selection), self.name)

    def _warn(self, message: str) -> None:
        if not self._warned:
            self._warned = True
            self._state.notify(
                f"Unsaved work would not survive a crash: {message}", until="dismissed"
            )


def _stamp(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None
