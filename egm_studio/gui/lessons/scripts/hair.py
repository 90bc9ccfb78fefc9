"""Overfitting on untouched faces: a graph that rests on hair, diagnosed, cured and tested."""

from egm_studio.gui.lessons.scripts.examples import errors, evaluation
from egm_studio.gui.lessons.slide import Control, Lesson, Question, Scene, Slide
from egm_studio.gui.shell.state import Selection
from egm_studio.study.diagnosis.findings import Trial
from egm_studio.study.study import Study

_PERSON = "s33"
_DIAGNOSE = Selection("Diagnose", _PERSON)


def _swap(study: Study) -> Trial:
    return study.diagnose().trial(_PERSON, "hair")


def _masked(sample: Study) -> Study:
    return _spread(sample).with_run(sample.run, name="Mask", masks=["hair"])


def _spread(sample: Study) -> Study:
    return sample.with_runs(sample.run).with_run(
        name="Spread graph", measure="separation", spacing=4
    )


def _star(sample: Study) -> Slide:
    learned = sample.learn(_PERSON)
    text = (
        f"{_PERSON} looks like the best pupil. Learning multiplies [the power](learn.energy) by "
        f"{learned.held_out_gain:.1f} even on the evaluation photos. But see where "
        "[the brightest nodes](learn.face) are. Training and evaluation show the same haircut."
    )
    choices = "Nearly all", "About half", "Hardly any"
    question = Question("With other hair, how many photos are accepted?", choices, right=2)
    return Slide("A perfect graph?", text, Scene(sample, Selection("Learn", _PERSON)), question)


def _diagnosis(sample: Study) -> Slide:
    trial = _swap(sample)
    text = (
        f"Swap the hair with strangers. Of [{_PERSON}'s photos](diagnose.own), "
        f"{trial.cell.accepted} are still accepted. Of [the strangers](diagnose.strangers), given "
        f"that hair, {trial.strangers_accepted} get in. The graph knows a haircut.\n"
        f"The rectangle accepts {trial.cell.rectangle} of {_PERSON}'s, so learning caused this."
    )
    control = Control("Swap [another region](diagnose.regions).", "diagnose.regions")
    return Slide("It rests on hair", text, Scene(sample, _DIAGNOSE), control)


def _mask(sample: Study) -> Slide:
    study = _masked(sample)
    trial = _swap(study)
    text = (
        f"The obvious cure is a mask on everyone's hair, so that [the nodes](learn.face) keep off "
        f"it. With other hair {trial.cell.accepted} photos of {_PERSON} are now accepted, and "
        f"{trial.strangers_accepted} strangers with that hair.\n"
        f"The evaluation EER of all clients was {evaluation(sample).eer:.1%}."
    )
    question = Question("With the mask, it will…", ("Fall", "Rise"), right=1)
    return Slide("A mask on the hair", text, Scene(study, Selection("Learn", _PERSON)), question)


def _price(sample: Study) -> Slide:
    masked, spread = _masked(sample), _spread(sample)
    text = (
        f"[The EER](evaluate.curves) rises to {evaluation(masked).eer:.1%}: in these photos, hair "
        "does tell people apart.\n"
        "A gentler cure, the spread graph, rates the nodes together, so that one more node on the "
        f"same fringe adds little. Its EER is {evaluation(spread).eer:.1%}. Each of these figures "
        f"rests on only {evaluation(sample).genuine.size} genuine claims."
    )
    study = masked.with_current(spread.run)
    return Slide("Every cure has a price", text, Scene(study, Selection("Evaluate")))


def _cured(sample: Study) -> Slide:
    study = _spread(sample)
    trial = _swap(study)
    text = (
        f"[The nodes](diagnose.nodes) now cover the face. With other hair, {trial.cell.accepted} "
        f"of [{_PERSON}'s photos](diagnose.own) are accepted, where it was "
        f"{_swap(sample).cell.accepted}. So {_PERSON} may have a haircut.\n"
        f"It is no cure for a wig: {trial.strangers_accepted} [strangers](diagnose.strangers) "
        "with that hair still get in. Against that, it takes the mask."
    )
    scenes = {"Spread graph": Scene(study, _DIAGNOSE), "Learned graph": Scene(sample, _DIAGNOSE)}
    control = Control("Look before and after.", scenes=scenes)
    return Slide("Diagnose again", text, scenes["Spread graph"], control)


def _test(sample: Study) -> Slide:
    spread = _spread(sample)
    before, after = (one.fold().scores("test").roc for one in (sample, spread))
    was, now = (
        errors(roc, evaluation(one).eer_threshold)
        for roc, one in ((before, sample), (after, spread))
    )
    text = (
        "The evaluation photos guided our choice, so they cannot confirm it. Now, once, we open "
        f"the test set. [Its EER](evaluate.curves) falls from {before.eer:.1%} to {after.eer:.1%}. "
        f"At the threshold fixed beforehand, [the false rejects](evaluate.false_rejects) go from "
        f"{was[1]} to {now[1]}, and the false accepts from {was[0]} to {now[0]}.\n"
        "That is the method: learn, diagnose, cure, and test last. Now try it on your own faces."
    )
    return Slide("Test last", text, Scene(spread.marked_tested(), Selection("Evaluate")))


LESSON = Lesson("A graph that rests on hair", (_star, _diagnosis, _mask, _price, _cured, _test))
