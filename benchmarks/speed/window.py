"""How promptly the window answers: clicks, frames, stalls and Cancel.

A frame is the CPU time of the GUI thread from a mouse event to the end of painting; all else is
time on the clock.
"""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QWidget

from benchmarks.speed import sets
from benchmarks.speed.driver import Driver
from benchmarks.speed.event_loop import Stalls, wait_until
from benchmarks.speed.timing import Bench, Peer, Row, Timing
from egm_studio.drawing.animation import moment
from egm_studio.gui.views.playing.player import Player

_LEFT = Qt.MouseButton.LeftButton
_FRAMES = 80
_FRAME, _INSTANT = Peer("a frame at 60 Hz", 1 / 60), Peer("what feels instant", 0.1)
_LARGE = "1000 x 10"


def rows(bench: Bench) -> Iterator[Row]:
    large = sets.plain(bench.sets, 1000, 10)
    with Driver(bench.scratch) as driver:
        yield from _clicks(bench, driver, "the sample")
        yield _frame_row(bench, "dragging and hovering", _frames_of_views(driver))
        yield _frame_row(bench, "animations at 1920x1080", _frames_of_plays(driver))
        yield bench.row(f"The longest stall in opening {_LARGE}", partial(_opening, driver, large))
        yield from _clicks(bench, driver, _LARGE)
        yield _frame_row(bench, f"scrolling {_LARGE}", _frames_of_lists(driver))
        yield bench.row(f"From Cancel until the work ends, {_LARGE}", partial(_cancelling, driver))


def _opening(driver: Driver, folder: Path) -> Timing:
    driver.turn_to("Learn")
    stalls = Stalls()
    driver.open(folder)
    driver.settle()
    stalls.stop()
    return Timing(stalls.longest, _INSTANT)


def _clicks(bench: Bench, driver: Driver, data: str) -> Iterator[Row]:
    yield bench.row(f"Another person's graph, {data}", partial(_choosing, driver), 30)
    yield bench.row(f"The next person's, after a pause, {data}", partial(_stepping, driver), 30)
    yield bench.row(f"Relearning after a brush stroke, {data}", partial(_brushing, driver), 30)


