from pathlib import Path

import numpy as np
import pytest

import egm_studio as egm
from egm_studio.study.choices.plan import Plan
from egm_studio.study.exports.splits import split_csv
from tests.study.small_set import PEOPLE, copy_photos


@pytest.fixture
def study(tmp_path):
    """Its values are signs, which a spreadsheet would take for the start of a formula."""
    folder = copy_photos(tmp_path / "photos")
    rows = [f"{person}/{n}.pgm,{'+-'[n > 4]}" for person in PEOPLE for n in range(1, 7)]
    (folder / "columns.csv").write_text("\n".join(["path,side", *rows]))
    study = egm.open_study(folder, people_from="folder").using("nmegm", nodes=9)
    return study.but(split_by="side", train_on="+", seed=3)


def test_an_exported_split_reads_back_to_the_same_scores(study, tmp_path):
    study = study.edited(study.edits.with_eyes("s1/5.pgm", ((28, 50), (62, 52))))
    (tmp_path / "split.csv").write_text(split_csv(study))
    again = egm.open_study(tmp_path / "photos", split=tmp_path / "split.csv")
    again = again.but(seed=3).using(study.method)
    assert {photo.columns["side"] for photo in again.split.probes("test")} == {"-"}
    for role in ("eval", "test"):
        ours, theirs = (one.fold().scores(role).to_arrays() for one in (study, again))
        np.testing.assert_equal(ours, theirs)


def test_a_saved_study_keeps_its_split_when_the_table_is_gone(study, tmp_path):
    egm.save_study(study.but(balance="side"), tmp_path / "s.egm")
    (tmp_path / "photos" / "columns.csv").unlink()
    title = egm.open_study(tmp_path / "s.egm").splitting.title
    assert title == "By side: train on +; test on -, balanced by side"


def test_a_study_saved_before_the_sample_had_columns_gains_them():
    saved = egm.read_study(Path(__file__).parents[1] / "fixtures" / "version-1.egm")
    assert all("glasses" in photo.columns for photo in saved.study.data.catalogue.photos)


def test_one_way_to_split_replaces_another():
    plan = Plan(protocol="feret").but(split_by="side", train_on=1)
    assert plan == Plan(split_by="side", train_on=("1",))
    assert plan.but(split_by="hat") == Plan(split_by="hat")
    assert plan.but(protocol=None) == Plan()
    with pytest.raises(egm.InputError, match="need a column"):
        Plan().but(test_on="yes")
