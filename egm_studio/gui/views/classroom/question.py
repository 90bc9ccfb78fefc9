"""The place to ask "who is this?", with the answer and its reasons."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QWidget

from egm_studio.drawing.scene import Figure
from egm_studio.figures.answer import AnswerScene
from egm_studio.figures.identification import MOST_CANDIDATES
from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.views.classroom.roster import photo_buttons
from egm_studio.gui.widgets.drop_zone import DropZone
from egm_studio.gui.widgets.layouts import hbox, stacked, vbox
from egm_studio.gui.widgets.plain_text import Notes, message_label, plain_label


class WhoIsThis(DropZone):
    """`picked` gives the place of the candidate whose match is to be shown."""

    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__(dashed=True)
        self.scene: AnswerScene | None = None
        self._node: int | None = None
        self.headline = plain_label(role="title", wrap=True)
        self.headline.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.reason = plain_label(role="muted", wrap=True)
        self.notes, self.message = Notes(), message_label()
        self.remedy = QPushButton("Ask with the robust method")
        self.views = [PanelView(zoomable=False) for _ in range(4)]
        self.reference, self.probe, self.costs, self.candidates = self.views
        for place, view in enumerate(self.views[:3]):
            view.hovered.connect(lambda x, y, place=place: self._point(place, x, y))
            view.left.connect(lambda: self._highlight(None))
        self.candidates.clicked.connect(self._pick)
        self._panels = QWidget()
        self._stack = stacked(self.message, self._panels)
        self._lay_out()
        self.show_message("")

    def show_message(self, text: str) -> None:
        self.scene = None
        self.headline.setText("Who is this?")
        self.message.setText(text)
        self._stack.setCurrentWidget(self.message)
        for widget in (self.reason, self.notes, self.remedy):
            widget.hide()

    def show_outdated(self) -> None:
        self.scene = None
        self.headline.setText("Who is this?")
        self.reason.setText("")
        self.remedy.hide()
        for view in self.views:
            view.set_outdated()

    def show_answer(self, scene: AnswerScene) -> None:
        self.scene, self._node, ranking = scene, None, scene.ranking
        self.headline.setText(ranking.headline)
        self.reason.setText(f"{ranking.reason} {scene.tally}")
        self.reason.show()
        self.notes.show_notes(ranking.notes)
        self._stack.setCurrentWidget(self._panels)
        self._draw(scene)

    def figure(self) -> Figure | None:
        return self.scene.figure(self._node) if self.scene else None

    def _draw(self, scene: AnswerScene) -> None:
        for view, panel in zip(self.views, scene.panels(self._node), strict=True):
            view.setVisible(panel is not None)
            if panel and (panel is not view.panel or view.outdated):
                view.show_panel(panel)

    def _point(self, place: int, x: float, y: float) -> None:
        if (scene := self.scene) and scene.points:
            self._highlight(self.views[place].nearest(scene.points[place], x, y))

    def _highlight(self, node: int | None) -> None:
        if self.scene and node != self._node:
            self._node = node
            self._draw(self.scene)

    def _pick(self, _: float, y: float) -> None:
        if self.scene and 0 <= round(y) < min(len(self.scene.ranking.candidates), MOST_CANDIDATES):
            self.picked.emit(round(y))

    def _lay_out(self) -> None:
        top = hbox((self.headline, 1), *photo_buttons(self, ("Choose…", "Paste")))
        grid = QGridLayout(self._panels)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        for place, view in enumerate((self.probe, self.reference, self.candidates, self.costs)):
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            grid.addWidget(view, *divmod(place, 2))
        grid.setRowStretch(0, 3)
        grid.setRowStretch(1, 2)
        remedy = hbox(self.remedy, None)
        vbox(top, self.reason, self.notes, remedy, (self._stack, 1), on=self, spacing=2)
