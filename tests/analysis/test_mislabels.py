from dataclasses import replace

import pytest

import egm_studio as egm
from egm_studio.analysis.mislabels import check_names


@pytest.fixture(scope="module")
def faces():
    return list(egm.open_study().faces.values())[:100]


def renamed(faces, names):
    return [
        replace(
            face, photo=replace(face.photo, person=names.get(face.photo.path, face.photo.person))
        )
        for face in faces
    ]


def test_right_names_raise_no_doubt(faces):
    assert check_names(faces).doubts == ()


def test_a_misfiled_photo_and_a_second_name_are_listed(faces):
    names = {"s3/4.pgm": "s7"} | {f"s5/{shot}.pgm": "twin" for shot in range(6, 11)}
    doubts = check_names(renamed(faces, names)).doubts
    assert [(doubt.subject, doubt.remark) for doubt in doubts] == [
        ("s3/4.pgm", "looks like s3, not s7"),
        ("s5 and twin", "seem to be one person"),
    ]


def test_too_few_people_are_not_judged(faces):
    assert "needs three people" in check_names(faces[:20]).summary
