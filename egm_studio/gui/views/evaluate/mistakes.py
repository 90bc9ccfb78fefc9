"""The false accepts and false rejects at a threshold, as faces that lead to their matches."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QFont
from PySide6.QtWidgets import QWidget

from egm_studio.analysis.explanation import explain, judge
from egm_studio.engine.scoring.likeness import Likeness
from egm_studio.evaluation.scores import Claim
from egm_studio.gui.shell.menus import tool_button
from egm_studio.gui.shell.state import State
from egm_studio.gui.views.evaluate.board import Board
from egm_studio.gui.views.evaluate.claim_faces import MOST_FACES, ClaimFaces
from egm_studio.gui.widgets.editors import number, show_value
from egm_studio.gui.widgets.glossary import explained
from egm_studio.gui.widgets.layouts import FLUSH, hbox, stacked, vbox
from egm_studio.gui.widgets.plain_text import message_label, plain_label
from egm_studio.gui.widgets.readout import Readout
from egm_studio.study.decisions.decision import Decision
from egm_studio.wording import counted

_FURTHEST = 1e12


@dataclass(frozen=True, eq=False)
class Subset:
    """Some of the probes: `members` runs beside `Scores.probes`."""

    name: str
    members: np.ndarray


class ErrorList(QWidget):
    """One kind of error: a `heading` with its count, over the `faces`, the worst first."""

    def __init__(self, kind: str, rate: str, meaning: str) -> None:
        super().__init__()
        self._kind, self._rate = kind, rate
        self.heading = Readout("text", QFont.Weight.DemiBold)
        self.heading.setToolTip(explained(rate, meaning))
        self.detail = Readout("muted")
        self.faces = ClaimFaces()
        self.faces.setAccessibleName(kind)
        self.setObjectName(f"evaluate.{kind.lower().replace(' ', '_')}")
        self._instead = message_label()
        self._stack = stacked(self.faces, self._instead)
        vbox(self.heading, self.detail, (self._stack, 1), on=self, margins=FLUSH, spacing=1)

    def show_errors(self, board: Board, wrong: np.ndarray, claims: int) -> None:
        focus = board.focus
        self.heading.setText(counted(len(wrong), self._kind.lower().removesuffix("s")))
        rate = f": {self._rate} {len(wrong) / claims:.2%}" if claims else ""
        self.detail.setText(f"of {counted(claims, 'claim')}{rate}")
        listed = wrong[: MOST_FACES if focus.has_faces else 0]
        self.faces.show_claims(board.study, focus.scores, listed)
        absent = "These scores name photos that are not in this set."
        self._instead.setText(absent if len(wrong) else "None at this threshold.")
        self._stack.setCurrentWidget(self.faces if len(listed) else self._instead)


class Mistakes(QWidget):
    """The threshold as a number, over both lists. `picked` gives the `Claim` that was clicked."""

    picked = Signal(object)
    threshold_moved = Signal(float)

    def __init__(self, reset: QAction) -> None:
        super().__init__()
        self._likeness = Likeness()
        self.editor = number(-_FURTHEST, _FURTHEST, False, self._type)
        self.editor.setObjectName("evaluate.threshold")
        self.editor.setAccessibleName("Threshold")
        self.editor.setToolTip("Claims with this likeness or more are accepted.")
        self.accepts = ErrorList(
            "False accepts",
            "FAR",
            "Impostors who are let in, each beside the client that they passed as.",
        )
        self.rejects = ErrorList(
            "False rejects",
            "FRR",
            "Clients who are turned away, each beside a training photo of theirs.",
        )
        self.hint = plain_label(role="muted", wrap=True)
        for errors in (self.rejects, self.accepts):
            errors.faces.picked.connect(self.picked)
        top = hbox(plain_label("Threshold"), (self.editor, 1), tool_button(reset))
        lists = hbox((self.rejects, 1), (self.accepts, 1))  # Each on its side of the threshold.
        vbox(top, (lists, 1), self.hint, on=self, margins=(6, 6, 8, 6))

    def show_errors(self, board: Board, subset: Subset | None = None) -> None:
        scores, threshold = board.focus.scores, board.threshold
        self._likeness = likeness = board.focus.likeness
        show_value(self.editor, round(float(likeness.of(threshold)), 1 if likeness.kind else 4))
        accepts, rejects = scores.false_accepts(threshold), scores.false_rejects(threshold)
        impostor, genuine = len(scores.impostor), len(scores.genuine)
        hints = ["Drag the threshold. Click a pair to see its match."]
        if threshold == board.focus.fixed and not board.focus.is_equal_errors:
            hints.insert(0, "This is Match's threshold, not the table's one of equal errors.")
        if subset:
            inside = subset.members[scores.probe_index]
            accepts, rejects = accepts[inside[accepts]], rejects[inside[rejects]]
            genuine = int(np.count_nonzero(inside & scores.is_genuine))
            impostor = int(np.count_nonzero(inside)) - genuine
            hints = [f"Only {subset.name}. Click the bar again to list all."]
        if max(len(accepts), len(rejects)) > MOST_FACES:
            hints.append(f"A list has the worst {MOST_FACES}.")
        if (splits := len(board.focus.result.folds)) > 1:
            hints.append(f"These are the claims of the first of {splits} splits.")
        self.accepts.show_errors(board, accepts, impostor)
        self.rejects.show_errors(board, rejects, genuine)
        self.hint.setText(" ".join(hints))
        self.setEnabled(True)

    def _type(self, likeness: float) -> None:
        self.threshold_moved.emit(self._likeness.raw(likeness))


def open_match(state: State, board: Board, claim: Claim) -> None:
    """Show a claim of the focus in the Match view, which knows only the current run."""
    run, study = board.focus.run, board.study
    if claim.client not in study.people:
        state.notify(f"{claim.client} is not in this set, so there is no match to show.")
        return
    if run.scores:
        state.notify(f"This is our match of the claim. {run.title} supplied only its score.")
    elif run.number != study.current:
        state.choose_run(run)
    elif board.threshold != board.focus.fixed:
        state.runner.submit(
            "listed claim",
            lambda: judge(explain(study, claim.client, claim.probe)).decision,
            partial(_tell_if_reversed, state, board.focus.likeness, claim.score >= board.threshold),
            on_error=lambda _: None,  # The Match view shows the same problem.
        )
    state.select(view="Match", person=claim.client, image=claim.probe)


def _tell_if_reversed(state: State, likeness: Likeness, accepted: bool, decision: Decision) -> None:
    if decision.threshold is not None and decision.accepted != accepted:
        there, here = ("accepted", "rejected") if accepted else ("rejected", "accepted")
        state.notify(
            f"This claim is {there} at the threshold in Evaluate, but {here} at the one "
            f"that Match uses, {likeness.text(decision.threshold)}."
        )
