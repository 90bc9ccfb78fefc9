"""A seeded user who acts at random, and seldom waits for the window.

    python -m tests.gui.monkey --seeds 1 2 3 4 --actions 1000

It tours every view and dialog, and prints each kind of exception, stale result and leak that it
meets, the actions made in each place, and the resident memory. It works off screen, and opens
nothing but the sample and a temporary folder. Timing differs, so a seed repeats only roughly.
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
from collections import Counter, deque
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, QEventLoop, QSettings, Qt, QTimer, qInstallMessageHandler
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication

from egm_studio.gui.files.request import Request
from egm_studio.gui.shell.window import MainWindow
from egm_studio.gui.widgets import theme
from tests.gui.actions import action_named
from tests.gui.monkey_checks import (
    Census,
    differences,
    forget_results,
    on_screen,
    resident_megabytes,
)
from tests.gui.monkey_moves import Moves
from tests.gui.monkey_places import front_dialog, routes, whereabouts

_ACTIONS_A_SET = _ACTIONS_A_READING = 100
_START_SECONDS = 120
_OF_NO_SCREEN = "This plugin does not support", "Mouse event at"


class Monkey(logging.Handler):
    """It makes `stay` actions in each place, and waits `patience` CPU-seconds before it cancels.

    `faults` has a report for each kind of fault, and `visits` the actions made in each place.
    """

    def __init__(self, seed, folder, patience, stay, tell):
        super().__init__(logging.ERROR)
        self.random, self.patience, self.stay, self.tell = random.Random(seed), patience, stay, tell
        self.moves = Moves(self.random, folder)
        self.trail, self.faults, self.visits = deque(maxlen=20), {}, Counter()
        self.compared, self._dialogs_in_hand = 0, []
        self._was_cancelled, self._tour, self._view = False, [], "Learn"

    def emit(self, record):
        self.note_error(*record.exc_info)

    def note_error(self, *error):
        lines = traceback.format_exception(*error)
        self._note(lines[-2:][0], "".join([*lines[:1], *lines[1:][-12:]]))

    def note_warning(self, kind, context, message):
        if not message.startswith(_OF_NO_SCREEN):
            self._note(message[:40], f"Qt: {message}, in {QApplication.focusWidget()}")

    def run(self, actions):
        self._open_window()
        census = Census()
        try:
            census.growth(self.window)
            for done in range(actions):
                if done and done % _ACTIONS_A_SET == 0:
                    self._start_afresh(on_sample=done // _ACTIONS_A_SET % 4 == 2)
                if done % self.stay == 0:
                    self._attempt(self._move_on)
                self._attempt(self._act)
                if (done + 1) % self.stay == 0:
                    self._attempt(self._check_freshness)
                if (done + 1) % _ACTIONS_A_READING == 0:
                    cost = f"{resident_megabytes()} MB, {time.process_time():.0f} CPU-s"
                    self.tell(f"After {done + 1} actions: {cost}")
            self._start_afresh(on_sample=False)
            # Not sooner: a census collects garbage that the window would have kept.
            for leak in census.growth(self.window):
                self._note(leak, leak)
        finally:
            self._close_window()

    def answer_dialog(self):
        """Called by a timer, as the move that opened a dialog may be waiting for it."""
        if popup := QApplication.activePopupWidget():
            self.moves.answer_popup(popup)
        elif (dialog := front_dialog()) and dialog not in self._dialogs_in_hand:
            if self.window.state.runner.is_busy() and self.random.random() < 0.9:
                return  # A preview gets its chance to arrive.
            self.visits[type(dialog).__name__] += 1
            self._dialogs_in_hand.append(dialog)
            try:
                self.trail.append(self.moves.make_one_in(dialog))
            finally:
                self._dialogs_in_hand.pop()

    def _note(self, kind, report):
        if kind not in self.faults:
            self.faults[kind] = "\n".join([*self.trail, report])
            self.tell(f"\nFAULT after\n{self.faults[kind]}\n")

    def _attempt(self, deed):
        try:
            deed()
        except Exception:
            self.note_error(*sys.exc_info())
        while front_dialog():  # A user cannot reach the window behind it.
            pause(0.01)
        if not self.window.isVisible():
            self._close_window()
            self._open_window()

    def _act(self):
        if self.random.random() < 0.7 and not self.window.parts["help"].lesson:
            self.window.state.select(view=self._view)  # Many moves lead to another view.
        self.visits.update(whereabouts(self.window))
        self.trail.append(self.moves.make_one(self.window))
        pause(self.random.choice((0, 0, 0, 0.005, 0.02, 0.1)))

    def _move_on(self):
        ways = routes(self.window, self.moves, self.random, partial(self._settle, self.patience))
        self._tour = self._tour or self.random.sample(list(ways), len(ways))
        place, state = self._tour.pop(), self.window.state
        self.trail.append(f"Going to {place}")
        # Most places have nothing to click in a study that is refused, and a lesson costs most.
        if self.window.parts["help"].lesson or not state.is_ready or self.random.random() < 0.15:
            self._start_afresh(on_sample=False)
        ways[place]()
        self._view = state.selection.view
        self._settle(self.patience * (4 if place == "Lesson" else 1))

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
        self.trail.append("Starting afresh")
        self.moves.close_popups()
        action_named(self.window, "Close the lesson").trigger()
        self.window.state.select(view="Photos")  # It computes least.
        self.window.state.history.setClean()
        self.window.documents.open(Request(() if on_sample else (self.moves.small_set,)))
        self._settle(max(self.patience, 5))

    def _settle(self, seconds):
        """Counted in CPU time, so that a busy machine changes neither the cost nor the reach."""
        deadline = time.process_time() + seconds
        while True:
            pause(0.01)
            if self.window.is_complete and not front_dialog():
                if not self.window.state.runner.is_busy():
                    return True
                if time.process_time() > deadline:
                    return False

    def _check_freshness(self):
        """What is shown must be what comes of computing it all again, unless it is dimmed."""
        window = self.window
        self.moves.let_go(window)
        while not self._settle(self.patience):
            action_named(window, "Cancel").trigger()
        self.moves.let_go(window)
        was_cancelled, shown = self._was_cancelled, on_screen(window)
        if not window.state.study or not shown:
            return
        forget_results(window.state)
        if self._settle(self.patience):
            self.compared += 1
            self.moves.let_go(window)
            if stale := differences(shown, on_screen(window), was_cancelled):
                self._note(stale[0].partition(":")[0], "\n".join(stale[:4]))
        else:
            action_named(window, "Cancel").trigger()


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


def run_monkey(seed, actions, folder, patience, stay, tell=lambda news: None):
    """Returns the `Monkey`, with what it has found."""
    assert QApplication.platformName() == "offscreen", "it would use the real clipboard"
    monkey, dialogs = Monkey(seed, folder, patience, stay, tell), QTimer(interval=10)
    # A timer cannot fire again inside its own call, and an answer may open another dialog.
    dialogs.timeout.connect(lambda: QTimer.singleShot(0, dialogs, monkey.answer_dialog))
    theme.apply_theme(QApplication.instance(), "light")
    with confined_to(folder) as patch:
        patch.setattr(sys, "excepthook", monkey.note_error)
        logging.getLogger("egm_studio").addHandler(monkey)
        usual_handler = qInstallMessageHandler(monkey.note_warning)
        dialogs.start()
        try:
            monkey.run(actions)
        finally:
            dialogs.stop()
            qInstallMessageHandler(usual_handler)
            logging.getLogger("egm_studio").removeHandler(monkey)
    return monkey


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4])
    parser.add_argument("--actions", type=int, default=1000, help="for each seed")
    parser.add_argument("--patience", type=float, default=1, help="CPU-seconds for each result")
    options = parser.parse_args()
    faulthandler.enable()
    tell = partial(print, flush=True)
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    app = QApplication([])
    app.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    failed = False
    for seed in options.seeds:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for kind in (QSettings.Format.IniFormat, QSettings.Format.NativeFormat):
                QSettings.setPath(kind, QSettings.Scope.UserScope, folder)
            monkey = run_monkey(seed, options.actions, Path(folder), options.patience, 12, tell)
        failed |= bool(monkey.faults)
        tell(f"Seed {seed}: {monkey.compared} checks, {len(monkey.faults)} kinds of fault")
        tell(", ".join(f"{place} {count}" for place, count in sorted(monkey.visits.items())))
    return failed


if __name__ == "__main__":
    sys.exit(main())
