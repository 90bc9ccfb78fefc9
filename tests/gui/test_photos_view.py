import shutil

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

from egm_studio.bundled import SAMPLE
from tests.gui.actions import action_named
from tests.gui.own_photos import answering, make_photos

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def messy(tmp_path):
    """With a large photo of no face, eyes outside their image, a damaged file and a copy."""
    folder = make_photos(tmp_path / "messy")
    Image.new("L", (3000, 1500), 128).save(folder / "cy" / "wall.png")
    (folder / "bob" / "broken.jpg").write_bytes(b"\xff\xd8\xff broken")
    first = next((folder / "ann").glob("1.*"))
    shutil.copy(first, first.with_stem("copy"))
    eyes = folder / "eyes.csv"
    lines = eyes.read_text().splitlines()
    eyes.write_text("\n".join("di/2.pgm,500,9,600,9" if "di/2." in row else row for row in lines))
    return folder


def focus(user, widget):
    user.window.activateWindow()
    widget.setFocus()
    user.qtbot.waitUntil(widget.hasFocus)


def stems(entries):
    return [entry.path.partition(".")[0] for entry in entries]


def test_of_two_faces_the_user_picks_one(open_window, tmp_path):
    folder = make_photos(tmp_path / "photos")
    pair = np.hstack([Image.open(SAMPLE / f"s{person}/9.pgm") for person in (20, 1)])
    Image.fromarray(pair).save(folder / "ann" / "pair.png")
    user = open_window(paths=[folder])
    view = user.window.views["Photos"]
    assert "Pick the right face in 1 photo." in user.window.messages.label.text()
    assert view.sheet.current.path in user.state.shown.unpicked
    user.click_at(view.editor.photo, 140, 70)
    (right, _), (left, _) = user.state.shown.faces["ann/pair.png"].eyes
    assert 92 < right < left


def test_doubts_come_first_and_eyes_can_be_placed_corrected_and_accepted(open_window, messy):
    user = open_window(paths=[messy])
    state, view = user.state, user.window.views["Photos"]
    sheet, editor = view.sheet, view.editor
    assert view.isVisible()
    focus(user, sheet)
    assert (
        "2 files were skipped. No face was found in 1 photo." in user.window.messages.label.text()
    )
    assert stems(sheet.entries[:3]) == ["cy/wall", "di/2", "ann/1"]
    reasons = {path.partition(".")[0]: reason for path, reason in view.skipped.rows}
    assert "the same image as ann/1" in reasons.pop("ann/copy")
    assert ["damaged" in reason for reason in reasons.values()] == [True]
    assert editor.aligned.message == "Not aligned"

    shrunk = 3000 / editor.photo.panel.layers[0].pixels.shape[1]
    assert shrunk > 1
    user.click_at(editor.photo, 2000 / shrunk, 700 / shrunk)
    assert not state.study.edits.eyes
    user.click_at(editor.photo, 1000 / shrunk, 500 / shrunk)
    placed = state.shown.faces["cy/wall.png"].eyes
    assert np.allclose(placed, [(1000, 500), (2000, 700)], atol=15)
    assert editor.aligned.panel and sheet.entries[0].corrected
    user.press("Ctrl+Z")
    assert editor.aligned.message == "Not aligned"

    user.click_row(sheet, 2)
    before = sheet.current.face
    assert (state.selection.person, state.selection.image) == ("ann", before.photo.path)
    (x, y), other = before.eyes
    user.drag(editor.photo, (x, y), (x - 4, y + 3), other)
    assert not state.study.edits.eyes, "two eyes in one place align nothing"
    user.drag(editor.photo, (x, y), (x - 4, y + 3), (x - 6, y + 8))
    after = state.shown.faces[before.photo.path]
    assert np.allclose(after.eyes, [(x - 6, y + 8), other], atol=0.6)
    assert not np.array_equal(after.pixels, before.pixels)
    assert np.array_equal(view.figure().panels[1].layers[0].pixels, after.pixels)
    user.click(view.photo_actions.reset)
    assert sheet.current.face is before

    user.pick(view.kind, "To check (2)")
    user.click_row(sheet, 1)
    focus(user, sheet)
    user.press("A")
    assert stems(sheet.entries) == ["cy/wall"]
    user.press("Delete")
    assert not sheet.entries and editor.photo.message

    state.change("Enlarge", state.study.using(geometry="paper"))
    view.search.setText("ann/1")
    view.kind.setCurrentIndex(0)
    user.wait()
    photo, aligned = view.figure().panels
    assert np.allclose([ring.points[0] for ring in photo.layers[-2:]], before.eyes)
    marks = np.c_[aligned.layers[-1].points, (1, 1)]
    assert np.allclose(marks @ sheet.current.face.to_photo.T, before.eyes)


