"""Keeps tests off the screen and out of the user's folders, and catches what they leave behind.

pytest-qt itself fails a test in which a slot or an event handler raises.
"""

import os
import sys
import threading
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if worker := os.environ.get("PYTEST_XDIST_WORKER"):
    # numba's cache is not safe when two processes fill it at once.
    os.environ["NUMBA_CACHE_DIR"] = str(Path(__file__).parent / "__pycache__" / worker)


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EGM_STUDIO_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def _private_plugins(monkeypatch):
    from egm_studio import plugin_files
    from egm_studio.engine.plugins import TABLES

    for table in TABLES.values():
        monkeypatch.setattr(table, "parts", dict(table.parts))
    yield
    for number in range(len(plugin_files.loaded())):
        del sys.modules[f"{plugin_files.MODULE_PREFIX}{number}"]


@pytest.fixture(autouse=True)
def _tidy_qt(request, tmp_path_factory):
    """Give a Qt test empty settings, and fail it if a worker or a window outlives it."""
    if not {"qtbot", "qapp"} & set(request.fixturenames):
        yield
        return
    from PySide6.QtCore import QEvent, QSettings, Qt

    app = request.getfixturevalue("qapp")
    folder = str(tmp_path_factory.mktemp("settings"))
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    for kind in (QSettings.Format.IniFormat, QSettings.Format.NativeFormat):
        QSettings.setPath(kind, QSettings.Scope.UserScope, folder)
    threads, windows = set(threading.enumerate()), set(app.topLevelWidgets())

    yield

    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    still_open = [
        window
        for window in set(app.topLevelWidgets()) - windows
        if window.isVisible() and window.windowType() != Qt.WindowType.ToolTip
    ]
    for window in still_open:
        window.hide()
    # The threads of the shared pool, egm_0 and so on, are meant to stay.
    workers = [t for t in set(threading.enumerate()) - threads if not t.name.startswith("egm_")]
    for worker in workers:
        worker.join(timeout=30)
    assert not [worker for worker in workers if worker.is_alive()], "workers are still running"
    assert not still_open, "windows were left open"
