import os
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from egm_studio.bundled import SAMPLE
from egm_studio.datasets import walk
from egm_studio.datasets.catalogue import apply_split, scan
from egm_studio.errors import InputError
from egm_studio.evaluation.protocols.registry import heading, make_splits

EYES = ((30.0, 50.5), (60.0, 51.0))
EYE_HEADER = "path,reye_x,reye_y,leye_x,leye_y\n"
needs_links = pytest.mark.skipif(sys.platform == "win32", reason="links need privileges")


def make(root, *empty, files=None):
    for path, text in (dict.fromkeys(empty, "") | (files or {})).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")
    return root


def people(catalogue):
    return {photo.path: photo.person for photo in catalogue.photos}


def reasons(catalogue):
    return {item.path: item.reason for item in catalogue.skipped}


@pytest.fixture
def small(tmp_path):
    return make(tmp_path / "set", "s1/1.pgm", "s1/2.pgm", "s2/1.pgm")


def test_the_sample():
    catalogue = scan([SAMPLE])
    assert (catalogue.naming, len(catalogue.photos), catalogue.skipped) == ("folder", 400, ())
    assert [photo.path for photo in catalogue.photos[8:11]] == ["s1/9.pgm", "s1/10.pgm", "s2/1.pgm"]
    assert all(photo.eyes for photo in catalogue.photos)


def test_clutter_is_silent_and_strays_are_named(small):
    make(small, "README", ".DS_Store", "s1/._1.pgm", "s1/Thumbs.db", "s1/.xvpics/1.pgm")
    catalogue = scan([make(small, "__MACOSX/s1/1.pgm", "s2/clip.mov", "overview.png")])
    assert list(people(catalogue)) == ["s1/1.pgm", "s1/2.pgm", "s2/1.pgm"]
    assert reasons(catalogue) == {
        "overview.png": "not in a person's folder",
        "s2/clip.mov": "not an image in a known format",
    }


def test_several_sources_share_a_root_and_its_eye_file(small):
    make(
        small,
        "s3/1.pgm",
        files={"eyes.csv": EYE_HEADER + "s2/1.pgm,30,50.5,60,51\ns3/1.pgm,1,2,3,4"},
    )
    catalogue = scan([small / "s2", small / "s1/2.pgm", small / "s2/1.pgm", small / "s2"])
    assert (catalogue.root, catalogue.skipped) == (small, ())
    assert [(p.path, p.eyes) for p in catalogue.photos] == [("s1/2.pgm", None), ("s2/1.pgm", EYES)]
    assert people(scan([small / "s1/2.pgm"])) == {"2.pgm": "s1"}


@needs_links
def test_links_are_followed_once(small, tmp_path):
    make(tmp_path, "elsewhere/1.pgm")
    links = {"s1/loop": small, "up": tmp_path, "alias": small / "s2", "self": small / "self"}
    for name, target in {**links, "s2/2.pgm": "gone", "s3": tmp_path / "elsewhere"}.items():
        (small / name).symlink_to(target)
    os.mkfifo(small / "s2/3.pgm")
    catalogue = scan([small])
    assert list(people(catalogue)) == ["s1/1.pgm", "s1/2.pgm", "s2/1.pgm", "s3/1.pgm"]
    assert set(reasons(catalogue)) == {*links, "s2/2.pgm", "s2/3.pgm"}


def test_an_unreadable_folder_is_named(small, monkeypatch):
    def scandir(folder, real=os.scandir):
        if str(folder).endswith("s2"):
            raise PermissionError(13, "Permission denied")
        return real(folder)

    monkeypatch.setattr(os, "scandir", scandir)
    assert reasons(scan([small])) == {"s2": "the folder cannot be read: Permission denied"}
    with pytest.raises(InputError, match="Permission denied"):
        scan([small / "s2"])


@pytest.mark.parametrize(
    ("source", "message"),
    [("empty", "No photos"), ("gone", "cannot be opened"), ("set.zip", "unpack an archive")],
)
def test_nothing_to_open(tmp_path, source, message):
    with pytest.raises(InputError, match=message):
        scan([make(tmp_path, "empty/README", "set.zip") / source])


@pytest.mark.parametrize("limit", ["MAX_IMAGES", "MAX_ENTRIES"])
def test_file_count_limits(small, monkeypatch, limit):
    monkeypatch.setattr(walk, limit, 2)
    with pytest.raises(InputError, match="more than 2"):
        scan([small])


def test_a_pattern_names_what_it_misses(small):
    assert list(reasons(scan([small], "{person}/1"))) == ["s1/2.pgm"]
    with pytest.raises(InputError, match="No file fits"):
        scan([small], "{person}_x")


