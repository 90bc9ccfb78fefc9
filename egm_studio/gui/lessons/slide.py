"""A lesson as data: steps that each turn the untouched sample into a slide."""

from collections.abc import Callable
from dataclasses import dataclass, field

from egm_studio.figures.learning import Display
from egm_studio.figures.match_modes import Mode
from egm_studio.gui.shell.state import Selection
from egm_studio.study.study import Study

BEFORE = "before"
"""A slide's run of this name stands on the left in Learn."""


@dataclass(frozen=True)
class Pose:
    """The views' own options: Learn's `display`, Match's `mode`, Evaluate's `plot`, and so on.

    `frame` and `pixel` are a plane and a point of the jet explorer. `plays` starts the player of
    the view in front.
    """

    display: Display = field(default_factory=Display)
    mode: Mode = "match"
    frame: int | None = None
    pixel: tuple[int, int] | None = None
    plot: str = "ROC"
    threshold: float | None = None
    order: str = "fragility"
    plays: bool = False


@dataclass(frozen=True, eq=False)
class Slide:
    """All that a step shows, so that it depends on no step before it.

    `equation` is in matplotlib's mathtext, and `number` is its number in the paper, if it has one.
    """

    heading: str
    text: str
    equation: str
    number: int | None
    study: Study
    selection: Selection
    pose: Pose = field(default_factory=Pose)


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[Callable[[Study], Slide], ...]
