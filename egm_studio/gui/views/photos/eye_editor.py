"""One photo with eyes that can be dragged, and the aligned face that they give."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from egm_studio.analysis.review import Entry
from egm_studio.drawing.scene import Bitmap
from egm_studio.figures.faces import picture
from egm_studio.figures.photo import Original, aligned_panel, choice_panel, original_panel
from egm_studio.gui.canvas.panel_view import Drag, PanelView
from egm_studio.gui.widgets.layouts import vbox
from egm_studio.gui.widgets.plain_text import plain_label, tooltip_text
from egm_studio.gui.widgets.readout import Readout
from egm_studio.study.data.data_set import DataSet
from egm_studio.study.study import Study

_CLOSEST_EYES = 5  # Pixels of the reduced photo.
_REACH_EMS = 1.6
_WAITING_PLACES = np.array([(0.35, 0.4), (0.65, 0.4)])  # Shares of the photo's width and height.


class EyeEditor(QWidget):
    """Emits `placed(path, eyes)`, in the full-size photo's pixels. `run` is `View.run`.

    `controls` is a column beside the aligned face, for the owner to add to.
    """

    placed = Signal(str, object)

    def __init__(self, run: Callable[..., None]) -> None:
        super().__init__()
        self._run = run
        self._entry: Entry | None = None
        self._original: Original | None = None
        self._read_from: tuple[DataSet, str] | None = None
        self._eyes: np.ndarray | None = None
        self._unplaced: tuple[int, ...] = ()
        self._previewing = False
        self.photo, self.aligned = PanelView(), PanelView(zoomable=False)
        self.person, self.path = Readout(weight=QFont.Weight.DemiBold), Readout("muted")
        self.remark, self.hint = plain_label(wrap=True), plain_label(role="muted", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.remark.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.controls = vbox(self.person, self.path, (self.remark, 1), spacing=4)
        grid = QGridLayout(self)
        grid.setContentsMargins(4, 0, 8, 6)
        grid.addWidget(self.photo, 0, 0, 1, 2)
        grid.addWidget(self.hint, 1, 0, 1, 2)
        grid.addWidget(self.aligned, 2, 0)
        grid.addLayout(self.controls, 2, 1)
        for view in (self.photo, self.aligned):
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        grid.setRowStretch(0, 3)
        grid.setRowStretch(2, 2)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(1, 1)
        self.photo.claim_drag = self._claim
        self.photo.clicked.connect(self._click)
        self.photo.hovered.connect(self._hover)

    def show_entry(self, study: Study, entry: Entry) -> None:
        self._entry, self._previewing = entry, False
        self.person.setText(entry.face.photo.person)
        self.path.setText(entry.path)
        self.path.setToolTip(tooltip_text(entry.path))
        self.remark.setText(entry.remark)
        self.hint.setText(_hint(entry))
        self._show_aligned()
        self.photo.set_outdated()
        if self._original and self._read_from == (study.data, entry.path):
            self._show_original(self._original)
            return
        self._original, self._read_from = None, (study.data, entry.path)
        self.photo.reset_view()
        self._run(
            partial(Original.read, study, entry.face),
            self._show_original,
            on_error=self.photo.show_message,
            part="editor",
        )

    def show_message(self, text: str) -> None:
        self._entry = self._original = None
        self.photo.show_message(text)
        self.aligned.show_message("")
        for label in (self.person, self.path, self.remark, self.hint):
            label.setText("")

    def set_outdated(self) -> None:
        self._entry = None
        self.photo.set_outdated()
        self.aligned.set_outdated()

    def _show_aligned(self) -> None:
        assert self._entry
        face, badge = self._entry.face, "synthetic" if self._entry.synthetic else ""
        if face.eyes:
            self.aligned.show_panel(aligned_panel(picture(face), face.eyes_from != "as is", badge))
        else:
            self.aligned.show_message("Not aligned")

    def _show_original(self, original: Original) -> None:
        if not self._entry:
            return
        face, self._original = self._entry.face, original
        self._unplaced = () if face.eyes or face.candidates else (0, 1)
        if face.candidates:
            self._eyes = None
            self.photo.show_panel(choice_panel(original, original.in_picture(face.candidates)))
            return
        if not face.eyes:
            self._eyes = _WAITING_PLACES * original.grey.shape[::-1]
        else:
            self._eyes = None if face.eyes_from == "as is" else original.in_picture(face.eyes)
        self._draw()

    def _draw(self) -> None:
        assert self._original
        self.photo.show_panel(original_panel(self._original, self._eyes, self._unplaced))

    def _eye_at(self, x: float, y: float) -> int | None:
        if not (self._entry and self._original) or self._eyes is None:
            return None
        return self.photo.nearest(self._eyes, x, y, _REACH_EMS)

    def _hover(self, x: float, y: float) -> None:
        shapes = Qt.CursorShape
        elsewhere = shapes.CrossCursor if self._unplaced else shapes.ArrowCursor
        self.photo.setCursor(elsewhere if self._eye_at(x, y) is None else shapes.SizeAllCursor)

    def _claim(self, x: float, y: float) -> Drag | None:
        eye = self._eye_at(x, y)
        return None if eye is None else Drag(partial(self._move, eye), partial(self._drop, eye))

    def _click(self, x: float, y: float) -> None:
        if self._entry and self._original and (candidates := self._entry.face.candidates):
            middles = self._original.in_picture(candidates).mean(axis=1)
            nearest = np.linalg.norm(middles - (x, y), axis=1).argmin()
            self.placed.emit(self._entry.path, candidates[nearest])
        elif self._unplaced:
            self._drop(self._unplaced[0], x, y)

    def _move(self, eye: int, x: float, y: float) -> bool:
        """False if the eye cannot go there."""
        if not (self._entry and self._original) or self._eyes is None:
            return False
        place = np.clip((x, y), 0, np.subtract(self._original.grey.shape[::-1], 1))
        if 1 - eye not in self._unplaced and math.dist(place, self._eyes[1 - eye]) < _CLOSEST_EYES:
            return False
        self._eyes = self._eyes.copy()
        self._eyes[eye] = place
        self._unplaced = tuple(other for other in self._unplaced if other != eye)
        self._draw()
        if not (self._unplaced or self._previewing):
            self._preview()
        return True

    def _drop(self, eye: int, x: float, y: float) -> None:
        moved = self._move(eye, x, y)
        if not (self._entry and self._original) or self._eyes is None or self._unplaced:
            return
        if moved:
            eyes = self._original.in_photo(self._eyes).round(1).tolist()
            self.placed.emit(self._entry.path, tuple(map(tuple, eyes)))
        else:
            self._previewing = False
            self._show_aligned()
            self._show_original(self._original)

    def _preview(self) -> None:
        """One preview at a time, as a stream of newer ones would let none arrive."""
        assert self._original and self._eyes is not None
        eyes, self._previewing = self._eyes, True

        def show(face: Bitmap) -> None:
            if self._previewing and self._entry:
                self._previewing = False
                self.aligned.show_panel(aligned_panel(face, True))
                if self._eyes is not eyes:
                    self._preview()

        self._run(partial(self._original.aligned_by, eyes), show, part="editor")


def _hint(entry: Entry) -> str:
    if entry.face.eyes_from == "as is":
        return "Eyes play no part while the set is used as it is."
    if entry.face.candidates:
        return f"Click the face of {entry.face.photo.person}."
    if entry.face.eyes:
        return "Drag an eye to correct it. Scroll to zoom."
    return "Click each eye, or drag the rings there."
