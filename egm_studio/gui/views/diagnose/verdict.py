"""Did learning help? One verdict for the set, and the error by iteration."""

from collections.abc import Iterator
from functools import partial

from egm_studio.drawing.palette import series
from egm_studio.drawing.scene import Figure
from egm_studio.figures.diagnosis import stops_plot, verdict_plot
from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.views.diagnose.page import QuestionPage
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.plain_text import plain_label
from egm_studio.study.diagnosis.verdict import Stop, Verdict
from egm_studio.study.study import Study

_HEADLINES = {
    "helps": "Yes: the learned graphs make fewer errors than the rectangle.",
    "harms": "No: the learned graphs make more errors than the rectangle.",
    "unclear": "Unclear: these photos cannot tell the learned graphs from the rectangle.",
}


class VerdictPage(QuestionPage):
    question, kind = "Did learning help?", "verdict"

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._stops: list[Stop] = []
        self.sentence = plain_label(role="muted", wrap=True)
        self.difference, self.by_iteration = PanelView(zoomable=False), PanelView(zoomable=False)
        self.by_iteration.setObjectName("diagnose.by_iteration")
        self.column.addWidget(self.sentence)
        self.column.addWidget(self.difference, 2)
        self.column.addWidget(self.by_iteration, 4)

    def refresh(self, study: Study) -> None:
        self._stops = []
        self.show_waiting("Rotating each client's photos between training and evaluation…")
        self.run(partial(_findings, study), partial(self._show_stops, True), self._receive)

    def figure(self) -> Figure | None:
        plots = [view.panel for view in (self.difference, self.by_iteration) if view.panel]
        return Figure(plots, 1) if plots else None

    def _receive(self, found: Verdict | Stop) -> None:
        if isinstance(found, Stop):
            self._stops.append(found)
            self._show_stops(False)
        elif plot := verdict_plot(found):
            self.show_answer(_HEADLINES[found.learning])
            self.sentence.setText(found.sentence)
            self.difference.show_panel(plot)
            self.by_iteration.show_message("Measuring the error after each iteration…")
        else:
            self.show_message(found.sentence)

    def _show_stops(self, finished: bool, _: None = None) -> None:
        if self.study and self._stops:
            colour = series(self.study.run.number)
            self.by_iteration.show_panel(stops_plot(self._stops, colour, finished))
        else:
            self.by_iteration.show_message("This run's graph is not learned in iterations.")


def _findings(study: Study) -> Iterator[Verdict | Stop]:
    diagnosis = study.diagnose()
    yield diagnosis.verdict
    yield from diagnosis.by_iteration()
