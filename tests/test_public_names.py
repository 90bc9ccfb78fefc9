"""Every name on `egm_studio` is documented, and its examples run."""

import doctest
import inspect
import re
import runpy
from collections import ChainMap
from functools import cache, wraps
from pathlib import Path

import numpy as np
import pytest

import egm_studio as egm

CLASSES = [name for name in egm.__all__ if inspect.isclass(getattr(egm, name))]
open_study = egm.open_study
sample = cache(open_study)


@wraps(open_study)
def sharing_the_sample(*args, **options):
    """So that what one example computes serves the next."""
    return open_study(*args, **options) if args or options else sample()


@pytest.mark.parametrize("name", egm.__all__)
def test_its_examples_run(name, tmp_path, monkeypatch):
    public = getattr(egm, name)
    assert "Examples\n--------\n>>> " in inspect.getdoc(public)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(vars(egm), "open_study", sharing_the_sample)
    monkeypatch.setattr("egm_studio.gui.app.run", lambda study_source: study_source())
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for example in doctest.DocTestFinder().find(public, name, globs={"egm": egm, "np": np}):
        runner.run(example)
    assert runner.tries and not runner.failures


@pytest.mark.parametrize("name", CLASSES)
def test_its_members_are_documented(name):
    public = getattr(egm, name)
    ours = [one for one in public.__mro__ if one.__module__.startswith("egm_studio")]
    bare = [
        key
        for key, member in ChainMap(*map(vars, ours)).items()
        if inspect.isroutine(member) or isinstance(member, property)
        if not key.startswith("_") and not getattr(public, key).__doc__
        if not re.search(rf"\b{key}\b", public.__doc__)
    ]
    assert bare == []


def test_the_api_page_has_every_name():
    page = runpy.run_path(str(Path(__file__).parents[1] / "tools" / "make_api_page.py"))["page"]()
    assert all(f"\n## {name}\n" in page for name in egm.__all__)
    assert "- `*graphs` (Learned): As `Study.learn` gives them." in page
    assert "```pycon\n>>> egm.show(" in page
