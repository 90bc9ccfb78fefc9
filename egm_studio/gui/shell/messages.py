"""The sentences above the views: notices that must not be missed, and what a view shows."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QLabel, QPushButton

from egm_studio.gui.shell.menus import icon_button
from egm_studio.gui.shell.state import Notice, Selection, State
from egm_studio.gui.widgets.layouts import hbox
from egm_studio.gui.widgets.plain_text import menu_text, plain_label
from egm_studio.wording import some_of

CAPTIONS = {
    "Match": "A photo claims to show {person}. It is accepted if the nodes find places on it that "
    "are alike enough.",
    "Evaluate": "A strict threshold turns clients away, and a lax one lets impostors in. The "
    "lower a run's equal error rate, EER, the fewer errors it makes.",
}


class MessageBar(QFrame):
    """Shows notices one at a time, the newest first. Another study clears them.

    It also says, once, what a study's split or faces leave wanting.
    """

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._notices: list[Notice] = []
        self._unseen: set[str] = set()  # Raised in this turn, maybe for a view yet to be shown.
        self._said: set[str] = set()
        self.label = plain_label(wrap=True)
        self.button = QPushButton()
        self.button.clicked.connect(self._act)
        close = icon_button("close", "Dismiss")
        close.clicked.connect(self.dismiss)
        hbox((self.label, 1), self.button, close, on=self, margins=(10, 3, 4, 3))
        self.hide()
        state.noticed.connect(self._add)
        state.loading.connect(self._forget)
        state.began.connect(self._clear)
        state.history.indexChanged.connect(self._follow_edit)
        state.selected.connect(self._follow_view)
        state.ready.connect(self._remark)

    def dismiss(self) -> None:
        self._notices = self._notices[:-1]
        self._show()

    def bookmark(self) -> Callable[[], None]:
        """A function that brings back what is waiting to be read, and only that."""
        kept = list(self._notices), set(self._said)

        def go_back() -> None:
            self._notices, self._said = kept
            self._show()

        return go_back

    def _add(self, notice: Notice) -> None:
        self._notices = [*(old for old in self._notices if old.text != notice.text), notice]
        self._unseen.add(notice.text)
        QTimer.singleShot(0, self, self._unseen.clear)
        self._show()

    def _drop(self, is_over: Callable[[Notice], bool]) -> None:
        self._notices = [notice for notice in self._notices if not is_over(notice)]
        self._show()

    def _follow_edit(self) -> None:
        self._drop(lambda notice: notice.until == "edit")

    def _follow_view(self, before: Selection) -> None:
        if before.view != self._state.selection.view:
            self._drop(lambda one: one.until == "view left" and one.text not in self._unseen)

    def _clear(self) -> None:
        self._notices = []
        self._show()

    def _forget(self) -> None:
        self._said.clear()
        self._clear()

    def _show(self) -> None:
        self.setVisible(bool(self._notices))
        notice = self._notices[-1] if self._notices else Notice("")
        self.label.setText(notice.text)
        self.button.setText(menu_text(notice.button))
        self.button.setVisible(bool(notice.button))

    def _act(self) -> None:
        act = self._notices[-1].act
        self.dismiss()
        if act:
            act()

    def _remark(self) -> None:
        state, study = self._state, self._state.shown
        assert study
        remarks = []
        if faceless := study.without_face:
            which = faceless[0] if len(faceless) == 1 else f"{len(faceless)} photos"
            text = f"No usable face is in {which}. Such photos do not train, and their claims fail."
            remarks.append(Notice(text, "Review", lambda: state.select(view="Photos"), "dismissed"))
        if crowded := study.unpicked:
            text = f"Left out until you pick one of the faces: {some_of(crowded, 3)}."
            remarks.append(Notice(text, "Review", lambda: state.select(view="Photos"), "dismissed"))
        if note := study.splitting.note:
            too_few = not (study.splitting.protocol or study.plan.sample_impostors)
            offer = "Use the sample's people as impostors" if too_few else ""
            borrow = partial(state.change_plan, "Borrow", sample_impostors=True)
            remarks.append(Notice(note, offer, borrow, "dismissed"))
        untrue = self._said - {remark.text for remark in remarks}
        self._drop(lambda notice: notice.text in untrue)
        for remark in remarks:
            if remark.text not in self._said:
                self._said.add(remark.text)
                self._add(remark)


class ViewCaption(QLabel):
    def __init__(self, state: State, view: str) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self._state, self._caption = state, CAPTIONS[view]
        self.setProperty("chrome", True)
        state.selected.connect(self._show)
        self._show()

    def _show(self, _: object = None) -> None:
        person = self._state.selection.person or "someone"
        room = 12 * self.fontInfo().pixelSize()
        name = self.fontMetrics().elidedText(person, Qt.TextElideMode.ElideMiddle, room)
        self.setText(self._caption.format(person=name))
