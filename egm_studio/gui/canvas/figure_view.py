"""The widget that shows a grid of panels."""

from math import lcm

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QVBoxLayout, QWidget

from egm_studio.drawing.scene import Figure
from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.widgets.plain_text import plain_label


class FigureView(QWidget):
    """Shows a figure in `PanelView`s that it reuses. `clicked(index, x, y)` names the panel."""

    clicked = Signal(int, float, float)

    def __init__(self, parent: QWidget | None = None, zoomable: bool = True) -> None:
        super().__init__(parent)
        self._zoomable = zoomable
        self._figure: Figure | None = None
        self._pool: list[PanelView] = []
        self._row_lengths: list[int] = []
        self._title = plain_label(role="title", wrap=True)
        self._title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._title.setMargin(6)
        self._grid = QGridLayout()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self._title)
        column.addLayout(self._grid, 1)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.show_message("")

    @property
    def figure(self) -> Figure | None:
        """What is shown, for export."""
        return self._figure

    @property
    def views(self) -> list[PanelView]:
        """The views in use, in the order of the panels."""
        return self._pool[: sum(self._row_lengths)]

    def show_figure(self, figure: Figure) -> None:
        self._arrange(figure, [len(row) for row in figure.rows()])
        for view, panel in zip(self.views, figure.panels, strict=True):
            view.show_panel(panel)

    def show_message(self, text: str) -> None:
        self._arrange(None, [1])
        self._pool[0].show_message(text)

    def set_outdated(self, outdated: bool = True) -> None:
        for view in self.views:
            view.set_outdated(outdated)

    def _arrange(self, figure: Figure | None, row_lengths: list[int]) -> None:
        self._figure = figure
        self._title.setText(figure.title if figure else "")
        self._title.setVisible(bool(self._title.text()))
        if row_lengths == self._row_lengths:
            return
        self._row_lengths = row_lengths
        while len(self._pool) < sum(row_lengths):
            self._pool.append(PanelView(self, self._zoomable))
            self._pool[-1].clicked.connect(self._pass_on_click)
        for index, view in enumerate(self._pool):
            self._grid.removeWidget(view)
            view.show_message("")
            view.setVisible(index < sum(row_lengths))
        columns, waiting = lcm(*row_lengths), self.views
        for row, length in enumerate(row_lengths):
            views, waiting, span = waiting[:length], waiting[length:], columns // length
            for place, view in enumerate(views):
                self._grid.addWidget(view, row, place * span, 1, span)
                view.align_with(views)
        for column in range(self._grid.columnCount()):
            self._grid.setColumnStretch(column, column < columns)

    def _pass_on_click(self, x: float, y: float) -> None:
        view = self.sender()
        assert isinstance(view, PanelView)
        self.clicked.emit(self._pool.index(view), x, y)
