"""The Help menu."""

from __future__ import annotations

from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMessageBox, QWidget

from egm_studio.gui.lessons.reader import Reader
from egm_studio.gui.lessons.scripts.course import LESSONS
from egm_studio.gui.lessons.shortcuts import ShortcutSheet
from egm_studio.gui.lessons.teacher import Teacher
from egm_studio.gui.widgets.plain_text import message_box

if TYPE_CHECKING:
    from egm_studio.gui.shell.window import MainWindow

_ABOUT = """\
A workbench for looking inside elastic graph matching. It is a tool for study, and not for access \
control or any other decision about a person.

The method, and the numbers of the equations, are those of "Learning Discriminant Person-Specific \
Facial Models using Expandable Graphs" by Stefanos Zafeiriou, Anastasios Tefas and Ioannis Pitas. \
The mdla presets follow a second paper, which combines the morphological dynamic link architecture \
(MDLA) with linear projections.

The sample is the ORL Database of Faces, by the Olivetti Research Laboratory (AT&T Laboratories \
Cambridge): F. Samaria and A. Harter, "Parameterisation of a stochastic model for human face \
identification", 1994."""


def add_help(window: MainWindow) -> Teacher:
    menu, add = window.menus["Help"], partial(window.menus.add, "Help")
    for number, lesson in enumerate(LESSONS, 1):
        add(f"Lesson &{number}: {lesson.title}", lambda lesson=lesson: teacher.start(lesson))
    menu.addSeparator()
    teacher: Teacher = Teacher(window, LESSONS)
    menu.addSeparator()
    add("Glossary", lambda: Reader(window).open_at(0), "Shift+F1")
    add("Manual", lambda: Reader(window).open_at(1), "Ctrl+F1")
    add("Keyboard shortcuts", lambda: ShortcutSheet(window, window.menus).open(), "F1")
    about = add("About EGM Studio", partial(_show_about, window))
    about.setMenuRole(QAction.MenuRole.AboutRole)
    return teacher


def _show_about(window: QWidget) -> None:
    box = message_box(window, f"EGM Studio {version('egm-studio')}", icon=QMessageBox.Icon.NoIcon)
    box.setIconPixmap(window.windowIcon().pixmap(64))
    box.setInformativeText(_ABOUT)
    box.open()
