"""Choosing how paths are read into people, with a live preview."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QMouseEvent
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QLineEdit,
    QRadioButton,
    QWidget,
)

from egm_studio.analysis.rereading import NamingPreview, preview_faces, preview_naming
from egm_studio.datasets.catalogue import list_images
from egm_studio.faces.face import Face
from egm_studio.gui.shell.tasks import TaskRunner
from egm_studio.gui.views.photos.face_rows import FaceRows
from egm_studio.gui.views.photos.text_table import TextTable
from egm_studio.gui.widgets.layouts import hbox, vbox
from egm_studio.gui.widgets.plain_text import menu_text, plain_label

_CHANNEL, _FACES_CHANNEL = "naming", "naming faces"
_RULES = {
    "folder": ("The folder", "ann/1.jpg is ann"),
    "name": ("The leading part of the file name", "Ann_Lee_0002.jpg is Ann_Lee"),
    "pattern": ("A pattern", ""),
}
_PATTERN_HELP = (
    "{person} is the name and {person:3} three characters of it; any other {field} is a column. "
    "* skips text, # digits, ? a character"
)
_HEADINGS = ("Person", "Photos")


def ask_naming(
    parent: QWidget,
    runner: TaskRunner,
    sources: Sequence[Path],
    choices: Sequence[str],
    doubt: str = "",
) -> str | None:
    """The rule that the user settles on, or None. It starts on the first of `choices`."""
    dialog = NamingDialog(parent, runner, sources, choices, doubt)
    naming = dialog.naming if dialog.exec() else None
    for channel in (_CHANNEL, _FACES_CHANNEL):
        runner.cancel(channel)
    dialog.deleteLater()
    return naming


class NamingDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        runner: TaskRunner,
        sources: Sequence[Path],
        choices: Sequence[str],
        doubt: str,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Who is who?")
        self._runner = runner
        self._listing = cache(lambda: list_images(sources))
        self.rules = {rule: QRadioButton(text) for rule, (text, _) in _RULES.items()}
        self.pattern = QLineEdit(next((one for one in choices if one not in _RULES), "{person}_*"))
        self.pattern.setAccessibleName("Pattern")
        self.summary = plain_label("Reading the names…", "heading", wrap=True)
        self.table = TextTable(*_HEADINGS, "Files")
        # A question shows each answer's faces side by side; otherwise they follow the rule.
        self.cards = {rule: _Card(rule) for rule in choices} if len(choices) > 1 else {}
        self.faces = FaceRows()
        self.faces.setVisible(not self.cards)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        self.ok = buttons.button(kinds.Ok)
        self.ok.setText("Use these names")
        self.ok.setProperty("role", "primary")
        for choice in buttons.buttons():
            choice.setIcon(QIcon())

        grid = QGridLayout()
        for row, (rule, (_, example)) in enumerate(_RULES.items()):
            grid.addWidget(self.rules[rule], row, 0)
            grid.addWidget(plain_label(example, "muted") if example else self.pattern, row, 1)
        grid.addWidget(plain_label(_PATTERN_HELP, "muted", wrap=True), len(_RULES), 1)
        grid.setColumnStretch(1, 1)
        grid.setHorizontalSpacing(16)
        question = [plain_label("What names the person in each photo?", "title")]
        if doubt:
            hint = " Choose the reading in which each row is one person." if self.cards else ""
            question.append(plain_label(f"{doubt}.{hint}", wrap=True))
        for rule, card in self.cards.items():
            card.button.clicked.connect(partial(self._choose, rule))
        cards, below = hbox(*self.cards.values()), hbox(self.faces, (self.table, 1))
        below.setAlignment(self.faces, Qt.AlignmentFlag.AlignTop)
        vbox(*question, cards, grid, self.summary, (below, 1), buttons, on=self, spacing=10)
        em = self.fontInfo().pixelSize()
        self.resize(64 * em, min((50 if self.cards else 42) * em, parent.window().height()))

        for button in self.rules.values():
            button.clicked.connect(self._preview)
        self.pattern.textEdited.connect(self._type)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._choose(choices[0])
        listing = self._listing
        if self.cards:
            runner.submit(
                _FACES_CHANNEL,
                lambda: [
                    (preview_naming(listing(), r), preview_faces(listing(), r)) for r in choices
                ],
                self._show_cards,
            )

    @property
    def naming(self) -> str:
        rule = next(rule for rule, button in self.rules.items() if button.isChecked())
        return self.pattern.text().strip() if rule == "pattern" else rule

    def _choose(self, rule: str) -> None:
        if rule not in _RULES:
            self.pattern.setText(rule)
        self.rules[rule if rule in _RULES else "pattern"].setChecked(True)
        self._preview()

    def _show_cards(self, found: list[tuple[NamingPreview, dict[str, list[Face]]]]) -> None:
        for card, (preview, faces) in zip(self.cards.values(), found, strict=True):
            card.summary.setText(preview.summary)
            card.faces.show_rows(faces)

    def _type(self) -> None:
        self.rules["pattern"].setChecked(True)
        self._preview()

    def _preview(self) -> None:
        naming, listing = self.naming, self._listing
        self.ok.setEnabled(False)
        self._runner.submit(
            _CHANNEL,
            lambda: preview_naming(listing(), naming),
            self._show,
            on_error=lambda message: self._show(NamingPreview(message)),
        )
        for rule, card in self.cards.items():
            card.button.setChecked(rule == naming)
        if not self.cards:
            self._runner.submit(
                _FACES_CHANNEL,
                lambda: preview_faces(listing(), naming),
                self.faces.show_rows,
                on_error=lambda _: self.faces.show_rows({}),
            )

    def _show(self, preview: NamingPreview) -> None:
        self.summary.setText(preview.summary)
        self.table.show_rows(preview.rows, (*_HEADINGS, *preview.columns, "Files"))
        self.ok.setEnabled(preview.people > 0)


class _Card(QWidget):
    """One answer to the question, with the faces that it takes for each of a few people."""

    def __init__(self, rule: str) -> None:
        super().__init__()
        title = _RULES[rule][0] if rule in _RULES else f"The pattern {rule}"
        self.button = QRadioButton(menu_text(title))
        self.button.setAutoExclusive(False)
        self.summary = plain_label("Reading the faces…", "muted", wrap=True)
        self.faces = FaceRows()
        vbox(self.button, self.summary, self.faces, on=self, margins=(0, 0, 8, 8), spacing=4)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.button.click()