def test_xm2vts_shape(tmp_path):
    names = [f"{p}/{p}_{s}_{t}" for p in ("000", "003") for s in "1234" for t in "12"]
    make(tmp_path, *(f"{name}.ppm" for name in names), files={f"{names[9]}.pos": "30 50.5 60 51\n"})
    photos = scan([tmp_path]).photos
    assert [photo.person for photo in photos] == ["000"] * 8 + ["003"] * 8
    assert (photos[9].columns, photos[9].eyes) == ({"session": "1", "shot": "2"}, EYES)


@pytest.mark.parametrize("opened", ["", "dvd2", "dvd2/data/images"])
def test_feret_shape(tmp_path, opened):
    truth = "id=cfrR\nleft_eye_coordinates=60 51\nright_eye_coordinates=30 50.5\nnose=1 2"
    make(
        tmp_path,
        "dvd1/data/images/00001/00001_930831_fa_a.ppm.bz2",
        "dvd2/data/images/00740/00740_940128_fa.ppm.bz2",
        "dvd2/data/images/00740/00740_960530_fb_b.ppm.bz2",
        "dvd2/data/smaller/00740/00740_940128_fa.ppm.bz2",
        "dvd2/gray_feret_cd1/data/images/00740fa010_940128.tif.bz2",
        files={
            "dvd1/doc/partitions/fa.txt": "00001 00001_930831_fa_a.ppm\n00740 00740_940128_fa.ppm",
            "dvd1/doc/partitions/dup1.txt": "00740 00740_960530_fb_b.ppm\n",
            "dvd1/doc/partitions/dup2.txt": "00740 00740_960530_fb_b.ppm\n",
            "dvd2/data/ground_truths/name_value/00740/00740_940128_fa.txt": truth,
            "dvd2/data/ground_truths/name_value/00740/00740_960530_fb_b.txt": "id=cfrR\n",
        },
    )
    catalogue = scan([tmp_path / opened])
    gallery, probe = [photo for photo in catalogue.photos if photo.person == "00740"]
    assert len(catalogue.photos) == (2 if opened else 3)
    assert gallery.columns == {"partition": "fa", "date": "940128", "pose": "fa"}
    assert (gallery.eyes, probe.eyes, probe.columns["partition"]) == (EYES, None, "dup1 dup2")
    assert all("copies" in reason for reason in reasons(catalogue).values())


def test_yale_shape(tmp_path):
    gifs = {f"subject0{n}.{look}": "GIF89a" for n in "12" for look in ("happy", "noglasses")}
    catalogue = scan([make(tmp_path, "Readme.txt", files=gifs)])
    assert people(catalogue) == {name: name[:9] for name in gifs}


@pytest.mark.parametrize("text", ["60\t51\t30\t50.5", "60 51 30 50,5", "60, 51, 30, 50.5"])
def test_bioid_shape(tmp_path, text):
    eye_files = {"BioID_0000.eye": f"#LX\tLY\tRX\tRY\n{text}\n", "BioID_0001.eye": "1 2 3"}
    catalogue = scan([make(tmp_path, "BioID_0000.pgm", "BioID_0001.pgm", files=eye_files)])
    assert [photo.eyes for photo in catalogue.photos] == [EYES, None]
    assert "four numbers" in reasons(catalogue)["BioID_0001.eye"]


def test_an_eye_table_wins_and_names_its_strays(small):
    table = EYE_HEADER + "S1\\1.PGM,60,51,30,50.5\ns1/2.pgm,,,,\ns9/1.pgm,1,2,3,4"
    catalogue = scan([make(small, files={"Eyes.csv": table, "s1/1.pos": "1 2 3 4"})])
    assert [photo.eyes for photo in catalogue.photos] == [EYES, None, None]
    assert "line 4" in reasons(catalogue)["Eyes.csv"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("s1/1.pgm,1,2,,4", "line 2: the leye_x is empty"),
        ("s1/1.pgm,1,2,3,4\ns1/1.pgm,1,2,3,5", "line 3: s1/1.pgm is listed again"),
        ("x/1.pgm,1,2,3,4", "line 2: there is no file"),
    ],
)
def test_bad_eye_tables(small, rows, message):
    with pytest.raises(InputError, match=f"eyes.csv, {message}"):
        scan([make(small, files={"eyes.csv": EYE_HEADER + rows})])


