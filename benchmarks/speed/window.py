"""How promptly the window answers: its start, clicks, frames, stalls and Cancel.

It is drawn off screen at 1280x720, unless QT_QPA_PLATFORM says otherwise. A frame is the CPU time
of the GUI thread from a mouse event to the end of painting; all else is time on the clock.
"""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QWidget

from benchmarks.speed import sets
from benchmarks.speed.event_loop import Stalls, keep_settings_in, wait_until
from benchmarks.speed.timing import Row, spelled
from egm_studio.compiled import COMPILING
from egm_studio.drawing.animation import moment
from egm_studio.gui.files.request import Request
from egm_studio.gui.shell.window import MainWindow
from egm_studio.gui.views.player import Player
from egm_studio.gui.widgets import theme

_LEFT = Qt.MouseButton.LeftButton
_FRAMES, _CARDS = 80, 16
_LARGE = "1000 x 10"
_EVALUATING_SECONDS = 20  # The whole of it would take many minutes.


def rows(folder: Path) -> Iterator[Row]:
    large = sets.plain(folder, 1000, 10)
    platform = os.environ.get("QT_QPA_PLATFORM", "offscreen")
    with (
        TemporaryDirectory() as own,
        patch.dict(os.environ, EGM_STUDIO_CACHE=own, QT_QPA_PLATFORM=platform),
    ):
        yield from _start(own)
        app: Any = QApplication.instance() or QApplication([])
        keep_settings_in(own)
        theme.apply_theme(app, "light")
        window = MainWindow()
        window.resize(1280, 720)
        window.show()
        window.start()
        window.documents.open_first(ask=False)
        _settle(window)
        try:
            yield from _clicks(window)
            yield from _frames_of_views(window)
            yield from _frames_of_plays(window)
            yield from _large_set(window, large)
        finally:
            window.close()


