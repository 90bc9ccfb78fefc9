"""The dialogs that ask for a figure's size, with a preview, and for an animation's pace."""

from functools import partial

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from egm_studio.drawing.sizes import PACES, SIZES, SLIDES
from egm_studio.export.material import Material
from egm_studio.export.registry import Drawer
from egm_studio.gui.shell.state import State
from egm_studio.gui.widgets.editors import chooser, show_value
from egm_studio.gui.widgets.layouts import hbox, vbox
from egm_studio.gui.widgets.plain_text import message_label, plain_label

_LAST_SIZE, _CHANNEL = "files/size", "export/preview"
_PREVIEW = 720, 420


class _ExportDialog(QDialog):
    """Its `buttons` are Cancel and `export`."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.export = self.buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.export.setDefault(True)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)


class FigureDialog(_ExportDialog):
    """Once it is accepted, `chosen` is a key of `SIZES`, or None for the figure's own size."""

    def __init__(self, parent: QWidget, state: State, figure: Drawer, material: Material) -> None:
        super().__init__(parent)
        self._runner, self._figure, self._material = state.runner, figure, material
        sizes = {
            name: f"{name.capitalize()}: {size.width:.3g} in wide, {size.points:g}-point type"
            for name, size in SIZES.items()
        }
        self.sizes = chooser({"": "Its own size", **sizes}, self._draw, "Size")
        self.sizes.setMinimumContentsLength(32)
        self.preview = message_label("Drawing…")
        self.preview.setFixedSize(*_PREVIEW)
        self.caption = plain_label(role="muted", wrap=True)
        self.caption.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.caption.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        controls = hbox(plain_label("Size"), self.sizes, (self.buttons, 1))
        vbox(self.preview, self.caption, controls, on=self)
        last = QSettings().value(_LAST_SIZE, "")
        show_value(self.sizes, last if last in SIZES else "")
        self._draw(self.sizes.currentData())

    @property
    def chosen(self) -> str | None:
        return self.sizes.currentData() or None

    def done(self, result: int) -> None:
        """`finished` would be too late: it follows the file dialog that `accepted` opens."""
        self._runner.cancel(_CHANNEL)
        super().done(result)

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


class AnimationDialog(_ExportDialog):
    """It starts at `pace`, the speed of the player whose frames are exported."""

    def __init__(self, parent: QWidget, title: str, pace: float) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        sizes = {
            name: f"{name}: {size.dpi * size.width:.0f} × {size.dpi * size.height:.0f}"
            for name, size in SLIDES.items()
            if size.width and size.height
        }
        self.pace = chooser({one: f"{one:g}×" for one in PACES})
        self.slide = chooser(sizes)
        self.slide.setMinimumContentsLength(24)
        show_value(self.pace, pace)
        form = QFormLayout(self)
        form.addRow("Speed", self.pace)
        form.addRow("Slide", self.slide)
        form.addRow(self.buttons)
