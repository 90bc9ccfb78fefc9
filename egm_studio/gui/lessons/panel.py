"""The column beside the views that holds a step's words, its question or control, and buttons."""

import re
from functools import partial
from html import escape

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QApplication,
    QButtonGroup,
    QFrame,
    QLabel,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from egm_studio.gui.lessons.equation import EquationView, Outline
from egm_studio.gui.lessons.slide import MENTION, Control, Question, Slide
from egm_studio.gui.lessons.spotlight import lettered, part_named
from egm_studio.gui.shell.menus import tool_button
from egm_studio.gui.shell.setting_editor import setting_editor
from egm_studio.gui.shell.state import State
from egm_studio.gui.widgets import theme
from egm_studio.gui.widgets.layouts import hbox, vbox
from egm_studio.gui.widgets.plain_text import menu_text, plain_label

_WIDTH_EMS, _LINES_IN_WINDOW, _MOST_SHARE = 22, 46, 0.3
_STYLE = """
* {{ font-size: {em}px; }}
LessonPanel {{ border-right: 1px solid palette(mid); background: palette(base); }}
QScrollArea, #page {{ background: palette(base); border: none; }}
#task {{ background: palette(window); border-radius: 8px; }}
QLabel[role="title"] {{ font-size: {title}px; }}
QLabel[role="muted"] {{ font-size: {small}px; }}
QProgressBar {{ border: none; background: palette(mid); max-height: 3px; }}
QProgressBar::chunk {{ background: palette(text); }}
#task QPushButton:checked {{ border-color: palette(text); }}
"""