def test_roles_change_by_keys_and_menu_only_while_the_view_is_in_front(open_window, tmp_path):
    user = open_window(paths=[make_photos(tmp_path / "set")])
    state, view = user.state, user.go_to("Photos")
    sheet = view.sheet
    user.qtbot.keyClicks(view.search, "BOB")
    assert stems(sheet.entries) == [f"bob/{shot}" for shot in range(1, 7)]
    user.click_row(sheet, 0)
    focus(user, sheet)
    user.press("Right")
    user.press("Shift+Right")
    paths = [entry.path for entry in sheet.chosen]
    assert stems(sheet.chosen) == ["bob/2", "bob/3"]
    original = [state.shown.split.role_of(path) for path in paths]

    for key, role in (("1", "train"), ("3", "test"), ("Delete", None), ("Delete", "test")):
        user.press(key)
        assert [state.shown.split.role_of(path) for path in paths] == [role, role]
        assert [entry.role for entry in sheet.chosen] == [role, role]

    at = sheet.visualRect(sheet.currentIndex()).center()
    click = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, sheet.viewport().mapToGlobal(at))
    QApplication.sendEvent(sheet.viewport(), click)
    menu = view.photo_actions.menu
    assert menu.isVisible()
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Return):
        user.qtbot.keyClick(menu, key)
    user.wait()
    assert state.study.edits.roles == dict.fromkeys(paths, "eval")
    user.pick(view.photo_actions.role, "As the split decides")
    assert [entry.role for entry in sheet.chosen] == original
    state.history.undo()
    user.wait()
    assert [entry.role for entry in sheet.chosen] == ["eval", "eval"]

    view.search.clear()
    user.click_row(user.window.people.list, 3)
    assert stems([sheet.current]) == ["di/1"]
    user.go_to("Learn")
    assert not action_named(user.window, "Exclude").isEnabled()


def test_names_alignment_and_supplied_eyes_can_be_changed_and_changed_back(open_window, tmp_path):
    folder = make_photos(tmp_path / "set", "x{person}y{shot}", shots=3, people=("ann", "bob"))
    user = open_window(paths=[folder])
    state, view = user.state, user.window.views["Photos"]
    user.choose("Photos")
    assert view.isVisible() and list(state.shown.people) == ["xanny", "xboby"]

    def try_patterns(*trials):
        def answer(dialog):
            for pattern, summary, possible in trials:
                dialog.pattern.selectAll()
                user.qtbot.keyClicks(dialog.pattern, pattern)
                user.qtbot.waitUntil(lambda: not state.runner.is_busy("naming"))
                assert summary in dialog.summary.text()
                assert dialog.ok.isEnabled() == possible
            user.qtbot.mouseClick(dialog.ok, LEFT)

        with answering(answer):
            user.click(view.reading.rename)

    try_patterns(
        ("x*", "{person}", False),
        ("q{person}", "No file fits", False),
        ("xa{person}y#", "1 person, with 3 photos. 3 files give no person.", True),
    )
    assert list(state.shown.people) == ["nn"] and len(view.skipped.rows) == 3
    arrived = []
    state.face_arrived.connect(lambda _: arrived.append(len(view.sheet.entries)))
    try_patterns(("x{person}y#", "2 people, with 3 photos each.", True))
    assert list(state.shown.people) == ["ann", "bob"] and not view.skipped.rows
    assert arrived == [1, 2, 3, 4, 5, 6]

    def sources():
        return {entry.face.eyes_from for entry in view.sheet.entries}

    def toggle(box):
        user.qtbot.keyClick(box, Qt.Key.Key_Space)
        user.wait()

    toggle(view.reading.ignore)
    assert sources() == {"found"}
    toggle(view.reading.ignore)
    assert sources() == {"annotation"}
    toggle(view.reading.as_is)
    assert sources() == {"as is"}
    assert {run.method.settings.alignment for run in state.study.runs} == {"aligned"}
    state.history.setIndex(0)
    user.wait()
    assert "xanny" in state.shown.people and not view.reading.as_is.isChecked()
