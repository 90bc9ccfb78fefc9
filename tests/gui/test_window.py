from threading import Event

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QObject, QPoint, Qt, QUrl
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QTableWidget,
    QTableWidgetItem,
    QToolBar,
    QToolTip,
)

from egm_studio.engine.presets import DESCRIPTIONS, PRESETS, TITLES
from egm_studio.gui.canvas.key_pointer import KeyPointer
from egm_studio.gui.lessons.reader import Reader
from egm_studio.gui.shell import warm_up
from egm_studio.gui.widgets.glossary import explained, terms_in
from egm_studio.jobs import COMPILING, announce


def test_presentation_mode_enlarges_the_faces_and_leaves_no_trace(user):
    window, learn = user.window, user.window.views["Learn"]

    def sizes():
        face = (learn.face.to_widget(0, 111) - learn.face.to_widget(0, 0)).y()
        return face, learn.fontMetrics().height(), [dock.width() for dock in window.docks]

    usual = sizes()
    user.press("F9")
    face, line, _ = sizes()
    assert face > 1.1 * usual[0] and line > usual[1]
    chrome = [window.menuBar(), window.tabs.tabBar(), window.status, *window.docks]
    assert not any(one.isVisible() for one in (*chrome, *learn.findChildren(QToolBar)))
    user.click_at(learn.face, 46, 50)
    assert window.parts["node"].isVisible()
    user.press("Esc")
    assert window.docks[1].isHidden()
    user.press("Esc")
    assert all(one.isVisible() for one in chrome)
    window.side.setCurrentIndex(0)
    user.qtbot.waitUntil(lambda: sizes() == usual)
    assert window.method.widget().width() <= window.method.viewport().width()

    user.go_to("Classroom")
    assert not window.method.isVisible()
    user.press("F9")
    user.press("Ctrl+1")
    assert not window.method.isVisible()
    user.press("F9")
    assert window.method.isVisible()


def test_a_preset_is_described_and_keeps_the_geometry(user):
    box = user.window.method.editors["preset"]
    assert DESCRIPTIONS.keys() == PRESETS.keys() == TITLES.keys()
    user.state.change("Larger", user.state.study.using(geometry="paper", nodes=9))
    user.pick(box, "Rectangle")
    assert user.state.study.settings == PRESETS["nmegm"].changed(geometry="paper")
    assert not box.currentText()


def test_a_notice_lasts_as_long_as_it_is_true(user):
    state, messages = user.state, user.window.messages
    state.notify("Welcome", until="dismissed")
    state.notify("About Photos")
    state.select(view="Photos")
    state.notify("Refused", until="edit")
    state.change_plan("Seed", seed=1)
    user.wait()
    assert messages.label.text() == "About Photos"
    user.go_to("Learn")
    assert messages.label.text() == "Welcome"
    user.window.menus["Help"].actions()[0].trigger()
    user.wait()
    assert messages.isHidden()
    user.choose("Close the lesson")


def test_few_settings_are_open_and_space_does_not_blank_one(user):
    panel = user.window.method
    assert sum(editor.isVisible() for editor in panel.editors.values()) <= 8
    editor = panel.editors["spacing"]
    for section in (panel.advanced, *panel.sections.values()):
        if section.isAncestorOf(editor):
            user.click(section.heading)
    user.type_into(editor, "4")
    user.qtbot.keyClick(editor, Qt.Key.Key_Space)
    assert editor.isVisible() and editor.text() == "4"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Eg 6.59", ["Graph power"]),
        ("graph power", ["Graph power"]),
        ("Nodes at EER", ["Equal error rate", "Node"]),
        ("e.g. a far player", []),
    ],
)
def test_terms_are_found_whole_and_symbols_first(text, names):
    assert [term.name for term in terms_in(text)] == names


