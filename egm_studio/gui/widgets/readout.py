"""Text that takes a fixed room, for numbers that follow the mouse and for long names."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from egm_studio.gui.widgets import theme
from egm_studio.gui.widgets.plain_text import tooltip_text


class Readout(QWidget):
    """A QLabel would have the whole window laid out at each change, and clip a long line."""

    def __init__(
        self, colour: str = "text", weight: QFont.Weight = QFont.Weight.Normal, lines: int = 1
    ) -> None:
        super().__init__()
        self._lines = lines
        self._text, self._colour, self._weight = "", colour, weight
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setAccessibleName(text)
            if self._lines > 1:  # Where the lines are too short for it.
                self.setToolTip(tooltip_text(text))
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, self._lines * (self.fontMetrics().lineSpacing() + 1))

    def paintEvent(self, event: QPaintEvent) -> None:
        font = self.font()
        font.setWeight(self._weight)
        with QPainter(self) as painter:
            painter.setFont(font)
            painter.setPen(theme.colour(self._colour if self.isEnabled() else "disabled"))
            if self._lines > 1:
                painter.drawText(self.rect(), Qt.TextFlag.TextWordWrap, self._text)
                return
            mode = Qt.TextElideMode.ElideMiddle
            text = painter.fontMetrics().elidedText(self._text, mode, self.width())
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)
