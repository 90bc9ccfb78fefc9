"""Table I as a widget, with its grouped header."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QFont, QPalette
from PySide6.QtWidgets import QSizePolicy, QTableWidget, QTableWidgetItem

from egm_studio.evaluation.table import PAPER_TABLE, ErrorTable, TableRow
from egm_studio.gui.widgets.plain_text import tooltip_text

HEADER_ROWS = 2
PUBLISHED = "Published in the paper, on XM2VTS: other faces, so not to be compared with the above"


class ErrorTableView(QTableWidget):
    """As tall as its rows. The header is made of cells, as Qt's own cannot span."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[tuple[TableRow, ...], bool] = ((), False)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.horizontalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setMinimumSectionSize(1)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setAccessibleName("Table I")

    def show_rows(self, rows: tuple[TableRow, ...], with_paper: bool) -> None:
        self._shown = rows, with_paper
        table = ErrorTable(rows + (PAPER_TABLE.rows if with_paper else ()))
        cells, columns = table.cells(), 1 + len(table.columns)
        self.clearSpans()
        self.clearContents()
        self.setColumnCount(columns)
        self.setRowCount(HEADER_ROWS + len(cells) + with_paper)
        for row, headings in enumerate(table.header_rows()):
            column = 0
            for text, span in headings:
                self._put_heading(row, column, text, span)
                column += span
        for index, texts in enumerate(cells):
            row = HEADER_ROWS + index + (index >= len(rows))
            for column, text in enumerate(texts):
                self._put(row, column, text, "" if column else text)
        if with_paper:
            self._put_heading(HEADER_ROWS + len(rows), 0, PUBLISHED, columns)
        self._fit()

    def sizeHint(self) -> QSize:
        bar = self.horizontalScrollBar().sizeHint().height()
        return QSize(300, self.verticalHeader().length() + bar)

    def minimumSizeHint(self) -> QSize:
        return QSize(100, self.sizeHint().height())

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() == QEvent.Type.Resize:
            self._fit()
        elif (
            event.type() in (QEvent.Type.FontChange, QEvent.Type.PaletteChange) and self.rowCount()
        ):
            self.show_rows(*self._shown)
        return handled

    def _row_height(self) -> int:
        return round(1.5 * self.fontMetrics().height())

    def _put(self, row: int, column: int, text: str, tip: str) -> QTableWidgetItem:
        item = QTableWidgetItem(text)
        across = Qt.AlignmentFlag.AlignHCenter if column else Qt.AlignmentFlag.AlignLeft
        item.setTextAlignment(across | Qt.AlignmentFlag.AlignVCenter)
        item.setToolTip(tooltip_text(tip))
        self.setItem(row, column, item)
        return item

    def _put_heading(self, row: int, column: int, text: str, span: int) -> None:
        item = self._put(row, column, text, "")
        item.setFont(self._heading_font())
        item.setBackground(self.palette().color(QPalette.ColorRole.AlternateBase))
        if span > 1:
            self.setSpan(row, column, 1, span)

    def _heading_font(self) -> QFont:
        font = QFont(self.font())
        font.setPointSizeF(0.9 * font.pointSizeF())
        font.setWeight(QFont.Weight.DemiBold)
        return font

    def _fit(self) -> None:
        """Numbers get the room that they need and names wrap in the rest. Any spare is shared."""
        if not self.rowCount():
            return
        name, *numbers = map(self._needed, range(self.columnCount()))
        room = self.viewport().width()
        name = min(name, max(room - sum(numbers), 6 * self.fontMetrics().height()))
        spare = max(0, room - name - sum(numbers)) // self.columnCount()
        for column, width in enumerate([name, *numbers]):
            self.setColumnWidth(column, width + spare)
        for row in range(self.rowCount()):
            is_wrapped = self.columnSpan(row, 0) == 1 and self._width_of(row, 0) > name + spare
            wrapped = self.sizeHintForRow(row) + 4 if is_wrapped else 0
            self.setRowHeight(row, max(wrapped, self._row_height()))
        self.updateGeometry()

    def _needed(self, column: int) -> int:
        rows = [row for row in range(self.rowCount()) if self.columnSpan(row, column) == 1]
        return max(self._width_of(row, column) for row in rows)

    def _width_of(self, row: int, column: int) -> int:
        return self.sizeHintForIndex(self.model().index(row, column)).width() + 3
