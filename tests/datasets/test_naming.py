import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from egm_studio.datasets.groupings import propose
from egm_studio.datasets.naming import name_fields, natural_key, read_names
from egm_studio.errors import InputError

PEOPLE = [f"{first}_{last}" for first in ("Ann", "Bo", "Cy", "Di") for last in ("Lee", "Wu", "Ng")]


def grid(form, people, shots):
    """Each path and the person that it shows."""
    return {form.format(p=person, s=shot): person for person in people for shot in shots}


def numbers(count, form="{}"):
    return [form.format(number) for number in range(1, count + 1)]


LAYOUTS = {
    "ORL": grid("{p}/{s}.pgm", numbers(40, "s{}"), numbers(10)),
    "two of ORL": grid("{p}/{s}.pgm", numbers(2, "s{}"), numbers(30)),
    "Georgia Tech": grid("{p}/{s}.jpg", numbers(50, "s{:02}"), numbers(15, "{:02}")),
    "Essex": grid("male/{p}/{p}.{s}.jpg", PEOPLE, numbers(20)),
    "LFW": grid("lfw/{p}/{p}_{s}.jpg", PEOPLE, numbers(2, "{:04}")),
    "flat LFW": grid("{p}_{s}.JPG", PEOPLE, numbers(2, "{:04}")),
    "Yale": grid("{p}.{s}", numbers(15, "subject{:02}"), ["happy", "sad", "glasses.gif"]),
    "IMM": grid("data/{p}-{s}m.jpg", numbers(9, "{:02}"), numbers(6)),
    "London": grid("{s[0]}/{p}_{s[1]}.jpg", numbers(5, "{:03}"), [("neutral", 3), ("smiling", 8)]),
    "unknown conditions": grid("{s}/{p}_1.jpg", PEOPLE, ["indoors", "outdoors"]),
    "numbered conditions": grid("{s}/{p}.jpg", numbers(30), ["session1", "session2"]),
    "XM2VTS by session": grid("{s[0]}/{p}_{s}.ppm", ["003", "004"], ["1_1", "1_2", "2_1"]),
    "numbered shots": grid("{p}/{s}_01.jpg", numbers(3, "id{}"), numbers(40)),
    "sessions as s1": grid("s{s}/{p}_1.jpg", PEOPLE, numbers(2)),
    "phone": grid("{p}/IMG_2024_{s}.HEIC", ["Ann", "Bo"], numbers(40)),
    "family": grid("{p}/{s}.jpg", ["Ann", "Bo", "Cy"], numbers(6)),
    "expressions": grid("{p}/{s}.jpg", ["Ann", "Bo"], ["happy", "sad", "neutral"]),
    "copies": grid("{p} ({s}).png", ["Ann Lee", "Bo"], numbers(3)),
    "train and test": grid("{s}/{p}/1.jpg", ["Ann", "Bo"], ["train", "test"]),
    "sessions inside": grid("{p}/session{s}/1.jpg", ["Ann", "Bo"], numbers(3)),
    "numbered by sex": grid("{p}/{s}.jpg", ["male/01", "female/01"], numbers(2)),
    "grey FERET": grid("{p}{s}_930831.tif", numbers(3, "{:05}"), ["fa010", "fb010d"]),
    "one person": grid("{s}.pgm", ["root"], numbers(10)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_right_reading_is_among_the_few_proposed(layout):
    paths, people = zip(*LAYOUTS[layout].items(), strict=True)
    readings = [read_names(paths, one.rule, "root").people for one in propose(paths)]
    assert people in readings and len(readings) <= 6


@pytest.mark.parametrize(
    ("pattern", "person"),
    [
        ("{person}_*", "Ann"),
        ("{person}_#_*", "Ann_Lee"),
        ("*_{Person}.JPG", "smile"),
        ("{person}\\*\\*", "a (1)"),
        ("?{person}_l*", "nn"),
        ("x{person}", None),
        ("{person:2}*", "An"),
        ("????{person:3}*", "Lee"),
        ("{person:*}_*", "Ann_Lee_02"),
        ("{first}{person:d}*", "02"),
        ("{person}/**", "a (1)"),
        ("{person}/{person}/*", "a (1)/b"),
    ],
)
def test_patterns(pattern, person):
    assert read_names(["a (1)/b/Ann_Lee_02_smile.jpg"], pattern).people == (person,)


def test_other_fields_become_columns():
    names = read_names(["bp-2-a.ras"], "{person}-{session}-{shot}")
    assert names.columns == ({"session": "2", "shot": "a"},)
    assert name_fields("bp_04.ras") == {"person": "bp", "shot": "04"}


@pytest.mark.parametrize(
    "pattern", ["folders", "{person}{person}", "{person:0}", "{person}" + "*a" * 9]
)
def test_bad_patterns(pattern):
    with pytest.raises(InputError, match="pattern"):
        read_names(["a.jpg"], pattern)


def test_letter_case_does_not_split_a_person():
    assert read_names(["ann_1.jpg", "Ann_2.jpg", "Ann_3.jpg"], "name").people == ("Ann",) * 3
    assert read_names(["Bo\u00a0Wu_1.jpg", "Bo  Wu_2.jpg"], "name").people == ("Bo Wu",) * 2


def test_natural_order():
    ordered = ["s1/2", "s1/10", "s1 b/1", "S2/1", "s10/1"]
    backwards = ordered[::-1]
    assert sorted(backwards, key=natural_key) == ordered


NAME = st.lists(st.sampled_from([*"ab/_-.( 01²İ\n", ".jpg", "IMG"]), max_size=8).map("".join)
PATTERN = st.lists(st.sampled_from(["{person}", "{x}", "{1}", *"*#?/\\{}([_é"]), max_size=6)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(NAME, min_size=1, max_size=8),
    st.sampled_from(["folder", "name"]) | PATTERN.map("".join),
)
def test_any_names_give_people_or_an_input_error(paths, naming):
    assert all(len(one.groups) == len(paths) for one in propose(paths))
    try:
        names = read_names(sorted(paths, key=natural_key), naming)
    except InputError:
        return
    assert len(names.people) == len(paths)
    assert "" not in names.people


@pytest.mark.parametrize(
    ("paths", "people"),
    [
        ("ann/beach.jpg ann/party.png", ("ann", "ann")),
        ("photos/ann.jpg photos/bob.jpg", ("ann", "bob")),
        ("class/ann_1.jpg class/bob_1.jpg", ("ann", "bob")),
        ("yale/ann.happy yale/ann.sad yale/bob.sad", ("ann", "ann", "bob")),
    ],
)
def test_a_lone_subfolder_is_a_person_unless_its_files_name_people(paths, people):
    assert read_names(paths.split(), propose(paths.split())[0].rule).people == people
