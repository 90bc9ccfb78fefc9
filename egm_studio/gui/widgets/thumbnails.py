"""Small faces in lists, marked with their role and whether they are synthetic."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import (
    QAbstractListModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    QStringListModel,
    Qt,
)
from PySide6.QtGui import QFont, QPainter, QResizeEvent
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from egm_studio.gui.widgets import theme
from egm_studio.gui.widgets.icons import icon, to_pixmap
from egm_studio.gui.widgets.keys import ARROWS, overrides
from egm_studio.gui.widgets.plain_text import tooltip_text

if TYPE_CHECKING:
    from egm_studio.faces.face import Face
    from egm_studio.study.study import Study

Index = QModelIndex | QPersistentModelIndex

ROLE_NAMES = {"train": "training", "eval": "evaluation", "test": "test", None: "not in use"}
ROLE_COLOURS = {"train": "training", "eval": "evaluation", "test": "test", None: "disabled"}
ASPECT = 92 / 112
_MARGIN = 3
_USUAL_LINES = 56  # The ems in a window 720 pixels high.


@dataclass(frozen=True, eq=False)
class Thumbnail:
    """A face, with a `caption` and a bar in a palette `colour` under it.

    Another may stand `beside` it, under the same caption.
    """

    face: Face
    caption: str = ""
    colour: str = "disabled"
    synthetic: bool = False
    beside: Thumbnail | None = None

    @classmethod
    def of(cls, study: Study, path: str) -> Thumbnail:
        """A photo of a study that is ready, captioned with its role."""
        role = study.split.role_of(path)
        synthetic = bool(study.edits.occluders_on(path))
        return cls(study.faces[path], role or "none", ROLE_COLOURS[role], synthetic)

    @property
    def tooltip(self) -> str:
        remarks = [self.face.photo.path, self.caption]
        remarks += ["Synthetic: something is drawn on it"] if self.synthetic else []
        if not self.face.eyes:
            remarks.append("Pick one of its faces" if self.face.candidates else "No face was found")
        return tooltip_text("\n".join(filter(None, remarks)))

    def paint(self, painter: QPainter, rect: QRect) -> None:
        """The face and its bar, filling `rect`."""
        if self.beside:
            half = rect.width() // 2
            self.beside.paint(painter, rect.adjusted(rect.width() - half, 0, 0, 0))
            rect = rect.adjusted(0, 0, half - rect.width(), 0)
        bar = max(3, rect.height() // 20)
        paint_face(painter, rect.adjusted(0, 0, 0, -bar), self.face)
        painter.fillRect(rect.adjusted(0, rect.height() - bar, 0, 0), theme.colour(self.colour))
        if mark := "help" if not self.face.eyes else "brush" if self.synthetic else "":
            side = max(12, rect.width() // 4)
            corner = QRect(rect.right() - side + 1, rect.top(), side, side)
            painter.fillRect(corner, theme.colour("warning"))
            icon(mark, "background").paint(painter, corner)


def face_em(widget: QWidget) -> float:
    """The unit of small faces: the size of the type, or up to half more in a large window."""
    em = widget.fontInfo().pixelSize()
    return min(max(widget.window().height() / _USUAL_LINES, em), 1.5 * em)


def paint_face(painter: QPainter, rect: QRect, face: Face) -> None:
    """A photo with no face keeps its own shape, on a ground, so that it cannot pass for aligned."""
    if not face.eyes:
        painter.fillRect(rect, theme.colour("hover"))
        size = QSize(*face.size).scaled(rect.size() * 0.7, Qt.AspectRatioMode.KeepAspectRatio)
        centre = rect.adjusted(0, rect.height() // 8, 0, 0).center()
        rect = QRect(rect.topLeft(), size.expandedTo(QSize(1, 1)))
        rect.moveCenter(centre)
    # The painter's own scaling skips pixels, which makes small faces grainy.
    size = rect.size() * painter.device().devicePixelRatioF()
    smooth = Qt.TransformationMode.SmoothTransformation
    painter.drawPixmap(rect, to_pixmap(face.pixels).scaled(size, mode=smooth))


def write_line(
    painter: QPainter,
    rect: QRect,
    text: str,
    colour: str,
    align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignCenter,
) -> None:
    """Without its middle, if it is wider than `rect`."""
    painter.setPen(theme.colour(colour))
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, rect.width())
    painter.drawText(rect, align, text)


def paint_ground(painter: QPainter, rect: QRect, fill: str, rim: str, radius: int) -> None:
    """The rounded plate behind an item that is selected or pointed at."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(theme.colour(rim))
    painter.setBrush(theme.colour(fill))
    painter.drawRoundedRect(rect.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)
    painter.restore()


