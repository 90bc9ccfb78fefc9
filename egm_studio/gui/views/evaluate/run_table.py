"""The table of runs: what each changes, its error rate, and how it stands against another."""

from typing import cast

from PySide6.QtCore import QAbstractItemModel, QEvent, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QSizePolicy,
    QStyledItemDelegate,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from egm_studio.drawing.palette import series
from egm_studio.evaluation.split import SET_NAMES
from egm_studio.evaluation.uncertainty import Comparison
from egm_studio.gui.shell.state import State
from egm_studio.gui.views.evaluate.board import Board
from egm_studio.gui.widgets import theme
from egm_studio.gui.widgets.plain_text import tooltip_text
from egm_studio.gui.widgets.thumbnails import Index
from egm_studio.study.choices.runs import Run

SHOWN, NAME, ERRORS, VERDICT, NOTE = range(5)
_MOST_ROWS = 5.5  # The half row shows that there are more.


class RunTable(QTableWidget):
    """Its rows follow the study at once, and its figures as they are computed.

    `picked` gives the number of the run that the user selected.
    """

    picked = Signal(int)
    selection_shown = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(0, NOTE + 1)
        self._state = state
        self.runs: tuple[Run, ...] = ()
        self._board: Board | None = None
        self._focus: int | None = None
        self.setAccessibleName("Runs")
        self.setObjectName("evaluate.runs")
        self.setHorizontalHeaderLabels(["", "Run", "EER", "Verdict", "Note"])
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionsClickable(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setEditTriggers(QTableWidget.EditTrigger.DoubleClicked)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        self.setItemDelegate(_Typing(self, state))
        self.itemChanged.connect(self._tick)
        self.itemSelectionChanged.connect(self._pick)

    @property
    def selected(self) -> Run | None:
        return next((run for run in self.runs if run.number == self._focus), None)

    def show_runs(self, board: Board | None, focus: int | None) -> None:
        """With the figures of `board`, or none while they are outdated."""
        study = self._state.study
        self.runs, self._board, self._focus = study.runs if study else (), board, focus
        with QSignalBlocker(self):
            self.setRowCount(len(self.runs))
            for row, run in enumerate(self.runs):
                self._show_row(row, run)
                if run.number == focus and not self._cell(row, NAME).isSelected():
                    self.setCurrentCell(row, NAME)
        if board:
            reference = board.reference.run.title if board.outcomes else "…"
            errors = f"{SET_NAMES[board.role].capitalize()} EER"
            self.setHorizontalHeaderLabels(["", "Run", errors, f"Against {reference}", "Note"])
        self._fit()
        self.viewport().update()
        self.selection_shown.emit()

    def edit_cell(self, column: int) -> None:
        for editor in filter(QLineEdit.isVisible, self.findChildren(QLineEdit)):
            self.commitData(editor)  # A menu leaves it open, and Qt would open no other.
            self.closeEditor(editor, QStyledItemDelegate.EndEditHint.NoHint)
        if run := self.selected:
            self.editItem(self._cell(self.runs.index(run), column))

    def sizeHint(self) -> QSize:
        rows = min(max(len(self.runs), 1), _MOST_ROWS) * self._row_height()
        frame = self.horizontalHeader().sizeHint().height() + 2 * self.frameWidth()
        return QSize(300, round(rows) + frame)

    def minimumSizeHint(self) -> QSize:
        return QSize(100, 2 * self._row_height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.FontChange, QEvent.Type.PaletteChange) and self.rowCount():
            self.show_runs(self._board, self._focus)

    def _show_row(self, row: int, run: Run) -> None:
        cells = {
            SHOWN: ("", "Show this run in the plots, tables and exports."),
            NAME: (_title(run), f"{run.description}\nDouble-click to rename."),
            ERRORS: self._errors(run),
            VERDICT: self._verdict(run),
            NOTE: (run.note, run.note or "Double-click to write a note."),
        }
        for column, (text, tip) in cells.items():
            cell = self._cell(row, column)
            cell.setText(text)
            cell.setToolTip(tooltip_text(tip))
            cell.setForeground(theme.colour("muted" if run.hidden else "text"))
        states = Qt.CheckState
        self._cell(row, SHOWN).setCheckState(states.Unchecked if run.hidden else states.Checked)
        self._cell(row, NAME).setIcon(_swatch(run))

    def _errors(self, run: Run) -> tuple[str, str]:
        if run.hidden or not (board := self._board):
            return "", ""
        if reason := board.failures.get(run):
            return "none", reason
        if not (outcome := board.outcome_of(run)):
            return "", ""
        interval, claims = outcome.row.intervals[board.role], outcome.row.claims[board.role]
        text = f"{interval.estimate:.2%}" + (f" ({interval.span})" if interval.is_known else "")
        if claims.are_few:
            text += f" on {claims.genuine:,} genuine claims"
        return text, f"{interval}, on {claims}."

    def _verdict(self, run: Run) -> tuple[str, str]:
        if self._board and (comparison := self._board.verdicts.get(run)):
            return _in_short(comparison), comparison.verdict
        return "", ""

    def _cell(self, row: int, column: int) -> QTableWidgetItem:
        if (cell := self.item(row, column)) is None:
            flags = Qt.ItemFlag.ItemIsEnabled
            if column == SHOWN:
                flags |= Qt.ItemFlag.ItemIsUserCheckable
            else:
                flags |= Qt.ItemFlag.ItemIsSelectable
            if column in (NAME, NOTE):
                flags |= Qt.ItemFlag.ItemIsEditable
            cell = QTableWidgetItem()
            cell.setFlags(flags)
            self.setItem(row, column, cell)
        return cell

    def _row_height(self) -> int:
        return round(1.4 * self.fontMetrics().height())

    def _fit(self) -> None:
        """The figures get the room that they need, and the names and notes share the rest."""
        em = self.fontInfo().pixelSize()
        self.verticalHeader().setDefaultSectionSize(self._row_height())
        widths = {SHOWN: 2 * em}
        widths |= {n: max(self.sizeHintForColumn(n) + em, 13 * em) for n in (ERRORS, VERDICT)}
        heading = self.horizontalHeader().sectionSizeHint(VERDICT)
        widths[VERDICT] = max(widths[VERDICT], min(heading, 20 * em))
        rest = max(self.viewport().width() - sum(widths.values()), 10 * em)
        widths[NAME] = min(max(self.sizeHintForColumn(NAME) + em, rest // 2), rest - 4 * em)
        widths[NOTE] = rest - widths[NAME]
        for column, width in widths.items():
            self.setColumnWidth(column, width)
        self.updateGeometry()

    def _tick(self, cell: QTableWidgetItem) -> None:
        run, hidden = self.runs[cell.row()], cell.checkState() == Qt.CheckState.Unchecked
        if cell.column() == SHOWN and hidden != run.hidden:
            label = "Hide run" if hidden else "Show run"
            self._state.derive(label, lambda study: study.changing(run, hidden=hidden))
            self.show_runs(self._board, self._focus)  # It may have been refused.

    def _pick(self) -> None:
        if cells := self.selectedItems():
            self.picked.emit(self.runs[cells[0].row()].number)


class _Typing(QStyledItemDelegate):
    """Edits a run's name or note, which go into the study and not into the cell."""

    def __init__(self, table: RunTable, state: State) -> None:
        super().__init__(table)
        self._table, self._state = table, state

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if editor.property("run") is None:  # Results that arrive must not undo the typing.
            run = self._table.runs[index.row()]
            editor.setProperty("run", run.number)
            cast(QLineEdit, editor).setText(run.name if index.column() == NAME else run.note)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        label, field = ("Rename run", "name") if index.column() == NAME else ("Edit note", "note")
        change = {field: cast(QLineEdit, editor).text()}
        if run := next((r for r in self._table.runs if r.number == editor.property("run")), None):
            self._state.derive(label, lambda study: study.changing(run, **change))


def _title(run: Run) -> str:
    """A name hides the settings, so they follow it."""
    return f"{run.title}  ·  {Run(run.method).title}" if run.name and run.method else run.title


def _in_short(comparison: Comparison) -> str:
    difference = comparison.difference
    if not difference.is_known:
        return "no verdict"
    if not comparison.better:
        return "no clear difference"
    side = "better" if difference.estimate < 0 else "worse"
    return f"{side} by {100 * abs(difference.estimate):.2f} points"


def _swatch(run: Run) -> QIcon:
    """The colour of the run's curve."""
    picture = QPixmap(48, 48)
    picture.fill(QColor(0, 0, 0, 0))
    with QPainter(picture) as painter:
        painter.fillRect(6, 6, 36, 36, theme.colour(series(run.number)))
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)
    return icon
