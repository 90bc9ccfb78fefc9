"""Makes docs/pictures/ from the real window and the sample: python tools/make_pictures.py"""

import os
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from egm_studio.export import animations
from egm_studio.export.material import Material
from egm_studio.gui.lessons.scripts import eyeglasses
from egm_studio.gui.shell.window import MainWindow
from egm_studio.gui.widgets import theme

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"
PERSON = "s10"
EYEGLASSES_STEPS = {"trap": 1, "overview": 2, "harm": 3, "cure": 4, "cost": 6}


def settle(window: MainWindow) -> None:
    while not window.is_complete or window.state.runner.is_busy():
        QTest.qWait(50)
    QTest.qWait(500)  # For thumbnails and the status bar.


def save(widget: QWidget, name: str) -> None:
    picture = ImageQt.fromqpixmap(widget.grab()).convert("RGB")
    small = picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE)
    small.save(PICTURES / f"{name}.png", optimize=True)


def make_pictures(window: MainWindow) -> None:
    state = window.state
    for view in ("Learn", "Match", "Evaluate", "Overview"):
        state.select(view=view, person=PERSON)
        settle(window)
        save(window, view.lower())
    material = Material(state.study, PERSON)
    (PICTURES / "learning.gif").write_bytes(animations.gif(animations.learning, material))
    for name, step in EYEGLASSES_STEPS.items():
        window.parts["help"].start(eyeglasses.LESSON, step)
        settle(window)
        save(window.centralWidget(), f"eyeglasses-{name}")


def main() -> None:
    if sys.platform == "linux":
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    PICTURES.mkdir(exist_ok=True)
    # The pictures must neither show nor change the settings and unsaved work of whoever runs this.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["EGM_STUDIO_CACHE"] = folder
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        app = QApplication(["egm-studio"])
        theme.apply_theme(app, "light")
        window = MainWindow()
        window.show()
        window.start()
        window.documents.open_first(ask=False)
        try:
            settle(window)
            make_pictures(window)
        finally:
            window.close()


if __name__ == "__main__":
    main()
