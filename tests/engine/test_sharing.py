"""Work that methods and folds share is done once, and changes no bit of any score."""

from dataclasses import replace

import numpy as np
import pytest

from egm_studio.engine._blocks.passes import Task
from egm_studio.engine.cache import Caches
from egm_studio.engine.gallery import Gallery
from egm_studio.engine.learning.costs import references_at, search_for
from egm_studio.engine.matching import local_search, matcher
from egm_studio.engine.presets import PRESETS
from tests.engine import tiny

LEARNED = PRESETS["e-nmegm"].changed(spacing=8, nodes=16)


@pytest.fixture
def matches(monkeypatch):
    done, real = [], matcher.best_matches

    def counted(templates, *rest):
        done.extend(templates)
        return real(templates, *rest)

    monkeypatch.setattr(matcher, "best_matches", counted)
    return done


def test_a_twin_with_discriminants_matches_nothing_again(matches):
    gallery, probes = Gallery(tiny.samples(), LEARNED), tiny.samples(5, (4,))
    tiny.scores_of(gallery, probes)
    matches.clear()
    twin = replace(gallery, settings=LEARNED.changed(transform="fd"))
    shared = tiny.scores_of(twin, probes)
    assert not matches
    assert np.array_equal(shared, tiny.scores_of(replace(twin, caches=Caches()), probes))


@pytest.mark.parametrize("graph", ["rectangle", "learned"])
def test_leaving_out_each_person_in_turn_gives_each_folds_own_scores(matches, graph):
    settings, probes, caches = LEARNED.changed(graph=graph), tiny.samples(8, (4,)), Caches()
    for person in ("s1", "s4", "s7"):
        training = [sample for sample in tiny.samples(8) if sample.person != person]
        matches.clear()
        shared = tiny.scores_of(Gallery(training, settings, caches=caches), probes)
        count = len(matches)
        assert np.array_equal(shared, tiny.scores_of(Gallery(training, settings), probes))
    assert count < len(matches) - count
    assert graph == "learned" or count <= 1  # s4 was away when the last block changed.


def test_turning_the_lanes_changes_no_bit(monkeypatch):
    gallery = tiny.gallery_of(LEARNED)
    references = references_at(gallery, [*gallery.clients.values()], gallery.lattice.sites, True)
    block = tiny.jet_block([sample.image for sample in tiny.samples(5, (4, 5))], LEARNED)
    found = []
    for turning in (-np.inf, np.inf):
        monkeypatch.setattr(local_search, "_TURNING", turning)
        search = search_for(gallery, *references)
        found.append((search.costs(block), search.offsets(block)))
    np.testing.assert_equal(*found)


def test_a_task_visits_each_block_once_whatever_the_order_of_the_samples():
    gallery, visits = Gallery(tiny.samples(8), LEARNED), []

    def brightness(block):
        visits.append(1)
        return block[50, 50, 0]

    task = Task(brightness, np.arange(len(gallery.training)))
    (straight,) = gallery.run(gallery.training, [task], "")
    order = np.random.default_rng(0).permutation(task.columns)
    (shuffled,) = gallery.run([gallery.training[n] for n in order], [task], "")
    assert np.array_equal(shuffled, straight[order])
    assert len(visits) == 4
