"""What the Diagnose view's four questions have in common."""

from collections.abc import Callable
from typing import Any, ClassVar

from PySide6.QtWidgets import QStackedLayout, QWidget

from egm_studio.drawing.scene import Figure
from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.layouts import vbox
from egm_studio.gui.widgets.plain_text import message_label, plain_label
from egm_studio.study.study import Study


class QuestionPage(QWidget):
    """A `headline` that answers the `question`, over the evidence in `column`.

    It computes when it is first seen. `study` is None while it is outdated, and must not act.
    `kind` is its name among the exports.
    """

    question: ClassVar[str]
    kind: ClassVar[str]

    def __init__(self, view: View) -> None:
        super().__init__()
        self.view, self.state = view, view.state
        self.study: Study | None = None
        self.headline = plain_label(role="title", wrap=True)
        self.message, self.body = message_label(margin=24), QWidget()
        self.column = vbox(self.headline, on=self.body, margins=(12, 8, 12, 2), spacing=4)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self.message)
        self._stack.addWidget(self.body)

    def refresh(self, study: Study) -> None:
        """Start computing the answer. `study` has been set."""
        raise NotImplementedError

    def show_person(self) -> None:
        """Follow the selection to another person."""

    def figure(self) -> Figure | None:
        raise NotImplementedError

    def show_outdated(self) -> None:
        self.body.setEnabled(False)
        for plot in self.findChildren(PanelView):
            plot.set_outdated()

    def show_cancelled(self) -> None:
        self.show_outdated()
        if self.message.text().endswith("…"):
            self.message.setText("Stopped. F5 starts again.")

    def show_message(self, text: str) -> None:
        self.message.setText(text)
        self._stack.setCurrentWidget(self.message)

    def show_waiting(self, text: str) -> None:
        """Unless an earlier answer is still there, dimmed."""
        if self._stack.currentWidget() is self.message:
            self.show_message(text)

    def show_answer(self, headline: str) -> None:
        self.headline.setText(headline)
        self.body.setEnabled(True)
        self._stack.setCurrentWidget(self.body)

    def run(
        self,
        work: Callable[[], Any],
        on_result: Callable[[Any], object],
        on_partial: Callable[[Any], object] | None = None,
        part: str = "",
        on_error: Callable[[str], object] | None = None,
    ) -> None:
        channel = f"{self.kind}/{part}"
        self.view.run(work, on_result, on_partial, on_error or self.show_message, channel)
