"""Each edit does what it says, and is reproduced from a saved study."""

import numpy as np
import pytest
from PIL import Image

import egm_studio as egm
from egm_studio.evaluation.rates import NO_SCORE
from egm_studio.study.exports.scores import result_csv
from tests.study.small_set import copy_photos

EYES = ((25.0, 45.0), (66.0, 52.0))


def test_a_mask_keeps_one_persons_jets_away(split_study):
    stroke = egm.Stroke(points=(tuple(split_study.learn("s1").nodes[0].tolist()),), radius=5)
    study = split_study.edited(egm.Edits().with_mask(stroke, "s1"))
    distances = np.hypot(*(study.learn("s1").nodes - stroke.points[0]).T)
    assert len(distances) == 64 and distances.min() > stroke.radius + study.settings.scales - 1
    assert np.array_equal(study.learn("s2").nodes, split_study.learn("s2").nodes)


def test_a_moved_node_leaves_its_site_and_holds_the_new_one(split_study):
    before = split_study.learn("s1")
    worst = np.flatnonzero(before.allowed)[before.power[before.allowed].argmin()]
    old, new = before.nodes[0].tolist(), before.sites[worst].tolist()
    after = split_study.edited(egm.Edits().with_moved("s1", old, new)).learn("s1").nodes.tolist()
    assert new not in before.nodes.tolist() and new in after and old not in after


def test_roles_and_exclusions_change_what_trains_and_what_claims(split_study):
    edits = egm.Edits().with_role(["s1/5.pgm"], "train").with_excluded(["s1/1.pgm", "s6/1.pgm"])
    study = split_study.edited(edits)
    assert study.learn("s1").training == ("s1/2.pgm", "s1/3.pgm", "s1/5.pgm")
    before, after = (set(s.result().score_sets("test")[0].probes) for s in (split_study, study))
    assert before - after == {"s1/5.pgm", "s6/1.pgm"}


def test_an_occluder_is_drawn_in_memory_only(split_study, photos):
    file = (photos / "s1" / "5.pgm").read_bytes()
    study = split_study.edited(egm.Edits().with_occluder("beard", ["s1/5.pgm"]))
    assert study.faces["s1/5.pgm"].pixels[100, 46] == 15
    assert split_study.faces["s1/5.pgm"].pixels[100, 46] != 15
    assert study.verify("s1", "s1/5.pgm").score != split_study.verify("s1", "s1/5.pgm").score
    assert (photos / "s1" / "5.pgm").read_bytes() == file


def test_corrected_eyes_realign_the_face(split_study):
    learned = split_study.edited(egm.Edits().with_eyes("s1/1.pgm", EYES)).learn("s1")
    assert learned.to_photo @ [[29, 63], [48, 48], [1, 1]] == pytest.approx(np.transpose(EYES))


def test_edits_are_reproduced_from_a_saved_study(split_study, tmp_path):
    study = split_study.edited(
        egm.Edits()
        .with_mask("hair")
        .with_mask(egm.Stroke(points=((30, 20), (60, 20.5)), radius=9), "s1", erases=True)
        .with_moved("s1", (20, 60), (46, 68))
        .with_role(["s1/5.pgm"], "train")
        .with_excluded(["s2/1.pgm"])
        .with_occluder("frames", ["s3/1.pgm"])
        .with_eyes("s4/1.pgm", EYES)
    )
    egm.save_study(study, tmp_path / "study.egm")
    scores = result_csv(study.result(), "eval")
    assert result_csv(egm.open_study(tmp_path / "study.egm").result(), "eval") == scores
    assert result_csv(split_study.result(), "eval") != scores


def test_edits_after_a_test_are_flagged(split_study):
    tested = split_study.marked_tested()
    assert not tested.with_run("robust").edited_after_test
    assert tested.edited(egm.Edits().with_mask("hair")).edited_after_test


def test_probes_with_no_face_stay_in_the_count(split_study, photos):
    counts = split_study.split.claim_counts("test")
    eyes = photos / "eyes.csv"
    blank = ["s1/5.pgm", "s6/1.pgm", "s2/1.pgm"]
    eyes.write_text("\n".join(r for r in eyes.read_text().splitlines() if r[:8] not in blank))
    for grey, path in enumerate(blank):
        Image.new("L", (92, 112), grey).save(photos / path)
    study = egm.open_study(photos, split=photos.parent / "split.csv")
    (scores,) = study.result().score_sets("test")
    assert sorted(study.without_face) == sorted(blank)
    assert (len(scores.genuine), len(scores.impostor)) == counts
    failed = [scores[n].probe for n in np.flatnonzero(scores.values == NO_SCORE)]
    assert sorted(failed) == ["s1/5.pgm"] + ["s6/1.pgm"] * 4
    assert study.learn("s2").training == ("s2/2.pgm", "s2/3.pgm")


def test_one_person_borrows_the_samples_impostors(tmp_path):
    study = egm.open_study(copy_photos(tmp_path / "me", ["s1"]))
    with pytest.raises(egm.InputError, match="second person"):
        study.learn("s1")
    study = study.but(sample_impostors=True)
    assert not [person for person in study.people if person.endswith(": s1")]
    assert study.result().eer("test") < 0.2
    egm.save_study(study, tmp_path / "me.egm")
    again = egm.open_study(tmp_path / "me.egm")
    assert again.results.find(again.fold().scores_key("test"))
