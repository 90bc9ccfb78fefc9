"""From a listed error to its match."""

from functools import partial

from egm_studio.analysis.explanation import explain, judge
from egm_studio.evaluation.scores import Claim
from egm_studio.figures.claim import figure_text
from egm_studio.gui.shell.state import State
from egm_studio.gui.views.evaluate.board import Board
from egm_studio.study.comparison import adopting
from egm_studio.study.decision import Decision
from egm_studio.study.plan import Method, Plan


def open_match(state: State, board: Board, claim: Claim) -> None:
    """Show a claim of the focus in the Match view, which knows only the current method."""
    contender, study = board.focus.contender, board.study
    source = contender.source
    if claim.client not in study.people:
        state.notify(f"{claim.client} is not in this set, so there is no match to show.")
        return
    if contender.kind == "compared" and isinstance(source, Method):
        state.change(f"Choose {source.preset}", adopting(study, source))
        if board.role == "test":
            state.mark_tested()
        state.notify(f"The current method is now {contender.name}, whose error this is.")
    elif isinstance(source, Plan) and source.but(compared=study.plan.compared) != study.plan:
        # Going back would drop the user's edits, so that is left to them.
        back = partial(_restore_baseline, state)
        state.notify("This is the match after your changes.", "Go back to the baseline", back)
    elif contender.kind == "imported":
        state.notify(f"This is our match of the claim. {contender.name} supplied only its score.")
    elif board.threshold != board.focus.fixed or board.missing["eval"]:
        # Without an evaluation set each client has a threshold, which only the engine knows.
        state.runner.submit(
            "listed claim",
            lambda: judge(explain(study, claim.client, claim.probe)).decision,
            partial(_tell_if_reversed, state, claim.score >= board.threshold),
            on_error=lambda _: None,  # The Match view shows the same problem.
        )
    state.select(view="Match", person=claim.client, image=claim.probe)


def _tell_if_reversed(state: State, accepted: bool, decision: Decision) -> None:
    if decision.accepted != accepted:
        there, here = ("accepted", "rejected") if accepted else ("rejected", "accepted")
        state.notify(
            f"This claim is {there} at the threshold in Evaluate, but {here} at the one "
            f"that Match uses, {figure_text(decision.threshold)}."
        )


def _restore_baseline(state: State) -> None:
    if state.study and (baseline := state.study.baseline):
        fields = dict(baseline) | {"compared": state.study.plan.compared}
        state.change_plan("Go back to the baseline", **fields)
