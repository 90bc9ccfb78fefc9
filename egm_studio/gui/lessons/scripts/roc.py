"""Reading a ROC."""

from egm_studio.evaluation.rates import OperatingPoint, Roc, rate_text
from egm_studio.gui.lessons.scripts import equations
from egm_studio.gui.lessons.slide import Lesson, Pose, Slide
from egm_studio.gui.shell.state import Selection
from egm_studio.study.plan import Method
from egm_studio.study.study import Study

_SHOWN = Selection("Evaluate")


def _alone(sample: Study) -> Study:
    return sample.with_runs(sample.run)


def _roc(study: Study) -> Roc:
    return study.fold().scores("eval").roc


def _at(point: OperatingPoint, sample: Study) -> tuple[float, float, Pose]:
    roc = _roc(sample)
    threshold = roc.threshold_for(point)
    return *roc.rates_at(threshold), Pose(threshold=threshold)


def _scores(sample: Study) -> Slide:
    roc = _roc(sample)
    text = (
        f"The evaluation set makes {roc.genuine.size} genuine claims and {roc.impostor.size} "
        "impostor claims, and each gets a score. A threshold T splits them into accepted and "
        "rejected. Where the two histograms overlap, no T is right for all. Drag the line: the "
        "mistakes are listed as faces."
    )
    pose = Pose(plot="Scores")
    return Slide("Two kinds of claim", text, equations.ACCEPT, None, _alone(sample), _SHOWN, pose)


def _strict(sample: Study) -> Slide:
    _, frr, pose = _at("FAE=0", sample)
    claims = _roc(sample).genuine.size
    text = (
        "The ROC has a point for every threshold: false accepts across, false rejects up. The "
        "marker is now at a strict T, just above the best impostor. Nobody gets in wrongly, but "
        f"{rate_text(round(frr * claims), claims)} of the genuine claims are turned away."
    )
    return Slide("A strict threshold", text, equations.FRR, None, _alone(sample), _SHOWN, pose)


def _lenient(sample: Study) -> Slide:
    far, _, pose = _at("FRE=0", sample)
    claims = _roc(sample).impostor.size
    text = (
        "Lower T until every genuine claim passes, and the marker runs to the other end: "
        f"{rate_text(round(far * claims), claims)} of the impostor claims pass too. "
        "The method has not changed. A threshold only "
        "trades one kind of error for the other, so either rate alone says nothing."
    )
    return Slide("A lenient threshold", text, equations.FAR, None, _alone(sample), _SHOWN, pose)


def _equal(sample: Study) -> Slide:
    roc = _roc(sample)
    text = (
        "In between, the two rates meet. That equal error rate, EER, sums a curve up in one "
        f"number: {roc.eer:.1%} here. With {roc.genuine.size} genuine claims, a single photo moves "
        f"the FRR by {100 / roc.genuine.size:.1f} points, which is why the curve has steps. Click "
        "a mistake to see which nodes caused it."
    )
    return Slide("Equal errors", text, equations.EER, None, _alone(sample), _SHOWN)


def _compare(sample: Study) -> Slide:
    plain = Method.of("nmegm")
    study = sample.with_runs(plain, sample.run)
    text = (
        "A better method lies nearer the lower left corner. The rectangular graph (nmegm) has an "
        f"EER of {_roc(sample.using(plain)).eer:.1%}, and the learned one {_roc(sample).eer:.1%}. "
        "This is one small split, on the set that guides your choices. A result to report fixes T "
        "here and measures it once, on the test set."
    )
    return Slide("Comparing methods", text, equations.EER, None, study, _SHOWN)


LESSON = Lesson("Reading a ROC", (_scores, _strict, _lenient, _equal, _compare))
