"""A read-only table of plain text, of any length."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import QTableView

from egm_studio.gui.widgets.plain_text import tooltip_text
from egm_studio.gui.widgets.thumbnails import Index

Rows = Sequence[Sequence[str]]
_ROWS_MEASURED = 50


class TextTable(QTableView):
    """The last column takes the room that is left. A tooltip shows a row in full."""

    def __init__(self, *headings: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self._cells = _Cells(self, headings)
        self.setModel(self._cells)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setStretchLastSection(True)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)

    @property
    def rows(self) -> Rows:
        return self._cells.rows

    def show_rows(self, rows: Rows, headings: Sequence[str] = ()) -> None:
        self._cells.beginResetModel()
        self._cells.headings = headings or self._cells.headings
        self._cells.rows = rows
        self._cells.endResetModel()
        em, width = self.fontInfo().pixelSize(), self.fontMetrics().horizontalAdvance
        for column, heading in enumerate(self._cells.headings[:-1]):
            texts = [heading, *(row[column] for row in rows[:_ROWS_MEASURED])]
            self.setColumnWidth(column, min(max(map(width, texts)) + 2 * em, 22 * em))


class _Cells(QAbstractTableModel):
    rows: Rows = ()

    def __init__(self, table: TextTable, headings: Sequence[str]) -> None:
        super().__init__(table)
        self.headings = headings

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        named = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.headings[section] if named else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip_text("\n".join(self.rows[index.row()]))
        return (
            self.rows[index.row()][index.column()] if role == Qt.ItemDataRole.DisplayRole else None
        )