def _choosing(driver: Driver) -> Timing:
    """People far apart in the list, of whom nothing can be ready."""
    people, names = driver.window.people.list, driver.window.people.names

    def choose(person: str) -> float:
        index = people.model().index(names.index(person), 0)
        people.scrollTo(index)
        at = people.visualRect(index).center()
        return _until_drawn(driver, lambda: QTest.mouseClick(people.viewport(), _LEFT, pos=at))

    assert driver.window.state.shown
    clients = driver.window.state.shown.split.clients
    return _median(map(choose, clients[:: max(1, len(clients) // 7)][1:6]))


def _stepping(driver: Driver) -> Timing:
    def step() -> float:
        driver.settle()
        wait_until(_workers_have_ended)
        return _until_drawn(driver, partial(driver.window.people.step, 1))

    return _median(step() for _ in range(3))


def _brushing(driver: Driver) -> Timing:
    view = driver.turn_to("Learn")

    def stroke(y: int) -> float:
        start, end = view.face.to_widget(25, y), view.face.to_widget(45, y)
        QTest.mousePress(view.face, _LEFT, pos=start)
        QTest.mouseMove(view.face, end)
        return _until_drawn(driver, lambda: QTest.mouseRelease(view.face, _LEFT, pos=end))

    view.editing.tools["forbid"].trigger()
    try:
        return _median(map(stroke, range(30, 65, 5)))
    finally:
        view.editing.tools["select"].trigger()
        driver.window.state.history.setIndex(0)


def _until_drawn(driver: Driver, act: Callable[[], object]) -> float:
    view = driver.turn_to("Learn")
    start, before = time.perf_counter(), view.scenes
    act()
    wait_until(lambda: view.scenes not in (None, before))
    QApplication.processEvents()
    return time.perf_counter() - start


def _frames_of_lists(driver: Driver) -> Iterator[tuple[float, str]]:
    yield _frames("people", _scrolling(driver.window.people.list))
    yield _frames("Photos", _scrolling(driver.turn_to("Photos").sheet))


def _frames_of_views(driver: Driver) -> Iterator[tuple[float, str]]:
    learn = driver.turn_to("Learn")
    slider = learn.player.slider
    yield _frames("Learn, scrubbing", _dragging(slider, *_across(slider)))
    learn.player.go(slider.maximum())
    yield _frames("Learn, hovering", _hovering(learn.face))
    learn.editing.tools["forbid"].trigger()
    yield _frames("Learn, brushing", _dragging(learn.face, *_across(learn.face, 0.3)))
    learn.editing.tools["select"].trigger()
    driver.window.state.history.undo()
    match = driver.turn_to("Match")
    for mode in ("match", "jets", "annealing"):
        match.set_mode(mode)
        driver.settle()
        if mode != "annealing":
            yield _frames(f"Match ({mode}), hovering", _hovering(match.panels.right))
        if mode != "match":
            slider = match.player.slider
            yield _frames(f"Match ({mode}), scrubbing", _dragging(slider, *_across(slider)))
    evaluate = driver.turn_to("Evaluate")
    evaluate.show_plot("Scores")
    driver.settle()
    plot = evaluate.page.plot
    start = QPoint(plot.to_widget(evaluate.threshold, 0).x(), plot.height() // 2)
    yield _frames("Evaluate, dragging the threshold", _dragging(plot, start, _across(plot, 0.2)[0]))


def _frames_of_plays(driver: Driver) -> Iterator[tuple[float, str]]:
    """On a projector's screen, where the faces are largest."""
    window, size = driver.window, driver.window.size()
    window.resize(1920, 1080)
    learn = driver.turn_to("Learn")
    yield _frames("Learn, playing", _playing(learn.player))
    learn.slow_motion.trigger()
    yield _frames("Learn, in slow motion", _playing(learn.player))
    learn.slow_motion.trigger()
    learn.player.go(learn.player.slider.maximum())
    match = driver.turn_to("Match")
    match.set_mode("match")
    driver.settle()
    yield _frames("Match, playing", _playing(match.player))
    probe = match.panels.right
    match.player.go(1)
    start = probe.to_widget(*match.claim.graph.nodes.mean(0))
    yield _frames("Match, dragging", _dragging(probe, start, start + QPoint(90, 60)))
    window.resize(size)


def _playing(player: Player) -> Iterator[Callable[[], object]]:
    """The first beats, which have the most nodes, at 60 frames a second. Pauses draw nothing."""
    player.go(0)
    player.play()
    player.pause()
    QApplication.processEvents()
    while player.position < min(3, player.slider.maximum() - 0.5):
        if moment(player.position)[1] == 1:
            player.advance(1 / 60)
        else:
            yield partial(player.advance, 1 / 60)


def _cancelling(driver: Driver) -> Timing:
    """The longest of three, at different stages of an evaluation."""
    window, delays = driver.window, []
    window.state.select(view="Evaluate")
    for seconds in (0.4, 1.5, 4):
        window.state.refresh()
        _wait(seconds)
        assert window.state.runner.is_busy()
        start = time.perf_counter()
        window.cancel()
        wait_until(_workers_have_ended)
        delays.append(time.perf_counter() - start)
    window.state.select(view="Photos")
    return Timing(max(delays), _INSTANT)


def _workers_have_ended() -> bool:
    return all(thread.name != "egm-task" for thread in threading.enumerate())


def _wait(seconds: float) -> None:
    end = time.perf_counter() + seconds
    wait_until(lambda: time.perf_counter() > end)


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


def _frames(work: str, changes: Iterable[Callable[[], object]]) -> tuple[float, str]:
    """The 95th percentile."""
    times = []
    for change in changes:
        start = time.thread_time()
        change()
        for _ in range(2):  # A graphics view asks to be painted only after the first turn.
            QApplication.processEvents()
        times.append(time.thread_time() - start)
    return float(np.percentile(times, 95)), work


def _frame_row(bench: Bench, kind: str, frames: Iterator[tuple[float, str]]) -> Row:
    def slowest() -> Timing:
        seconds, work = max(frames)
        return Timing(seconds, _FRAME, remark=f"; slowest: {work}")

    return bench.row(f"A frame of {kind}", slowest)


def _median(times: Iterable[float]) -> Timing:
    return Timing(float(np.median(list(times))), _INSTANT)
