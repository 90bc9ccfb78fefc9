"""From a listed error to its match."""

from functools import partial

from egm_studio.analysis.explanation import explain, judge
from egm_studio.engine.scoring.likeness import Likeness
from egm_studio.evaluation.scores import Claim
from egm_studio.gui.shell.state import State
from egm_studio.gui.views.evaluate.board import Board
from egm_studio.study.decision import Decision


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
