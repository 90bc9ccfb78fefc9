import numpy as np
import pytest

from egm_studio.engine.jets.compute import pack
from egm_studio.engine.matching.local_search import LocalSearch
from egm_studio.engine.matching.matcher import Matcher
from egm_studio.engine.matching.template import Metric, Template
from egm_studio.engine.settings import Settings


@pytest.mark.parametrize("seed", range(6))
def test_local_search_equals_trying_every_move(seed):
    random = np.random.default_rng(seed)
    length, count = random.integers(1, 8), random.integers(1, 40)
    images = random.normal(size=(5, 14, 12, length)).astype(np.float32)
    nodes = random.integers((12, 14), size=(count, 2))
    shapes = (count, length), (count, 3, length)
    metric = Metric(*(random.normal(size=s).astype("f4") for s in shapes)) if seed % 2 else None
    templates = [Template.of(nodes, random.normal(size=(n, count, length)), metric) for n in (2, 1)]
    means = [templates[0].jets.mean(0), None]
    matcher, block = Matcher(Settings(max_shift=2, max_move=seed % 3 + 1)), pack(images)
    rectangles = [template[:4] for template in templates]

    search = LocalSearch(matcher, rectangles, templates, means)
    costs, offsets = search.costs(block), search.offsets(block)

    row = 0
    for rectangle, template, mean in zip(rectangles, templates, means, strict=True):
        for jets, shifts in zip(template.jets, matcher.shifts([rectangle], block), strict=True):
            for lane, image in enumerate(images):
                tried = matcher.search.shifts[shifts[lane]] + matcher.search.moves
                places = (nodes + tried[:, None]).clip(0, (11, 13))
                met = template.mapped(image[places[..., 1], places[..., 0]])
                best = ((met - jets) ** 2).sum(2).argmin(0)
                found = met[best, np.arange(count)]
                expected = ((found - (jets if mean is None else mean)) ** 2).sum(1)
                assert np.array_equal(offsets[row, :, lane], tried[best])
                np.testing.assert_allclose(costs[row, :, lane], expected, rtol=1e-3, atol=1e-5)
            row += 1