class LessonPanel(QFrame):
    """`choices` are the buttons of the step's question or scenes, and `editor` its setting's."""

    answered = Signal(int)
    switched = Signal(object)  # With a Scene.

    def __init__(
        self, window: QWidget, state: State, back: QAction, forward: QAction, *tools: QAction
    ) -> None:
        super().__init__(window)
        self._state = state
        self.slide: Slide | None = None
        self._guess: tuple[Question, int] | None = None
        self.editor: QWidget | None = None
        self.choices = QButtonGroup(self)
        self.count, self.title = plain_label("", "muted", True), plain_label("", "title", True)
        self.outcome, self.text, self.prompt = (
            QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True) for _ in range(3)
        )
        self.keys, self.equation = plain_label("", "muted", True), EquationView()
        self._progress = QProgressBar(textVisible=False)
        self.back, self.forward = _button("Back"), _button("Next")
        for button, action in ((self.back, back), (self.forward, forward)):
            button.setToolTip(action.toolTip())
            button.clicked.connect(action.trigger)
        self.forward.setProperty("role", "primary")
        self.all_panels, self.leave = map(tool_button, tools)
        self._lay_out()
        self.choices.idClicked.connect(self._choose)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        window.installEventFilter(self)
        self.hide()

    def show_waiting(self, place: str, share: float, has_back: bool) -> None:
        """Name the step that is on its way. The last one's words stay until then, dimmed."""
        self.count.setText(place)
        self._progress.setValue(round(100 * share))
        self.back.setEnabled(has_back)
        if self.isHidden():
            self.show_message("Lesson", "Preparing the sample…")
            self._fit()
        self.slide = None
        self.show()
        self.setFocus()
        self._page.setEnabled(False)

    def show_message(self, heading: str, text: str) -> None:
        self.slide = None
        self.title.setText(heading)
        self.text.setText(escape(text))
        for part in (self.outcome, self.equation, self._task):
            part.hide()
        self._page.setEnabled(True)

    def show_slide(
        self, slide: Slide, equation: Outline, onward: str, guess: tuple[Question, int] | None
    ) -> None:
        """`guess` is the user's answer to the question of the step before."""
        self.slide, self._guess = slide, guess
        self.title.setText(slide.heading)
        self.equation.show_outline(equation)
        self.equation.setVisible(bool(equation))
        self.outcome.setVisible(guess is not None)
        self.forward.setText(onward)
        self._offer(slide)
        self._write()
        self._page.setEnabled(True)
        self.scroller.verticalScrollBar().setValue(0)

    def use_control(self) -> None:
        """Press it, or give it the keyboard."""
        task = self.slide.task if self.slide else None
        if not isinstance(task, Control):
            return
        if task.scenes:
            self.choices.button((self.choices.checkedId() + 1) % len(task.scenes)).click()
        elif isinstance(part := self.editor or part_named(self.window(), task.part), QToolButton):
            part.click()
        else:
            part.setFocus(Qt.FocusReason.TabFocusReason)

    def press_choice(self, number: int) -> None:
        if self.slide and (button := self.choices.button(number)):
            button.click()

    def eventFilter(self, window: QObject, event: QEvent) -> bool:
        changes = QEvent.Type.Resize, QEvent.Type.FontChange, QEvent.Type.PaletteChange
        if event.type() in changes and not self.isHidden():
            self._fit()
            self._write()
        return False

    def _lay_out(self) -> None:
        self._page, self._task, self._options = QWidget(), QFrame(), vbox()
        self._page.setObjectName("page")
        self._task.setObjectName("task")
        vbox(self.prompt, self._options, self.keys, on=self._task)
        parts = self.title, self.outcome, self.text, self.equation, self._task
        vbox(*parts, None, on=self._page, margins=(0, 4, 0, 0), spacing=10)
        self.scroller = QScrollArea(widgetResizable=True)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroller.setWidget(self._page)
        top = hbox((self.count, 1), self.all_panels, self.leave)
        bottom = hbox((self.back, 1), (self.forward, 2))
        vbox(top, self._progress, (self.scroller, 1), bottom, on=self, margins=(14, 8, 14, 10))

    def _fit(self) -> None:
        """The type grows with the window, as a large window is often a projector's."""
        window = self.window()
        usual = QApplication.font().pointSizeF() * self.logicalDpiY() / 72
        em = round(max(usual, window.height() / _LINES_IN_WINDOW))
        style = _STYLE.format(em=em, title=round(1.3 * em), small=round(0.87 * em))
        if style != self.styleSheet():
            self.setStyleSheet(style)
        self.setFixedWidth(min(_WIDTH_EMS * em, round(_MOST_SHARE * window.width())))

    def _offer(self, slide: Slide) -> None:
        for old in (*self.choices.buttons(), *filter(None, [self.editor])):
            old.setParent(None)
            old.deleteLater()
        for button in self.choices.buttons():
            self.choices.removeButton(button)
        task, self.editor = slide.task, None
        self._task.setVisible(task is not None)
        if task is None:
            return
        texts = task.choices if isinstance(task, Question) else tuple(task.scenes)
        for number, text in enumerate(texts):
            button = _button(f"{number + 1}   {text}")
            button.setStyleSheet("text-align: left")
            if isinstance(task, Control):
                button.setCheckable(True)
                button.setChecked(task.scenes[text] is slide.scene)
            self.choices.addButton(button, number)
            self._options.addWidget(button)
        if isinstance(task, Control) and task.setting:
            self.editor = setting_editor(self._state, task.setting)
            self._options.addWidget(self.editor)
        self.keys.setText(_keys_for(task, len(texts)))

    def _write(self) -> None:
        if not (slide := self.slide):
            return
        marked = partial(_marked, lettered(slide.mentions))
        self.text.setText(marked(slide.text))
        if isinstance(slide.task, Question):
            self.prompt.setText(f"<b>Predict.</b> {escape(slide.task.text)}")
        elif slide.task:
            self.prompt.setText(f"<b>Try it.</b> {marked(slide.task.invitation)}")
        if self._guess:
            self.outcome.setText(_outcome(*self._guess))

    def _choose(self, number: int) -> None:
        task = self.slide.task if self.slide else None
        if isinstance(task, Question):
            self.answered.emit(number)
        elif task:
            self.switched.emit(list(task.scenes.values())[number])


def _marked(letters: dict[str, str], text: str) -> str:
    """The text as HTML, each mention in bold with the letter that is on its part."""
    ink, paper = (theme.colour(name).name() for name in ("selected", "background"))

    def mark(mention: re.Match[str]) -> str:
        letter = letters.get(mention[2])
        tag = f"<span style='background: {ink}; color: {paper}'>&nbsp;{letter}&nbsp;</span>"
        return f"<b>{mention[1]}</b>" + (f"&nbsp;<small>{tag}</small>" if letter else "")

    return MENTION.sub(mark, escape(text)).replace("\n", "<p>")


def _outcome(question: Question, guess: int) -> str:
    right = escape(question.choices[question.right])
    if guess == question.right:
        return f"<b style='color: {theme.colour('right').name()}'>✓ As you predicted:</b> {right}."
    return f"<b>You predicted:</b> {escape(question.choices[guess])}.<br><b>In fact:</b> {right}."


def _keys_for(task: Control | Question, choices: int) -> str:
    if choices or isinstance(task, Question):
        return f"Keys: {', '.join(map(str, range(1, choices + 1)))}"
    if task.part.endswith(".play"):
        return "Keys: Space plays, Left and Right step"
    return "Keys: T, then the arrows"


def _button(text: str) -> QPushButton:
    """It takes no focus from a click, so that Space and the arrow keys stay the view's."""
    button = QPushButton(menu_text(text), autoDefault=True)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return button
