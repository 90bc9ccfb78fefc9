import shlex

import pytest
from PySide6.QtGui import QGuiApplication

from tests.study.small_set import copy_photos

PEOPLE = [f"s{n}" for n in range(1, 9)]


@pytest.fixture
def user(open_window, tmp_path):
    folder = copy_photos(tmp_path / "photos", PEOPLE, 4)
    rows = [
        f"{person}/{n}.pgm,{'aabc'[n - 1]},{['no', 'yes'][number % 2]}"
        for number, person in enumerate(PEOPLE)
        for n in range(1, 5)
    ]
    (folder / "columns.csv").write_text("\n".join(["path,light,hat", *rows]))
    return open_window(paths=[folder], people_from="folder", ask=False)


def test_values_are_ticked_and_nodes_compared_by_a_column(user):
    window, editors = user.window, user.window.method.editors

    def tick(name, row):
        menu = editors[name].menu()
        menu.popup(editors[name].mapToGlobal(editors[name].rect().bottomLeft()))
        user.click(menu, menu.actionGeometry(menu.actions()[row]).center())
        return user.state.shown.splitting.title

    user.pick(window.method.editors["protocol"], "Split by light")
    assert (editors["train_on"].text(), editors["test_on"].text()) == ("a", "b, c")
    assert tick("train_on", 1) == "By light: train on a, b; test on c"
    assert tick("test_on", 2) == "By light: train on c; test on a, b"
    user.pick(editors["balance"], "hat")

    view = user.go_to("Where nodes land")
    assert "6 people, 6 graphs, 1 split" in view.sentence.text()
    user.click_at(view.panels[0], *view.finding.landing.graphs[0].learned.nodes[0])
    assert f"here: {user.state.selection.person} (" in window.messages.label.text()
    user.pick(view.compare, "by hat")
    assert "hat = yes" in view.sentence.text() and "too few people" in view.sentence.text()
    user.choose("Copy the command for this view")
    words = shlex.split(QGuiApplication.clipboard().text())
    assert words[1] == "nodes" and " ".join(words[3:5]) == "--by hat"
    assert "--split-by light --train-on c --test-on a --test-on b --balance hat" in " ".join(words)

    user.pick(view.compare, "by light")
    assert "This split's graphs are 6 c" in view.sentence.text()
    user.state.change("Whole faces", user.state.study.using("eigenfaces"))
    user.wait()
    assert "has no graphs" in view.panels[0].message and view.figure() is None
