"""The remedies and what-ifs of the Learn view, each an edit that can be undone."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Literal

import numpy as np
from PySide6.QtGui import QAction, QActionGroup

from egm_studio.engine.lattice import lattice_of
from egm_studio.engine.samples import FACE_MIDDLE
from egm_studio.errors import InputError
from egm_studio.faces.records import Role
from egm_studio.gui.shell.state import State
from egm_studio.study.choices.edits import Edits, NodeEdit, Place
from egm_studio.study.choices.shapes import ReadyShape, Stroke
from egm_studio.study.learned import Learned

Tool = Literal["select", "forbid", "allow", "draw"]

_TOOLS: dict[Tool, tuple[str, str, str, str]] = {
    "select": (
        "Select",
        "V",
        "cursor-default-outline",
        "Click a node to explain it, drag to move it",
    ),
    "forbid": ("Forbid", "B", "brush-variant", "Paint a region that no node's jet may touch"),
    "allow": ("Allow again", "X", "eraser", "Erase part of a forbidden region"),
    "draw": ("Draw", "D", "draw", "Draw an occluder on the chosen photos, in memory only"),
}
_REGIONS: tuple[ReadyShape, ...] = ("eyeglasses", "hair", "mouth and beard")
_OCCLUDERS: dict[ReadyShape, str] = {"frames": "Thick frames", "beard": "A beard"}
_BRUSH_LIMITS = 1, 20
_WHOLE_FACE = Stroke(points=(FACE_MIDDLE,), radius=100)


class Editing:
    """`learned` is what is on screen, or None while that is outdated; then nothing is edited.

    Points come in pixels of the shown face. `chosen` gives the images that the user has picked.
    """

    def __init__(
        self, state: State, add_action: Callable[..., QAction], chosen: Callable[[], list[str]]
    ) -> None:
        self._state, self._chosen = state, chosen
        self.learned: Learned | None = None
        self.tool: Tool = "select"
        self.brush = 3.0
        self.tools, group = {}, QActionGroup(state)
        for tool, (text, keys, icon, tip) in _TOOLS.items():
            self.tools[tool] = add_action(
                text, partial(self._take, tool), keys, icon, tip, True, "Tool"
            )
            group.addAction(self.tools[tool])
        self.tools["select"].setChecked(True)
        add_action("Larger brush", partial(self._resize, 1.4), "]", submenu="Tool")
        add_action("Smaller brush", partial(self._resize, 1 / 1.4), "[", submenu="Tool")

        forbid = partial(add_action, submenu="Forbid")
        for region in _REGIONS:
            forbid(region.capitalize(), partial(self._forbid, region))
        tip = "Regions that you forbid or allow from now on hold for all people"
        self.for_all = forbid("For everyone", lambda _: None, tip=tip, checkable=True)
        forbid("Allow everything again", self._allow_all)

        what_if = partial(add_action, submenu="What if")
        for shape, text in _OCCLUDERS.items():
            what_if(f"{text} in training and evaluation", partial(self._draw, shape, self._seen))
        use = partial(add_action, submenu="Chosen photos")
        self.image_actions = [
            use("Use for training", partial(self._assign, "train")),
            use("Use for evaluation", partial(self._assign, "eval")),
            use("Use for testing", partial(self._assign, "test")),
            use("Do not use", partial(self._assign, None)),
            *(
                what_if(f"{text} on the chosen photos", partial(self._draw, shape, chosen))
                for shape, text in _OCCLUDERS.items()
            ),
            what_if("Remove this person's drawings", self._undraw),
        ]
        node = partial(add_action, submenu="Node")
        self.node_actions = [
            node("Pin or unpin", self._toggle_pin, "P", "pin-outline", "Pin the selected node"),
            node("Delete", self._delete, "Delete", "close", "Delete the selected node"),
        ]
        node("Undo all pins and deletions", partial(self._release, None))

    def training(self) -> list[str]:
        """The images that the selected person's graph is learned from; none if it cannot be."""
        study, person = self._state.shown, self._state.selection.person
        with suppress(InputError):
            if study and person:
                return [photo.path for photo in study.fold_of(person).split.training(person)]
        return []

    def _seen(self) -> list[str]:
        """The selected person's training and evaluation photos, and never their test photos."""
        study, person = self._state.shown, self._state.selection.person
        probes = study.split.probes("eval") if study else ()
        return [*self.training(), *(photo.path for photo in probes if photo.person == person)]

    def nudge(self, direction: np.ndarray) -> None:
        """Move the selected node to the nearest free site that way."""
        site, learned = self._state.selection.node, self.learned
        if learned and site is not None and site in learned.graphs[-1]:
            offsets = learned.sites - learned.sites[site]
            ahead, aside = offsets @ direction, np.abs(offsets @ direction[::-1])
            free = ahead > aside
            free[learned.graphs[-1]] = False
            if free.any():
                self.move(site, learned.sites[free][(ahead + 10 * aside)[free].argmin()])

    def stroke(self, points: Sequence[Place]) -> None:
        """Apply a stroke of the current brush."""
        stroke = Stroke(points=tuple(map(self._place, points)), radius=self.brush)
        if self.tool == "draw":
            self._draw(stroke, self._chosen)
        else:
            self._forbid(stroke, erases=self.tool == "allow")

    def move(self, site: int, to: Place | np.ndarray) -> None:
        """Move a node to the nearest site, and pin it there."""
        if learned := self.learned:
            target = int(((learned.sites - to) ** 2).sum(1).argmin())
            old, new = (self._place(learned.sites[index]) for index in (site, target))
            self._edit("Move node", lambda edits, person: edits.with_moved(person, old, new))
            self._state.select(node=target)

    def _edit(self, label: str, change: Callable[[Edits, str], Edits]) -> None:
        if person := self._state.selection.person:
            self._state.edit(label, lambda edits: change(edits, person))

    def _place(self, point: Place | np.ndarray) -> Place:
        assert self._state.study
        scale = self._state.study.settings.face_scale
        return round(float(point[0]) / scale, 2), round(float(point[1]) / scale, 2)

    def _take(self, tool: Tool, _checked: bool) -> None:
        self.tool = tool

    def _resize(self, factor: float) -> None:
        self.brush = round(float(np.clip(self.brush * factor, *_BRUSH_LIMITS)), 1)

    def _forbid(self, shape: ReadyShape | Stroke, erases: bool = False) -> None:
        for_all = self.for_all.isChecked()
        self._edit(
            "Allow region" if erases else "Forbid region",
            lambda edits, person: edits.with_mask(shape, None if for_all else person, erases),
        )

    def _allow_all(self) -> None:
        def allow(edits: Edits, person: str) -> Edits:
            if self.for_all.isChecked():
                return edits.but(masks=())
            edits = edits.but(masks=[mask for mask in edits.masks if mask.person != person])
            return edits.with_mask(_WHOLE_FACE, person, True) if edits.masks_for(person) else edits

        self._edit("Allow everything", allow)

    def _draw(self, shape: ReadyShape | Stroke, paths: Callable[[], list[str]]) -> None:
        if images := paths():
            self._edit("Draw occluder", lambda edits, _: edits.with_occluder(shape, images))

    def _undraw(self) -> None:
        def undraw(edits: Edits, person: str) -> Edits:
            people = self._state.shown.people if self._state.shown else {}
            own = {photo.path for photo in people.get(person, ())}.union(self._chosen())
            left = (
                one.but(paths=[p for p in one.paths if p not in own]) for one in edits.occluders
            )
            return edits.but(occluders=[occluder for occluder in left if occluder.paths])

        self._edit("Remove drawings", undraw)

    def _assign(self, role: Role | None) -> None:
        paths = self._chosen()
        self._edit(
            "Change role",
            lambda edits, _: edits.with_role(paths, role) if role else edits.with_excluded(paths),
        )

    def _selected(self) -> Place | None:
        node = self._state.selection.node
        return self._place(self.learned.sites[node]) if self.learned and node is not None else None

    def _toggle_pin(self) -> None:
        if self.learned and (place := self._selected()):
            if self.learned.pinned[self._state.selection.node]:
                self._release(self._state.selection.node)
            else:
                self._edit("Pin node", lambda edits, person: edits.with_pin(person, place))

    def _delete(self) -> None:
        if place := self._selected():
            self._edit("Delete node", lambda edits, person: edits.with_deleted(person, place))

    def _release(self, site: int | None) -> None:
        """Forget the edits of one site, or of all."""

        def release(edits: Edits, person: str) -> Edits:
            assert self._state.study
            settings = self._state.study.settings

            def concerns(edit: NodeEdit) -> bool:
                nearest = lattice_of(settings).nearest(np.array(edit.place) * settings.face_scale)
                return edit.person == person and site in (None, nearest)

            return edits.but(nodes=[edit for edit in edits.nodes if not concerns(edit)])

        self._edit("Release nodes", release)
