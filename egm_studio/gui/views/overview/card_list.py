"""The sorted grid of cards. Only those in sight are painted, so it takes any number."""

import time
from bisect import bisect
from collections.abc import Mapping

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import (
    QGraphicsScene,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
)

from egm_studio.analysis.overview import Card, OwnErrors, diagnosed, sort_key
from egm_studio.figures.overview import error_text, gain_text
from egm_studio.gui.canvas.layers import Layers
from egm_studio.gui.canvas.look import Look
from egm_studio.gui.views.overview.card_painting import card_pixmap, card_size, face_box
from egm_studio.gui.widgets.icons import to_pixmap
from egm_studio.gui.widgets.keys import ENTER
from egm_studio.gui.widgets.plain_text import tooltip_text
from egm_studio.gui.widgets.thumbnails import FaceGrid, Index, paint_ground
from egm_studio.study.diagnosis.findings import Row

_NARROWEST, _WIDEST = 10.5, 13  # In ems: the least width of a card in a small and a large window.
_SCREENS_KEPT = 4
_DRAWING_SECONDS = 0.004  # In one frame. The other new cards show a bare face until the next.


class CardList(FaceGrid):
    """`picked` and `opened` name a person, and come only from the user, on current cards."""

    picked = Signal(str)
    opened = Signal(str)

    def __init__(self) -> None:
        super().__init__("Everyone's graphs")
        self.cards: list[Card] = []
        self.errors: Mapping[str, OwnErrors] = {}
        self.order = "name"
        self.columns = 1
        self._person: str | None = None
        self._painter = _CardPainter(self)
        self.setItemDelegate(self._painter)
        # A scroll bar that came and went would resize the cards, and so come and go again.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.doubleClicked.connect(self._open)

    def clear(self) -> None:
        self.cards, self.errors = [], {}
        self.labels.setStringList([])
        self._painter.pixmaps.clear()
        self.set_outdated(False)

    def add(self, card: Card) -> None:
        """Put a card in its place in the order."""
        key = sort_key(self.order, self.errors)
        row = bisect(self.cards, key(card), key=key)
        self.cards.insert(row, card)
        self.labels.insertRow(row)
        self.labels.setData(self.labels.index(row), card.person)
        if card.person == self._person:
            self.mark(card.person)

    def sort(self, order: str) -> None:
        self.order = order
        self.cards.sort(key=sort_key(order, self.errors))
        self.labels.setStringList([card.person for card in self.cards])
        self.mark(self._person)
        self.scrollToTop()

    def show_findings(self, errors: Mapping[str, OwnErrors], rows: Mapping[str, Row]) -> None:
        self.errors, self.cards = errors, diagnosed(self.cards, rows)
        if self.order in ("error", "fragility"):
            self.sort(self.order)
        self.viewport().update()

    def mark(self, person: str | None, reveal: bool = False) -> None:
        """Show who is selected."""
        self._person = person
        row = next((row for row, card in enumerate(self.cards) if card.person == person), -1)
        self.setAutoScroll(reveal)
        self.selectionModel().setCurrentIndex(
            self.labels.index(row), QItemSelectionModel.SelectionFlag.ClearAndSelect
        )
        self.setAutoScroll(True)

    def cards_in_sight(self) -> list[Card]:
        """Those of the rows that are at least half visible."""
        top, height = self.verticalOffset(), self.gridSize().height()
        first, last = (round(y / height) for y in (top, top + self.viewport().height()))
        return self.cards[first * self.columns : last * self.columns]

    def selectionCommand(
        self, index: Index, event: QEvent | None = None
    ) -> QItemSelectionModel.SelectionFlag:
        flags = QItemSelectionModel.SelectionFlag
        return flags.NoUpdate if self.outdated or not index.isValid() else flags.ClearAndSelect

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        for index in selected.indexes():
            if (person := self.cards[index.row()].person) != self._person:
                self._person = person
                self.picked.emit(person)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:
            self._open(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            row = self.indexAt(event.pos()).row()
            text = "" if row < 0 or self.outdated else self._description(self.cards[row])
            QToolTip.showText(event.globalPos(), tooltip_text(text), self)
            return True
        return super().viewportEvent(event)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self.verticalScrollBar().setSingleStep(2 * self.fontInfo().pixelSize())

    def paintEvent(self, event: QPaintEvent) -> None:
        self._painter.begin_frame()
        super().paintEvent(event)

    def fit_cells(self) -> None:
        width, em = self.viewport().width() - 2, self.fontInfo().pixelSize()
        self.columns = max(1, int(width / min(max(width / 6, _NARROWEST * em), _WIDEST * em)))
        self.setGridSize(card_size(max(width // self.columns, 4 * em), em))

    def _open(self, index: Index) -> None:
        if index.isValid() and not self.outdated:
            self.opened.emit(self.cards[index.row()].person)

    def _description(self, card: Card) -> str:
        gain, error = gain_text(card), error_text(self.errors.get(card.person))
        lines = [
            card.person,
            f"Fragility {card.row.fragility:.2f}. {card.row}" if card.row else "",
            f"Mean power of the nodes on the training photos: {card.energy:.3g}",
            gain and f"Evaluation {gain}",
            error and f"{error} on the evaluation set, at its threshold of equal errors",
            "Synthetic: something is drawn on a training photo" if card.synthetic else "",
            "Double-click to open in Learn",
        ]
        return "\n".join(filter(None, lines))


class _CardPainter(QStyledItemDelegate):
    """Keeps the `pixmaps` of the cards last seen, the oldest first."""

    def __init__(self, view: CardList) -> None:
        super().__init__(view)
        self._view = view
        self.pixmaps: dict[tuple[Card, OwnErrors | None], QPixmap] = {}
        self._look: object = None
        self._spent = 0.0
        self._layers = Layers(QGraphicsScene(self))
        self._later = QTimer(self, singleShot=True, interval=0)
        self._later.timeout.connect(view.viewport().update)

    def begin_frame(self) -> None:
        view = self._view
        self._type = Look.of(view)
        self._spent = 0.0
        look = self._type, view.order, view.gridSize(), view.devicePixelRatioF()
        if look != self._look:
            self._look = look
            self.pixmaps.clear()
        rows = view.viewport().height() // view.gridSize().height() + 2
        for old in list(self.pixmaps)[: -_SCREENS_KEPT * rows * view.columns]:
            del self.pixmaps[old]

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._view.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        card, rect = self._view.cards[index.row()], option.rect
        painter.setOpacity(0.45 if self._view.outdated else 1)
        if option.state & QStyle.StateFlag.State_Selected:
            paint_ground(painter, rect, "highlight", "accent", 5)
        elif option.state & QStyle.StateFlag.State_MouseOver:
            paint_ground(painter, rect, "hover", "hover", 5)
        if pixmap := self._pixmap(card):
            painter.drawPixmap(rect.topLeft(), pixmap)
        else:
            face = face_box(rect.size(), self._type.em).translated(rect.topLeft())
            painter.drawPixmap(face.toRect(), to_pixmap(card.face.pixels))
            self._later.start()

    def _pixmap(self, card: Card) -> QPixmap | None:
        view = self._view
        key = card, view.errors.get(card.person)
        pixmap = self.pixmaps.pop(key, None)
        if pixmap is None:
            if self._spent > _DRAWING_SECONDS:
                return None
            start, ratio = time.perf_counter(), view.devicePixelRatioF()
            pixmap = card_pixmap(*key, view.order, view.gridSize(), self._type, ratio, self._layers)
            self._spent += time.perf_counter() - start
        self.pixmaps[key] = pixmap
        return pixmap
