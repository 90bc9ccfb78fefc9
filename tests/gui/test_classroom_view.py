import shutil

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication

import egm_studio as egm
from egm_studio.bundled import SAMPLE
from egm_studio.study.classroom import classroom
from egm_studio.study.data import data_set
from tests.study.small_set import copy_photos, write_split

pytestmark = pytest.mark.filterwarnings("ignore:.*QDragEnterEvent:DeprecationWarning")


def drop(user, zone, *files):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(file) for file in files])
    at = zone.mapTo(user.window, zone.rect().center())
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for event in (QDragEnterEvent(at, *how), QDropEvent(QPointF(at), *how)):
        QApplication.sendEvent(user.window.windowHandle(), event)
    user.qtbot.wait(1)


def roster(view):
    return {person: len(card.paths) for person, card in view.roster.cards.items()}


@pytest.fixture
def photos(tmp_path):
    return copy_photos(tmp_path / "photos", images=3)


@pytest.fixture
def user(open_window, photos, monkeypatch):
    """Some of the sample's people are impostors enough, and far quicker."""
    lent = copy_photos(photos.with_name("lent"), [f"s{n}" for n in range(19, 41)], 2)
    monkeypatch.setattr(data_set, "sample_set", lambda: egm.open_study(lent).data)
    return open_window(lambda: egm.open_study(photos).using("eigenfaces"))


def test_people_are_dropped_named_and_recognised(user, photos, tmp_path):
    before = {file: file.read_bytes() for file in photos.rglob("*.*")}
    view = user.go_to("Classroom")
    drop(user, view.roster.newcomer, *(photos / "s1").iterdir())
    user.wait()
    user.qtbot.keyClicks(user.window.focusWidget(), "Ann")
    user.press("Return")
    drop(user, view.roster.newcomer, photos / "s2", photos / "s3")
    drop(user, view.roster.newcomer, photos / "s4")  # While the others are still being read.
    user.wait()
    QApplication.clipboard().setImage(QImage(str(SAMPLE / "s1/4.pgm")))
    user.click(view.roster.cards["Ann"].name)
    user.press("Ctrl+V")
    assert roster(view) == {"Ann": 4, "s2": 3, "s3": 3, "s4": 3}
    assert set(user.state.study.split.clients) == set(roster(view)) == set(user.window.people.names)
    user.qtbot.waitUntil(lambda: "4 people, 13 photos" in user.window.status.label.text())

    drop(user, view.question, SAMPLE / "s3/8.pgm")
    user.wait()
    scene = view.question.scene
    assert view.question.headline.text() == "This is s3" and scene.speaks_for.mean() > 0.5
    user.click_at(view.question.candidates, 10, 3)
    assert view.question.scene.place == 3 and view.question.scene.speaks_for.mean() < 0.5
    QApplication.clipboard().setImage(QImage(str(SAMPLE / "s12/1.pgm")))
    user.click(view.question.headline)
    user.press("Ctrl+V")
    assert view.question.headline.text() == "This is nobody enrolled"

    assert before == {file: file.read_bytes() for file in photos.rglob("*.*")}
    assert user.window.isWindowModified()
    egm.save_study(user.state.study, tmp_path / "class.egm")
    shutil.rmtree(photos)
    assert len(egm.open_study(tmp_path / "class.egm").split.training("Ann")) == 4


def test_photos_change_their_person_and_bad_ones_lose_nothing(user, photos):
    own = {"Ann": [*(photos / "s1").iterdir(), photos / "s2/1.pgm"]}
    user.state.begin(classroom(own).using("eigenfaces"))
    view = user.go_to("Classroom")
    user.click_row(view.roster.cards["Ann"].faces, 1)
    user.type_into(view.roster.other_name, "<b>Bo")
    assert roster(view) == {"Ann": 3, "<b>Bo": 1}
    (broken := photos / "broken.jpg").write_bytes(b"no image")
    drop(user, view.roster.cards["<b>Bo"], broken, photos / "s2/2.pgm")
    user.wait()
    assert roster(view)["<b>Bo"] == 2 and "broken.jpg" in user.window.messages.label.text()
    drop(user, view.question, broken)
    user.wait()
    assert "broken.jpg cannot be used" in view.question.message.text()
    user.click_row(view.roster.cards["Ann"].faces, 0)
    user.click(view.roster.remove)
    assert roster(view)["Ann"] == 2
    user.choose("Undo Remove photos")
    assert roster(view)["Ann"] == 3


@pytest.mark.parametrize("has_impostors", [True, False])
def test_a_confusion_leads_to_its_faces(open_window, tmp_path, has_impostors):
    photos, split = copy_photos(tmp_path / "set"), write_split(tmp_path / "split.csv")
    rows = split.read_text().replace("s2/4.pgm,s2", "s2/4.pgm,s1").split()
    split.write_text("\n".join(row for row in rows if has_impostors or row[1] not in "567"))
    study = egm.open_study(photos, split=split).with_runs("eigenfaces", "fisherfaces")
    user = open_window(lambda: study)
    view = user.go_to("Evaluate")
    user.choose("CMC")
    page = view.ranks
    assert [found.role for found in page.found.values()] == ["eval", "eval"]
    assert len(view.figure().panels[0].layers) == 2 and not user.state.study.all_tested
    user.choose("Confusion")
    user.click_at(page.plot, 1, 0)
    assert page.heading.text() == "s1 named as s2: 1"
    user.click_row(page.faces, 0)
    selection = user.state.selection
    assert (selection.view, selection.person, selection.image) == ("Match", "s2", "s2/4.pgm")
    user.choose("Show test results")
    assert [found.probes for found in page.found.values()] == [8, 8]


def test_every_view_shows_an_embedding(open_window, tmp_path, caplog):
    egm.register_embedding("coarse", lambda face: face[::4, ::4].ravel() / face.mean())
    photos, split = copy_photos(tmp_path / "set"), write_split(tmp_path / "split.csv")
    study = egm.open_study(photos, split=split).with_runs(egm.Method.of("nmegm", model="coarse"))
    failures = []
    user = open_window(lambda: study)
    user.state.runner.failed.connect(failures.append)
    for name in user.window.views:
        user.go_to(name)
    evaluate = user.go_to("Evaluate")
    for name in (*evaluate.pages, "Confusion"):
        evaluate.show_plot(name)
        user.wait()
    assert evaluate.ranks.found[study.run].correct == 4
    view = user.go_to("Classroom")
    drop(user, view.question, SAMPLE / "s2/8.pgm")
    user.wait()
    assert view.question.scene.ranking.candidates[0].person == "s2" and not failures
    assert not [record for record in caplog.records if record.exc_info]
