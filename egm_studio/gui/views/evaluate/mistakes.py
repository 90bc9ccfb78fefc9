"""The false accepts and false rejects at a threshold, as faces."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QListView, QStackedLayout, QVBoxLayout, QWidget

from egm_studio.evaluation.scores import Claim, Scores
from egm_studio.gui.menus import tool_button
from egm_studio.gui.panels.editors import number, show_value
from egm_studio.gui.plain_text import plain_label
from egm_studio.gui.thumbnails import FaceList, Thumbnail
from egm_studio.gui.views.evaluate.board import Board
from egm_studio.study.study import Study

_MOST_FACES = 500  # Qt lays out every row of a list, even those out of sight.
_FURTHEST = 1e12


@dataclass(frozen=True, eq=False)
class Subset:
    """Some of the probes: `members` runs beside `Scores.probes`."""

    name: str
    members: np.ndarray


@dataclass(frozen=True, eq=False)
class _Faces(Sequence[Thumbnail]):
    """The probes of some claims, each made into a thumbnail only when it is looked at."""

    study: Study
    scores: Scores
    claims: np.ndarray

    def __len__(self) -> int:
        return len(self.claims)

    def __getitem__(self, row: Any) -> Any:
        claim = self.claim(row)
        own = claim.person == claim.client
        return replace(
            Thumbnail.of(self.study, claim.probe),
            caption=claim.client if own else f"as {claim.client}",
            colour="genuine" if own else "impostor",
        )

    def claim(self, row: int) -> Claim:
        return self.scores[self.claims[row]]


class ErrorList(QWidget):
    """One kind of error: a `heading` with its count, over the `faces`, the worst first."""

    picked = Signal(object)

    def __init__(self, kind: str, rate: str, meaning: str) -> None:
        super().__init__(toolTip=meaning)
        self._kind, self._rate = kind, rate
        self.heading = plain_label(role="heading")
        self.detail = plain_label(role="muted")
        self.faces = FaceList(5.2, wrapping=True)
        self.faces.setAccessibleName(kind)
        self.faces.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.faces.setSelectionMode(QListView.SelectionMode.SingleSelection)
        self.faces.clicked.connect(self._pick)
        self.faces.activated.connect(self._pick)
        self._instead = plain_label(role="muted", wrap=True)
        self._instead.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedLayout()
        self._stack.addWidget(self.faces)
        self._stack.addWidget(self._instead)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(1)
        for label in (self.heading, self.detail):
            label.setMinimumWidth(1)  # Or a longer count would resize the plot in mid-drag.
            column.addWidget(label)
        column.addLayout(self._stack, 1)

    def show_errors(self, board: Board, wrong: np.ndarray, claims: int) -> None:
        focus, shown = board.focus, self.faces.thumbnails
        rate = f", {self._rate} {100 * len(wrong) / claims:.2f}%" if claims else ""
        self.heading.setText(self._kind + rate)
        worst = f"; the worst {_MOST_FACES}:" if len(wrong) > _MOST_FACES else ""
        self.detail.setText(f"{len(wrong):,} of {claims:,} claims{worst}")
        listed = wrong[: _MOST_FACES if focus.has_faces else 0]
        if not (
            isinstance(shown, _Faces)
            and (shown.study, shown.scores) == (board.study, focus.scores)
            and np.array_equal(shown.claims, listed)
        ):
            self.faces.show_thumbnails(_Faces(board.study, focus.scores, listed))
        absent = "These scores name images that are not in this set."
        self._instead.setText(absent if len(wrong) else "None at this threshold.")
        self._stack.setCurrentWidget(self.faces if len(listed) else self._instead)

    def _pick(self, index: QModelIndex) -> None:
        faces = self.faces.thumbnails
        assert isinstance(faces, _Faces)
        self.picked.emit(faces.claim(index.row()))


class Mistakes(QWidget):
    """The threshold as a number, over both lists. `picked` gives the `Claim` that was clicked."""

    picked = Signal(object)
    threshold_moved = Signal(float)

    def __init__(self, reset: QAction) -> None:
        super().__init__()
        self.editor = number(-_FURTHEST, _FURTHEST, False, self.threshold_moved.emit)
        self.editor.setAccessibleName("Threshold")
        self.editor.setToolTip("Claims that score this or more are accepted.")
        self.accepts = ErrorList("False accepts", "FAR", "Impostors who pass as a client.")
        self.rejects = ErrorList("False rejects", "FRR", "Clients who are turned away.")
        self.hint = plain_label(role="muted", wrap=True)
        top = QHBoxLayout()
        top.addWidget(plain_label("Threshold"))
        top.addWidget(self.editor, 1)
        top.addWidget(tool_button(reset))
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 6, 8, 6)
        column.addLayout(top)
        for errors, share in ((self.accepts, 3), (self.rejects, 2)):
            errors.picked.connect(self.picked)
            column.addWidget(errors, share)
        column.addWidget(self.hint)

    def show_errors(self, board: Board, subset: Subset | None = None) -> None:
        scores, threshold = board.focus.scores, board.threshold
        show_value(self.editor, threshold)
        accepts, rejects = scores.false_accepts(threshold), scores.false_rejects(threshold)
        impostor, genuine = len(scores.impostor), len(scores.genuine)
        hints = ["Drag the threshold on a plot. Click a face to see its match."]
        if subset:
            inside = subset.members[scores.probe_index]
            accepts, rejects = accepts[inside[accepts]], rejects[inside[rejects]]
            genuine = int(np.count_nonzero(inside & scores.is_genuine))
            impostor = int(np.count_nonzero(inside)) - genuine
            hints = [f"Only {subset.name}. Click the bar again to list all."]
        if (splits := len(board.focus.result.folds)) > 1:
            hints.append(f"These are the claims of the first of {splits} splits.")
        self.accepts.show_errors(board, accepts, impostor)
        self.rejects.show_errors(board, rejects, genuine)
        self.hint.setText(" ".join(hints))
        self.setEnabled(True)

    def sizeHint(self) -> QSize:
        return QSize(4 * self.accepts.faces.cell_size().width() + 32, 400)
