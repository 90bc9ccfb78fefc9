"""A lesson as data: steps that each turn the untouched sample into a slide."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from egm_studio.figures.learning import Display
from egm_studio.figures.match_modes import EYE, Mode
from egm_studio.figures.matching_play import JUDGED
from egm_studio.gui.shell.state import Selection
from egm_studio.study.study import Study

MENTION = re.compile(r"\[([^\]]+)\]\(([\w.]+)\)")
"""In a slide's words, `[the curve](learn.energy)` points at the widget with that object name."""

TO_THE_END = 0


@dataclass(frozen=True, eq=False)
class Scene:
    """All that the views show, so that a step depends on no step before it.

    `display` and `slow` are Learn's; `mode`, `frame` and `pixel` Match's; `plot` and `threshold`
    Evaluate's; and `page` Diagnose's. The player in front runs up to the frame `plays_to`.
    """

    study: Study
    selection: Selection
    display: Display = field(default_factory=Display)
    slow: bool = False
    mode: Mode = "match"
    frame: int = JUDGED
    pixel: tuple[float, float] = EYE
    plot: str = "ROC"
    threshold: float | None = None
    page: str = "reliance"
    plays_to: int | None = None


class Equation(NamedTuple):
    """In matplotlib's mathtext, with its `number` in the paper if it has one."""

    mathtext: str
    number: int | None = None


@dataclass(frozen=True, eq=False)
class Control:
    """The one thing to try, and the words that invite it.

    It is a `part` of the view by its object name, a `setting`, or a choice of `scenes`.
    """

    invitation: str
    part: str = ""
    setting: str = ""
    scenes: Mapping[str, Scene] = field(default_factory=dict)


@dataclass(frozen=True)
class Question:
    """A prediction. The next step shows the answer, which is the choice numbered `right`."""

    text: str
    choices: tuple[str, ...]
    right: int


@dataclass(frozen=True, eq=False)
class Slide:
    heading: str
    text: str
    scene: Scene
    task: Control | Question | None = None
    equation: Equation | None = None

    @property
    def mentions(self) -> list[str]:
        """The object names that the words point at, in their order."""
        invitation = self.task.invitation if isinstance(self.task, Control) else ""
        return list(dict.fromkeys(name for _, name in MENTION.findall(self.text + invitation)))


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[Callable[[Study], Slide], ...]
