"""The inspector's plots: in its column or, enlarged, all at once in a window of their own."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QDialog, QGridLayout, QVBoxLayout, QWidget

_EMS_HIGH, _COLUMNS = 20, 3


class PlotBoard(QWidget):
    """`large` is not modal, so its plots follow the node that is chosen."""

    def __init__(self, plots: Sequence[QWidget]) -> None:
        super().__init__()
        self._plots, self.large = plots, QDialog(self)
        self._column, self._grid = QVBoxLayout(self), QGridLayout(self.large)
        self._column.setContentsMargins(0, 0, 0, 0)
        self.large.finished.connect(self._shrink)
        self._shrink()

    def enlarge(self) -> None:
        for number, plot in enumerate(self._plots):
            is_last = plot is self._plots[-1]  # The projection, whose points need the most room.
            place = (0, _COLUMNS - 1, 2, 1) if is_last else (*divmod(number, _COLUMNS - 1), 1, 1)
            plot.setMinimumHeight(0)
            self._grid.addWidget(plot, *place)
        self.large.resize(self.window().size() * 0.85)
        self.large.show()
        self.large.raise_()
        self.large.setFocus()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange and not self.large.isVisible():
            self._shrink()

    def _shrink(self) -> None:
        for plot in self._plots:
            plot.setMinimumHeight(_EMS_HIGH * self.fontInfo().pixelSize())
            self._column.addWidget(plot)
