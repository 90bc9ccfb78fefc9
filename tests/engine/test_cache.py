from dataclasses import replace

import numpy as np

from egm_studio.engine.cache import Cache, cached_each, key_of
from egm_studio.engine.gallery import Gallery
from egm_studio.engine.learning.energy import Constraints
from egm_studio.engine.settings import Settings, Stage
from egm_studio.study.choices.shapes import Stroke
from tests.engine import tiny


def test_different_values_have_different_keys():
    sample, long = tiny.sample(1, 1), np.zeros(5000)
    strokes = [Stroke(points=((0, 0),) * 50 + ((x, 0), (0, 0))) for x in (1, 2)]
    values = [
        None, 1, "1", (1,), long, long.reshape(2, -1), np.where(np.arange(5000) == 2500, 1.0, 0),
        sample, replace(sample, person="other"), *strokes, Constraints.none(3), Constraints.none(4),
    ]  # fmt: skip
    assert len(set(map(key_of, values))) == len(values)
    assert key_of(long, Constraints.none(3)) == key_of(long.copy(), Constraints.none(3))


def test_only_what_is_missing_at_the_stage_is_computed():
    calls = []

    @cached_each(Stage.POWER)
    def doubled(gallery, items):
        calls.append(items)
        return [2 * item for item in items]

    gallery = Gallery(tiny.samples(2), Settings())
    assert doubled(gallery, [1, 2]) == [2, 4]
    assert doubled(replace(gallery, settings=Settings(tolerance=1)), [3, 2]) == [6, 4]
    doubled(replace(gallery, settings=Settings(max_move=1)), [1])
    doubled(replace(gallery, training=tiny.samples(3)), [2])
    assert calls == [[1, 2], [3], [1], [2]]


def test_the_least_recently_used_goes_and_the_oversized_never_stays():
    cache, third = Cache(1), np.zeros(400_000, np.uint8)
    for key in "abac":
        cache.get(key, lambda: third)
    assert len(cache.keep("huge", np.zeros(2**20))) == 2**20
    assert [key for key in ("a", "b", "c", "huge") if cache.find(key) is not None] == ["a", "c"]
