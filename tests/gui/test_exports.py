"""Exports from the window. Only the system's dialogs are replaced, by the user's answers."""

import shlex
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QGuiApplication, QWheelEvent
from PySide6.QtWidgets import QFileDialog

from egm_studio.cli import main
from egm_studio.drawing.axes import spans
from egm_studio.gui.files.export_dialogs import AnimationDialog, FigureDialog
from egm_studio.gui.files.on_screen import shot_of
from egm_studio.gui.widgets import theme
from egm_studio.jobs import checkpoint
from tests.gui.actions import action_named
from tests.study.small_set import copy_photos, write_split

COMMAND = "Copy the command for this view"


@pytest.fixture
def user(open_window, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    photos, split = copy_photos(tmp_path / "photos"), write_split(tmp_path / "split.csv")
    user = open_window(paths=[photos], split=split, ask=False)
    user.state.derive("Alone", lambda study: study.with_runs(study.run))
    user.wait()
    return user


@pytest.fixture
def answer(monkeypatch, tmp_path):
    """The next dialog gets this name. The list that is returned gathers the names suggested."""

    def answer(name):
        suggested, path = [], tmp_path / name

        def save(parent, title, start, *_):
            suggested.append(Path(start).name)
            return str(path), ""

        monkeypatch.setattr(FigureDialog, "open", FigureDialog.accept)
        monkeypatch.setattr(QFileDialog, "getSaveFileName", save)
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))
        return suggested

    return answer


def notice(user):
    return user.window.messages.label.text()


def test_a_figure_is_on_white_in_the_views_proportions_and_zoom(user, answer, qapp):
    view = user.window.views["Learn"]
    theme.apply_theme(qapp, "dark")
    user.wait()  # Until the window has been laid out again.
    suggested = answer("figure.png")
    user.press("Ctrl+E")
    picture = Image.open("figure.png").convert("RGB")
    assert picture.getpixel((1, 1)) == (255, 255, 255)
    assert picture.width / picture.height == pytest.approx(view.width() / view.height(), rel=0.15)
    assert suggested == ["s1-learn.png"] and "figure.png" in notice(user)

    user.window.messages.dismiss()
    user.wait()
    user.press("Ctrl+Shift+C")
    copied = QGuiApplication.clipboard().image()
    assert (copied.width(), copied.height()) == picture.size
    assert copied.pixelColor(500, 400).getRgb()[:3] == picture.getpixel((500, 400))

    at, none = QPointF(view.face.to_widget(30, 48)), Qt.KeyboardModifier.NoModifier
    turn = QPoint(), QPoint(0, 600), Qt.MouseButton.NoButton, none, Qt.ScrollPhase.NoScrollPhase
    qapp.sendEvent(view.face, QWheelEvent(at, at, *turn, False))
    for panel in shot_of(view).figure.panels[:2]:
        x, y = spans(panel)
        assert 0 < x.start < 30 < x.end < 80 and y.start > 48 > y.end


def test_the_dialog_previews_the_size_that_is_then_written(user, answer, monkeypatch):
    answer("slide.png")
    monkeypatch.delattr(FigureDialog, "open")
    user.press("Ctrl+E")
    dialog = user.window.findChild(FigureDialog)
    user.pick(dialog.sizes, dialog.sizes.itemText(1))
    column = dialog.preview.pixmap()
    user.pick(dialog.sizes, dialog.sizes.itemText(3))
    slide = dialog.preview.pixmap()
    assert (
        column.width() < 1.1 * column.height()
        and "Learned graph of s1: Graph power Eg" in dialog.caption.text()
    )
    assert slide.width() / slide.height() == pytest.approx(16 / 9, rel=0.01)
    user.click(dialog.export)
    assert Image.open("slide.png").size == (1920, 1080)


