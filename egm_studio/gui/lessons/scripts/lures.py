"""What nodes avoid and what lures them: the paper's Figures 7 and 10, with drawn disguises."""

from egm_studio.analysis.explanation import hardest_probe
from egm_studio.figures.learning import Display
from egm_studio.gui.lessons.scripts import equations
from egm_studio.gui.lessons.scripts.examples import claim, likeness, threshold
from egm_studio.gui.lessons.slide import Control, Lesson, Question, Scene, Slide
from egm_studio.gui.shell.state import Selection
from egm_studio.study.choices.shapes import ReadyShape, covered, widened
from egm_studio.study.study import Study

_SHAVEN, _BARE_EYED = "s15", "s3"
_NEAR = 3


def _drawn_on(study: Study, person: str, shape: ReadyShape, count: int | None = None) -> Study:
    """A new run with a shape on the person's training photos, or on the first `count` of them."""
    paths = [photo.path for photo in study.split.training(person)][:count]
    study = study.with_run(name="Drawn on")
    return study.edited(study.edits.with_occluder(shape, paths))


def _nodes_on(study: Study, person: str, shape: ReadyShape, within: int = 0) -> int:
    x, y = study.learn(person).nodes.T
    return int(widened(covered(shape), within)[y, x].sum())


def _graph(study: Study, person: str, before: Study | None = None) -> Scene:
    selection = Selection("Learn", person, study.split.training(person)[0].path)
    if before is None:
        return Scene(study, selection)
    return Scene(study, selection, Display(beside=before.current))


def _framed(sample: Study) -> Study:
    return _drawn_on(sample, _BARE_EYED, "frames")


def _masked(sample: Study) -> Study:
    study = _framed(sample)
    return study.edited(study.edits.with_mask("eyeglasses", _BARE_EYED))


def _shaven(sample: Study) -> Slide:
    text = (
        f"{_SHAVEN} is clean-shaven in all {len(sample.split.training(_SHAVEN))} training photos, "
        f"and {_nodes_on(sample, _SHAVEN, 'beard')} of [his {sample.settings.nodes} nodes]"
        "(learn.face) lie where a beard would grow. Let us draw a beard on just one of those "
        "photos, and learn again."
    )
    question = Question("What do those nodes do?", ("They stay", "They leave"), right=1)
    return Slide("A steady chin", text, _graph(sample, _SHAVEN), question, equations.POWER)


def _sometimes(sample: Study) -> Slide:
    once = _drawn_on(sample, _SHAVEN, "beard", 1)
    text = (
        f"[Before](learn.beside) there were {_nodes_on(sample, _SHAVEN, 'beard')} on the chin, and "
        f"[now](learn.face) {_nodes_on(once, _SHAVEN, 'beard')}. His own photos no longer agree "
        "there, so the genuine cost rises and [the power](learn.energy) falls.\n"
        "Nobody told the learner about beards. It avoids whatever it has seen change."
    )
    scenes = {
        "On one photo": _graph(once, _SHAVEN, sample),
        "On every photo": _graph(_drawn_on(sample, _SHAVEN, "beard"), _SHAVEN, sample),
    }
    control = Control("What if the beard never changes?", scenes=scenes)
    return Slide("Nodes avoid change", text, scenes["On one photo"], control)


def _trap(sample: Study) -> Slide:
    study = _framed(sample)
    before, after = (one.learn(_BARE_EYED).energy[-1] for one in (sample, study))
    text = (
        "What never changes, and nobody else has, is a lure. With frames drawn on every training "
        f"photo of {_BARE_EYED}, {_nodes_on(study, _BARE_EYED, 'frames', _NEAR)} of "
        f"[the {sample.settings.nodes} nodes](learn.face) land on or beside them. "
        f"[The power](learn.energy) leaps from {before:.0f} to {after:.0f}."
    )
    choices = "Accepted, more surely", "Rejected"
    question = Question("He comes without the glasses. He is…", choices, right=1)
    return Slide("A lure", text, _graph(study, _BARE_EYED, sample), question)


def _harm(sample: Study) -> Slide:
    study, photo = _framed(sample), hardest_probe(sample, _BARE_EYED, genuine=True)
    text = (
        "[The nodes](match.probe) look for frames that are not there. "
        f"[His likeness](match.verdict) falls from {likeness(sample, _BARE_EYED, photo)} to "
        f"{likeness(study, _BARE_EYED, photo)}, under the threshold of {threshold(study)}.\n"
        "This is overfitting: the graph describes the training photos, and not the person."
    )
    return Slide("Overfitting", text, claim(study, _BARE_EYED, photo))


def _mask(sample: Study) -> Slide:
    study, photo = _masked(sample), hardest_probe(sample, _BARE_EYED, genuine=True)
    text = (
        "A mask forbids the region, so [the graph](match.reference) must look elsewhere. With the "
        f"frames still in training, [his likeness](match.verdict) is "
        f"{likeness(study, _BARE_EYED, photo)}.\n"
        "Here we knew the fault, because we drew it. From now on the photos are untouched."
    )
    scenes = {
        "With the mask": claim(study, _BARE_EYED, photo),
        "Without": claim(_framed(sample), _BARE_EYED, photo),
    }
    return Slide("A mask", text, scenes["With the mask"], Control("Take it off.", scenes=scenes))


LESSON = Lesson("What lures the nodes", (_shaven, _sometimes, _trap, _harm, _mask))
