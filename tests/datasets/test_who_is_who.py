import csv
import shutil

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import egm_studio as egm
from egm_studio.analysis.rereading import listed_again
from egm_studio.bundled import EXPORT_MARK, SAMPLE
from egm_studio.datasets import catalogue, who_is_who
from egm_studio.datasets.catalogue import scan

NAMES = ["ann", "bob", "cy", "di", "eve", "fay"]
with (SAMPLE / "eyes.csv").open(encoding="utf-8") as file:
    HEADER, *ROWS = csv.reader(file)
EYES = {path: eyes for path, *eyes in ROWS}


def make(root, form, people=6, shots=4, source=lambda p, i: (p, i), light=None):
    """Sample faces under the names of `form`; gives each path's person."""
    truth, rows = {}, [HEADER]
    for p in range(1, people + 1):
        for i in range(1, shots + 1):
            visit = 1 + (2 * i > shots)
            path = form.format(
                p=p, i=i, v=visit, name=NAMES[p - 1], clip=p * 37 + visit, half=p % 2,
                look=["calm", "glad", "sour", "wry"][i - 1], day="/may" * (visit - 1),
            )  # fmt: skip
            original = "s{}/{}.pgm".format(*source(p, i))
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            if light:
                lit = np.asarray(Image.open(SAMPLE / original)) * light(i)
                Image.fromarray(lit.astype(np.uint8)).save(root / path)
            else:
                shutil.copy(SAMPLE / original, root / path)
            truth[path] = p
            rows.append([path, *EYES[original]])
    with (root / "eyes.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return truth


def assert_read(root, truth):
    found = {photo.path: photo.person for photo in scan([root]).photos}
    assert found.keys() == truth.keys()
    pairs = {(found[path], truth[path]) for path in truth}
    assert len(pairs) == len(set(found.values())) == len(set(truth.values()))


@pytest.mark.parametrize(
    "form",
    [
        "s{p}/{i}.pgm",
        "s{i}/{p}.pgm",
        "{name}/{look}.pgm",
        "{look}/{name}.pgm",
        "subject{p:02}.{look}",
        "{p:02}-{i}m.pgm",
        "id{p:05}/clip{clip}x/{i:04}.pgm",
        "{name}/session{v}/{i}.pgm",
        "session{v}/{name}/{i}.pgm",
        "{name}{day}/{i}.pgm",
        "{name}_day{v}/{i}.pgm",
        "class{half}/{name}_{i}.pgm",
        "{p:03}_{v:02}_01_051_{i:02}.pgm",
        "User.{p}.{i}.pgm",
        "{look}_{name}.pgm",
        "{name}{i}.pgm",
        "{p:03}{i:02}.pgm",
        "{i}{p:02}.pgm",
    ],
)
def test_the_faces_choose_the_reading(tmp_path, form):
    assert_read(tmp_path, make(tmp_path, form))


@pytest.mark.parametrize("form", ["{p}/{i}.png", "{i}/{p}.png"])
def test_photos_under_one_hard_light_are_no_person(tmp_path, form):
    def shadow(shot):
        edge = np.arange(92) > (36, 56, 40, 52)[shot - 1]
        return np.where(edge if shot <= 2 else ~edge, 1, 0.02)

    assert_read(tmp_path, make(tmp_path, form, light=shadow))


def test_clips_of_like_frames_are_not_people(tmp_path):
    def one_shot_a_clip(person, frame):
        return person, 1 if frame <= 2 else 7

    form = "{name}/x{clip}k/{i}.png"
    truth = make(tmp_path, form, people=2, source=one_shot_a_clip, light=lambda i: 1 - i / 50)
    assert_read(tmp_path, truth)


def test_where_the_faces_cannot_tell_the_message_gives_each_option(tmp_path):
    make(tmp_path, "{look}/{name}.pgm", people=4, source=lambda p, i: (4 * p + i, 1))
    with pytest.raises(egm.InputError) as caught:
        egm.open_study(tmp_path)
    assert "--people-from folder for 4 people (wry/di.pgm is wry)" in str(caught.value)
    assert "--people-from name for 4 people (wry/di.pgm is di)" in str(caught.value)
    assert list(egm.open_study(tmp_path, people_from="name").people) == NAMES[:4]


@pytest.mark.parametrize("form", ["{name}/{i}.png", "{name}/img{i}.png", "{name}/{name}_{i}.png"])
def test_a_folder_each_holds_where_the_faces_say_little(tmp_path, form):
    def one_side_dark(shot):
        return np.where((np.arange(92) > 46) == (shot == 1), 1, 0.02)

    strangers = make(tmp_path / "a", form, people=3, shots=2, source=lambda p, i: (4 * p + i, 1))
    assert_read(tmp_path / "a", strangers)
    assert_read(tmp_path / "b", make(tmp_path / "b", form, people=2, shots=2, light=one_side_dark))


def test_the_first_releases_animation_is_no_person(tmp_path):
    truth, frames = make(tmp_path, "s{p}/{i}.pgm", people=2), [Image.new("L", (9, 9), 9)]
    (tmp_path / "results").mkdir()
    Image.new("L", (9, 9)).save(
        tmp_path / "results/timeline.gif", save_all=True, append_images=frames, loop=0
    )
    assert_read(tmp_path, truth)


def test_a_running_number_is_not_cut_into_people(tmp_path):
    for number in range(20):
        shutil.copy(
            SAMPLE / f"s{1 + number // 10}/{1 + number % 10}.pgm", tmp_path / f"IMG_{number:04}.pgm"
        )
    assert {photo.person for photo in scan([tmp_path]).photos} == {tmp_path.name}


def test_a_study_keeps_the_reading_and_the_sample_needs_none(tmp_path, monkeypatch):
    make(tmp_path / "set", "User.{p}.{i}.pgm")
    egm.save_study(egm.open_study(tmp_path / "set"), tmp_path / "s.egm")
    monkeypatch.setattr(catalogue, "choose_naming", None)
    study = egm.open_study(tmp_path / "s.egm")
    assert list(study.people) == list("123456")
    again = listed_again(study.data, ignore_annotations=True)
    assert again.catalogue.naming == "User.{person}.*"
    assert scan([SAMPLE]).naming == "folder"


def test_only_a_sample_of_a_large_set_is_read(monkeypatch, tmp_path):
    read = []
    monkeypatch.setattr(who_is_who, "sample_faces", lambda _, paths: read.extend(paths) or {})
    paths = [f"g{p % 7}/{p}/{v}_{i}.png" for p in range(300) for v in range(4) for i in range(3)]
    who_is_who.choose_naming(tmp_path, paths)
    assert 40 <= len(read) <= 200


def test_exports_are_no_person_but_open_by_themselves(tmp_path):
    truth = make(tmp_path, "s{p}/{i}.pgm", people=3)
    marked = PngImagePlugin.PngInfo()
    marked.add_text("Software", EXPORT_MARK)
    for path in ("results/s1/1.png", "results/s2/1.png", "s1/figure.png"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        Image.open(SAMPLE / "s9/1.pgm").save(tmp_path / path, pnginfo=marked)
    assert_read(tmp_path, truth)
    assert [photo.person for photo in scan([tmp_path / "results"]).photos] == ["s1", "s2"]