def test_every_view_exports_or_says_why_not(user, answer):
    answer("node.svg")
    user.choose("The node panel's figure…")
    assert "Click a node" in notice(user) and not Path("node.svg").exists()
    user.state.select(node=int(user.state.shown.learn("s1").graphs[-1][0]))
    user.wait()
    user.choose("The node panel's figure…")
    assert "Training costs" in Path("node.svg").read_text(encoding="utf-8")
    for name in ("Match", "Evaluate", "Overview", "Photos"):
        user.go_to(name)
        answer(f"{name}.pdf")
        user.press("Ctrl+E")
        assert Path(f"{name}.pdf").read_bytes().startswith(b"%PDF"), notice(user)
    user.go_to("Learn")
    user.state.change("Method", user.state.study.using("eigenfaces"))
    user.wait()
    answer("none.png")
    user.press("Ctrl+E")
    assert "nothing to export" in notice(user) and not Path("none.png").exists()


def test_test_results_wait_to_be_asked_for_and_replacing_is_asked_about(user, answer, monkeypatch):
    answer("table.md")
    user.choose("Table I…")
    assert "Test" not in Path("table.md").read_text() and "no test results" in notice(user)
    answer("out")
    user.choose("Scores…")
    scores = Path("out/scores/e-nmegm")
    assert [file.name for file in scores.iterdir()] == ["scores-eval.csv"]

    user.state.mark_tested()
    user.wait()
    for agreed in (False, True):
        (scores / "scores-eval.csv").write_text("mine")
        monkeypatch.setattr("egm_studio.gui.files.export_writer.confirm", lambda *_, a=agreed: a)
        user.choose("Scores…")
        assert ((scores / "scores-eval.csv").read_text() != "mine") == agreed
        assert (scores / "scores-test.csv").exists() == agreed


def test_cancel_and_failure_leave_the_disk_as_it_was(user, answer, monkeypatch, qtbot):
    started = threading.Event()

    def endless(*_):
        started.set()
        while started.wait():
            checkpoint()

    monkeypatch.setattr("egm_studio.export.figures.SizedFigure.to_bytes", endless)
    answer("paper")
    action_named(user.window, "The paper's Figures 6, 8, 9 and 11…").trigger()
    qtbot.waitUntil(started.is_set, timeout=60_000)
    user.press("Ctrl+.")
    assert not Path("paper").exists()
    answer("split.csv/nodes.csv")
    user.choose("This person's nodes…")
    assert "failed" in notice(user) and "not a folder" in notice(user)


def test_the_animation_and_the_report(user, answer):
    user.state.change("Shorten", user.state.study.using(max_iterations=1))
    user.wait()
    answer("timeline.gif")
    user.choose("Expand and erase…")
    dialog = user.window.findChild(AnimationDialog)
    user.pick(dialog.pace, "4×")
    user.pick(dialog.slide, "4:3: 1024 × 768")
    user.click(dialog.export)
    gif = Image.open("timeline.gif")
    assert gif.size == (1024, 768) and gif.info["duration"] == 250 and gif.n_frames > 3
    answer("report.html")
    user.choose("HTML report…")
    report = Path("report.html").read_text(encoding="utf-8")
    assert "no test results" in report and "--no-test" in report and str(Path.cwd()) not in report
    assert "egm-studio export photos <span>--split split.csv" in report


def test_the_copied_commands_run_and_give_what_the_views_show(user, answer):
    def run_copied(*more):
        user.choose(COMMAND)
        _, *arguments = shlex.split(QGuiApplication.clipboard().text())
        assert main([*arguments, *more]) == 0

    user.state.select(person="s2")
    user.choose("Power in evaluation")
    run_copied("--format", "svg")
    learn = Path("exported/learn.svg").read_text(encoding="utf-8")
    assert "evaluation p" in learn and "graph of s2" in learn

    view = user.go_to("Evaluate")
    view.show_plot("Table I")
    user.wait()
    run_copied()
    row = np.genfromtxt("exported/table.csv", delimiter=",", names=True)
    assert row["eval_eer"] == 100 * view.results[0].eer("eval") and np.isnan(row["test_eer"])
    view.show_plot("Sweep")
    view.sweeps.start("nodes", [4])
    user.wait()
    run_copied()
    assert QGuiApplication.clipboard().text().startswith("egm-studio sweep")
    user.go_to("Photos")
    run_copied()
    assert QGuiApplication.clipboard().text().startswith("egm-studio inspect")
