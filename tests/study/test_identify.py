import pytest

import egm_studio as egm
from egm_studio.study.decisions.ranking import Candidate
from tests.study.small_set import CLIENTS, PEOPLE


def test_ranks_come_from_the_scores_that_verify_gives(split_study):
    study = split_study.using("nmegm")
    (found,) = study.identification("nmegm")
    assert [one.probe for one in found.attempts] == [
        f"{c}/{n}.pgm" for c in CLIENTS for n in (5, 6)
    ]
    for claim in list(found.folds[0])[::5]:
        assert claim.score == pytest.approx(study.verify(claim.client, claim.probe).score)
    ranking = study.identify("s2/5.pgm")
    assert {person for person, _ in ranking.candidates} == set(CLIENTS)
    assert ranking.candidates[0].person == found.attempts[2].named


def test_only_the_test_set_counts_as_testing(split_study):
    (found,) = split_study.identification("eigenfaces", test=False)
    assert {one.probe[-5:] for one in found.attempts} == {"4.pgm"} and not split_study.all_tested
    split_study.identification("eigenfaces")
    assert split_study.all_tested


def test_a_blank_probe_stays_in_the_count(photos, split_study):
    (photos / "s1/5.pgm").write_bytes(b"not an image")
    (found,) = split_study.identification("eigenfaces")
    assert found.probes == 8 and found.attempts[0].named is None


def test_it_is_saved_beside_the_error_rates(split_study, tmp_path, no_computing):
    (found,), result = split_study.identification("eigenfaces"), split_study.result("eigenfaces")
    egm.save_study(split_study, tmp_path / "study.egm")
    no_computing()
    study = egm.open_study(tmp_path / "study.egm")
    assert study.identification("eigenfaces")[0].attempts == found.attempts
    assert study.result("eigenfaces").claims("test") == result.claims("test")


def test_everyone_in_a_plain_folder_is_enrolled_but_not_on_the_probe(photos):
    study = egm.open_study(photos).using("eigenfaces")
    assert len(study.split.clients) < len(PEOPLE)
    split = study.enrolled_for("s5/2.pgm").split
    assert split.clients == PEOPLE and split.role_of("s5/2.pgm") is None
    assert len(split.probes("train")) == 6 * len(PEOPLE) - 1
    chosen = study.but(protocol="lausanne")
    assert chosen.enrolled_for("s5/2.pgm") is chosen


def test_a_tie_names_nobody():
    tied = egm.Ranking("photo", (Candidate("a", 2), Candidate("b", 2)), 1, "")
    assert tied.person is None and not tied.supported and "score the same" in tied.headline


def test_plots_take_a_study_or_its_identifications(split_study):
    study = split_study.with_runs("eigenfaces", "fisherfaces")
    found = study.identification(test=False)
    for figure in (egm.plot(found), egm.plot(study, kind="cmc")):
        curves = [line.get_ydata().tolist() for line in figure.axes[0].lines]
        assert curves == [(100 * one.cmc).tolist() for one in found]
    assert egm.plot(found[0], kind="confusion").axes[0].get_xlabel() == "Named as"
