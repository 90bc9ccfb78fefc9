"""The Help menu."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction

from egm_studio.gui.lessons.about import show_about
from egm_studio.gui.lessons.scripts import change, eyeglasses, jets, learning, matching, roc
from egm_studio.gui.lessons.shortcuts import ShortcutSheet
from egm_studio.gui.lessons.teacher import Teacher

if TYPE_CHECKING:
    from egm_studio.gui.shell.window import MainWindow

LESSONS = tuple(script.LESSON for script in (jets, matching, learning, roc, change, eyeglasses))


def add_help(window: MainWindow) -> Teacher:
    menu, add = window.menus["Help"], partial(window.menus.add, "Help")
    for number, lesson in enumerate(LESSONS, 1):
        add(f"Lesson &{number}: {lesson.title}", lambda lesson=lesson: teacher.start(lesson))
    menu.addSeparator()
    teacher: Teacher = Teacher(window)
    menu.addSeparator()
    add("Keyboard shortcuts", lambda: ShortcutSheet(window, window.menus).open(), "F1")
    about = add("About EGM Studio", partial(show_about, window))
    about.setMenuRole(QAction.MenuRole.AboutRole)
    return teacher
