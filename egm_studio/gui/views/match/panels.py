"""The Match view's panels, and the column beside them in which the two images are chosen."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, Signal
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from egm_studio.drawing.scene import Figure
from egm_studio.engine.samples import Sample
from egm_studio.figures.claim import reference_name
from egm_studio.figures.match_modes import Content
from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.shell.state import State
from egm_studio.gui.views.image_chooser import ImageChooser
from egm_studio.gui.widgets.editors import chooser, offer, show_value

_NEAREST = ""
_LOW = 2.1  # Wider than this many heights, as under large type, the plots go beside the faces.


class _Cell(PanelView):
    def hasHeightForWidth(self) -> bool:
        """A wrapped sentence would otherwise take its row's height from the faces."""
        return False


class ClaimPanels(QWidget):
    """The faces `left` and `right`, the `pickers`, and the plots `small`, `wide` and `corner`."""

    def __init__(self, pickers: QWidget) -> None:
        super().__init__()
        self.views: list[PanelView] = [_Cell(self) for _ in range(5)]
        self.left, self.right, self.small, self.wide, self.corner = self.views
        self.left.link_to(self.right)
        self._column, self._upper, self._lower = QVBoxLayout(self), QHBoxLayout(), QHBoxLayout()
        self._beside, self._last = QVBoxLayout(), QVBoxLayout()
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)
        self._column.addLayout(self._upper, 8)
        self._column.addLayout(self._lower)
        self._upper.addWidget(self.left, 4)
        self._upper.addWidget(self.right, 4)
        self._upper.addLayout(self._beside)
        self._upper.addLayout(self._last)
        self._last.addWidget(pickers, 1)
        self.small.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self._is_low = False
        self.show_contents([""])

    def figure(self, title: str) -> Figure | None:
        panels = [view.panel for view in self.views if view.panel]
        return Figure(panels, 3, title) if panels else None

    def show_contents(self, contents: Sequence[Content]) -> None:
        """In the order of `views`. Only those that are new objects are drawn again."""
        contents = [*contents, *[None] * (len(self.views) - len(contents))]
        for view, content in zip(self.views, contents, strict=True):
            if view.isHidden() != (content is None):  # Any touch of a layout repaints everything.
                view.setVisible(content is not None)
                self._arrange()
            if content is None or isinstance(content, str):
                if view.panel or view.message != (content or ""):
                    view.show_message(content or "")
            elif content is not view.panel or view.outdated:
                view.show_panel(content)

    def set_outdated(self) -> None:
        for view in self.views:
            view.set_outdated()

    def resizeEvent(self, event: QEvent) -> None:
        if self._is_low != (self.width() > _LOW * self.height()):
            self._is_low = not self._is_low
            self._arrange()

    def _arrange(self) -> None:
        plots = self.small, self.wide, self.corner
        widths = 8, 24 if self.corner.isHidden() else 13, 11
        places: list[tuple[QBoxLayout, int]] = [(self._lower, width) for width in widths]
        if self._is_low:
            places = [(self._last, 1), (self._beside, 1), (self._beside, 1)]
        for view, (layout, stretch) in zip(plots, places, strict=True):
            for other in (self._lower, self._beside, self._last):
                other.removeWidget(view)
            layout.addWidget(view, stretch)
        shown = not all(view.isHidden() for view in plots)
        self._column.setStretchFactor(self._lower, 5 * (shown and not self._is_low))
        self._upper.setStretchFactor(self._beside, 5 * (shown and self._is_low))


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
