import threading

import numpy as np
import pytest
from PIL import Image

import egm_studio as egm
from egm_studio import jobs
from egm_studio.engine.settings import Stage
from egm_studio.evaluation.result import FoldScores, MethodResult
from egm_studio.evaluation.scores import Scores
from egm_studio.study.diagnosis.cross_validation import cross_validated, rounds_of
from egm_studio.study.diagnosis.remedies import ROUNDS, _candidates, ranked
from egm_studio.study.diagnosis.stresses import STRESSES
from egm_studio.study.diagnosis.swaps import region_pixels, swapped
from egm_studio.study.diagnosis.verdict import mean_false_rejects, verdict_from
from tests.study.small_set import copy_photos, write_split


def small_study(folder):
    return egm.open_study(copy_photos(folder / "photos"), split=write_split(folder / "split.csv"))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return small_study(tmp_path_factory.mktemp("diagnosis"))


def arrays_of(study, photos):
    faces = {
        f"s{n}": [study.faces[f"s{n}/{k + 1}.pgm"].pixels for k in range(photos)] for n in (1, 2)
    }
    return egm.open_study(faces).using(alignment="aligned")


def result_of(genuine, impostor):
    claims = [(f"c{n}", f"own {n}", f"c{n}", score) for n, score in enumerate(genuine)]
    claims += [("c0", f"other {n}", "stranger", score) for n, score in enumerate(impostor)]
    return MethodResult("", (FoldScores(Scores.from_claims(claims), None),))


def test_mean_false_rejects_is_the_mean_over_thresholds():
    random = np.random.default_rng(0)
    genuine, impostor = random.normal(2, 1.5, 8), random.normal(0, 1, 5000)
    thresholds = np.quantile(impostor, 1 - np.geomspace(0.001, 1, 2000))
    found = mean_false_rejects(result_of(genuine, impostor))
    assert list(found.values()) == pytest.approx((genuine[:, None] < thresholds).mean(1), abs=0.02)


def test_the_verdict_follows_the_paired_interval():
    random = np.random.default_rng(1)
    genuine, impostor = random.normal(1, 0.5, 12), random.normal(0, 1, 500)
    poor, good = result_of(genuine, impostor), result_of(genuine + 0.5, impostor)
    assert verdict_from(good, poor).learning == "helps"
    assert verdict_from(poor, good).learning == "harms"
    assert verdict_from(result_of(genuine[::-1], impostor), poor).learning == "unclear"
    few = verdict_from(result_of(genuine[:4] + 3, impostor), result_of(genuine[:4], impostor))
    assert few.learning == "unclear" and "too little" in few.sentence


def test_the_rounds_hold_out_each_photo_once_and_no_test_photo(study):
    rounds = rounds_of(study.fold(), 5)
    held_out = [p.path for one in rounds for p in one.split.probes("eval") if p.person == "s1"]
    assert sorted(held_out) == [f"s1/{n}.pgm" for n in (1, 2, 3, 4)]
    assert {study.split.role_of(p.path) for one in rounds for p in one.split.photos} == {
        "train",
        "eval",
    }


def test_test_photos_have_no_part(study, tmp_path):
    def findings(study):
        diagnosis = study.using(nodes=16, spacing=8).diagnose()
        remedy = next(diagnosis.remedies())
        scores = [one.score for one in diagnosis.trial("s1", "hair").strangers]
        rest = (
            diagnosis.reliance_map("s1").tolist(),
            diagnosis.threshold,
            repr(remedy),
            remedy.accepted,
        )
        return repr(diagnosis.verdict), list(diagnosis.people()), scores, rest

    corrupted = small_study(tmp_path)
    for photo in study.split.probes("test"):
        file = tmp_path / "photos" / photo.path
        Image.fromarray(255 - np.array(Image.open(file))).save(file)
    assert not np.array_equal(corrupted.faces["s1/5.pgm"].pixels, study.faces["s1/5.pgm"].pixels)
    assert findings(corrupted) == findings(study)


def test_a_swap_changes_its_region_alone(study):
    face, donor = (study.faces[f"{person}/1.pgm"].pixels for person in ("s1", "s2"))
    mixed = swapped(face, donor, "eyes")
    assert np.array_equal(mixed[75:], face[75:]) and np.array_equal(mixed[:25], face[:25])
    assert np.corrcoef(mixed[40:58].ravel(), donor[40:58].ravel())[0, 1] > 0.99
    assert np.allclose(swapped(face, face / 2, "eyes"), face, atol=4)


def test_frames_worn_to_train_and_evaluate_are_found_out(study):
    worn = [f"s1/{n}.pgm" for n in (1, 2, 3, 4)]
    diagnosis = study.edited(study.edits.with_occluder("frames", worn)).diagnose()
    rows = {row.person: row for row in diagnosis.people()}
    assert rows["s1"].cause == "rests on eyes"
    assert rows["s1"].fragility > max(0.8, study.diagnose().person("s1").fragility)
    reliance = diagnosis.reliance_map("s1")
    assert region_pixels("eyes").flat[reliance.argmax()]


def test_a_trial_shows_what_its_cell_counts_and_verify_scores(study):
    diagnosis = study.diagnose()
    for stress in ("hair", "turn"):
        trial = diagnosis.trial("s2", stress)
        assert trial.cell == diagnosis.person("s2").cells[stress]
        assert sum(one.accepted for one in trial.own) == trial.cell.accepted.accepted
        for one in (trial.own[0], *trial.strangers[:1]):
            assert study.verify("s2", one.face).score == pytest.approx(one.score)


