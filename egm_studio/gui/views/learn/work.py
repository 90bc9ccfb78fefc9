"""What the Learn view has a worker do, in the order that shows a graph soonest."""

import time
from collections.abc import Generator
from dataclasses import replace

from egm_studio.errors import InputError
from egm_studio.figures.learning import Display, LearningScenes, learning_scenes
from egm_studio.study.learned import Learned
from egm_studio.study.study import Study

_PROGRESS_SECONDS = 0.15  # Drawing every step would take longer than most learning does.
_MANY_PHOTOS = 1000  # With fewer, a whole learning feels instant.


def learn(
    study: Study, person: str, display: Display
) -> Generator[Learned | LearningScenes, None, LearningScenes]:
    """Yields progress or, among many photos, the graph ahead of its evaluation curve."""
    if _is_slow(study, person) and not display.map:
        yield _scenes(study, study.fold().first_sight(person), display)
        return _scenes(study, study.learn(person), display)
    due = time.monotonic() + _PROGRESS_SECONDS
    for learned in study.learning(person):
        if time.monotonic() > due:
            due = time.monotonic() + _PROGRESS_SECONDS
            yield learned
    return _scenes(study, learned, display)


def prepare_neighbours(study: Study, person: str) -> None:
    """Rate the sites of those who are likely to be chosen after `person`, the next one first."""
    if _is_slow(study, person):
        fold = study.fold()
        at = fold.people.index(person)
        fold.prepare(fold.people[at + 1 : at + 2])
        fold.prepare(fold.people[max(0, at - 1) : at + 3])


def _is_slow(study: Study, person: str) -> bool:
    return len(study.faces) >= _MANY_PHOTOS and person in study.fold().people


def _scenes(study: Study, learned: Learned, display: Display) -> LearningScenes:
    try:
        return learning_scenes(study, learned, display)
    except InputError as error:  # A missing map or photo must not hide the graph.
        noted = replace(learned, notes=(*learned.notes, f"{error}."))
        return learning_scenes(study, noted, replace(display, map=None, on_photo=False))
