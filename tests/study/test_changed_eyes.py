import shutil

import numpy as np
import pytest
from PIL import Image

import egm_studio as egm
from egm_studio.analysis.review import remarks
from egm_studio.bundled import SAMPLE

PATH, EYES = "s1/1.pgm", ((30.0, 50.0), (60.0, 55.0))


def saved(study, folder):
    egm.save_study(study, folder / "a.egm")
    return folder / "a.egm"


@pytest.mark.parametrize("table", ["eyes.csv", "list.csv"])
def test_a_saved_study_heeds_corrected_eyes(photos, tmp_path, table):
    header = "path,person,reye_x,reye_y,leye_x,leye_y\n"
    (photos / table).write_text(f"{header}{PATH},s1,27,52,62,51\ns1/2.pgm,s1,20,50,60,50")
    file = saved(egm.open_study(photos / (table if table == "list.csv" else "s1/..")), tmp_path)
    (photos / table).write_text(f"{header}{PATH},s1,30,50,60,55\ns1/2.pgm,s1,20,50,60,50")
    assert egm.open_study(file).faces[PATH].eyes == EYES


def test_saved_eyes_stay_while_their_file_is_away(photos, tmp_path):
    study = egm.open_study(photos)
    file = saved(study, tmp_path)
    (photos / "eyes.csv").unlink()
    assert egm.open_study(file).faces[PATH].reading == study.faces[PATH].reading


def test_a_placed_eye_does_not_outlive_its_photo(photos, tmp_path):
    study = egm.open_study(photos)
    edits = egm.Edits().with_eyes(PATH, EYES).with_eyes("s1/2.pgm", EYES)
    file = saved(study.edited(edits), tmp_path)
    shutil.copyfile(SAMPLE / "s1/9.pgm", photos / PATH)
    assert list(egm.open_study(file).edits.eyes) == ["s1/2.pgm"]


def test_eyes_placed_on_an_inverted_photo_give_an_upright_face():
    grey = np.asarray(Image.open(SAMPLE / PATH))
    study = egm.open_study({"a": [grey, grey[::-1, ::-1]]})
    edits = egm.Edits().with_eyes("a/1", EYES).with_eyes("a/2", ((61, 61), (31, 56)))
    first, second = study.edited(edits).faces.values()
    assert np.array_equal(first.pixels, second.pixels)


def test_every_doubt_is_named():
    one, other, dim = (np.asarray(Image.open(SAMPLE / f"s{n}/1.pgm")) for n in (1, 20, 33))
    shaded = (255 * (dim / 255) ** 2.5 * np.geomspace(0.004, 1, 92)).astype(np.uint8)
    study = egm.open_study({"a": [one, np.hstack([one, other]), shaded, 0 * one]})
    several, *others = remarks(study.faces.values())
    assert several.startswith("a/2: it shows more than one face")
    assert others == ["The eyes are doubtful in a/3.", "No face was found in a/4."]
    with pytest.raises(egm.InputError, match="more than one face"):
        study.verify("a", np.hstack([other, one]))
