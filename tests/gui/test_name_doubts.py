from PySide6.QtCore import Qt

from tests.gui.own_photos import make_photos


def test_a_misfiled_photo_is_listed_and_leads_to_itself(open_window, tmp_path):
    folder = make_photos(tmp_path / "set")
    (folder / "bob/6.pgm").rename(folder / "di/7.pgm")
    eyes = folder / "eyes.csv"
    eyes.write_text(eyes.read_text().replace("bob/6.pgm", "di/7.pgm"))
    user = open_window(paths=[folder])
    user.choose("Photos")
    view = user.window.views["Photos"]
    user.qtbot.waitUntil(lambda: view.tabs.tabText(2) == "Names to check (1)")
    bar = view.tabs.tabBar()
    user.qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(2).center())
    assert view.names.table.rows == [("di/7.pgm", "looks like bob, not di")]
    assert list(view.names.faces.rows) == ["This photo", "di", "bob"]
    user.click(view.names.go)
    assert view.sheet.isVisible() and view.sheet.current.face.photo.person == "di"
    assert user.state.selection.image == "di/7.pgm"
