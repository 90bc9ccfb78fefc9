"""Overfitting on untouched faces: when to stop learning."""

import numpy as np

from egm_studio.gui.lessons.scripts import equations
from egm_studio.gui.lessons.slide import Control, Lesson, Question, Scene, Slide
from egm_studio.gui.shell.state import Selection
from egm_studio.study.study import Study

_PERSON = "s1"
_LEARN = Selection("Learn", _PERSON)


def _first_iteration(sample: Study) -> Slide:
    study = sample.using(max_iterations=1)
    learned = study.learn(_PERSON)
    training, evaluation = learned.energy, learned.held_out_energy
    text = (
        f"We stopped {_PERSON}'s learning after one iteration. [Both curves](learn.energy) rose: "
        f"training from {training[0]:.2f} to {training[1]:.2f}, and evaluation from "
        f"{evaluation[0]:.2f} to {evaluation[1]:.2f}. The paper's rule goes on for as long as the "
        "training curve rises."
    )
    choices = "It must rise too", "It may fall"
    question = Question("What of the evaluation curve, if we go on?", choices, right=1)
    return Slide("So far, so good", text, Scene(study, _LEARN), question, equations.STOP)


def _too_long(sample: Study) -> Slide:
    learned, everyone = sample.learn(_PERSON), list(sample.learn_all())
    evaluation = learned.held_out_energy
    past_peak = sum(max(one.held_out_energy) > one.held_out_energy[-1] for one in everyone)
    text = (
        f"Training climbs on to {learned.energy[-1]:.2f}, but [evaluation](learn.energy) peaks at "
        f"iteration {np.argmax(evaluation)} and sinks to {evaluation[-1]:.2f}. The later "
        "iterations fit accidents of the training photos.\n"
        f"Of {len(everyone)} clients, {past_peak} end below their peak, most of them only just."
    )
    control = Control("Set the most iterations. Where would you stop?", setting="max_iterations")
    return Slide("Past the peak", text, Scene(sample.using(max_iterations=5), _LEARN), control)


def _everyone(sample: Study) -> Slide:
    start, first, *_, last = sample.diagnose().by_iteration()
    text = (
        "Power is only a guide: errors decide. Here every client's photos take turns at training "
        "and evaluation, which is called cross-validation.\n"
        f"[The EER](diagnose.by_iteration) is {start.eer.estimate:.1%} for the rectangle, "
        f"{first.eer.estimate:.1%} after one iteration, and {last.eer.estimate:.1%} after "
        f"{last.iteration}. The first brings all the gain. The intervals are too wide to say that "
        "the rest do harm.\nOne kind of overfitting shows in none of these curves."
    )
    scene = Scene(sample, Selection("Diagnose", _PERSON), page="verdict")
    return Slide("Let the errors decide", text, scene)


LESSON = Lesson("When to stop", (_first_iteration, _too_long, _everyone))
