"""The dialog that asks for an animation's pace and size."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from egm_studio.drawing.sizes import PACES, SLIDES
from egm_studio.gui.widgets.editors import chooser, show_value


class AnimationDialog(QDialog):
    """It starts at `pace`, the speed of the player whose frames are exported."""

    def __init__(self, parent: QWidget, title: str, pace: float) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        sizes = {
            name: f"{name}: {size.dpi * size.width:.0f} × {size.dpi * size.height:.0f}"
            for name, size in SLIDES.items()
            if size.width and size.height
        }
        self.pace = chooser({one: f"{one:g}×" for one in PACES}, lambda _: None)
        self.slide = chooser(sizes, lambda _: None)
        self.slide.setMinimumContentsLength(24)
        show_value(self.pace, pace)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.export = buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.export.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow("Speed", self.pace)
        form.addRow("Slide", self.slide)
        form.addRow(buttons)
