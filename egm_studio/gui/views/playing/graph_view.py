"""What Learn and Match share: plain keys while in front, a player, and nodes by keyboard."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtGui import QAction, QHideEvent, QKeySequence, QShowEvent

from egm_studio.gui.shell.menus import Menus
from egm_studio.gui.shell.state import State
from egm_studio.gui.views.playing.player import Player
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.keys import ARROWS


class GraphView(View):
    """Subclasses also give `nodes_in_order` and `nudge`."""

    def __init__(self, state: State, menus: Menus) -> None:
        super().__init__(state, menus)
        self.keyed: list[QAction] = []
        self.player = Player(self.add_keyed, self.name.lower())
        node = partial(self.add_keyed, submenu="Node")
        node("Next node", partial(self._choose_node, 1), "N")
        node("Previous node", partial(self._choose_node, -1), "Shift+N")
        for arrow, direction in ARROWS.items():
            key = QKeySequence(arrow).toString()
            node(f"Move {key.lower()}", partial(self.nudge, np.array(direction)), f"Shift+{key}")

    def nodes_in_order(self) -> list[int]:
        """The lattice sites of the nodes on screen, the best first."""
        raise NotImplementedError

    def nudge(self, direction: np.ndarray) -> None:
        """Move the selected node by the least step."""
        raise NotImplementedError

    def add_keyed(
        self,
        text: str,
        run: Callable[..., object],
        keys: str = "",
        icon: str = "",
        tip: str = "",
        checkable: bool = False,
        submenu: str = "",
    ) -> QAction:
        """An entry of the view's menu, whose keys work only while the view is in front."""
        menu = f"{self.name}/{submenu}" if submenu else self.name
        action = self.add_action(
            menu, text, run, shortcut=keys, icon=icon, tip=tip, checkable=checkable
        )
        self.menus.arm(action, False)
        self.keyed.append(action)
        return action

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        for action in self.keyed:
            self.menus.arm(action, True)

    def hideEvent(self, event: QHideEvent) -> None:
        for action in self.keyed:
            self.menus.arm(action, False)

    def _choose_node(self, step: int) -> None:
        if nodes := self.nodes_in_order():
            now = self.state.selection.node
            place = nodes.index(now) + step if now in nodes else min(step, 0)
            self.state.select(node=nodes[place % len(nodes)])