@pytest.mark.parametrize(
    "typed",
    [
        "s1/2.pgm",
        ".\\S1\\2.PGM",
        "{root}/s1/2.pgm",
        "D:\\old\\s1\\2.pgm",
        "set/s1/2",
        "s2/../s1//2.pgm",
    ],
)
def test_typed_paths(small, typed):
    text = f"path,person,role\n{typed.format(root=small)},Ann,Train\n"
    file = make(small, files={"list.csv": text}) / "list.csv"
    for catalogue in (scan([file]), scan([small], split=file), apply_split(scan([small]), file)):
        assert catalogue.root == small
        assert [(p.path, p.person, p.role) for p in catalogue.photos] == [
            ("s1/2.pgm", "Ann", "train")
        ]


def test_a_list_with_eyes_extra_columns_and_a_missing_file(small):
    text = (
        "PATH,SUBJECT_ID,Light,reye_x,reye_y,leye_x,leye_y\n"
        "s2/1.pgm,007,dim,30,50.5,60,51\ns1/1.pgm,8\ns1/9.pgm,8\ns1/1.pgm,8\n"
    )
    catalogue = scan([make(small, files={"list.csv": text}) / "list.csv"])
    assert [(p.person, p.eyes, p.columns) for p in catalogue.photos] == [
        ("8", None, {}),
        ("007", EYES, {"light": "dim"}),
    ]
    assert reasons(catalogue) == {"s1/9.pgm": "list.csv, line 4: no such file"}


def test_an_opencv_list_beside_the_data(small, tmp_path):
    make(tmp_path, files={"lists/at.txt": "../set/s1/1.pgm;0\n../set/s2/1.pgm;1\n"})
    catalogue = scan([tmp_path / "lists/at.txt"])
    assert (catalogue.root, people(catalogue)) == (small, {"s1/1.pgm": "0", "s2/1.pgm": "1"})


@pytest.mark.parametrize("title", ["", "sep=;\n", "My faces;;\n", "Saved;today\n\n"])
def test_a_headerless_list_under_a_title(small, title):
    make(small, files={"at.csv": f"{title}s1/1.pgm;0;\ns2/1.pgm;1;\n"})
    assert people(scan([small / "at.csv"])) == {"s1/1.pgm": "0", "s2/1.pgm": "1"}


@pytest.mark.parametrize(
    "text",
    [
        "s 3/1.pgm a\ns1/1.pgm A\ns1/2.pgm a",
        "Faces of the class\ns 3/1.pgm\ta\ns1/1.pgm\ta",
        "filename,label\ns 3/1.pgm,a\ns1/1.pgm,a",
        "path,label,person\ns 3/1.pgm,glad,a\ns1/1.pgm,sad,a",
    ],
)
def test_ordinary_lists(small, text):
    found = people(scan([make(small, "s 3/1.pgm", files={"list.txt": text}) / "list.txt"]))
    assert set(found.values()) == {"a"} and {"s 3/1.pgm", "s1/1.pgm"} <= found.keys()


@pytest.mark.parametrize("header", ["", "path,person,role\n", "filename,label,split\n"])
@pytest.mark.parametrize("words", ["train val test", "Train DEV eval"])
def test_other_words_for_roles(small, header, words):
    rows = zip(("s1/1.pgm", "s1/2.pgm", "s2/1.pgm"), words.split(), strict=True)
    file = make(small, files={"l.csv": header + "".join(f"{p},a,{r}\n" for p, r in rows)}) / "l.csv"
    for catalogue in (scan([file]), scan([small], split=file)):
        assert [photo.role for photo in catalogue.photos] == ["train", "eval", "test"]


@pytest.mark.parametrize("form", ["{}eye_{}", "{}_eye_center_{}", "Eye {} {}", "{}Eye{}"])
def test_other_names_for_eye_columns(small, form):
    columns = ",".join(form.format(side, axis) for side in ("left", "right") for axis in "xy")
    make(small, files={"l.csv": f"image_id,identity,subset,{columns}\ns1/1.pgm,a,2,30,50.5,60,51"})
    (photo,) = scan([small / "l.csv"]).photos
    assert (photo.eyes, photo.role, photo.columns) == (EYES, None, {"subset": "2"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("s1/1.pgm train\ns2/1.pgm test", "line 1: 'train' is a role"),
        ("path,label,set\ns1/1.pgm,a,train\ns1/2.pgm,a,tset\ns2/1.pgm,b,test", "role 'tset'"),
    ],
)
def test_roles_are_never_lost_in_silence(small, text, message):
    with pytest.raises(InputError, match=message):
        scan([make(small, files={"list.txt": text}) / "list.txt"])


def test_landmark_files_and_bad_images_are_not_photos(small):
    files = {"s1/1.asf": "# 58 points", "s1/1.pts": "version: 1", "s1/3.pgm.bad": "P5 1 1 255 x"}
    catalogue = scan([make(small, files=files)])
    assert (len(catalogue.photos), list(reasons(catalogue))) == (3, ["s1/3.pgm.bad"])


