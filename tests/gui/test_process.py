"""The real `egm-studio` window, in a process of its own."""

import os
import subprocess
import sys

import numpy as np
from PIL import Image

from tests.gui.own_photos import make_photos

WITH_OWN_SETTINGS = """
import sys
from PySide6.QtCore import QSettings
from egm_studio.cli import main

QSettings.setDefaultFormat(QSettings.Format.IniFormat)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, ".")
{}
sys.exit(main(sys.argv[1:]))
"""
CLOSE_WHILE_EVALUATING = """
from egm_studio.gui.shell.window import MainWindow

def start(window, start=MainWindow.start):
    def close(*progress):
        if window.state.runner.is_busy("Evaluate/"):
            print("closed while busy")
            window.close()

    window.state.ready.connect(lambda: window.state.select(view="Evaluate"))
    window.state.runner.progress.connect(close)
    start(window)

MainWindow.start = start
"""


def run(folder, script, *arguments, environment=os.environ):
    line = [sys.executable, "-c", WITH_OWN_SETTINGS.format(script), *arguments]
    done = subprocess.run(
        line, cwd=folder, env=environment, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    return done.stdout


def test_closing_the_window_in_the_middle_of_a_run_is_a_clean_exit(tmp_path):
    assert "closed while busy" in run(tmp_path, CLOSE_WHILE_EVALUATING)


def test_a_screenshot_needs_no_display_and_follows_the_scale_factor(tmp_path):
    make_photos(tmp_path / "photos")
    screens = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    bare = {name: value for name, value in os.environ.items() if name not in screens}
    arguments = "photos", "--screenshot", "shot.png"
    run(tmp_path, "", *arguments, environment=bare | {"QT_SCALE_FACTOR": "1.5"})
    pixels = np.asarray(Image.open(tmp_path / "shot.png").convert("RGB"))
    yellow = (abs(pixels - np.array([0xFD, 0xE7, 0x25])).max(axis=2) < 12).sum()
    assert pixels.shape[1] >= 1.5 * 1000 and yellow > 50, "the strongest nodes are not drawn"
