"""The layout of Learn and Match: one face at the full height, and the rest in a column."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from egm_studio.gui.widgets.layouts import FLUSH, hbox, vbox
from egm_studio.gui.widgets.thumbnails import ASPECT

_WORDS_EMS, _BAR_EMS, _NARROWEST_EMS = 4, 6.5, 19  # Above and below a face; beside it; the column.
_MOST_SHARE, _ABREAST_EMS = 0.55, 32


class Arrangement(QWidget):
    """The column has the `chooser` and the `second` face in its `top`, and the `plots` below.

    Plots that may be `abreast` are so wherever the column is wide enough.
    """

    def __init__(
        self,
        face: QWidget,
        second: QWidget,
        chooser: QWidget,
        plots: Sequence[QWidget],
        abreast: bool = False,
    ) -> None:
        super().__init__()
        self._second, self._are_equals = second, False
        self.top, self._side = QWidget(), QWidget()
        self._abreast = abreast
        self._pair = hbox(chooser, (second, 1), on=self.top, margins=FLUSH, spacing=0)
        self._plots = vbox(*((plot, 1) for plot in plots), spacing=0)
        column = (self.top, 1), (self._plots, 1)
        self._column = vbox(*column, on=self._side, margins=FLUSH, spacing=0)
        self._whole = hbox(self._side, face, on=self, margins=FLUSH, spacing=0)
        for part in (self.top, self._side, face, second, *plots):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def set_equals(self, are_equals: bool) -> None:
        """Give the second face the size of the first, so that two graphs can be compared."""
        if are_equals != self._are_equals:
            self._are_equals = are_equals
            if are_equals:
                self._whole.insertWidget(1, self._second)
            else:
                self._pair.addWidget(self._second, 1)
            self._share_width()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._share_width()
        return super().event(event)

    def _share_width(self) -> None:
        em, width, faces = self.fontInfo().pixelSize(), self.width(), 1 + self._are_equals
        wanted = ASPECT * (self.height() - _WORDS_EMS * em) + _BAR_EMS * em
        each = max(
            1, round(min(wanted, _MOST_SHARE * width, (width - _NARROWEST_EMS * em) / faces))
        )
        # `setStretchFactor` asks for a new layout even if nothing changes, which would never end.
        for place in range(self._whole.count()):
            self._whole.setStretch(place, each if place else max(1, width - faces * each))
        if self._abreast:
            # An empty row would keep its height, which an empty column gives up.
            is_wide = width - each >= _ABREAST_EMS * em and not self._plots.isEmpty()
            towards = QBoxLayout.Direction
            self._plots.setDirection(towards.LeftToRight if is_wide else towards.TopToBottom)
            self._column.setStretch(0, 6 if is_wide else 3)
            self._column.setStretch(1, 5)
