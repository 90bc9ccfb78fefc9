"""The status bar: what is open or being computed, with progress and Cancel."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from egm_studio.gui.shell.menus import tool_button
from egm_studio.gui.shell.state import State
from egm_studio.gui.widgets.plain_text import plain_label
from egm_studio.jobs import COMPILING
from egm_studio.wording import counted

_PATIENCE_MS = 150  # Quicker work would only make the bar flicker.


class StatusBar(QStatusBar):
    def __init__(self, state: State, cancel: QAction) -> None:
        super().__init__(sizeGripEnabled=False)
        self._state, self._cancel = state, cancel
        self.label = plain_label(role="muted")
        self.label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.label.setIndent(6)
        self.progress = QProgressBar(maximum=0)
        self.progress.setMaximumWidth(180)
        self.cancel_button = tool_button(cancel, with_text=True)
        self.addWidget(self.label, 1)
        for widget in (self.progress, self.cancel_button):
            policy = widget.sizePolicy()
            policy.setRetainSizeWhenHidden(True)
            widget.setSizePolicy(policy)
            self.addPermanentWidget(widget)
        self._delay = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._delay.timeout.connect(self._show_work)
        self._doing = "Starting"
        state.runner.busy_changed.connect(self._follow)
        state.runner.progress.connect(self._advance)
        self._show_work()

    def _follow(self, busy: bool) -> None:
        self._cancel.setEnabled(busy)
        if busy:
            self._delay.start()
        elif self._doing == COMPILING:  # The rest of the compiling may follow at once.
            QTimer.singleShot(0, self, self._rest)
        else:
            self._rest()

    def _rest(self) -> None:
        if not self._state.runner.is_busy():
            self._delay.stop()
            self._doing = "Working"
            self.progress.setMaximum(0)
            self._show_work()

    def _advance(self, label: str, done: int, total: int) -> None:
        if self._doing == COMPILING:  # Compiling comes in bursts, but is one wait.
            return
        self._doing = label
        self.progress.setMaximum(total)
        self.progress.setValue(done)
        if not self._delay.isActive():
            self._show_work()

    def _show_work(self) -> None:
        busy = self._state.runner.is_busy()
        self.progress.setVisible(busy)
        self.cancel_button.setVisible(busy)
        self.label.setText(f"{self._doing}…" if busy else self._summary())

    def _summary(self) -> str:
        if not (study := self._state.shown):
            return ""
        people = study.face_set(study.settings).own_people
        photos = sum(len(study.people[person]) for person in people)
        counts = f"{counted(len(people), 'person')}, {counted(photos, 'photo')}"
        split = f"{study.splitting.title}, {counted(len(study.split.clients), 'client')}"
        return f"{study.data.name}: {counts}  ·  {split}  ·  {study.run.title}"
