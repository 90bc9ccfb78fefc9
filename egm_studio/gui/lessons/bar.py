"""The bar above the views that holds a lesson's words and its buttons."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QSizePolicy, QVBoxLayout

from egm_studio.gui.lessons.equation import Equation, Outline
from egm_studio.gui.widgets.plain_text import plain_label

_LINES = 3  # Room for the usual text, so that the view does not jump from step to step.


class LessonBar(QFrame):
    def __init__(self, back: QAction, forward: QAction, close: QAction) -> None:
        super().__init__()
        self.title, self.count = plain_label(role="heading"), plain_label(role="muted")
        self.count.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.text, self.equation = plain_label(wrap=True), Equation()
        self.back, self.forward = _button("Back", back), _button("Next", forward)
        self.leave = _button("Close", close)
        self.forward.setProperty("role", "primary")
        self.setStyleSheet(
            "LessonBar { border-left: 4px solid palette(accent); "
            "border-bottom: 1px solid palette(mid); background: palette(base); }"
        )
        top, body, column = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        for part in (self.title, self.count, self.back, self.forward, self.leave):
            top.addWidget(part, part is self.count)
        top.setSpacing(6)
        self.count.setIndent(6)
        body.setSpacing(16)
        body.addWidget(self.text, 1)
        body.addWidget(self.equation)
        column.setContentsMargins(10, 3, 10, 3)
        column.setSpacing(2)
        column.addLayout(top)
        column.addLayout(body)
        self._make_room()
        self.hide()

    def show_waiting(self, lesson: str, step: int, steps: int) -> None:
        """Name the step that is on its way. The last one's words stay until then, dimmed."""
        self.count.setText(f"{lesson}, step {step} of {steps}")
        self.back.setEnabled(step > 1)
        self.forward.setEnabled(step < steps)
        if self.isHidden():
            self.show_words("Lesson", "Preparing the sample…", [])
        for part in (self.title, self.text, self.equation):
            part.setEnabled(False)
        self.show()

    def show_words(self, heading: str, text: str, equation: Outline) -> None:
        self.title.setText(heading)
        self.text.setText(text)
        self.equation.show_outline(equation)
        for part in (self.title, self.text, self.equation):
            part.setEnabled(True)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._make_room()

    def _make_room(self) -> None:
        self.text.setMinimumHeight(_LINES * (self.fontMetrics().lineSpacing() + 1))


def _button(text: str, action: QAction) -> QPushButton:
    """It takes no focus from a click, so that Space and the arrow keys stay the view's."""
    button = QPushButton(text)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setToolTip(action.toolTip())
    button.clicked.connect(action.trigger)
    return button
