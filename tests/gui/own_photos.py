"""A user's small folder of photos, and a user who answers dialogs."""

import csv
import shutil
from contextlib import contextmanager

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLineEdit

from egm_studio.bundled import SAMPLE


def make_photos(folder, name="{person}/{shot}", people=("ann", "bob", "cy", "di"), shots=6):
    """Sample faces under other names, with their eyes."""
    with (SAMPLE / "eyes.csv").open(encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    listed = [header]
    for number, person in enumerate(people, 1):
        own = [row for row in rows if row[0].startswith(f"s{number}/")]
        for shot, (source, *eyes) in enumerate(own[:shots], 1):
            path = name.format(person=person, shot=shot) + (SAMPLE / source).suffix
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SAMPLE / source, folder / path)
            listed.append([path, *eyes])
    with (folder / "eyes.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(listed)
    return folder


@contextmanager
def answering(*answers):
    """Each answer is a function of the next dialog. Any further dialog fails the test."""
    waiting, problems = list(answers), []

    def look():
        if dialog := QApplication.activeModalWidget():
            try:
                assert waiting, f"unexpected dialog {dialog}"
                waiting.pop(0)(dialog)
            except Exception as error:
                problems.append(error)
                dialog.reject()

    timer = QTimer(interval=5)
    timer.timeout.connect(look)
    timer.start()
    try:
        yield
        for _ in range(200):
            if waiting:
                QTest.qWait(10)
    finally:
        timer.stop()
    if problems:
        raise problems[0]
    assert not waiting, "a dialog did not appear"


def pressing(*texts, saying=""):
    """Press the button with one of `texts`, which differ between platforms."""

    def press(box):
        assert saying in box.text()
        buttons = box.findChildren(QAbstractButton)
        (button,) = [one for one in buttons if one.text().replace("&", "") in texts]
        QTest.mouseClick(button, Qt.MouseButton.LeftButton)

    return press


def typing(path):
    """Type into a file dialog, and accept it. It may go on to ask a question of its own."""

    def type_path(dialog):
        assert isinstance(dialog, QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        QTimer.singleShot(0, dialog, dialog.accept)

    return type_path


DISCARD = pressing("Discard", "Close without Saving", "Don't Save")