class FaceGrid(QListView):
    """Cells of one size in rows that wrap. Within it, the timeline's keys move the selection."""

    own_keys: tuple[int, ...] = *ARROWS, Qt.Key.Key_Home, Qt.Key.Key_End

    def __init__(self, name: str) -> None:
        super().__init__(uniformItemSizes=True, isWrapping=True)
        self.outdated = False
        # Laying out asks a model several questions for each row, so it must not be in Python.
        self.labels = QStringListModel(self)
        self.setModel(self.labels)
        self.setAccessibleName(name)
        self.setFlow(QListView.Flow.LeftToRight)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)

    def fit_cells(self) -> None:
        """Set the size of the grid, as the width or the type has changed."""
        raise NotImplementedError

    def set_outdated(self, outdated: bool = True) -> None:
        self.outdated = outdated
        self.viewport().update()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FontChange:
            self.fit_cells()
        return overrides(event, self.own_keys) or super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Other cells move every row, and the current one must not leave the sight."""
        was_in_sight = self.visualRect(self.currentIndex()).intersects(self.viewport().rect())
        self.fit_cells()
        super().resizeEvent(event)
        if was_in_sight:
            self.scrollTo(self.currentIndex())


class FaceList(QListView):
    """Thumbnails in one row, or in a grid if `wrapping`. Only those in sight are looked at.

    So `show_thumbnails` can take a lazy sequence of any length. `ems` is a face's height.
    """

    def __init__(self, ems: float = 4.5, wrapping: bool = False) -> None:
        super().__init__()
        self._ems = ems
        self._model = _Thumbnails(self)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(wrapping)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setUniformItemSizes(True)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)

    @property
    def thumbnails(self) -> Sequence[Thumbnail]:
        return self._model.thumbnails

    def show_thumbnails(self, thumbnails: Sequence[Thumbnail]) -> None:
        self._model.beginResetModel()
        self._model.thumbnails = thumbnails
        self._model.endResetModel()

    def cell_size(self) -> QSize:
        line = self.fontMetrics().height()
        face = round(
            self._ems * (face_em(self) if self.isWrapping() else self.fontInfo().pixelSize())
        )
        return QSize(round(face * ASPECT) + 2 * _MARGIN, face + line + 2 * _MARGIN)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.scheduleDelayedItemsLayout()  # The cells may have another size.

    def sizeHint(self) -> QSize:
        cell = self.cell_size()
        return QSize(
            5 * cell.width(), cell.height() + self.horizontalScrollBar().sizeHint().height()
        )

    def minimumSizeHint(self) -> QSize:
        return QSize(self.cell_size().width(), self.sizeHint().height())


class _Thumbnails(QAbstractListModel):
    thumbnails: Sequence[Thumbnail] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.thumbnails)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.ToolTipRole:
            return self.thumbnails[index.row()].tooltip
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return self.thumbnails[index.row()].face.photo.path
        return None


class _Painter(QStyledItemDelegate):
    def __init__(self, view: FaceList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._view.cell_size()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        thumbnail, line = self._view.thumbnails[index.row()], option.fontMetrics.height()
        cell = QRect(option.rect.topLeft(), self._view.cell_size())
        painter.save()
        thumbnail.paint(painter, cell.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN - line))
        font = QFont(option.font)
        font.setPointSizeF(0.9 * font.pointSizeF())
        painter.setFont(font)
        below = cell.adjusted(0, cell.height() - line - _MARGIN, 0, -_MARGIN)
        write_line(painter, below, thumbnail.caption, "muted")
        painter.restore()
