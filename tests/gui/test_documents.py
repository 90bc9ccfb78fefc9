import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image, ImageOps
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from egm_studio.bundled import SAMPLE
from egm_studio.gui.files.drafts import drafts_folder
from egm_studio.gui.shell.state import Selection, from_record, to_record
from egm_studio.study.file.reading import read_study
from egm_studio.study.file.writing import save_study
from egm_studio.study.study import Study
from tests.gui.own_photos import DISCARD, answering, make_photos, pressing, typing

CANCEL, SAVE = pressing("Cancel"), pressing("Save")

WORK_AND_WAIT = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication, QMainWindow
from egm_studio.gui.files.documents import Documents
from egm_studio.gui.shell.menus import Menus
from egm_studio.gui.shell.state import State

app = QApplication([])
window = QMainWindow()
state = State(window)
documents = Documents(window, state, Menus(window))
state.ready.connect(lambda: state.change_plan("Set seed", seed=77))
documents.open_first(paths=[Path(sys.argv[1])])
app.exec()
"""


@pytest.fixture(autouse=True)
def _own_drafts(tmp_path, monkeypatch):
    monkeypatch.setenv("EGM_STUDIO_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def photos(tmp_path):
    return make_photos(tmp_path / "photos")


def drop(user, *paths, on=None):
    """As the desktop delivers it: to the native window, with a move proposed."""
    window, data = user.window, QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    at = (on or window).mapTo(window, QPointF(5, 5))
    how = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction, data
    held = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
    for event in (QDragEnterEvent(at, *how, *held), QDropEvent(at, *how, *held)):
        QApplication.sendEvent(window.windowHandle(), event)
        assert event.isAccepted() and event.dropAction() == Qt.DropAction.CopyAction
    user.wait()


def change_seed(user, seed):
    user.type_into(user.window.method.editors["seed"], str(seed))
    assert user.state.study.plan.seed == seed and user.window.isWindowModified()


def notice(user):
    return user.window.messages.label.text()


def drafts():
    return list(drafts_folder().glob("*.egm"))


def test_drops_open_data_or_match_a_probe_and_failures_lose_nothing(open_window, photos, tmp_path):
    user = open_window(paths=[photos])
    window, state = user.window, user.state
    assert state.selection.view == "Learn" and window.windowTitle().startswith("photos")
    assert "24 photos of 4 people. Each folder is a person" in notice(user)
    user.click(window.messages.button)
    assert state.selection.view == "Photos"

    probe = next((photos / "bob").iterdir())
    drop(user, probe, on=window.people.filter)
    assert (state.selection.view, state.selection.image) == ("Match", probe)
    assert not window.people.filter.text()
    user.go_to("Photos")

    change_seed(user, 5)
    study = state.study
    (tmp_path / "empty").mkdir()
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "a_1.jpg").write_bytes(b"\xff\xd8\xff")
    (tmp_path / "junk.egm").write_text("junk")
    for name, cause in (("empty", "No photos"), ("broken", "a_1.jpg"), ("junk.egm", "damaged")):
        with answering(DISCARD):
            drop(user, tmp_path / name)
        assert cause in notice(user)
        assert state.shown is study and window.isWindowModified()
    with answering(CANCEL):
        user.choose("Open the sample")
    with answering(DISCARD):
        state.loading.connect(window.cancel, Qt.ConnectionType.SingleShotConnection)
        user.choose("Open the sample")
    assert state.shown is study and len(window.views["Photos"].sheet.entries) == 24

    with answering(DISCARD):
        drop(user, photos / "ann", photos / "cy")
    assert list(state.shown.people) == ["ann", "cy"] and not window.isWindowModified()
    recent = window.menus["File/Recent"]
    recent.aboutToShow.emit()
    recent.actions()[1].trigger()
    user.wait()
    assert len(state.shown.people) == 4

    split, roles = tmp_path / "split.csv", ("train", "train", "test")
    rows = [f"{p}/{n},{p},{role}" for p in ("ann", "di") for n, role in enumerate(roles, 1)]
    split.write_text("\n".join(["path,person,role", *rows]))
    with answering(typing(split)):
        user.choose("Use a split file…")
    assert state.shown.split.clients == ("ann", "di") and len(state.shown.faces) == 6
    user.choose("Stop using the split file")
    assert len(state.shown.faces) == 24


def test_where_the_faces_cannot_tell_each_reading_is_shown(open_window, tmp_path):
    folder = tmp_path / "set"
    for number in range(12):  # Twelve different people.
        path = folder / f"g{number % 3}" / f"{('ann', 'bob', 'cy', 'di')[number // 3]}.pgm"
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(SAMPLE / f"s{number + 1}/1.pgm", path)

    def choose_names(dialog):
        state = dialog.parent().state
        assert state.study is None and not state.runner.is_busy("load")
        card = dialog.cards["name"]
        card.button.click()
        while not (dialog.ok.isEnabled() and card.faces.rows):
            QApplication.processEvents()
        assert [len(faces) for faces in card.faces.rows.values()] == [3, 3, 3]
        assert list(dialog.cards["folder"].faces.rows) == ["g0", "g1", "g2"]
        assert [row[0] for row in dialog.table.rows] == ["ann", "bob", "cy", "di"]
        dialog.ok.click()

    with answering(choose_names):
        user = open_window(paths=[folder])
    assert list(user.state.shown.people) == ["ann", "bob", "cy", "di"]
    with answering():
        unattended = open_window(paths=[folder], ask=False)
    assert "--people-from" in unattended.state.problem


def test_saving_and_reopening_when_photos_move_or_change(open_window, photos, tmp_path):
    user = open_window(paths=[photos])
    window, state = user.window, user.state
    change_seed(user, 3)
    user.click_row(window.people.list, 2)
    state.select(step=1)
    user.wait()
    selection, file = state.selection, tmp_path / "my [1] v1.2.egm"
    save_study(Study(state.study.data), file)
    earlier = file.read_bytes()
    typed = typing(file.with_suffix(""))
    with answering(typed, pressing("Cancel", saying="exists"), lambda dialog: dialog.reject()):
        user.choose("Save")
    assert file.read_bytes() == earlier and window.isWindowModified()
    with answering(typed, pressing("Replace")):
        user.choose("Save")
    assert window.documents.path == file and not window.isWindowModified()
    assert window.windowTitle().startswith("my [1] v1.2")
    assert selection.person in read_study(file).study.results.people_learned()

    for other in (lambda: state.study.but(seed=8), lambda: Study(state.study.data)):
        state.begin(other())
        assert window.documents.path is None, "another study must not be saved over this file"
        drop(user, file)
        assert window.documents.path == file
    assert state.selection == selection and state.study.plan.seed == 3

    change_seed(user, 4)
    os.utime(file, (0, 0))
    with answering(pressing("Cancel", saying="changed by something else")):
        user.choose("Save")
    assert read_study(file).study.plan.seed == 3

    moved = photos.rename(tmp_path / "moved")
    altered = moved / state.shown.fold_of(selection.person).split.training(selection.person)[0].path
    with Image.open(altered) as image:
        darker = ImageOps.autocontrast(image, 5)
    darker.save(altered)
    with answering(DISCARD, pressing("Find the folder…"), typing(tmp_path)):
        drop(user, file)
    assert "are not in" in notice(user) and state.study.plan.seed == 4
    with answering(DISCARD, pressing("Find the folder…"), typing(moved)):
        drop(user, file)
    assert state.shown.data.catalogue.root == moved and window.isWindowModified()
    assert f"{selection.person}/{altered.name}" in notice(user) and "outdated" in notice(user)


def test_closing_asks_and_a_failed_save_keeps_the_window(open_window, photos, tmp_path):
    user = open_window(paths=[photos])
    window, file = user.window, tmp_path / "out" / "work.egm"
    file.parent.mkdir()
    with answering(typing(file)):
        user.choose("Save as…")
    change_seed(user, 9)
    with answering(CANCEL):
        user.choose("Quit")
    file.unlink()
    file.parent.rmdir()
    file.parent.write_text("a file in the folder's place")
    with answering(SAVE, pressing("OK", saying="not saved")):
        user.choose("Quit")
    assert window.isVisible() and window.isWindowModified()
    user.qtbot.waitUntil(lambda: len(drafts()) == 1)
    file.parent.unlink()
    with answering(SAVE):
        user.choose("Quit")
    assert not window.isVisible() and read_study(file).study.plan.seed == 9
    assert not list(drafts_folder().iterdir())


def test_unsaved_work_survives_a_kill(open_window, photos):
    with subprocess.Popen([sys.executable, "-c", WORK_AND_WAIT, str(photos)]) as other:
        try:
            while not drafts():
                assert other.poll() is None
                time.sleep(0.05)
            beside = open_window(paths=[photos])
            assert "Unsaved" not in notice(beside), "a running window's draft is its own"
        finally:
            other.kill()
    beside.window.close()

    ignoring = open_window(paths=[photos])
    assert "Unsaved work on photos" in notice(ignoring)
    change_seed(ignoring, 1)
    ignoring.qtbot.waitUntil(lambda: len(drafts()) == 2)
    with answering(DISCARD):
        ignoring.choose("Quit")

    user = open_window(paths=[photos])
    user.click(user.window.messages.button)
    assert user.state.shown.plan.seed == 77 and user.window.isWindowModified()
    assert user.window.documents.path is None and len(drafts()) == 1
    with answering(CANCEL):
        user.choose("Quit")
    with answering(DISCARD):
        drop(user, photos)
    assert not user.window.isWindowModified()
    user.qtbot.waitUntil(lambda: not drafts())


def test_the_selection_is_kept_and_nonsense_in_its_place_is_passed_over():
    for image in ("ann/1.png", Path("elsewhere.jpg").absolute(), None):
        selection = Selection("Match", "ann", image, 3, 17)
        assert from_record(to_record(selection), 18) == selection
    assert from_record({"view": 1, "person": [], "step": -1, "node": True}, 18) == Selection()
    assert from_record({"node": 18}, 18) == Selection()
