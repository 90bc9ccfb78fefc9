import pytest

from egm_studio.bundled import SAMPLE
from egm_studio.datasets.catalogue import scan
from egm_studio.errors import InputError
from tests.study.small_set import copy_photos


@pytest.fixture
def read(tmp_path):
    copy_photos(tmp_path, ("s1", "s2"), 2)

    def read(table):
        (tmp_path / "Columns.csv").write_text(table)
        return scan([tmp_path], "folder")

    return read


def test_the_sample_says_who_wears_glasses():
    values = [photo.columns["glasses"] for photo in scan([SAMPLE]).photos]
    assert (values.count("yes"), values.count("no")) == (119, 281)


def test_an_unknown_value_is_no_group(read):
    photos = read("path,hat\ns1/1.pgm,#N/A\ns1/2.pgm,NaN\ns2/1.pgm,none\n").photos
    assert [photo.columns.get("hat") for photo in photos] == [None, None, "none", None]


def test_rows_describe_photos_or_people(read):
    catalogue = read(
        "Notes\n\nFile;Subject;Eye wear;Sex\nS1\\1.PGM;;Yes;\n;S1;no;f\nold.pgm;;no;\n"
    )
    assert [dict(photo.columns) for photo in catalogue.photos] == [
        {"eye_wear": "Yes", "sex": "f"}, {"eye_wear": "no", "sex": "f"}, {}, {},
    ]  # fmt: skip
    assert [one.reason for one in catalogue.skipped] == ["line 6: there is no file 'old.pgm'"]
    assert read("person,age\ns2,30\n").photos[-1].columns == {"age": "30"}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("a,b\n1,2\n", "no column path"),
        ("path,hat\ns1/1.pgm,y\ns1/1,n\n", "line 3: the hat is 'n'"),
    ],
)
def test_a_table_that_cannot_be_followed_is_refused(read, table, message):
    with pytest.raises(InputError, match=message):
        read(table)
