"""What the pages of the Evaluate view have in common."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.views.evaluate.board import Board
from egm_studio.gui.views.view import View


class Page(QWidget):
    """A `plot` with whatever belongs around it. `board` is None while the page must not act."""

    lists_errors = True

    threshold_moved = Signal(float)

    def __init__(self, view: View, zoomable: bool = True) -> None:
        super().__init__()
        self.view = view
        self.board: Board | None = None
        self.plot = PanelView(zoomable=zoomable)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(0)

    def show_results(self, board: Board) -> None:
        """Show a board that has an outcome. Called again as more arrive, or the focus changes."""
        raise NotImplementedError

    def show_threshold(self, board: Board) -> None:
        """Follow the threshold, within a frame."""

    def show_outdated(self) -> None:
        self.board = None
        self.plot.set_outdated()


def control_row(*widgets: QWidget, stretching: QWidget | None = None) -> QHBoxLayout:
    """Controls side by side. Spare room goes to `stretching`, or else stays empty at the end."""
    row = QHBoxLayout()
    row.setContentsMargins(10, 6, 10, 4)
    row.setSpacing(8)
    for widget in widgets:
        row.addWidget(widget, widget is stretching)
    if stretching is None:
        row.addStretch()
    return row
