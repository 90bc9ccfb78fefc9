"""What users get back prints as a line or two, and shows in a notebook with their text as text."""

import base64
import io
import re

import numpy as np
import pytest
from PIL import Image

import egm_studio as egm

NAME = "<b>&$x$"


@pytest.fixture(scope="module")
def study():
    faces = egm.open_study().faces
    people = {
        NAME if n == 1 else f"s{n}": [faces[f"s{n}/{k}.pgm"].pixels for k in range(1, 7)]
        for n in range(1, 9)
    }
    study = egm.open_study(people).using(alignment="aligned").with_run(name=NAME, nodes=9)
    own = [photo.path for photo in study.people[NAME]]
    edits = egm.Edits().with_role(own[:3], "train").with_role(own[3], "eval")
    return study.edited(edits.with_role(own[4:], "test").with_pin(NAME, (46, 68)))


SHOWN = {
    "study": lambda study: study,
    "run": lambda study: study.run,
    "people": lambda study: study.people,
    "faces": lambda study: study.faces,
    "face": lambda study: study.faces[f"{NAME}/1"],
    "edits": lambda study: study.edits,
    "graph": lambda study: study.learn(NAME),
    "decision": lambda study: study.verify(NAME, "s2/1"),
    "ranking": lambda study: study.identify(f"{NAME}/6"),
    "result": lambda study: study.result(),
    "results": lambda study: study.evaluate(NAME),
    "table": lambda study: egm.ErrorTable.of(study.evaluate(NAME)),
    "identifications": lambda study: study.identification(NAME),
    "sweep point": lambda study: next(egm.sweep(study, "nodes", [9])),
    "diagnosis": lambda study: study.diagnose(),
    "row": lambda study: study.diagnose().person(NAME),
    "trial": lambda study: study.diagnose().trial(NAME, "hair"),
    "landing": lambda study: egm.where_nodes_land(study),
}


def is_short(value):
    return all(len(text) < 300 and text.count("\n") < 2 for text in (repr(value), str(value)))


@pytest.mark.parametrize("kind", SHOWN)
def test_it_prints_briefly_and_shows_as_a_table(study, kind):
    value = SHOWN[kind](study)
    html = value._repr_html_()
    assert is_short(value)
    assert "<table" in html and "&lt;b&gt;&amp;$x$" in html and "<b>" not in html


def test_their_parts_print_briefly_too(study):
    stroke = egm.Stroke(points=[(n, n) for n in range(90)])
    parts = study.data, study.split, study.plan, study.learn(NAME).steps[1], study.result().folds[0]
    assert all(
        map(is_short, (*parts, stroke, study.people[NAME], egm.PRESETS, *egm.PRESETS.values()))
    )


def test_settings_show_those_that_have_an_effect():
    graph, whole_face = (egm.PRESETS[name]._repr_html_() for name in ("nmegm", "eigenfaces"))
    assert "<td>graph</td><td>rectangle</td><td>learned</td>" in graph
    assert "<td>graph</td><td>" not in whole_face.replace("<td>eigenfaces</td><td>graph</td>", "")


def test_a_graph_is_drawn_on_its_face_also_from_a_study_file(tmp_path):
    study = egm.open_study().using(nodes=9)
    graph = study.learn("s1")
    egm.save_study(study, tmp_path / "one.egm")
    html = egm.open_study(tmp_path / "one.egm").learn("s1")._repr_html_()
    assert html == graph._repr_html_()
    image = Image.open(io.BytesIO(base64.b64decode(re.search('base64,([^"]*)', html)[1])))
    x, y = (2 * graph.nodes + 1).T.astype(int)
    assert (np.asarray(image)[y, x] == (255, 212, 0)).all()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda study: study.result().eer("testing"), "role cannot be 'testing'.*eval, test"),
        (lambda study: study.result().rates("test", "EER"), "point cannot be 'EER'.*FAE=FRE"),
        (lambda study: study.but(sed=1), "no sed .*protocol, seed"),
        (lambda study: egm.compare(study, study), r"study.result\(\) gives, not a Study"),
        (lambda study: egm.nodes_csv(study), "study.learn"),
        (lambda study: egm.open_study(3), "data cannot be 3"),
        (lambda study: egm.table_markdown([]), "table must be .*ErrorTable.of"),
        (lambda study: egm.save_study("one.egm", study), "study must be .*not a str"),
        (lambda study: study.learn(2), "no person called 2"),
        (lambda study: next(egm.sweep(study, "components", [1])), "components .*nodes"),
    ],
)
def test_errors_name_the_argument_and_its_choices(study, call, words):
    with pytest.raises(egm.InputError, match=words):
        call(study)