def test_finding_a_person_gives_the_keys_back_to_the_view(user):
    people = user.window.people
    everyone = people.names
    people.filter.setFocus()
    user.qtbot.keyClicks(people.filter, everyone[2])
    user.qtbot.keyClick(people.filter, Qt.Key.Key_Return)
    assert user.state.selection.person == everyone[2] and people.names == everyone
    assert user.window.focusWidget() is people.list


def test_terms_explain_themselves_and_help_shows_them_beside_the_manual(user):
    def tip_at(widget, at):
        hover = QHelpEvent(QEvent.Type.ToolTip, at, widget.mapToGlobal(at))
        QApplication.sendEvent(widget, hover)
        return QToolTip.text()

    assert "A person who has training photos" in tip_at(user.window.status.label, QPoint(9, 9))
    face = user.window.views["Learn"].face
    assert "tells this person from others" in tip_at(face, QPoint(face.width() - 2, 150))
    assert "&lt;i&gt;" in explained("", "<i>")
    dialog = QDialog(user.window)
    table = QTableWidget(1, 1, dialog)
    table.setItem(0, 0, QTableWidgetItem("Probe"))
    dialog.resize(300, 200)
    dialog.show()
    dialog.activateWindow()
    user.qtbot.waitUntil(table.hasFocus)
    assert "The photo of a claim" in tip_at(table.viewport(), QPoint(5, 5))
    dialog.close()
    QToolTip.hideText()

    user.choose("Glossary")
    reader = user.window.findChild(Reader)
    assert "Equal error rate, EER" in reader.page.toPlainText()
    reader.page.anchorClicked.emit(QUrl("window.md#likeness"))
    assert reader.contents.currentItem().text() == "The window"
    assert reader.page.verticalScrollBar().value() > 0
    user.qtbot.keyClicks(reader.search, "PySide6")
    assert reader.page.textCursor().selectedText() == "PySide6"
    reader.close()


def test_keys_click_and_drag_on_a_panel(user):
    face = user.window.views["Learn"].face
    pointer = face.findChild(KeyPointer)
    pointer.setFocus(Qt.FocusReason.TabFocusReason)
    pointer.move(face.to_widget(46, 50) - pointer.rect().center())
    user.press("Return")
    assert user.state.selection.node is not None
    before = pointer.pos()
    user.press("Left")
    assert pointer.x() < before.x() and user.state.selection.step is None

    user.state.derive("Quick", lambda study: study.with_runs("eigenfaces"))
    evaluate = user.go_to("Evaluate")
    plot, start = evaluate.histogram.plot, evaluate.threshold
    pointer = plot.findChild(KeyPointer)
    pointer.setFocus(Qt.FocusReason.TabFocusReason)
    pointer.move(plot.to_widget(evaluate.mistakes.editor.value(), 2) - pointer.rect().center())
    user.press("Shift+Right")
    assert evaluate.threshold > start
    user.press("F6")
    assert user.window.side.tabBar().hasFocus()


def test_a_first_run_compiles_the_rest_in_the_same_wait(user, monkeypatch):
    runner, said = user.state.runner, []
    monkeypatch.setattr(
        warm_up, "compile_kernels", lambda: said.append(user.window.status.label.text())
    )
    warm_up.WarmUp(user.window)
    user.choose("Recompute")
    assert not said
    for _ in range(2):
        done = Event()
        runner.submit("graph", lambda done=done: (announce(COMPILING), done.wait(60)), id)
        user.qtbot.waitUntil(lambda: COMPILING in user.window.status.label.text())
        done.set()
        user.wait()
        assert said == [f"{COMPILING}…"]


def test_no_view_goes_on_painting_when_idle(user, qtbot):
    class Paints(QObject):
        count = 0

        def eventFilter(self, _, event):
            self.count += event.type() == QEvent.Type.UpdateRequest
            return False

    paints = Paints()
    user.window.installEventFilter(paints)
    for name in user.window.views:
        user.go_to(name)
        qtbot.wait(50)
        paints.count = 0
        for _ in range(50):
            QCoreApplication.processEvents()
        assert paints.count < 10, name
