import pytest

import egm_studio as egm
from tests.study.small_set import copy_photos, write_split


@pytest.fixture
def photos(tmp_path):
    return copy_photos(tmp_path / "work" / "photos")


@pytest.fixture
def split_study(photos):
    """The small set under its split file, comparing two methods."""
    study = egm.open_study(photos, split=write_split(photos.parent / "split.csv"))
    return study.with_runs("nmegm", "e-nmegm")


@pytest.fixture
def no_computing(monkeypatch):
    """Call it, and from then on learning, scoring or looking for eyes fails the test."""

    def refuse(*_, **__):
        pytest.fail("Something was computed")

    def start():
        monkeypatch.setattr("egm_studio.study.fold.Fold.prepare", refuse)
        monkeypatch.setattr("egm_studio.study.fold.Fold.verifiers", refuse)
        monkeypatch.setattr("egm_studio.faces.eyes.cache.remembered", refuse)

    return start
