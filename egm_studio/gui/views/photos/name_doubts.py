"""The page of names to check: each doubt, and the faces behind it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from egm_studio.analysis.mislabels import NameCheck, NameDoubt
from egm_studio.gui.views.photos.face_rows import FaceRows
from egm_studio.gui.views.photos.text_table import TextTable
from egm_studio.gui.widgets.layouts import FLUSH, hbox, vbox
from egm_studio.gui.widgets.plain_text import plain_label


class NameDoubts(QWidget):
    chosen = Signal(object)
    """The `Face` that the user wants to see among the photos."""

    def __init__(self) -> None:
        super().__init__()
        self._doubts: tuple[NameDoubt, ...] = ()
        self.summary = plain_label("", "muted", wrap=True)
        self.table = TextTable("What", "Doubt")
        self.faces = FaceRows(ems=6)
        self.go = QPushButton("Go to the photo")
        self._body = QWidget()
        side = vbox(self.faces, hbox(self.go, None), None)
        hbox((self.table, 1), side, on=self._body, margins=FLUSH)
        vbox(self.summary, (self._body, 1), on=self).setAlignment(
            self.summary, Qt.AlignmentFlag.AlignTop
        )
        self._body.hide()
        self.table.selectionModel().currentRowChanged.connect(self._show_faces)
        self.table.activated.connect(self._go)
        self.go.clicked.connect(self._go)

    def show_check(self, check: NameCheck) -> None:
        self._doubts = check.doubts
        self.summary.setText(check.summary)
        self.table.show_rows([(doubt.subject, doubt.remark) for doubt in check.doubts])
        self._body.setVisible(bool(check.doubts))
        self.table.selectRow(0)

    def _show_faces(self) -> None:
        row = self.table.currentIndex().row()
        self.faces.show_rows(self._doubts[row].rows if row >= 0 else {})

    def _go(self) -> None:
        if (row := self.table.currentIndex().row()) >= 0:
            self.chosen.emit(self._doubts[row].face)
