import gc
import subprocess
import sys
import threading
import weakref

import pytest

from egm_studio import jobs
from egm_studio.errors import InputError
from egm_studio.gui.shell.tasks import TaskRunner


@pytest.fixture
def runner(qapp):
    runner = TaskRunner()
    yield runner
    runner.shutdown()


@pytest.fixture
def finish(qtbot, runner):
    return lambda: qtbot.waitUntil(lambda: not runner.is_busy(), timeout=20_000)


def until_cancelled():
    while True:
        jobs.report("Waiting", 1, 2)
        threading.Event().wait(0.001)


def test_work_runs_elsewhere_and_results_arrive_here(runner, finish):
    heard, here = [], threading.get_ident()
    runner.busy_changed.connect(heard.append)
    runner.submit(
        "a", threading.get_ident, lambda it: heard.append((it != here, threading.get_ident()))
    )
    finish()
    assert heard == [True, (True, here), False]


def test_every_item_arrives_in_order_before_the_result(runner, finish):
    def count():
        yield from range(10_000)
        return "done"

    heard = []
    runner.submit("a", count, heard.append, on_partial=heard.append)
    finish()
    assert heard == [*range(10_000), "done"]


def test_nothing_queued_by_an_outdated_task_is_delivered(runner, finish):
    heard, queued = [], threading.Event()

    def old():
        yield from ("first", "second")
        queued.set()

    def replace(item):
        heard.append(item)
        runner.submit("a", lambda: "new", heard.append)

    runner.submit("a", old, heard.append, on_partial=replace)
    assert queued.wait(10)
    finish()
    assert heard == ["first", "new"]


def test_a_burst_of_requests_runs_only_the_last_that_waited(runner, finish):
    started, heard, release = [], [], threading.Event()
    for i in range(50):
        runner.submit("a", lambda i=i: (started.append(i), release.wait(10), i)[2], heard.append)
    release.set()
    finish()
    assert sorted(started) == [0, 1, 49] and heard == [49]


def test_channels_are_independent_and_cancel_stops_the_work(qtbot, runner):
    heard = []
    with qtbot.waitSignal(runner.progress) as progress:
        runner.submit("long", until_cancelled, heard.append)
    assert progress.args == ["Waiting", 1, 2]
    runner.submit("short", lambda: 1, heard.append)
    qtbot.waitUntil(lambda: heard == [1])
    assert runner.is_busy("long") and not runner.is_busy("short")
    with qtbot.waitSignal(runner.cancelled) as cancelled:
        runner.cancel()
    assert cancelled.args == ["long"] and not runner.is_busy()


@pytest.mark.parametrize(
    ("error", "message"),
    [(InputError("No faces."), "No faces."), (ValueError("one\ntwo"), "ValueError: one")],
)
def test_errors_become_one_line(qtbot, runner, finish, caplog, error, message):
    def fail():
        raise error

    with qtbot.waitSignal(runner.failed) as failure:
        runner.submit("a", fail, pytest.fail)
    assert failure.args == [message]
    assert ("Traceback" in caplog.text) != isinstance(error, InputError)
    heard = []
    with qtbot.assertNotEmitted(runner.failed):
        runner.submit("a", fail, pytest.fail, on_error=heard.append)
        finish()
    assert heard == [message]


def test_a_workers_cycles_are_collected_on_the_gui_thread(qtbot, runner):
    class Cycle:
        pass

    collected_on = []

    def litter():
        for _ in range(5000):
            cycle = Cycle()
            cycle.itself = cycle
            weakref.finalize(cycle, lambda: collected_on.append(threading.get_ident()))

    runner.submit("a", litter, lambda _: None)
    qtbot.waitUntil(lambda: len(collected_on) == 5000, timeout=20_000)
    assert set(collected_on) == {threading.get_ident()}
    runner.shutdown()
    assert gc.isenabled()


COMPILING_FOR_EVER = """
from PySide6.QtWidgets import QApplication
from egm_studio import jobs
from egm_studio.gui.shell.tasks import TaskRunner, exit_promptly

def compile_for_ever(_):
    import numba, numpy
    while True:
        numba.njit(lambda x: numpy.sort(x).sum())(numpy.ones(3))

def work():
    import numba
    jobs.report("Compiling")
    list(jobs.parallel_map(compile_for_ever, [0], "Compiling"))

app = QApplication([])
runner = TaskRunner()
runner.progress.connect(app.quit)
app.aboutToQuit.connect(runner.shutdown)
runner.submit("a", work, print)
exit_promptly(app.exec())
"""


def test_closing_during_a_compilation_exits_cleanly():
    command = [sys.executable, "-c", COMPILING_FOR_EVER]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0 and "Traceback" not in done.stderr


def test_idle_work_waits_unseen_and_gives_way(qtbot, runner, finish):
    heard, release = [], threading.Event()

    def spare():
        heard.append("begun")
        try:
            until_cancelled()
        finally:
            heard.append("stopped")

    runner.submit("a", release.wait, lambda _: heard.append("a"))
    runner.when_idle(spare)
    qtbot.wait(30)
    release.set()
    qtbot.waitUntil(lambda: "begun" in heard)
    assert heard == ["a", "begun"]
    assert not runner.is_busy()
    runner.submit("b", list, lambda _: None)
    qtbot.waitUntil(lambda: "stopped" in heard)
