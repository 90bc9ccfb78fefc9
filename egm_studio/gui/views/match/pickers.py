"""The column in which the reference and the probe are chosen."""

from collections.abc import Sequence

from PySide6.QtCore import Signal

from egm_studio.engine.samples import Sample
from egm_studio.figures.claim import reference_name
from egm_studio.gui.shell.state import State
from egm_studio.gui.widgets.editors import chooser, offer, show_value
from egm_studio.gui.widgets.image_chooser import ImageChooser

_NEAREST = ""


class Pickers(ImageChooser):
    """The probe is the selection's image. The reference is the view's own affair."""

    reference_chosen = Signal()

    def __init__(self, state: State) -> None:
        tip = "Whose image makes the claim. Anyone else is an impostor."
        super().__init__(state, "Probe", tip, ("eval", None, "train", "test"), across=4)
        self.reference = chooser({_NEAREST: "Nearest"}, lambda _: self.reference_chosen.emit())
        self.reference.setToolTip("The training image whose graph is matched. The nearest decides.")
        self.form.insertRow(0, "Reference", self.reference)

    @property
    def chosen_reference(self) -> str | None:
        """A `reference_name`, or None for the nearest."""
        return self.reference.currentData() or None

    def show_references(self, references: Sequence[Sample]) -> None:
        """The choice stays for as long as it is among them."""
        chosen, names = self.chosen_reference, [reference_name(sample) for sample in references]
        offer(self.reference, {_NEAREST: "Nearest"} | {name: name for name in names})
        show_value(self.reference, chosen if chosen in names else _NEAREST)
        popup = self.reference.view()
        popup.setMinimumWidth(popup.sizeHintForColumn(0) + 24)
