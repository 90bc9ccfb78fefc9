"""Where the Match view's panels stand: faces above, plots below."""

from collections.abc import Sequence

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from egm_studio.drawing.scene import Figure, Panel
from egm_studio.gui.canvas.panel_view import PanelView

Content = Panel | str | None
"""A panel, a sentence in its place, or nothing, which leaves the room to the others."""


class Stage(QWidget):
    """`left`, `right` and `side` make the upper row, and `wide` and `corner` the lower."""

    def __init__(self) -> None:
        super().__init__()
        self.views = [PanelView(self) for _ in range(5)]
        self.left, self.right, self.side, self.wide, self.corner = self.views
        self.left.link_to(self.right)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)
        for views, widths in ((self.views[:3], (7, 7, 6)), (self.views[3:], (3, 2))):
            row = QHBoxLayout()
            for view, width in zip(views, widths, strict=True):
                row.addWidget(view, width)
            self._column.addLayout(row)
        self.show_contents([""])

    @property
    def panels(self) -> list[Panel]:
        return [view.panel for view in self.views if view.panel]

    def figure(self, title: str) -> Figure | None:
        above = sum(bool(view.panel) for view in self.views[:3])
        return Figure(self.panels, above, title) if above else None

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
        shares = 8, 5 * any(contents[3:])
        for row, share in enumerate(shares):
            if self._column.stretch(row) != share:
                self._column.setStretch(row, share)

    def set_outdated(self) -> None:
        for view in self.views:
            view.set_outdated()
