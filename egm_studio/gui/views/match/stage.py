"""Where the Match view's panels stand: faces above, plots below."""

from collections.abc import Sequence

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from egm_studio.drawing.scene import Figure, Panel
from egm_studio.gui.canvas.panel_view import PanelView

Content = Panel | str | None
"""A panel, a sentence in its place, or nothing, which leaves the room to the others."""


class _Cell(PanelView):
    def hasHeightForWidth(self) -> bool:
        """A wrapped sentence would otherwise take its row's height from the faces."""
        return False


class Stage(QWidget):
    """`left` and `right` stand by the `pickers`, above `small`, `wide` and `corner`."""

    def __init__(self, pickers: QWidget) -> None:
        super().__init__()
        self.views = [_Cell(self) for _ in range(5)]
        self.left, self.right, self.small, self.wide, self.corner = self.views
        self.left.link_to(self.right)
        self._column, upper, self._lower = QVBoxLayout(self), QHBoxLayout(), QHBoxLayout()
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)
        self._column.addLayout(upper, 8)
        self._column.addLayout(self._lower)
        for part, width in ((self.left, 1), (self.right, 1), (pickers, 0)):
            upper.addWidget(part, width)
        for part, width in ((self.small, 8), (self.wide, 13), (self.corner, 11)):
            self._lower.addWidget(part, width)
        self.show_contents([""])

    def figure(self, title: str) -> Figure | None:
        panels = [view.panel for view in self.views if view.panel]
        return Figure(panels, 3, title) if panels else None

    def show_contents(self, contents: Sequence[Content]) -> None:
        """In the order of `views`. Only those that are new objects are drawn again."""
        contents = [*contents, *[None] * (len(self.views) - len(contents))]
        for view, content in zip(self.views, contents, strict=True):
            view.setVisible(content is not None)
            if content is None or isinstance(content, str):
                if view.panel or view.message != (content or ""):
                    view.show_message(content or "")
            elif content is not view.panel or view.outdated:
                view.show_panel(content)
        self._column.setStretch(1, 5 * any(contents[2:]))
        self._lower.setStretchFactor(self.wide, 13 if contents[4] else 24)

    def set_outdated(self) -> None:
        for view in self.views:
            view.set_outdated()
