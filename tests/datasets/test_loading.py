import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from egm_studio.bundled import SAMPLE
from egm_studio.datasets.catalogue import scan
from egm_studio.datasets.loading import Loader
from egm_studio.faces.alignment import CANVAS_EYES, DOUBTFUL
from egm_studio.faces.eyes import cache as eye_cache
from egm_studio.faces.eyes import finder as eye_finder
from egm_studio.faces.records import Photo
from egm_studio.jobs import Cancelled, Job, watching

PHOTOS = scan([SAMPLE]).photos
FIRST = PHOTOS[0]
FACE = Image.open(SAMPLE / FIRST.path).copy()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EGM_STUDIO_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def searches(monkeypatch):
    """The shape of each array that the eye finder is given."""
    shapes, find = [], eye_finder.find_eyes
    monkeypatch.setattr(eye_finder, "find_eyes", lambda g: shapes.append(g.shape) or find(g))
    return shapes


def load_faces(root, photos, ignore_annotations=False, **options):
    return Loader(root, photos, ignore_annotations=ignore_annotations).faces(**options)


def load_one(root, photo, **options):
    (face,) = load_faces(root, [photo], **options)
    return face


def canvas_eyes_in_photo(face, scale=1):
    return np.c_[scale * np.array(CANVAS_EYES), [1, 1]] @ face.to_photo.T


