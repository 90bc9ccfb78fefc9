"""The dialog that previews a figure at the size chosen for it."""

from functools import partial

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHBoxLayout, QVBoxLayout, QWidget

from egm_studio.drawing.sizes import SIZES
from egm_studio.export.material import Material
from egm_studio.export.registry import Drawer
from egm_studio.gui.shell.state import State
from egm_studio.gui.widgets.editors import chooser, show_value
from egm_studio.gui.widgets.plain_text import plain_label

_LAST_SIZE, _CHANNEL = "files/size", "export/preview"
_PREVIEW = 720, 420


class FigureDialog(QDialog):
    """Once it is accepted, `chosen` is a key of `SIZES`, or None for the figure's own size."""

    def __init__(self, parent: QWidget, state: State, figure: Drawer, material: Material) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._runner, self._figure, self._material = state.runner, figure, material
        sizes = {
            name: f"{name.capitalize()}: {size.width:.3g} in wide, {size.points:g}-point type"
            for name, size in SIZES.items()
        }
        self.sizes = chooser({"": "Its own size", **sizes}, self._draw)
        self.sizes.setAccessibleName("Size")
        self.sizes.setMinimumContentsLength(32)
        self.preview = plain_label("Drawing…", "muted", wrap=True)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.preview.setFixedSize(*_PREVIEW)
        self.caption = plain_label(role="muted", wrap=True)
        self.caption.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.export = buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.export.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.finished.connect(lambda: self._runner.cancel(_CHANNEL))
        row, column = QHBoxLayout(), QVBoxLayout(self)
        for widget in (plain_label("Size"), self.sizes, buttons):
            row.addWidget(widget, widget is buttons)
        column.addWidget(self.preview)
        column.addWidget(self.caption)
        self.caption.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        column.addLayout(row)
        last = QSettings().value(_LAST_SIZE, "")
        show_value(self.sizes, last if last in SIZES else "")
        self._draw(self.sizes.currentData())

    @property
    def chosen(self) -> str | None:
        return self.sizes.currentData() or None

    def _draw(self, size: str) -> None:
        QSettings().setValue(_LAST_SIZE, size)
        work = partial(_drawn, self._figure, self._material, self.chosen)
        self._runner.submit(_CHANNEL, work, self._show, on_error=self.preview.setText)

    def _show(self, drawn: tuple[bytes, str]) -> None:
        (png, caption), pixmap, ratio = drawn, QPixmap(), self.devicePixelRatioF()
        pixmap.loadFromData(png)
        fitting = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        pixmap = pixmap.scaled(self.preview.size() * ratio, *fitting)
        pixmap.setDevicePixelRatio(ratio)
        self.preview.setPixmap(pixmap)
        self.caption.setText(caption and f"For your caption, as it is not in the file: {caption}")


def _drawn(figure: Drawer, material: Material, size: str | None) -> tuple[bytes, str]:
    sized = figure(material)
    return sized.to_bytes("png", size), sized.caption
