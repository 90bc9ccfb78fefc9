"""A seeded user who acts at random, and seldom waits for the window.

    python -m tests.gui.monkey --seeds 1 2 3 4 --actions 1000

It stops at the first exception, stale result or leak. It works off screen, and opens nothing but
the sample and a temporary folder. Timing differs between runs, so a seed repeats only roughly.
"""

import argparse
import faulthandler
import logging
import os
import random
import sys
import tempfile
import time
import traceback
from collections import deque
from contextlib import contextmanager
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, QEventLoop, QSettings, Qt, QTimer, qInstallMessageHandler
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication

from egm_studio.gui.files.request import Request
from egm_studio.gui.shell.window import MainWindow
from egm_studio.gui.widgets import theme
from tests.gui.actions import action_named
from tests.gui.monkey_checks import Census, differences, forget_results, on_screen
from tests.gui.monkey_moves import Moves

_ACTIONS_A_CHECK = 25
_ACTIONS_A_SET = 200
_START_SECONDS = 120


class Monkey(logging.Handler):
    """`patience` is how many seconds it waits for a result before it cancels."""

    def __init__(self, seed, folder, patience):
        super().__init__(logging.ERROR)
        self.random, self.patience = random.Random(seed), patience
        self.moves = Moves(self.random, folder)
        self.trail, self.faults = deque(maxlen=_ACTIONS_A_CHECK + 5), []
        self.compared = 0
        self._was_cancelled = False

    def emit(self, record):
        self.note_fault(*record.exc_info)

    def note_fault(self, *error):
        self.faults.append("".join(traceback.format_exception(*error)))

    def run(self, actions):
        self._open_window()
        census = Census()
        try:
            for done in range(actions):
                if done % _ACTIONS_A_SET == 0:
                    self._start_afresh(on_sample=done // _ACTIONS_A_SET % 3 == 1)
                    self.faults += census.growth(self.window)
                self.trail.append(self.moves.make_one(self.window))
                pause(self.random.choice((0, 0, 0, 0.005, 0.02, 0.1)))
                if not self.window.isVisible():
                    self._close_window()
                    self._open_window()
                if (done + 1) % _ACTIONS_A_CHECK == 0:
                    self._check_freshness()
                assert not self.faults, "\n".join([*self.trail, f"Action {done}:", *self.faults])
            self._start_afresh(on_sample=False)
            assert not (faults := self.faults + census.growth(self.window)), "\n".join(faults)
        finally:
            self._close_window()

    def _open_window(self):
        self.window = window = MainWindow()
        window.show()
        window.activateWindow()
        window.start()
        window.documents.open_first(paths=[self.moves.small_set])
        action_named(window, "Cancel").triggered.connect(lambda: self._note_cancel(True))
        window.state.ready.connect(lambda: self._note_cancel(False))
        assert self._settle(_START_SECONDS)

    def _note_cancel(self, cancelled):
        self._was_cancelled = cancelled

    def _close_window(self):
        while self.window.isVisible():  # The question about unsaved work is answered at random.
            self.window.close()
        self.window.deleteLater()
        pause(0)

    def _start_afresh(self, on_sample):
        self.moves.close_popups()
        action_named(self.window, "Close the lesson").trigger()
        self.window.state.history.setClean()
        self.window.documents.open(Request(() if on_sample else (self.moves.small_set,)))
        self._settle(self.patience)

    def _settle(self, seconds):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            pause(0.01)
            busy = self.window.state.runner.is_busy() or QApplication.activeModalWidget()
            if self.window.is_complete and not busy:
                return True
        return False

    def _check_freshness(self):
        """What is shown must be what comes of computing it all again, unless it is dimmed."""
        window = self.window
        self.moves.let_go(window)
        while not self._settle(self.patience):
            action_named(window, "Cancel").trigger()
        if not window.state.study or not window.isVisible():
            return
        self.moves.let_go(window)
        was_cancelled, shown = self._was_cancelled, on_screen(window)
        forget_results(window.state)
        if self._settle(self.patience):
            self.compared += 1
            self.faults += differences(shown, on_screen(window), was_cancelled)
        else:  # Some setting is at a slow extreme.
            self._start_afresh(on_sample=False)


def pause(seconds):
    """Unlike `QTest.qWait`, this leaves the GIL to the workers."""
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@contextmanager
def confined_to(folder):
    """Dialogs start in `folder`, caches and drafts go there, and no other program is started."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "USERPROFILE", "EGM_STUDIO_CACHE"):
            patch.setenv(name, str(folder))
        patch.chdir(folder)
        patch.setattr(QDesktopServices, "openUrl", lambda url: True)
        yield patch


def run_monkey(seed, actions, folder, patience=4):
    """Returns how many times the window was compared with a fresh computation."""
    assert QApplication.platformName() == "offscreen", "it would use the real clipboard"
    monkey, dialogs = Monkey(seed, folder, patience), QTimer(interval=10)
    dialogs.timeout.connect(monkey.moves.answer_dialog)
    theme.apply_theme(QApplication.instance(), "light")
    with confined_to(folder) as patch:
        patch.setattr(sys, "excepthook", monkey.note_fault)
        logging.getLogger("egm_studio").addHandler(monkey)
        dialogs.start()
        try:
            monkey.run(actions)
        finally:
            dialogs.stop()
            logging.getLogger("egm_studio").removeHandler(monkey)
    return monkey.compared


def _print_unless_offscreen(kind, context, message):
    if not message.startswith(("This plugin does not support", "Mouse event at")):
        print(message, file=sys.stderr)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4])
    parser.add_argument("--actions", type=int, default=1000, help="for each seed")
    options = parser.parse_args()
    faulthandler.enable()
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    qInstallMessageHandler(_print_unless_offscreen)
    app = QApplication([])
    app.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    failed = False
    for seed in options.seeds:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for kind in (QSettings.Format.IniFormat, QSettings.Format.NativeFormat):
                QSettings.setPath(kind, QSettings.Scope.UserScope, folder)
            try:
                compared = run_monkey(seed, options.actions, Path(folder))
                print(f"Seed {seed}: {options.actions} actions, {compared} checks", flush=True)
            except AssertionError as fault:
                failed = True
                print(f"Seed {seed} failed: {fault}", flush=True)
    return failed


if __name__ == "__main__":
    sys.exit(main())