def test_grey_feret_shape(tmp_path):
    make(
        tmp_path,
        "fa/00001fa010_930831.tif",
        "fb/00001fb010d_940422.tif",
        "fa/00002fa010_930831.tif",
    )
    photos = scan([tmp_path]).photos
    assert [photo.person for photo in photos] == ["00001", "00002", "00001"]
    assert photos[2].columns == {"pose": "fb", "flag": "010d", "date": "940422"}


def test_xm2vts_keeps_its_protocol_beside_its_darkened_folder(tmp_path):
    ids = ("000", "001", "003", "004")
    make(tmp_path, *(f"frontal/{p}/{p}_{s}_{t}.ppm" for p in ids for s in "1234" for t in "12"))
    (alone,) = make_splits(scan([tmp_path]).photos)
    make(tmp_path, *(f"darkened/{p}/{p}_4_{t}.ppm" for p in ids for t in ("l1", "l2", "r1", "r2")))
    photos = scan([tmp_path]).photos
    assert make_splits(photos) == [alone] and "as published" in alone.name
    assert heading(photos, "lausanne") == "Roles of XM2VTS Configuration I, for 4 of its 295 people"
    others = scan([SAMPLE]).photos
    assert heading(others, "xm2vts-2") == "In the style of XM2VTS Configuration II"
    assert heading(others, "feret").startswith("In the style of FERET")


def test_another_column_is_not_taken_for_the_person(small):
    with pytest.raises(InputError, match="line 1: no column person"):
        scan([make(small, files={"ages.csv": "path,age\ns1/1.pgm,30\n"}) / "ages.csv"])
    assert "on its own" in reasons(scan([small / "s1", small / "ages.csv"]))["ages.csv"]


def test_a_split_keeps_eyes_and_columns_and_needs_no_naming(tmp_path):
    make(tmp_path, *(f"{a}/{b}_1.png" for a in "ab" for b in "xyz"))
    split = "path,person,role\nb/x_1.png,Q,TEST\na/x_1.png,Q,train\n"
    make(tmp_path, files={"split.csv": split, "a/x_1.pos": "30 50.5 60 51"})
    catalogue = scan([tmp_path], split=tmp_path / "split.csv")
    assert catalogue == apply_split(scan([tmp_path], "folder"), tmp_path / "split.csv")
    assert [(p.person, p.role, p.eyes, p.columns) for p in catalogue.photos] == [
        ("Q", "train", EYES, {"shot": "1"}),
        ("Q", "test", None, {"shot": "1"}),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("s1/9.pgm,a,test", "there is no file 's1/9.pgm'"),
        ("../outside.pgm,a,test", "there is no file"),
        ("s1,a,test", "there is no file"),
        ("s1/2.pgm,a,spare", "the role 'spare' is not train, eval"),
        ("s1/2.pgm,a,", "the role is empty"),
        ("s1/2.pgm,,test", "the person is empty"),
        ("S1\\1.pgm,a,test", "s1/1.pgm has the role test here, but train on line 2"),
        ("s1/1.pgm,b,train", "s1/1.pgm has the person b here, but a on line 2"),
    ],
)
def test_bad_splits(small, tmp_path, row, message):
    make(tmp_path, "outside.pgm", files={"split.csv": f"path,person,role\ns1/1.pgm,a,train\n{row}"})
    with pytest.raises(InputError, match=f"split.csv, line 3: {message}"):
        scan([small], split=tmp_path / "split.csv")


PIECES = st.sampled_from(
    ["s1/1.pgm", "s1/1.pgm,a,test\n", ",1,2,3,4\n", "..", "C:", "x" * 300, *'/\\,; "\n\0.1#', "nan"]
)
HEADERS = st.sampled_from(["", "path,person,role\n", "path,person,reye_x\n", EYE_HEADER])


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.sampled_from(["list.csv", "split.csv", "eyes.csv", "s1/1.pos"]),
    HEADERS,
    st.lists(PIECES, max_size=8),
)
def test_any_text_gives_real_files_or_an_input_error(tmp_path_factory, name, header, pieces):
    root = tmp_path_factory.getbasetemp() / f"fuzzed-{name[-8:-4].strip('/')}"
    make(root, "s1/1.pgm", files={name: header + "".join(pieces)})
    try:
        source = root / name if name == "list.csv" else root
        catalogue = scan([source], split=root / name if name == "split.csv" else None)
    except InputError:
        return
    assert list(people(catalogue)) == ["s1/1.pgm"]
