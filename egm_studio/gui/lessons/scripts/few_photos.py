"""Overfitting on untouched faces: too few training photos."""

from egm_studio.gui.lessons.scripts import equations
from egm_studio.gui.lessons.scripts.examples import evaluation, rectangle
from egm_studio.gui.lessons.slide import Control, Lesson, Question, Scene, Slide
from egm_studio.gui.shell.state import Selection
from egm_studio.study.study import Study

_PERSON = "s15"
_LEARN, _EVALUATE = Selection("Learn", _PERSON), Selection("Evaluate")


def _trained_on(sample: Study, count: int) -> Study:
    """Every client keeps their first training photos. The evaluation set stays the same."""
    split = sample.split
    spare = [photo.path for client in split.clients for photo in split.training(client)[count:]]
    return sample.edited(sample.edits.with_excluded(spare))


def _three(sample: Study) -> Slide:
    learned = sample.learn(_PERSON)
    text = (
        f"{_PERSON}'s nodes were chosen on {len(learned.training)} training photos, where "
        f"[the graph's power](learn.energy) reaches {learned.energy[-1]:.1f}. On the evaluation "
        f"photos, which had no say, it is {learned.held_out_energy[-1]:.1f}.\n"
        "Now take one training photo away."
    )
    question = Question("The power in training will…", ("Fall", "Stay", "Rise"), right=2)
    return Slide("Two curves", text, Scene(sample, _LEARN), question, equations.POWER)


def _two(sample: Study) -> Slide:
    study = _trained_on(sample, 2)
    before, after = sample.learn(_PERSON), study.learn(_PERSON)
    text = (
        f"[In training](learn.energy) it leaps from {before.energy[-1]:.0f} to "
        f"{after.energy[-1]:.0f}, while in evaluation it falls from "
        f"{before.held_out_energy[-1]:.1f} to {after.held_out_energy[-1]:.1f}.\n"
        f"Among {after.allowed.sum()} places, some agree in two photos by luck, and "
        "[the nodes](learn.face) go to those. The gap between the curves is the mark of "
        "overfitting."
    )
    scenes = {"Two photos": Scene(study, _LEARN), "Three photos": Scene(sample, _LEARN)}
    control = Control("Watch the gap, and the scale of the axis.", scenes=scenes)
    return Slide("Too good to be true", text, scenes["Two photos"], control)


def _errors(sample: Study) -> Slide:
    studies = [_trained_on(sample, count) for count in (1, 2, 3)]
    rocs = [evaluation(study) for study in studies]
    rows = (
        f"{name}: {roc.eer:.1%} against {evaluation(rectangle(study)).eer:.1%}"
        for name, roc, study in zip(("One", "Two", "Three"), rocs, studies, strict=True)
    )
    text = (
        "[The errors](evaluate.curves) of all clients, by their number of training photos: the "
        f"learned graph's EER against the rectangle's, on {rocs[0].genuine.size} genuine "
        "claims.\n"
        + "\n".join(rows)
        + "\nWith too few photos, learning no longer lowers the EER. Can it also go on too long?"
    )
    scenes = {
        name: Scene(study.with_runs("nmegm", study.run), _EVALUATE)
        for name, study in zip(("One photo", "Two photos", "Three photos"), studies, strict=True)
    }
    control = Control("Which curve is nearer the corner?", scenes=scenes)
    return Slide("What it costs", text, scenes["Two photos"], control)


LESSON = Lesson("Too few photos", (_three, _two, _errors))