def test_a_painted_region_over_everything_makes_strangers_of_the_person(study):
    trial = study.diagnose().trial("s2", egm.Stroke(points=[(46, 56)], radius=100))
    assert trial.cell.reliance > 0.5
    assert trial.strangers_accepted.share > trial.cell.accepted.share
    with pytest.raises(egm.InputError, match="no part of the face"):
        study.diagnose().trial("s2", egm.Stroke(points=[(-50, -50)]))


def test_an_embedding_relies_on_what_it_looks_at(study):
    egm.register_embedding("chin", lambda face: face[85:].ravel())
    diagnosis = study.using(model="chin").diagnose()
    cells = diagnosis.person("s3").cells
    assert cells["hair"].reliance == 0 and cells["mouth"].reliance > 0.3
    assert cells["hair"].rectangle is None
    assert diagnosis.verdict.learning == "unclear" and not list(diagnosis.by_iteration())


def test_errors_by_iteration_run_from_the_rectangle_to_the_graph(study):
    diagnosis = study.using(nodes=16, spacing=8).diagnose()
    first, *_, last = diagnosis.by_iteration()
    assert (first.iteration, first.eer.estimate) == (0, diagnosis.verdict.rectangle.estimate)
    assert last.eer.estimate == diagnosis.verdict.graph.estimate


def test_an_adopted_remedy_is_the_one_that_was_measured(study):
    start = study.using(nodes=16, spacing=8)
    start = start.edited(start.edits.with_occluder("frames", [f"s1/{n}.pgm" for n in (1, 2, 3, 4)]))
    remedies = start.diagnose().remedies("s1")
    masked = next(remedy for remedy in remedies if remedy.masks)
    cured = start.with_remedy(masked)
    assert masked.masks == ("eyeglasses",) and len(cured.runs) == len(start.runs) + 1
    assert cross_validated(cured.fold(), "", ROUNDS).eer("eval") == masked.eer.estimate
    assert start.diagnose().tried_remedies("s1") == []
    assert ranked([masked, next(remedies)])[0].eer.estimate <= masked.eer.estimate


def test_finished_remedies_are_kept_for_that_run_alone(study):
    start = study.using("eigenfaces")
    remedies = list(start.diagnose().remedies())
    assert start.changing(start.run, note="kept").diagnose().tried_remedies() == remedies != []
    assert start.using(components=3).diagnose().tried_remedies() == []


def test_one_stroke_is_a_mask_and_none_is_no_region(study):
    assert len(study.with_run(masks=egm.Stroke(points=((9, 9),))).edits.masks) == 1
    with pytest.raises(egm.InputError, match="needs a stroke"):
        study.diagnose().trial("s1", [])


def test_a_training_photo_is_known_as_an_array_too(study):
    photo = study.split.probes("train")[0]
    pixels = study.data.loader.picture(photo.path).pixels
    assert "proves nothing" in study.verify(photo.person, pixels).notes[0]


def test_the_combined_remedy_keeps_the_jets_and_the_search_for_loose_crops(study):
    fold = study.fold().using(alignment="crops", graph="rectangle", scales=5)
    combined = next(one for one in _candidates(fold, []) if "turned heads" in one.name)
    cured = fold.settings.changed(**combined.changes)
    assert cured.key(Stage.JETS) == fold.settings.key(Stage.JETS)
    assert cured.graph == "learned" and cured.head_turn and cured.max_shift


@pytest.mark.parametrize(("photos", "note"), [(1, "too little"), (2, "set aside")])
def test_tiny_sets_say_what_limits_them(study, photos, note):
    tiny = arrays_of(study, photos)
    diagnosis = tiny.edited(tiny.edits.with_role(list(tiny.faces), "train")).diagnose()
    row = diagnosis.person("s1")
    assert list(row.cells) == list(STRESSES) and note in row.notes[0]
    assert diagnosis.verdict.learning == "unclear" and "too little" in diagnosis.verdict.sentence
    assert "only serves to compare" in diagnosis.notes[0]


def test_someone_who_is_no_client_is_refused(study):
    with pytest.raises(egm.InputError, match="s6 is not a client"):
        study.diagnose().person("s6")


def test_it_reports_progress_and_can_be_cancelled(study):
    stop = threading.Event()
    job = jobs.Job(lambda label, *_: label == "Altering photos" and stop.set(), stop)
    with jobs.watching(job), pytest.raises(jobs.Cancelled):
        list(study.using(nodes=9).diagnose().people())


def test_the_gain_is_over_a_rectangle_with_the_same_masks(study):
    learned = study.with_run(masks=["hair"]).learn("s1")
    start, power = learned.graphs[0], learned.held_out_power
    assert not learned.allowed[start].all()
    rectangle = power[start[learned.allowed[start]]].mean()
    assert learned.held_out_gain == pytest.approx(power[learned.graphs[-1]].mean() / rectangle)


def test_with_no_client_left_there_is_nothing_to_diagnose(study):
    training = [photo.path for photo in study.split.probes("train")]
    fold = study.edited(study.edits.with_excluded(training)).fold()
    assert rounds_of(fold, 3) == []
    with pytest.raises(egm.InputError, match="nothing to diagnose"):
        egm.Diagnosis(fold, "e-nmegm").person("s1")
