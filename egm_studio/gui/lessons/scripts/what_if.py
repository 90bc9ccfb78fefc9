"""Drawing on a person's training images, and counting the nodes that follow the drawing."""

from dataclasses import replace

from egm_studio.study.learned import Learned
from egm_studio.study.shapes import ReadyShape, covered, widened
from egm_studio.study.study import Study


def drawn_on(study: Study, person: str, shape: ReadyShape, count: int | None = None) -> Study:
    """The study with a shape on the person's training images, or on the first `count` of them."""
    paths = [photo.path for photo in study.split.training(person)][:count]
    return study.edited(study.edits.with_occluder(shape, paths))


def against(study: Study, before: Study) -> Study:
    """The study with `before` as its baseline, and no other method to compare."""
    return replace(study.but(compared=(study.plan.method,)), baseline=before.plan)


def nodes_on(learned: Learned, shape: ReadyShape, within: int = 0) -> int:
    """How many nodes of the final graph lie on the shape, or `within` so many pixels of it."""
    x, y = learned.nodes.T
    return int(widened(covered(shape), within)[y, x].sum())
