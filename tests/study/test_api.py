import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import egm_studio as egm


def test_importing_is_light_and_no_name_needs_qt():
    script = (
        "import sys, egm_studio as egm\n"
        "assert not {'numpy', 'pydantic'} & set(sys.modules)\n"
        "from egm_studio import *\n"
        "assert open_study and 'PySide6' not in sys.modules\n"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_kind_of_data_opens(photos):
    (listed := photos / "list.csv").write_text("path,person\ns1/1.pgm,ann\ns2/1.pgm,bob")
    grey = np.asarray(Image.open(photos / "s1" / "1.pgm"))
    assert len(egm.open_study().data.catalogue.photos) == 400
    assert len(egm.open_study(str(photos)).people) == 7
    assert list(egm.open_study(listed).people) == ["ann", "bob"]
    assert list(egm.open_study([photos / "s1", photos / "s3"]).people) == ["s1", "s3"]
    assert list(
        egm.open_study({7: np.stack([grey, grey.T[:92, :92].repeat(2, 0)[:112]])}).people
    ) == ["7"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([], "nothing to open"),
        ({}, "no photos"),
        ([np.zeros((9, 9))], "people's names"),
        ({"ann": [np.zeros(9)]}, "ann/1"),
        ({"ann": np.zeros((112, 92))}, "ann/1"),
        ("nowhere.egm", "nowhere.egm cannot be opened"),
        (["a.egm", "b"], "by itself"),
    ],
)
def test_bad_data_is_explained(data, cause):
    with pytest.raises(egm.InputError, match=cause):
        _ = egm.open_study(data).faces


def test_an_image_scores_alike_as_a_probe_a_path_and_a_file(split_study, photos):
    (scores,) = split_study.result().score_sets("test")
    (claim,) = [c for c in map(scores.__getitem__, range(len(scores))) if c.probe == "s1/5.pgm"]
    assert split_study.verify("s1", "s1/5.pgm").score == pytest.approx(claim.score)
    assert split_study.verify("s1", photos / "s1" / "5.pgm").score == pytest.approx(claim.score)
    assert "training photo" in split_study.verify("s1", photos / "s1" / "1.pgm").notes[0]


def test_plug_ins_decide_the_graph(split_study):

    def top_only(face):
        jets = np.stack([face, np.roll(face, 3, 0), np.roll(face, 3, 1)], axis=-1)
        jets[50:] = 0
        return jets

    egm.register_jets("top", top_only)
    egm.register_measure("far", lambda genuine, impostor: impostor.mean(axis=1))
    egm.register_measure("farther", lambda genuine, impostor: 2 * impostor.mean(axis=1))
    study = split_study.using(jets="top", measure="far", graph="optimum")
    assert study.learn("s1").nodes[:, 1].max() < 56
    assert np.allclose(
        2 * study.learn("s1").power, study.using(measure="farther").learn("s1").power
    )
    egm.register_jets("top", lambda face: top_only(face[::-1])[::-1])
    assert split_study.using(study.method).learn("s1").nodes[:, 1].min() > 56
