from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from egm_studio.bundled import SAMPLE
from egm_studio.evaluation.rates import Roc
from egm_studio.study.decisions.threshold import _measured, threshold_of
from egm_studio.study.opening import open_study


def photos(people, shots):
    return [SAMPLE / f"s{person}/{n}.pgm" for person in people for n in shots]


def shares_accepted(study):
    """Of strangers' photos and of the clients' other photos."""
    fold, sample = study.fold(), open_study().fold().face_set
    paths = [f"s{person}/1.pgm" for person in range(11, 41)]
    paths += [f"{client}/{n}.pgm" for client in fold.people for n in range(6, 11)]
    probes = [sample.sample(path) for path in paths]
    accepted = fold.score_samples(probes, fold.people) >= threshold_of(fold).value
    own = np.array(fold.people)[:, None] == [probe.person for probe in probes]
    return accepted[:, :30].mean(), accepted[own].mean()


@pytest.mark.parametrize(("people", "shots", "sets"), [(3, 1, 3), (4, 5, 1), (10, 2, 1)])
def test_robust_keeps_strangers_out_of_small_sets(people, shots, sets):
    """One trio says little: the aim holds on average."""
    shares = []
    for first in range(1, people * sets, people):
        study = open_study(photos(range(first, first + people), range(1, shots + 1)))
        study = study.using("robust")
        shares.append(shares_accepted(study))
    strangers, own = np.mean(shares, 0)
    assert strangers <= 0.1
    assert own >= 0.7
    assert threshold_of(study.fold(), among=4).value > threshold_of(study.fold()).value


def test_four_peoples_scores_share_a_scale():
    study = open_study(photos(range(5, 9), (1, 2))).using("robust")
    assert study.result().eer("test") == 0


def test_a_large_evaluation_set_gives_equal_errors():
    study = open_study().using("nmegm", nodes=36)
    assert study.verify("s1", "s1/5.pgm").threshold == study.fold().scores("eval").roc.eer_threshold


def test_too_few_photos_give_no_verdict():
    study = open_study(photos((1, 2, 3), (1, 2))).using("eigenfaces")
    decision = study.verify("s1", SAMPLE / "s1/5.pgm")
    assert (decision.accepted, decision.threshold, decision.supported) == (None, None, False)
    assert repr(decision).startswith("No verdict on")
    assert "too few photos" in decision.rule


def test_borrowed_impostors_set_no_threshold():
    mirrored = [np.asarray(Image.open(path))[:, ::-1] for path in photos([1], range(1, 5))]
    study = open_study({"ann": mirrored}).but(sample_impostors=True).using("eigenfaces")
    assert study.split.has_evaluation_set
    assert "second person" in threshold_of(study.fold()).rule


def test_people_are_held_out_where_there_is_no_evaluation_set():
    study = open_study(photos(range(1, 13), range(1, 5))).using("nmegm", nodes=16)
    roles = {p.path: "test" if p.path.endswith("4.pgm") else "train" for p in study.split.photos}
    split = study.split.with_roles(roles)
    threshold = threshold_of(study.fold(split=split))
    assert threshold.supported
    assert "people left out" in threshold.rule
    untested = replace(split, photos=split.probes("train"))
    assert threshold_of(open_study(photos(range(1, 13), range(1, 5))).fold(
        study.settings, untested)) == threshold  # fmt: skip


@pytest.mark.parametrize(("gap", "value"), [(90, 94.5), (70, 89.5), (50, None)])
def test_a_measured_threshold_bounds_both_errors(gap, value):
    impostor = np.arange(100)
    assert _measured(Roc.of(impostor + gap, impostor), 0.1, "a set").value == value