def test_the_sample_needs_no_finder():
    code = (
        "import sys\n"
        "from egm_studio.bundled import SAMPLE\n"
        "from egm_studio.datasets import catalogue, loading\n"
        "faces = list(loading.Loader(SAMPLE, catalogue.scan([SAMPLE]).photos).faces())\n"
        "print(len(faces), *[f.photo.path for f in faces if f.eyes_from != 'annotation'])\n"
        "print(*{'numba'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert output.split() == ["400"]


@pytest.mark.parametrize("scale", [1, 3])
def test_annotations_win(scale):
    face = load_one(SAMPLE, FIRST, scale=scale)
    assert (face.eyes, face.eyes_from, face.confidence) == (FIRST.eyes, "annotation", 1)
    assert face.pixels.shape == face.inside.shape == (112 * scale, 92 * scale)
    assert canvas_eyes_in_photo(face, scale) == pytest.approx(np.array(FIRST.eyes))


def test_as_is():
    face = load_one(SAMPLE, FIRST, align=False)
    assert (face.eyes, face.eyes_from) == (CANVAS_EYES, "as is")
    assert np.array_equal(face.pixels, FACE)


def test_an_array_gives_the_same_face_as_its_file():
    arrays = {FIRST.path: np.asarray(FACE.convert("RGB")) / 255}
    for options in ({}, {"align": False}, {"scale": 2}):
        (from_array,) = Loader(Path(), [FIRST], arrays=arrays).faces(**options)
        assert np.array_equal(from_array.pixels, load_one(SAMPLE, FIRST, **options).pixels)


@pytest.mark.parametrize("quarters", [1, 2, 3])
@pytest.mark.parametrize("supplied", [True, False])
def test_a_turned_photo_comes_out_upright(tmp_path, quarters, supplied):
    grey, eyes = np.asarray(FACE), FIRST.eyes
    for _ in range(quarters):
        grey, eyes = np.rot90(grey), [(y, grey.shape[1] - 1 - x) for x, y in eyes]
    Image.fromarray(grey).save(tmp_path / "a.png")
    face = load_one(tmp_path, Photo("a.png", "a", tuple(sorted(eyes)) if supplied else None))
    likeness = np.corrcoef(face.pixels.flat, load_one(SAMPLE, FIRST).pixels.flat)[0, 1]
    assert likeness > (0.999 if supplied else 0.85)


def large_photo(folder, zoom):
    """A photo saved on its side, and its upright eyes."""
    upright = Image.new("L", (2401, 3303), 90)
    upright.paste(FACE.resize((92 * zoom, 112 * zoom), Image.Resampling.BICUBIC), (700, 900))
    exif = Image.Exif()
    exif[0x0112] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save(folder / "a.jpg", exif=exif, quality=97)
    return tuple(map(tuple, (np.array(FIRST.eyes) + 0.5) * zoom - 0.5 + (700, 900)))


@pytest.mark.parametrize("zoom", [1, 12])
def test_a_face_of_any_size_in_a_large_photo_stays_sharp_and_in_place(tmp_path, zoom):
    eyes = large_photo(tmp_path, zoom)
    face, small = load_one(tmp_path, Photo("a.jpg", "a", eyes)), load_one(SAMPLE, FIRST)
    assert face.size == (2401, 3303)
    assert canvas_eyes_in_photo(face) == pytest.approx(np.array(eyes))
    assert np.abs(face.pixels.astype(int) - small.pixels)[10:100, 10:80].mean() < 2


def test_found_eyes_are_in_full_upright_pixels(tmp_path, searches):
    eyes = large_photo(tmp_path, 12)
    face = load_one(tmp_path, Photo("a.jpg", "a"))
    assert face.eyes_from == "found"
    assert np.abs(np.subtract(face.eyes, eyes)).max() < 0.15 * 35 * 12
    assert max(searches[0]) <= 1600


@pytest.mark.parametrize(
    "eyes",
    [((300, 50), (400, 50)), ((0, 0), (0, 0)), ((0.3, 0.4), (0.7, 0.4)), ((np.nan, 1), (9, 9))],
)
def test_impossible_annotations_are_replaced_and_flagged(eyes):
    face = load_one(SAMPLE, replace(FIRST, eyes=eyes))
    assert face.eyes_from == "found"
    assert face.confidence < DOUBTFUL
    assert "not used" in face.warning


@pytest.mark.parametrize("size", [(92, 112), (1, 1), (3000, 2)])
def test_no_face_is_not_aligned(tmp_path, size):
    Image.new("L", size, 128).save(tmp_path / "blank.png")
    face = load_one(tmp_path, Photo("blank.png", "a"))
    assert (face.eyes, face.eyes_from, face.confidence) == (None, "none", 0)


def test_no_other_photo_moves_a_face():
    unannotated = replace(FIRST, eyes=None)
    among_others = next(load_faces(SAMPLE, [unannotated, *PHOTOS[1:20]]))
    assert np.array_equal(among_others.pixels, load_one(SAMPLE, unannotated).pixels)


def test_damage_is_skipped_in_place(tmp_path):
    shutil.copy(SAMPLE / FIRST.path, tmp_path / "a.pgm")
    (tmp_path / "cut.pgm").write_bytes((tmp_path / "a.pgm").read_bytes()[:5000])
    photos = [replace(FIRST, path=name) for name in ("cut.pgm", "a.pgm", "gone.pgm")]
    cut, face, gone = load_faces(tmp_path, photos)
    assert face.photo.path == "a.pgm"
    assert "cut short" in cut.reason
    assert "cannot be read" in gone.reason


def test_found_eyes_are_reused_until_the_file_or_model_changes(tmp_path, searches, monkeypatch):
    photo = Photo("a.png", "a")
    FACE.save(tmp_path / "a.png")
    first, again = load_one(tmp_path, photo), load_one(tmp_path, photo)
    assert (len(searches), again.eyes, again.confidence) == (1, first.eyes, first.confidence)
    Image.new("L", FACE.size).save(tmp_path / "a.png")
    assert [load_one(tmp_path, photo).eyes for _ in range(2)] == [None, None]
    assert len(searches) == 2
    monkeypatch.setattr(eye_cache, "finder_version", lambda: "another release")
    load_one(tmp_path, photo)
    assert len(searches) == 3


@pytest.mark.parametrize(
    "damage",
    [b"", b"\xff", b"[]", b"null", b'{"faces": [[1, 1, 1, 1, 1]]}', b'{"faces": [[NaN]]}', None],
)
def test_a_damaged_or_unwritable_cache_is_harmless(cache, damage):
    expected = load_one(SAMPLE, FIRST, ignore_annotations=True).eyes
    (entry,) = cache.rglob("*.*")
    if damage is None:
        shutil.rmtree(cache)
        cache.touch()
    else:
        entry.write_bytes(damage)
    assert load_one(SAMPLE, FIRST, ignore_annotations=True).eyes == expected


def test_progress_and_cancel():
    heard = []
    job = Job(on_progress=lambda label, done, total: heard.append((done, total)))
    with watching(job):
        faces = load_faces(SAMPLE, PHOTOS)
        assert [next(faces).photo for _ in range(2)] == list(PHOTOS[:2])
        job.stop.set()
        with pytest.raises(Cancelled):
            next(faces)
    assert heard == [(0, 400), (1, 400)]
