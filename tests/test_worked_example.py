"""The sample bears out what the worked example and the README say of it."""

import re
from pathlib import Path

import pytest

import egm_studio as egm
from egm_studio.study.diagnosis.findings import Tally

ROOT = Path(__file__).parents[1]


def words_of(page):
    return " ".join((ROOT / page).read_text(encoding="utf-8").split())


@pytest.fixture(scope="module")
def example():
    """The names that the page's own program leaves."""
    names, page = {}, (ROOT / "docs/worked-example.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    return names


def on_hair(study):
    cells = [row.cells["hair"] for row in study.diagnose().people()]
    return Tally.total(c.accepted for c in cells), Tally.total(c.rectangle for c in cells)


def test_a_graph_rests_on_hair_and_a_spread_graph_cures_it(example):
    study, cured = example["study"], example["cured"]
    before, after = (one.diagnose().trial("s33", "hair") for one in (study, cured))
    (learned, rectangle), (spread, _) = on_hair(study), on_hair(cured)
    assert before.cell.accepted.fails and not after.cell.accepted.fails
    assert learned.share < rectangle.share < spread.share
    old, new = study.result(), cured.result()
    comparison = egm.compare(new, old, "test")
    assert comparison.better == new.name
    in_both = [
        before.sentence,
        f"The rectangle accepts {before.cell.rectangle}",
        f"from {old.eer('test'):.1%} to {new.eer('test'):.1%}",
    ]
    in_the_example = [
        f"accept {learned} photos with other hair, and the rectangle {rectangle.accepted}",
        after.sentence,
        f"{spread} photos with other hair",
        f"95% interval {comparison.difference.span}",
        str(new.claims("test")),
    ]
    readme, text = words_of("README.md"), words_of("docs/worked-example.md")
    assert [one for one in in_both if one not in readme] == []
    assert [one for one in in_both + in_the_example if one not in text] == []


def test_worn_frames_raise_the_gain_and_are_found_and_cured(example):
    study, framed, masked = example["study"], example["framed"], example["masked"]
    gains = [one.learn("s3").held_out_gain for one in (study, framed)]
    trial = framed.diagnose().trial("s3", "eyes")
    assert gains[1] > gains[0] and trial.cell.accepted.fails
    bare = [photo.path for photo in study.split.probes("test") if photo.person == "s3"]
    plain, trapped, freed = (
        Tally(sum(one.verify("s3", path).accepted for path in bare), len(bare))
        for one in (study, framed, masked)
    )
    assert trapped.fails and not freed.fails
    said = [
        f"from {gains[0]:.1f} to {gains[1]:.1f}",
        trial.sentence,
        f"| As they are | {plain} |",
        f"| With frames | {trapped} |",
        f"| With frames and the mask | {freed} |",
    ]
    assert [one for one in said if one not in words_of("docs/worked-example.md")] == []
