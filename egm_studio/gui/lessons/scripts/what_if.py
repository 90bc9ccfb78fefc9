"""Drawing on a person's training images, and counting the nodes that follow the drawing."""

from dataclasses import replace

from egm_studio.gui.lessons.slide import BEFORE
from egm_studio.study.learned import Learned
from egm_studio.study.shapes import ReadyShape, covered, widened
from egm_studio.study.study import Study


def drawn_on(study: Study, person: str, shape: ReadyShape, count: int | None = None) -> Study:
    """The study with a shape on the person's training images, or on the first `count` of them."""
    paths = [photo.path for photo in study.split.training(person)][:count]
    return study.edited(study.edits.with_occluder(shape, paths))


def against(study: Study, before: Study) -> Study:
    """Two runs: the current one of `before`, and then that of `study`."""
    runs = before.run.but(name=BEFORE, number=0), study.run.but(name="after", number=1)
    return replace(study, runs=runs, current=1)


def nodes_on(learned: Learned, shape: ReadyShape, within: int = 0) -> int:
    """How many nodes of the final graph lie on the shape, or `within` so many pixels of it."""
    x, y = learned.nodes.T
    return int(widened(covered(shape), within)[y, x].sum())
