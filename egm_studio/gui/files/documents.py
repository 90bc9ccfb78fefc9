"""The File menu's opening and saving. Imported before the first paint, so it loads little."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow

from egm_studio.gui.files.drafts import Orphan, Recovery
from egm_studio.gui.files.drops import DropTarget
from egm_studio.gui.files.opener import Opened, Opener
from egm_studio.gui.files.request import Recent, Request
from egm_studio.gui.files.saver import STUDIES, Saver
from egm_studio.gui.shell.menus import Menus
from egm_studio.gui.shell.state import Selection, State
from egm_studio.gui.widgets.dialogs import ask_file, ask_files, ask_folder

if TYPE_CHECKING:
    from egm_studio.study.study import Study

_TABLES = "Tables (*.csv *.tsv *.txt)"


class Documents:
    def __init__(self, window: QMainWindow, state: State, menus: Menus) -> None:
        self._window, self._state = window, state
        self._opener, self._saver = Opener(window, state), Saver(window, state)
        self._on_return: list[Callable[[], object]] = []  # Empty unless the work is aside.
        self._when_settled: list[Callable[[], object]] = []
        add, menu = partial(menus.add, "File"), menus["File"]
        add("Open folder…", self._open_folder, "Ctrl+O", "folder-open-outline")
        add("Open files, list or study…", self._open_files, "Ctrl+Shift+O", "file-outline")
        add("Open the sample", lambda: self.open(Request()))
        self._recent = Recent(menus["File/Recent"], self.open)
        self._recovery = Recovery(state, menus["File/Recover unsaved work"], self._recover)
        menu.addSeparator()
        self._use_split = add("Use a split file…", self._choose_split)
        self._drop_split = add(
            "Stop using the split file", lambda: state.read_again("Drop split file", split=None)
        )
        menu.addSeparator()
        self._saving = [
            add("Save", self._saver.save, "Ctrl+S", "content-save-outline"),
            add("Save as…", self._saver.save_as, "Ctrl+Shift+S"),
        ]
        menu.addSeparator()
        last = [menu.addSeparator(), add("Quit", window.close, "Ctrl+Q")]
        last[1].setMenuRole(QAction.MenuRole.QuitRole)
        menu.aboutToShow.connect(lambda: menu.addActions(last))  # After those added later.
        DropTarget(window, self._dropped)
        self._saver.saved.connect(lambda path: self._recent.add(Request((path,))))
        state.outdated.connect(self._enable)
        state.ready.connect(self._settle)
        state.refused.connect(self._settle)
        self._enable()

    @property
    def path(self) -> Path | None:
        """The study file that Save writes to."""
        return None if self._on_return else self._saver.path

    def open_first(
        self,
        source: Callable[[], Study] | None = None,
        paths: Sequence[Path] = (),
        people_from: str = "auto",
        split: Path | None = None,
        ask: bool = True,
    ) -> None:
        """Open what the window starts on. Without `ask`, no dialog may appear."""
        self._opener.may_ask = ask
        if ask:
            self._when_settled.append(self._recovery.offer)
        self._open(Request(tuple(paths), people_from, split), self._begin, source)

    def open(self, request: Request) -> None:
        if self.may_replace():
            self._open(request, self._begin)

    def set_aside(self, title: str, on_return: Callable[[], object]) -> None:
        """Keep the user's work until `bring_back`. Studies begun meanwhile are never saved."""
        self._saver.shelve(title)
        self._on_return = [self._state.bookmark(), self._saver.unshelve, on_return]

    def bring_back(self) -> None:
        """Return to the work that was set aside, if any."""
        steps, self._on_return = self._on_return, []
        for step in steps:
            step()

    def may_replace(self) -> bool:
        """Whether another study may begin, after asking about unsaved work."""
        self.bring_back()
        return not self._opener.may_ask or self._saver.settle()

    def may_close(self) -> bool:
        """Whether the window may close, after asking about unsaved work."""
        if allowed := self.may_replace():
            self._saver.close()
        return allowed

    def _open(
        self,
        request: Request,
        begin: Callable[[Opened], object],
        source: Callable[[], Study] | None = None,
    ) -> None:
        asked_about = self._state.study

        def arrive(opened: Opened) -> None:
            # The user may have gone on working while the photos loaded.
            if self._state.study is asked_about or self.may_replace():
                begin(opened)
            else:
                self._state.refresh()

        self._opener.open(request, arrive, source)

    def _begin(self, opened: Opened) -> None:
        state, study, request = self._state, opened.saved.study, opened.request
        if opened.file:
            self._resume(opened)
            self._saver.belong_to(opened.file)
            if request != Request(request.paths):  # The file has yet to hear of the difference.
                state.history.resetClean()
        elif study.data.source.is_sample or not self._opener.may_ask:
            state.begin(study, Selection())
        else:
            state.begin(study, Selection("Photos" if opened.look.needs_a_look else "Learn"))
            if opened.look.needs_a_look:
                self._when_settled.append(partial(state.notify, opened.look.text))
            else:
                state.notify(opened.look.text, "Review", partial(state.select, view="Photos"))
        if self._opener.may_ask:
            self._recent.add(Request(request.paths) if opened.file else request)

    def _resume(self, opened: Opened) -> None:
        saved, selection = opened.saved, opened.selection
        if saved.note:
            selection = replace(selection, step=None, node=None)
            show = partial(self._state.select, view="Photos")
            self._when_settled.append(
                lambda: self._state.notify(saved.note, "Review", show, "dismissed")
            )
        self._state.begin(saved.study, selection)

    def _recover(self, orphan: Orphan) -> None:
        """The study's own file may have moved on since, so it is not linked to again."""

        def begin(opened: Opened) -> None:
            self._resume(opened)
            self._saver.belong_to(None, orphan.name)
            self._state.history.resetClean()
            self._saver.draft.take_over(orphan)
            self._recovery.withdraw(orphan)

        if self.may_replace():
            self._open(Request((orphan.file,)), begin)

    def _settle(self) -> None:
        """Notices that must not be missed come last, which puts them on top."""
        waiting, self._when_settled = self._when_settled, []
        for step in waiting:
            step()

    def _enable(self) -> None:
        study = self._state.study
        for action in self._saving:
            action.setEnabled(study is not None and not self._on_return)
        self._use_split.setEnabled(bool(study and not study.data.arrays))
        self._drop_split.setVisible(bool(study and study.data.source.split))

    def _open_folder(self) -> None:
        if folder := ask_folder(self._window, "Open a folder of photos"):
            self.open(Request((folder,)))

    def _open_files(self) -> None:
        filters = f"All files (*);;{STUDIES};;{_TABLES}"
        if files := ask_files(self._window, "Open photos, a list or a study", filters):
            self.open(Request(tuple(files)))

    def _choose_split(self) -> None:
        if file := ask_file(self._window, "Use a split file", f"{_TABLES};;All files (*)"):
            self._state.read_again("Use split file", split=file)

    def _dropped(self, paths: list[Path]) -> None:
        def act(is_probe: bool) -> None:
            if is_probe:
                self._state.select(view="Match", image=paths[0])
            else:
                self.open(Request(tuple(paths)))

        if len(paths) == 1 and self._state.study:
            self._state.runner.submit("drop", partial(_is_photo, paths[0]), act)
        else:
            act(False)


def _is_photo(path: Path) -> bool:
    from egm_studio.datasets.walk import is_image

    with suppress(OSError):
        return path.is_file() and is_image(path)
    return False
