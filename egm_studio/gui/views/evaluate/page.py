"""What the pages of the Evaluate view have in common."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.views.evaluate.board import Board
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.layouts import FLUSH, Part, hbox, vbox


class PlotPage(QWidget):
    """A `plot` with whatever belongs around it. `board` is None while the page must not act."""

    lists_errors = True

    threshold_moved = Signal(float)

    def __init__(self, view: View, zoomable: bool = True) -> None:
        super().__init__()
        self.view = view
        self.board: Board | None = None
        self.plot = PanelView(zoomable=zoomable)
        self.column = vbox(on=self, margins=FLUSH, spacing=0)

    def show_results(self, board: Board) -> None:
        """Show a board that has an outcome. Called again as more arrive, or the focus changes."""
        raise NotImplementedError

    def show_threshold(self, board: Board) -> None:
        """Follow the threshold, within a frame."""

    def show_outdated(self) -> None:
        self.board = None
        self.plot.set_outdated()


def control_row(*parts: Part) -> QHBoxLayout:
    """The controls above a plot."""
    return hbox(*parts, margins=(10, 6, 10, 4), spacing=8)
