"""The eyeglasses trap and its cure: the paper's Figure 10, made to happen and then mended."""

from egm_studio.analysis.explanation import hardest_probe
from egm_studio.analysis.overview import own_error_rates
from egm_studio.gui.lessons.scripts import equations
from egm_studio.gui.lessons.scripts.what_if import against, drawn_on, nodes_on
from egm_studio.gui.lessons.slide import Lesson, Pose, Slide
from egm_studio.gui.shell.state import Selection
from egm_studio.study.study import Study

PERSON = "s3"
_NEAR = 3
_LEARN = Selection("Learn", PERSON)


def _framed(sample: Study) -> Study:
    return drawn_on(sample, PERSON, "frames")


def _masked(study: Study, person: str | None = PERSON) -> Study:
    return study.edited(study.edits.with_mask("eyeglasses", person))


def _bare_face(sample: Study) -> Selection:
    """The same evaluation image before and after, and the one that was hardest to begin with."""
    return Selection("Match", PERSON, hardest_probe(sample, PERSON, genuine=True))


def _bare_scores(study: Study) -> str:
    """The scores of the person's evaluation images, and how many of them are accepted."""
    own = (photo.path for photo in study.split.probes("eval") if photo.person == PERSON)
    decisions = [study.verify(PERSON, path) for path in own]
    scores = ", ".join(f"{decision.score:.2f}" for decision in decisions).replace("-", "−")
    accepted = sum(bool(decision.accepted) for decision in decisions)
    return f"{scores} ({accepted} of {len(decisions)} accepted)"


def _healthy(sample: Study) -> Slide:
    learned = sample.learn(PERSON)
    text = (
        f"{PERSON} wears no glasses. Of the {len(learned.nodes)} learned nodes, "
        f"{nodes_on(learned, 'frames', _NEAR)} lie within {_NEAR} pixels of where frames would "
        f"sit. The evaluation gain is {learned.held_out_gain:.2f}: on photos that it has not seen, "
        "the learned graph has that many times the rectangle's power."
    )
    return Slide("A healthy graph", text, equations.GAIN, None, sample, _LEARN)


def _trap(sample: Study) -> Slide:
    study = _framed(sample)
    before, after = sample.learn(PERSON), study.learn(PERSON)
    text = (
        "Draw thick frames on every training photo. They never change and no impostor has them, "
        f"so {nodes_on(after, 'frames', _NEAR)} of {len(after.nodes)} nodes land within {_NEAR} "
        f"pixels of them. The training power goes from {before.energy[-1]:.3g} to "
        f"{after.energy[-1]:.3g}, which looks like success. But the evaluation gain is now "
        f"{after.held_out_gain:.2f}."
    )
    return Slide("The trap", text, equations.POWER, 8, against(study, sample), _LEARN)


def _finding(sample: Study) -> Slide:
    study = _framed(sample)
    errors = own_error_rates(study)
    first = max(errors, key=errors.__getitem__)
    text = (
        "In your own data nobody will tell you who is trapped. The Overview can sort everyone by "
        f"error rate, and of {len(errors)} clients {first} comes first."
    )
    shown, pose = Selection("Overview", PERSON), Pose(order="error")
    return Slide("Finding it", text, equations.FRR, None, study, shown, pose)


def _harm(sample: Study) -> Slide:
    study = _framed(sample)
    text = (
        f"Now {PERSON} comes without the glasses, and the nodes look for frames that are not "
        f"there. The bare-faced evaluation photos scored {_bare_scores(sample)} before the frames "
        f"were drawn. They now score {_bare_scores(study)}."
    )
    return Slide("The harm", text, equations.DISTANCE, 5, study, _bare_face(sample))


def _cure(sample: Study) -> Slide:
    study = _masked(_framed(sample))
    learned = study.learn(PERSON)
    text = (
        "Forbid > Eyeglasses keeps out every node whose jet would touch the region, and a jet sees "
        f"{study.settings.jet_reach} pixels around it. The training photos still wear the frames, "
        f"but {nodes_on(learned, 'frames', _NEAR)} nodes are near them, and the evaluation gain is "
        f"{learned.held_out_gain:.2f}."
    )
    study = against(study, _framed(sample))
    return Slide("The cure", text, equations.BEST_GRAPH, 10, study, _LEARN)


def _proof(sample: Study) -> Slide:
    study = _masked(_framed(sample))
    text = (
        "The same claim, with the mask. The graph no longer looks at the eyes, so it does not "
        f"matter what is worn there. The bare-faced photos score {_bare_scores(study)}, against "
        f"{_bare_scores(sample)} before there were any frames."
    )
    return Slide("Measured again", text, equations.DISTANCE, 5, study, _bare_face(sample))


def _price(sample: Study) -> Slide:
    study = _masked(sample, None)
    sites, left = (one.learn(PERSON).allowed.sum() for one in (sample, study))
    before, after = (one.fold().scores("eval").roc.eer for one in (sample, study))
    text = (
        f"Why not mask everyone? The mask takes {1 - left / sites:.0%} of the sites, with the eyes "
        "and the brows. Here it is on all clients, with no frames drawn, and the evaluation set's "
        f"EER goes from {before:.1%} to {after:.1%}. So mask those who need it, and check the "
        "result on the test set, which guided none of this."
    )
    study = against(study, sample)
    return Slide("What it costs", text, equations.EER, None, study, Selection("Evaluate", PERSON))


def _limit(sample: Study) -> Slide:
    cured = _masked(_framed(sample))
    study = drawn_on(cured, PERSON, "beard")
    learned = study.learn(PERSON)
    text = (
        "A mask knows only what you painted. Add a beard to the training photos, and "
        f"{nodes_on(learned, 'beard')} of {len(learned.nodes)} nodes fall into that trap instead: "
        f"the gain is {learned.held_out_gain:.2f}. Nor can the gain warn you if the evaluation "
        "photos share the disguise. Training photos that really vary are the better cure."
    )
    study = against(study, cured)
    return Slide("What it cannot do", text, equations.GAIN, None, study, _LEARN)


LESSON = Lesson(
    "The eyeglasses trap and its cure",
    (_healthy, _trap, _finding, _harm, _cure, _proof, _price, _limit),
)
