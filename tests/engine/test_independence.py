"""What a result must not depend on. Scores are compared bit for bit."""

from dataclasses import replace

import numpy as np
import pytest

from egm_studio import jobs
from egm_studio.engine.presets import PRESETS
from egm_studio.study.data.data_set import DataSet, sample_set
from egm_studio.study.fold import Results
from egm_studio.study.study import Study
from tests.engine import tiny

METHODS = {
    name: PRESETS[name].changed(spacing=8, nodes=16)
    for name in ("e-nmegm", "e-nmegm-fd", "mdla-lda", "fisherfaces", "robust")
}
METHODS["annealed"] = METHODS["e-nmegm"].changed(matcher="annealing", sweeps=8, temperature=1)
METHODS["elastic"] = METHODS["e-nmegm"].changed(matcher="elastic", weighting=True)


@pytest.mark.parametrize("method", METHODS)
def test_threads_batches_and_companions_change_no_score(method):
    probes = tiny.samples(9, (4, 5))
    tiny.forget()
    with jobs.watching(jobs.Job(threads=4)):
        together = tiny.scores_of(tiny.gallery_of(METHODS[method], 6), probes)
    tiny.forget()
    with jobs.watching(jobs.Job(threads=1)):
        apart = tiny.scores_of(tiny.gallery_of(METHODS[method], 6), probes[::-4], ["s6", "s2"])
    assert np.array_equal(apart, together[[5, 1], ::-4])


def test_a_small_working_memory_changes_no_score(monkeypatch):
    def scores():
        tiny.forget()
        return tiny.scores_of(tiny.gallery_of(METHODS["e-nmegm-fd"]), tiny.samples(5, (4,)))

    ample = scores()
    monkeypatch.setattr("egm_studio.engine._blocks.passes.WORKING_MEMORY", 1)
    assert np.array_equal(scores(), ample)


@pytest.fixture(scope="module")
def study():
    photos = [p for p in sample_set().catalogue.photos if int(p.person[1:]) <= 8]
    catalogue = replace(sample_set().catalogue, photos=tuple(photos))
    return Study(DataSet(sample_set().source, catalogue)).using(spacing=8, nodes=16)


def test_enrolling_a_person_leaves_the_others_untouched(study):
    fold = study.fold()
    before = fold.verifiers(fold.people)
    newcomer = next(person for person in study.people if person not in fold.people)
    assert study.verify(newcomer, f"{newcomer}/1.pgm").accepted
    assert all(a is b for a, b in zip(before, study.fold().verifiers(fold.people), strict=True))


@pytest.mark.parametrize("method", ["e-nmegm-fd", "fisherfaces"])
def test_test_images_shape_no_verifier_or_threshold(study, method):
    study = study.using(method, spacing=8, nodes=16, choose_dims=True)
    edits = study.edits.with_occluder("beard", [p.path for p in study.split.probes("test")])
    honest = study.result()
    changed = replace(study, results=Results()).edited(edits).result()
    assert changed.thresholds() == honest.thresholds()
    for role, same in (("eval", True), ("test", False)):
        a, b = (result.score_sets(role)[0].impostor for result in (honest, changed))
        assert np.array_equal(a, b) == same


def test_dimensions_are_chosen_by_the_evaluation_error(study):
    study = study.using("nmegm-pca", nodes=1)
    errors = [study.using(pca_dims=n).result(test=False).eer("eval") for n in (1, 3, 5, 8, 12, 19)]
    chosen = study.using(pca_dims=1, choose_dims=True).result(test=False)
    assert chosen.eer("eval") == min(errors) < max(errors)
