"""Counting errors: the threshold, the ROC and the EER."""

from egm_studio.gui.lessons.scripts import equations
from egm_studio.gui.lessons.scripts.examples import errors, evaluation, rectangle
from egm_studio.gui.lessons.slide import Control, Lesson, Question, Scene, Slide
from egm_studio.gui.shell.state import Selection
from egm_studio.study.study import Study

_SHOWN = Selection("Evaluate")


def _alone(sample: Study, plot: str, threshold: float | None = None) -> Scene:
    return Scene(sample.with_runs(sample.run), _SHOWN, plot=plot, threshold=threshold)


def _moving(invitation: str) -> Control:
    return Control(f"Move [the threshold](evaluate.threshold). {invitation}", "evaluate.threshold")


def _scores(sample: Study) -> Slide:
    roc = evaluation(sample)
    accepts, rejects = errors(roc, roc.eer_threshold)
    text = (
        "[Here is the likeness](evaluate.scores) of every claim in the evaluation set. Where the "
        "genuine and the impostors' overlap, there must be errors. At this threshold "
        f"{accepts} impostor claims are accepted, and {rejects} genuine ones rejected.\n"
        "Suppose we raise it until no impostor gets in."
    )
    choices = "Fewer", "As many", "More"
    question = Question("How many clients are then turned away?", choices, right=2)
    return Slide("Every claim at once", text, _alone(sample, "Scores"), question)


def _strict(sample: Study) -> Slide:
    roc = evaluation(sample)
    threshold = roc.threshold_for("FAE=0")
    text = (
        "No impostor gets in, but [the false rejects](evaluate.false_rejects) are now "
        f"{errors(roc, threshold)[1]}. Their share is the false reject rate, FRR. A bank vault "
        "might choose this."
    )
    control = _moving("Lower it until every client passes. What does that cost?")
    scene = _alone(sample, "Scores", threshold)
    return Slide("A strict threshold", text, scene, control, equations.FRR)


def _lax(sample: Study) -> Slide:
    roc = evaluation(sample)
    threshold = roc.threshold_for("FRE=0")
    text = (
        "Every client passes, but [the false accepts](evaluate.false_accepts) are now "
        f"{errors(roc, threshold)[0]}. Their share is the false accept rate, FAR.\n"
        "A threshold only trades one error for the other, so either rate alone says nothing."
    )
    control = _moving("Can you make the two rates equal?")
    return Slide(
        "A lax threshold", text, _alone(sample, "Scores", threshold), control, equations.FAR
    )


def _equal(sample: Study) -> Slide:
    roc = evaluation(sample)
    text = (
        "[The ROC](evaluate.curves) has a point for every threshold: false accepts across, false "
        f"rejects up. Where they are equal is the equal error rate, EER: {roc.eer:.1%} here.\n"
        f"With {roc.genuine.size} genuine claims, one photo moves the FRR by "
        f"{100 / roc.genuine.size:.1f} points. That is why the curve has steps."
    )
    control = _moving("Watch the marker, and [the histogram](evaluate.histogram).")
    return Slide("The whole trade", text, _alone(sample, "ROC"), control, equations.EER)


def _compare(sample: Study) -> Slide:
    plain, learned = evaluation(rectangle(sample)), evaluation(sample)
    text = (
        "The better method's [curve](evaluate.curves) lies nearer the corner. The rectangle's EER "
        f"is {plain.eer:.1%}, with {errors(plain, plain.eer_threshold)[1]} genuine claims "
        f"rejected. The learned graph's is {learned.eer:.1%}, with "
        f"{errors(learned, learned.eer_threshold)[1]}.\n"
        "So learning helps here, by a few photos. The remaining lessons show how it goes wrong."
    )
    return Slide("Did learning help?", text, Scene(sample.with_runs("nmegm", sample.run), _SHOWN))


LESSON = Lesson("Counting errors", (_scores, _strict, _lax, _equal, _compare))
