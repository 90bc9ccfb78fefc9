from types import SimpleNamespace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from egm_studio.gui.files.export_dialogs import FigureDialog
from egm_studio.gui.shell.tasks import TaskRunner
from egm_studio.jobs import checkpoint


def test_an_unfinished_preview_stops_before_the_file_is_asked_for(qtbot):
    def endless(_):
        while True:
            checkpoint()

    qtbot.addWidget(window := QWidget())
    runner, was_busy = TaskRunner(window), []
    dialog = FigureDialog(window, SimpleNamespace(runner=runner), endless, None)
    dialog.accepted.connect(lambda: was_busy.append(runner.is_busy()))
    dialog.open()
    qtbot.mouseClick(dialog.export, Qt.MouseButton.LeftButton)
    runner.shutdown()
    assert was_busy == [False]
