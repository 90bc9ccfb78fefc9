"""On the first run, compile all that the window will need, as soon as the first graph is drawn."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSettings

from egm_studio.bundled import SAMPLE
from egm_studio.jobs import COMPILING, Job, announce, current_job, watching

if TYPE_CHECKING:
    from egm_studio.gui.shell.window import MainWindow

_UNFINISHED = "engine/compiling"  # The window was closed before all was compiled.
_PEOPLE = ("s1", "s2", "s3", "s4", "s5")
_METHODS = (
    ("e-nmegm", "exact"),
    ("e-nmegm-fd", "exact"),
    ("robust", "exact"),
    ("nmegm", "annealing"),
    ("nmegm", "elastic"),
)


class WarmUp(QObject):
    """It follows the window's first work without a pause, so the user is told of one wait."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._runner = window, window.state.runner
        self._has_begun = False
        self._runner.progress.connect(self._note)
        self._runner.busy_changed.connect(self._begin)
        window.completed.connect(self._begin)

    def _note(self, label: str) -> None:
        if label == COMPILING and not self._has_begun:
            QSettings().setValue(_UNFINISHED, True)

    def _begin(self, _: object = None) -> None:
        is_calm = self._window.is_complete and not self._runner.is_busy()
        if is_calm and not self._has_begun and QSettings().contains(_UNFINISHED):
            self._has_begun = True
            self._runner.submit("warm-up", compile_kernels, self._finish, on_error=self._finish)

    def _finish(self, _: object) -> None:
        QSettings().remove(_UNFINISHED)


def compile_kernels() -> None:
    """Do each kind of work once on a few of the sample's people, the soonest needed first."""
    from egm_studio.analysis.claim_details import annealing_course
    from egm_studio.analysis.explanation import explain, judge
    from egm_studio.analysis.node_evidence import node_evidence
    from egm_studio.faces.eyes.finder import find_eyes
    from egm_studio.study.opening import open_study

    announce(COMPILING)
    with watching(Job(stop=current_job().stop, threads=1)):
        judge(explain(open_study(), _PEOPLE[0]))  # Many clients at once take another search.
        study = open_study([SAMPLE / person for person in _PEOPLE], people_from="folder")
        person = study.split.clients[0]
        for preset, matcher in _METHODS:
            method = study.using(preset, nodes=16, matcher=matcher)
            annealing_course(explain(method, person), 0)
            node_evidence(method, person, site=0)
            method.result(test=False)
        many = open_study([SAMPLE / f"s{n}" for n in range(1, 13)], people_from="folder")
        many.using("e-nmegm", nodes=16, transform="whitening").result(test=False)  # A remedy.
        find_eyes(study.faces[study.split.training(person)[0].path].pixels)