def _start(own: str) -> Iterator[Row]:
    bytecode = str(Path(own) / "bytecode")

    def launch(**environment: str) -> dict[str, Any]:
        line = [sys.executable, "-m", "benchmarks.speed.event_loop", str(time.time()), own]
        root = Path(__file__).parents[2]
        # An installed program has its bytecode, which the first launch writes here.
        environment |= {"PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}
        return json.loads(subprocess.check_output(line, cwd=root, env=os.environ | environment))

    warm = min((launch() for _ in range(3)), key=lambda facts: facts["graph"])
    yield Row("Window: first paint", "sample", warm["paint"])
    yield Row("Window: first graph", "sample", warm["graph"])
    yield _stall_row("starting", "sample", warm["stall"], warm["cpu"])
    cold = launch(NUMBA_CACHE_DIR=str(Path(own) / "numba"))
    announced = "announced" if f"{COMPILING}…" in cold["said"] else "NOT announced"
    remark = f"{announced} in the status bar"
    yield Row("Window: first graph, compiling", "sample", cold["graph"], remark=remark)
    yield _stall_row("starting and compiling", "sample", cold["stall"], cold["cpu"])


def _clicks(window: MainWindow, data: str = "sample", times: int = 7) -> Iterator[Row]:
    view = _turn_to(window, "Learn")
    people, names = window.people.list, window.people.names

    def until_drawn(act: Callable[[], object]) -> float:
        start, before = time.perf_counter(), view.scenes
        act()
        wait_until(lambda: view.scenes not in (None, before))
        QApplication.processEvents()
        return time.perf_counter() - start

    def choose(person: str) -> float:
        index = people.model().index(names.index(person), 0)
        people.scrollTo(index)
        at = people.visualRect(index).center()
        return until_drawn(lambda: QTest.mouseClick(people.viewport(), _LEFT, pos=at))

    def stroke(y: int) -> float:
        start, end = view.face.to_widget(25, y), view.face.to_widget(45, y)
        QTest.mousePress(view.face, _LEFT, pos=start)
        QTest.mouseMove(view.face, end)
        return until_drawn(lambda: QTest.mouseRelease(view.face, _LEFT, pos=end))

    assert window.state.shown
    clients = window.state.shown.split.clients[1 : 1 + times]
    yield _median_row("another person, from click to graph", data, map(choose, clients))
    view.editing.tools["forbid"].trigger()
    yield _median_row(
        "relearning after a brush stroke", data, map(stroke, range(30, 30 + 5 * times, 5))
    )
    view.editing.tools["select"].trigger()
    window.state.history.setIndex(0)
    _settle(window)


def _frames_of_views(window: MainWindow) -> Iterator[Row]:
    learn = _turn_to(window, "Learn")
    slider = learn.player.slider
    yield _frames("Learn, scrubbing", _dragging(slider, *_across(slider)))
    learn.player.go(slider.maximum())
    yield _frames("Learn, hovering", _hovering(learn.face))
    learn.editing.tools["forbid"].trigger()
    yield _frames("Learn, brushing", _dragging(learn.face, *_across(learn.face, 0.3)))
    learn.editing.tools["select"].trigger()
    window.state.history.undo()
    match = _turn_to(window, "Match")
    for mode in ("match", "jets", "annealing"):
        match.set_mode(mode)
        _settle(window)
        if mode != "annealing":
            yield _frames(f"Match ({mode}), hovering", _hovering(match.panels.right))
        if mode != "match":
            slider = match.player.slider
            yield _frames(f"Match ({mode}), scrubbing", _dragging(slider, *_across(slider)))
    stalls = Stalls()
    evaluate = _turn_to(window, "Evaluate")
    yield _stopped(stalls, "evaluating", "sample")
    evaluate.show_plot("Scores")
    _settle(window)
    plot = evaluate.page.plot
    start = QPoint(plot.to_widget(evaluate.threshold, 0).x(), plot.height() // 2)
    yield _frames("Evaluate, dragging the threshold", _dragging(plot, start, _across(plot, 0.2)[0]))


def _frames_of_plays(window: MainWindow) -> Iterator[Row]:
    """On a projector's screen, where the faces are largest."""
    size, data = window.size(), "sample, 1920x1080"
    window.resize(1920, 1080)
    learn = _turn_to(window, "Learn")
    yield _frames("Learn, playing", _playing(learn.player), data)
    learn.slow_motion.trigger()
    yield _frames("Learn, in slow motion", _playing(learn.player), data)
    learn.slow_motion.trigger()
    learn.player.go(learn.player.slider.maximum())
    match = _turn_to(window, "Match")
    match.set_mode("match")
    _settle(window)
    yield _frames("Match, playing", _playing(match.player), data)
    probe = match.panels.right
    match.player.go(1)
    start = probe.to_widget(*match.claim.graph.nodes.mean(0))
    yield _frames("Match, dragging", _dragging(probe, start, start + QPoint(90, 60)), data)
    window.resize(size)


def _playing(player: Player) -> Iterator[Callable[[], object]]:
    """The first beats, which have the most nodes, at 60 frames a second. Pauses draw nothing."""
    player.go(0)
    player.play()
    player.pause()
    QApplication.processEvents()
    while player.position < min(6, player.slider.maximum() - 0.5):
        if moment(player.position)[1] == 1:
            player.advance(1 / 60)
        else:
            yield partial(player.advance, 1 / 60)


def _large_set(window: MainWindow, folder: Path) -> Iterator[Row]:
    _turn_to(window, "Photos")
    stalls = Stalls()
    window.documents.open(Request((folder,)))
    _settle(window)
    photos = _turn_to(window, "Photos")
    yield _stopped(stalls, "loading", _LARGE)
    yield _frames("the people list, scrolling", _scrolling(window.people.list), _LARGE)
    yield _frames("Photos, scrolling", _scrolling(photos.sheet), _LARGE)
    yield from _clicks(window, _LARGE, 3)
    overview: Any = window.views["Overview"]
    stalls = Stalls()
    window.state.select(view="Overview")
    wait_until(lambda: len(overview.cards.cards) >= _CARDS)
    yield _stopped(stalls, f"learning {_CARDS} people", _LARGE)
    window.cancel()
    wait_until(_workers_have_ended)
    cards = overview.cards.cards.copy()
    overview.cards.clear()
    for number, person in enumerate(window.people.names):  # Learning them all takes minutes.
        overview.cards.add(replace(cards[number % len(cards)], person=person))
    QApplication.processEvents()
    yield _frames("Overview, scrolling", _scrolling(overview.cards), _LARGE)
    window.state.select(view="Evaluate")
    stalls, delays = Stalls(), []
    for share in (0.02, 0.08, 0.2, 0.7):
        window.state.study.results.clear()
        window.state.refresh()
        _wait(share * _EVALUATING_SECONDS)
        assert window.state.runner.is_busy()
        start = time.perf_counter()
        window.cancel()
        wait_until(_workers_have_ended)
        delays.append(time.perf_counter() - start)
    yield _stopped(stalls, "evaluating", _LARGE)
    remark = f"the longest of {len(delays)}"
    yield Row("Window: from Cancel until the workers end", _LARGE, max(delays), remark=remark)


def _workers_have_ended() -> bool:
    return all(thread.name != "egm-task" for thread in threading.enumerate())


def _wait(seconds: float) -> None:
    end = time.perf_counter() + seconds
    wait_until(lambda: time.perf_counter() > end)


def _settle(window: MainWindow) -> None:
    wait_until(lambda: window.is_complete and not window.state.runner.is_busy())


def _turn_to(window: MainWindow, view: str) -> Any:
    window.state.select(view=view)
    _settle(window)
    return window.views[view]


def _across(widget: QWidget, margin: float = 0.02) -> tuple[QPoint, QPoint]:
    corner = QPoint(widget.width(), widget.height())
    return corner * margin, corner * (1 - margin)


def _moves(widget: QWidget, start: QPoint, end: QPoint) -> Iterator[Callable[[], object]]:
    """There and back four times, so that a timeline of few steps moves in most frames."""
    for share in np.abs(np.linspace(0, 8, _FRAMES) % 2 - 1):
        at = widget.mapTo(widget.window(), end + (start - end) * share)
        yield partial(QTest.mouseMove, widget.window().windowHandle(), at)


def _hovering(widget: QWidget) -> Iterator[Callable[[], object]]:
    return _moves(widget, *_across(widget, 0.25))


def _dragging(widget: QWidget, start: QPoint, end: QPoint) -> Iterator[Callable[[], object]]:
    window = widget.window()
    QTest.mousePress(window.windowHandle(), _LEFT, pos=widget.mapTo(window, start))
    yield from _moves(widget, start, end)
    QTest.mouseRelease(window.windowHandle(), _LEFT, pos=widget.mapTo(window, start))


def _scrolling(area: QAbstractScrollArea) -> Iterator[Callable[[], object]]:
    """A quarter of the height in each frame."""
    bar, step = area.verticalScrollBar(), area.height() // 4
    places = range(0, bar.maximum(), step)[:_FRAMES]
    return (partial(bar.setValue, place) for place in places)


def _frames(work: str, changes: Iterable[Callable[[], object]], data: str = "sample") -> Row:
    times = []
    for change in changes:
        start = time.thread_time()
        change()
        for _ in range(2):  # A graphics view asks to be painted only after the first turn.
            QApplication.processEvents()
        times.append(time.thread_time() - start)
    median, high = np.percentile(times, [50, 95])
    remark = f"95th percentile; median {spelled(median)}"
    return Row(f"Frame: {work}", data, high, remark=remark)


def _median_row(work: str, data: str, times: Iterable[float]) -> Row:
    taken = list(times)
    remark = f"median; at most {spelled(max(taken))}"
    return Row(f"Window: {work}", data, float(np.median(taken)), remark=remark)


def _stopped(stalls: Stalls, doing: str, data: str) -> Row:
    stalls.stop()
    return _stall_row(doing, data, stalls.longest, stalls.cpu)


def _stall_row(doing: str, data: str, longest: float, cpu: float) -> Row:
    remark = f"at most {spelled(cpu)} of the GUI thread's own work"
    return Row(f"Longest stall: {doing}", data, longest, remark=remark)
