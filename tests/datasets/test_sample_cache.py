from dataclasses import replace

import numpy as np
import pytest

from egm_studio.bundled import SAMPLE
from egm_studio.datasets import sample_cache
from egm_studio.datasets.loading import Loader
from egm_studio.study.data.data_set import DataSet, Source, sample_set


@pytest.fixture
def faces(tmp_path, monkeypatch):
    monkeypatch.setenv("EGM_STUDIO_CACHE", str(tmp_path))
    return list(Loader(SAMPLE, sample_set().catalogue.photos[:3]).faces())


def test_kept_faces_are_the_loaded_ones(faces):
    sample_cache.remember(faces)
    for face, kept in zip(faces, sample_cache.recall([f.photo for f in faces]), strict=True):
        for name in vars(face):
            np.testing.assert_equal(getattr(kept, name), getattr(face, name))


def test_other_eyes_and_a_damaged_file_are_not_recalled(faces, tmp_path):
    sample_cache.remember(faces)
    photos = [face.photo for face in faces]
    assert not sample_cache.recall([replace(photos[0], eyes=((30, 50), (60, 50))), *photos[1:]])
    file = tmp_path / "sample.npz"
    file.write_bytes(file.read_bytes().replace(faces[1].pixels[50].tobytes(), bytes(92)))
    assert not sample_cache.recall(photos)


def test_no_other_set_leaves_pixels_behind(faces, tmp_path):
    assert DataSet.open(Source((SAMPLE / "s1", SAMPLE / "s2"), "folder")).faces()
    assert not list(tmp_path.rglob("*.npz"))
