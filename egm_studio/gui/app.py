"""Starting the window."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from egm_studio.gui.shell.platform_check import check_platform

if TYPE_CHECKING:
    from egm_studio.study.study import Study

_EXAMPLE = "s40"  # Seen from the front, with nodes on the brows, eyes and chin that hold up.


def show(study: Study) -> None:
    """Open the window on a study, and return when it is closed.

    Parameters
    ----------
    study : Study
        What the window starts with. Parts that you have registered are among its choices.

    Examples
    --------
    >>> egm.show(egm.open_study().using("nmegm"))
    """
    run(lambda: study)


def run(
    study_source: Callable[[], Study] | None = None,
    *,
    paths: Sequence[Path] = (),
    people_from: str = "auto",
    split: Path | None = None,
    screenshot: Path | None = None,
) -> int:
    """Show the window on a study, on `paths`, or else on the sample, until it is closed.

    With `screenshot`, save its picture once the first graph is drawn, and return.
    """
    check_platform(needs_display=screenshot is None)
    from PySide6.QtCore import QEventLoop
    from PySide6.QtWidgets import QApplication

    from egm_studio.gui.lessons.welcome import welcome_once
    from egm_studio.gui.shell.appearance import saved_scheme
    from egm_studio.gui.shell.screenshot import take_screenshot
    from egm_studio.gui.shell.warm_up import WarmUp
    from egm_studio.gui.shell.window import MainWindow
    from egm_studio.gui.widgets import theme

    app = QApplication.instance() or QApplication(["egm-studio"])
    assert isinstance(app, QApplication)
    app.setOrganizationName("EGM Studio")
    app.setApplicationName("EGM Studio")
    theme.apply_theme(app, saved_scheme())
    window = MainWindow(remembers_layout=screenshot is None)
    window.state.example = _EXAMPLE
    window.show()
    app.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    window.start()
    window.documents.open_first(study_source, paths, people_from, split, ask=screenshot is None)
    if screenshot:
        take_screenshot(window, screenshot)
        return 0
    welcome_once(window)
    WarmUp(window)
    return app.exec()
