"""Offering the unsaved work that a crash left behind."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from egm_studio.gui.files.dialogs import confirm
from egm_studio.gui.files.drafts import Orphan, delete_orphans, find_orphans
from egm_studio.gui.shell.state import State
from egm_studio.gui.widgets.plain_text import menu_text

_CHANNEL = "orphans"


class Recovery:
    """`menu` lists the orphans, and is hidden while there are none."""

    def __init__(self, state: State, menu: QMenu, recover: Callable[[Orphan], object]) -> None:
        self._state, self._menu, self._recover = state, menu, recover
        self._orphans: list[Orphan] = []
        self._show([])

    def offer(self) -> None:
        """Look for orphans, and mention the newest. They stay until saved or discarded."""

        def mention(orphans: list[Orphan]) -> None:
            self._show(orphans)
            if orphans:
                self._state.notify(
                    f"Unsaved work on {orphans[0].title} was left when EGM Studio last stopped. "
                    "It is kept under File > Recover unsaved work.",
                    "Recover",
                    lambda: self._recover(orphans[0]),
                    until="dismissed",
                )

        self._state.runner.submit(_CHANNEL, find_orphans, mention)

    def withdraw(self, orphan: Orphan) -> None:
        self._show([other for other in self._orphans if other != orphan])

    def _show(self, orphans: list[Orphan]) -> None:
        self._orphans = orphans
        for action in self._menu.actions():
            self._menu.removeAction(action)
            action.deleteLater()
        for orphan in orphans:
            self._menu.addAction(menu_text(orphan.title), partial(self._recover, orphan))
        if orphans:
            self._menu.addSeparator()
            self._menu.addAction("Discard all of it…", self._discard)
        self._menu.menuAction().setVisible(bool(orphans))

    def _discard(self) -> None:
        orphans = self._orphans
        titles = "\n".join(orphan.title for orphan in orphans)
        if confirm(
            self._menu.window(), f"Discard this unsaved work for good?\n\n{titles}", "Discard"
        ):
            self._state.runner.submit(
                _CHANNEL, lambda: delete_orphans(orphans), lambda _: self._show([])
            )
