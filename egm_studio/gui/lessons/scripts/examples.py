"""What several lessons set up, and the figures that they quote."""

from typing import Any

from egm_studio.engine.scoring.likeness import Likeness
from egm_studio.evaluation.rates import Roc
from egm_studio.gui.lessons.slide import Scene
from egm_studio.gui.shell.state import Selection
from egm_studio.study.decisions.threshold import threshold_of
from egm_studio.study.study import Study

OWNER, OWN_PHOTO, STRANGER_PHOTO = "s40", "s40/3.pgm", "s27/1.pgm"
FOOLED, FOOLED_OWN_PHOTO, FOOLING_PHOTO = "s16", "s16/3.pgm", "s27/4.pgm"
"""A stranger who beats the owner on the rectangle, and not on the learned graph."""


def claim(study: Study, person: str, image: str, **pose: Any) -> Scene:
    return Scene(study, Selection("Match", person, image), **pose)


def rectangle(sample: Study) -> Study:
    return sample.using("nmegm")


def evaluation(study: Study) -> Roc:
    return study.fold().scores("eval").roc


def likeness(study: Study, person: str, image: str) -> str:
    return Likeness.under(study.settings).text(study.verify(person, image).score)


def threshold(study: Study) -> str:
    value = threshold_of(study.fold()).value
    assert value is not None
    return Likeness.under(study.settings).text(value)


def errors(roc: Roc, threshold: float) -> tuple[str, str]:
    """The false accepts and the false rejects, each as "3 of 60"."""
    far, frr = roc.rates_at(threshold)
    impostor, genuine = roc.impostor.size, roc.genuine.size
    return f"{round(far * impostor):,} of {impostor:,}", f"{round(frr * genuine):,} of {genuine:,}"
