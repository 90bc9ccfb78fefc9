"""Where the parts of the Learn view lie, which depends on its shape."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QSplitter, QVBoxLayout, QWidget

_WIDE = 1.9  # Width over height, from which the faces are larger with the plot beside them.
_IMAGES_FROM_LINES = 20  # Beside the faces, any lower and the plot needs all the height.


class Arrangement(QWidget):
    """The faces over the rest or, in a low and wide view, beside the plot and over the timeline."""

    def __init__(
        self, faces: list[QWidget], timeline: QWidget, images: QWidget, plot: QWidget
    ) -> None:
        super().__init__()
        self._timeline, self._images = timeline, images
        self._splitter = QSplitter(childrenCollapsible=False)
        self._splitter.addWidget(pair := QWidget())
        self._splitter.addWidget(rest := QWidget())
        row = QHBoxLayout(pair)
        for face in faces:
            row.addWidget(face, 1)
        self._details = QBoxLayout(QBoxLayout.Direction.LeftToRight)
        self._details.addWidget(images)
        self._details.addWidget(plot)
        self._rest, self._whole = QVBoxLayout(rest), QVBoxLayout(self)
        self._rest.addLayout(self._details, 1)
        self._whole.addWidget(self._splitter, 1)
        for layout in (row, self._details, self._rest, self._whole):
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(0)
        self._arrange(wide=False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        wide = self.width() > _WIDE * self.height()
        is_low = self.height() < _IMAGES_FROM_LINES * self.fontMetrics().height()
        self._images.setHidden(wide and is_low)
        if wide != (self._splitter.orientation() == Qt.Orientation.Horizontal):
            self._arrange(wide)

    def _arrange(self, wide: bool) -> None:
        towards = QBoxLayout.Direction
        self._details.setDirection(towards.BottomToTop if wide else towards.LeftToRight)
        self._details.setStretch(0, 1 if wide else 0)
        self._details.setStretch(1, 2)
        if wide:
            self._whole.addWidget(self._timeline)
        else:
            self._rest.insertWidget(0, self._timeline)
        self._splitter.setOrientation(
            Qt.Orientation.Horizontal if wide else Qt.Orientation.Vertical
        )
        self._splitter.setSizes([6900, 3100] if wide else [6400, 3600])
