import numpy as np
from PIL import Image

import egm_studio as egm
from egm_studio.bundled import SAMPLE


def test_a_classroom_keeps_its_photos_when_the_files_have_gone(photos, tmp_path):
    array = np.asarray(Image.open(SAMPLE / "s2/1.pgm").resize((138, 168)))
    study = egm.classroom(
        {"Ann": [photos / "s1/1.pgm"], " ann ": [photos / "s1/2.pgm"], "Bo": [array]}
    )
    assert study.split.clients == ("Ann", "Bo") and len(study.split.training("Ann")) == 2
    assert "ORL sample: s3" in study.people  # Nobody is their own impostor.
    assert not {"ORL sample: s1", "ORL sample: s2"} & study.people.keys()
    (photos / "s1/1.pgm").unlink()
    egm.save_study(study, tmp_path / "class.egm")
    again = egm.open_study(tmp_path / "class.egm")
    assert again.data.name == "Classroom" and again.split == study.split
    assert np.array_equal(again.data.arrays["pasted photo"], array)
