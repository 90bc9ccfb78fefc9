"""Choosing how paths are read into people, with a live preview."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QLineEdit,
    QRadioButton,
    QVBoxLayout,
    QWidget,
)

from egm_studio.analysis.rereading import NamingPreview, preview_naming
from egm_studio.datasets.catalogue import list_images
from egm_studio.gui.shell.tasks import TaskRunner
from egm_studio.gui.views.photos.text_table import TextTable
from egm_studio.gui.widgets.plain_text import plain_label

_CHANNEL = "naming"
_RULES = {
    "folder": ("The folder", "ann/1.jpg is ann"),
    "name": ("The leading part of the file name", "Ann_Lee_0002.jpg is Ann_Lee"),
    "pattern": ("A pattern", ""),
}
_PATTERN_HELP = "{person} is the name; * skips text, # digits, ? a character"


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
    runner.cancel(_CHANNEL)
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
        self.table = TextTable("Person", "Photos", "Files")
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
        column = QVBoxLayout(self)
        column.setSpacing(10)
        column.addWidget(plain_label("What names the person in each photo?", "title"))
        if doubt:
            column.addWidget(plain_label(f"{doubt}.", wrap=True))
        column.addLayout(grid)
        column.addWidget(self.summary)
        column.addWidget(self.table, 1)
        column.addWidget(buttons)
        em = self.fontInfo().pixelSize()
        self.resize(54 * em, min(42 * em, parent.window().height()))

        self.rules[choices[0] if choices[0] in _RULES else "pattern"].setChecked(True)
        for button in self.rules.values():
            button.clicked.connect(self._preview)
        self.pattern.textEdited.connect(self._type)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._preview()

    @property
    def naming(self) -> str:
        rule = next(rule for rule, button in self.rules.items() if button.isChecked())
        return self.pattern.text().strip() if rule == "pattern" else rule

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
            on_error=lambda message: self._show(NamingPreview(message, [], 0)),
        )

    def _show(self, preview: NamingPreview) -> None:
        self.summary.setText(preview.summary)
        self.table.show_rows(preview.rows)
        self.ok.setEnabled(preview.people > 0)
