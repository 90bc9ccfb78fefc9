"""What every view shares: it computes only while visible, and never shows an outdated result."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QWidget

from egm_studio.drawing.scene import Figure
from egm_studio.gui.shell.menus import Menus
from egm_studio.gui.shell.state import Selection, State

if TYPE_CHECKING:
    from egm_studio.study.study import Study


class View(QWidget):
    """Subclasses give `name`, `refresh`, `show_outdated`, `show_problem` and `figure`.

    `refresh` is called when the study, or a field of the selection that is in `follows`, has
    changed and the view is visible. Any other change of selection goes to `show_selection`.
    """

    name: ClassVar[str]
    follows: ClassVar[tuple[str, ...]] = ()

    settled = Signal()
    """The view's last task has been delivered, or has failed."""

    def __init__(self, state: State, menus: Menus) -> None:
        super().__init__()
        self.state, self.menus = state, menus
        self._stale = True
        self._channels: set[str] = set()
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        state.outdated.connect(self._outdate)
        state.ready.connect(self._catch_up)
        state.refused.connect(self.show_problem)
        state.selected.connect(self._follow)
        state.runner.cancelled.connect(self._note_cancelled)

    def refresh(self, study: Study) -> None:
        """Start computing, with `run`, what the view shows of a study that is ready."""
        raise NotImplementedError

    def show_selection(self, before: Selection) -> None:
        """Follow a change of selection that needs no `refresh`."""

    def show_outdated(self) -> None:
        """Dim what is shown, and stop answering clicks on it, until the next result."""
        raise NotImplementedError

    def show_cancelled(self, part: str) -> None:
        """A task of `run` was stopped, and what it had shown so far must not pass for a result."""
        self.show_outdated()

    def show_problem(self, message: str) -> None:
        """Show why there is no result, in its place."""
        raise NotImplementedError

    def figure(self) -> Figure | None:
        """What is on screen, for export."""
        raise NotImplementedError

    def bookmark(self) -> Callable[[], None]:
        """A function that brings the view's own options back. Call it after `State.bookmark`'s."""
        return lambda: None

    @property
    def is_busy(self) -> bool:
        return self._stale or any(map(self.state.runner.is_busy, self._channels))

    def run(
        self,
        work: Callable[[], Any],
        on_result: Callable[[Any], object],
        on_partial: Callable[[Any], object] | None = None,
        on_error: Callable[[str], object] | None = None,
        part: str = "",
    ) -> None:
        """`TaskRunner.submit` on a channel of this view, one for each `part`.

        The task is dropped as soon as the view is outdated. Errors go to `show_problem`.
        """

        def then(handle: Callable[[Any], object]) -> Callable[[Any], None]:
            def deliver(outcome: Any) -> None:
                handle(outcome)
                if not self.is_busy:
                    self.settled.emit()

            return deliver

        channel = f"{self.name}/{part}"
        self._channels.add(channel)
        failed = then(on_error or self.show_problem)
        self.state.runner.submit(channel, work, then(on_result), on_partial, failed)

    def add_action(self, menu: str, text: str, run: Callable[..., object], **more: Any) -> QAction:
        """`Menus.add` for an action that brings this view to the front first."""

        def run_here(*checked: bool) -> None:
            self.state.select(view=self.name)
            run(*checked)

        return self.menus.add(menu, text, run_here, **more)

    def recompute(self) -> None:
        """Call `refresh` again, because one of the view's own options has changed."""
        self._outdate()
        self._catch_up()

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def _outdate(self) -> None:
        self._stale = True
        for channel in self._channels:
            self.state.runner.cancel(channel)
        self.show_outdated()

    def _note_cancelled(self, channel: str) -> None:
        if channel in self._channels:
            self.show_cancelled(channel.partition("/")[2])

    def _catch_up(self) -> None:
        if self._stale and self.isVisible() and self.state.is_ready:
            assert self.state.shown
            self._stale = False
            self.refresh(self.state.shown)

    def _follow(self, before: Selection) -> None:
        now = self.state.selection
        if any(getattr(before, field) != getattr(now, field) for field in self.follows):
            self.recompute()
        elif self.state.shown and not self._stale:
            self.show_selection(before)
