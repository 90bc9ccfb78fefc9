"""Learn and Match have the same plain keys, which must reach only what is in front."""

from PySide6.QtCore import Qt

from tests.gui.own_photos import make_photos


def test_plain_keys_reach_the_view_in_a_presentation_and_the_menu_bar_when_it_is_in_use(
    open_window, tmp_path, qtbot
):
    user = open_window(paths=[make_photos(tmp_path / "photos")])
    player, bar = user.window.views["Learn"].player, user.window.menuBar()
    last = player.frame
    user.press("F9")
    user.press("Left")
    assert player.frame == last - 1 and user.state.selection.view == "Learn"
    user.press("F9")

    user.press("Alt+F")
    qtbot.keyClick(user.window.menus["File"], Qt.Key.Key_Escape)
    user.press("Right")
    assert bar.activeAction().text() == "&Edit" and player.frame == last - 1
