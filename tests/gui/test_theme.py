import os
import socket
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QTextDocumentFragment

from egm_studio.errors import InputError
from egm_studio.gui.shell.platform_check import check_platform, load_library
from egm_studio.gui.widgets import icons, plain_text, theme

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="the check is for Linux")


def test_icons_follow_the_scheme(qapp):
    icon = icons.icon("stop")
    for scheme in ("dark", "light"):
        theme.apply_theme(qapp, scheme)
        assert theme.is_dark() == (scheme == "dark")
        assert icon.pixmap(32).toImage().pixelColor(16, 16) == theme.colour("text")
    theme.apply_theme(qapp, "system")
    assert icons.application_icon().pixmap(32).toImage().pixelColor(16, 16).alpha() == 255


def test_users_text_stays_text(qapp):
    name = "<b>R&D</b>"
    assert plain_text.plain_label(name).textFormat() == Qt.TextFormat.PlainText
    assert plain_text.message_box(None, name).textFormat() == Qt.TextFormat.PlainText
    assert QTextDocumentFragment.fromHtml(plain_text.tooltip_text(name)).toPlainText() == name
    assert QAction(plain_text.menu_text(name)).iconText() == name


@pytest.mark.parametrize("shape", [(7, 5), (7, 5, 3)])
def test_arrays_become_pixmaps(qapp, shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape)[::-1]
    colour = icons.to_pixmap(pixels).toImage().pixelColor(3, 6).getRgb()[:3]
    assert np.all(pixels[6, 3] == colour)


@linux_only
def test_no_display_is_an_error_unless_none_is_needed(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "")
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with pytest.raises(InputError, match="no display"):
        check_platform()
    check_platform(needs_display=False)
    assert os.environ["QT_QPA_PLATFORM"] == "offscreen"


@linux_only
def test_a_stale_wayland_display_is_named_unless_x11_can_stand_in(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)  # The path of a socket must be short.
    for name, value in (
        ("QT_QPA_PLATFORM", ""),
        ("XDG_RUNTIME_DIR", "."),
        ("WAYLAND_DISPLAY", "w"),
    ):
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_SOCKET", raising=False)
    monkeypatch.setattr("egm_studio.gui.shell.platform_check.load_library", lambda path: None)
    with socket.socket(socket.AF_UNIX) as compositor:
        compositor.bind("w")
        compositor.listen()
        check_platform()
    with pytest.raises(InputError, match="WAYLAND_DISPLAY"):
        check_platform()
    monkeypatch.setattr("egm_studio.gui.shell.platform_check._check_x11", lambda: None)
    check_platform()
    monkeypatch.setenv("QT_QPA_PLATFORM", "wayland")
    with pytest.raises(InputError, match="WAYLAND_DISPLAY"):
        check_platform()


@linux_only
def test_the_missing_dependency_is_named(tmp_path):
    import shiboken6

    library = next(Path(shiboken6.__file__).parent.glob("libshiboken6*.so*"))
    broken = tmp_path / "plugin.so"
    broken.write_bytes(library.read_bytes().replace(b"libstdc++.so.6", b"libabsent.so.6"))
    with pytest.raises(InputError, match=r"system library libabsent\.so\.6;"):
        load_library(broken)
