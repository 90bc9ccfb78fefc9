"""The lessons, in the order in which each leads to the next."""

from egm_studio.gui.lessons.scripts import (
    few_photos,
    hair,
    jets,
    learning,
    lures,
    matching,
    problem,
    stopping,
    thresholds,
)

LESSONS = tuple(
    script.LESSON
    for script in (problem, jets, matching, learning, thresholds, lures, few_photos, stopping, hair)
)
