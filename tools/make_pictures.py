"""Makes docs/pictures/ from the real window and the sample: python tools/make_pictures.py"""

import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from egm_studio.drawing.sizes import SLIDES
from egm_studio.export import animations
from egm_studio.export.material import Material
from egm_studio.gui.shell.window import MainWindow
from egm_studio.gui.widgets import theme

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"
PERSON = "s40"


def settle(window: MainWindow) -> None:
    while not window.is_complete or window.state.runner.is_busy():
        QApplication.processEvents()
        time.sleep(0.02)  # QTest.qWait would keep the GIL from the workers.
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
    SLIDES["small"] = replace(SLIDES["720p"], dpi=48)  # It fills half the width of a page.
    material = Material(state.study, PERSON, slide="small")
    (PICTURES / "learning.gif").write_bytes(animations.gif(animations.learning, material))


def make_example_pictures(window: MainWindow) -> None:
    """The steps of docs/worked-example.md."""
    state, diagnose = window.state, window.views["Diagnose"]
    sample = state.study

    def show(page: str, name: str, person: str = "s33") -> None:
        window.messages.hide()
        state.select(view="Diagnose", person=person)
        diagnose.show_page(page)
        settle(window)
        save(window if name == "finding" else diagnose, f"example-{name}")

    show("reliance", "finding")
    show("stresses", "stresses")
    name = "Learned graph + spread graph"
    state.change("Adopt", sample.with_run(name=name, measure="separation", spacing=4))
    show("reliance", "cured")
    cured = state.study
    state.change("Compare", cured.with_runs(sample.run, cured.run).with_current(cured.run))
    state.mark_tested()
    state.select(view="Evaluate")
    settle(window)
    save(window.views["Evaluate"], "example-test")
    worn = [p.path for p in sample.people["s3"] if sample.split.role_of(p.path) != "test"]
    state.begin(sample.edited(sample.edits.with_occluder("frames", worn)))
    show("reliance", "frames", "s3")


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
            make_example_pictures(window)
        finally:
            window.state.history.setClean()
            window.close()


if __name__ == "__main__":
    main()
