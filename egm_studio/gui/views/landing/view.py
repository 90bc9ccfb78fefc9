"""Where nodes land: for everyone, by a column of the photos, or against another run."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QPushButton

from egm_studio.analysis.landing.difference import LandingDifference, nearby
from egm_studio.analysis.landing.graphs import Graphs, columns_of
from egm_studio.analysis.landing.survey import Landing, difference_of, where_nodes_land
from egm_studio.drawing.scene import Figure, ImagePanel
from egm_studio.errors import InputError
from egm_studio.figures.landing import face_scale, landing_figure, recurrence_points
from egm_studio.figures.learning import has_graph
from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.shell.menus import Menus
from egm_studio.gui.shell.state import State
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.editors import chooser, offer, show_value
from egm_studio.gui.widgets.layouts import hbox, vbox
from egm_studio.gui.widgets.plain_text import plain_label, tooltip_text
from egm_studio.study.choices.runs import Run
from egm_studio.study.study import Study

_NOTHING: dict[str | int, str] = {"": "Nothing"}
_MOST_VALUES, _ENOUGH_SPLITS, _PEOPLE_NAMED = 12, 5, 4
# For so many panels, each one's row, column, height and width in a grid of six by six.
_CELLS = {
    1: [(0, 0, 6, 6)],
    2: [(0, 0, 6, 3), (0, 3, 6, 3)],
    3: [(0, 0, 6, 3), (0, 3, 3, 3), (3, 3, 3, 3)],
    4: [(0, 0, 4, 2), (0, 2, 4, 2), (0, 4, 4, 2), (4, 0, 2, 6)],
}
_METHOD = (
    "Every person counts once, and whiskers are 95% intervals over people. p is from a permutation "
    "test over people, corrected for looking at all regions and places.\n"
    "Click a place on a face to see who has the most nodes there."
)


@dataclass(frozen=True)
class Finding:
    """`choices` are the comparisons on offer: "column=value", or a run's number."""

    landing: Landing
    choices: dict[str | int, str]
    difference: LandingDifference | None
    figure: Figure
    text: str


class LandingView(View):
    name = "Where nodes land"

    def __init__(self, state: State, menus: Menus) -> None:
        super().__init__(state, menus)
        self.finding: Finding | None = None
        self._wanted: str | int = ""
        self.compare = chooser(_NOTHING, self._compare, "Compare")
        self.compare.setSizeAdjustPolicy(self.compare.SizeAdjustPolicy.AdjustToContents)
        self.compare.setMaximumWidth(32 * self.fontInfo().pixelSize())
        self.compare.setObjectName("landing.compare")
        self.more = QPushButton(f"Use {_ENOUGH_SPLITS} splits")
        self.more.setToolTip("More splits narrow the intervals, and show whether nodes recur.")
        self.more.clicked.connect(lambda: state.change_plan("Set repeats", repeats=_ENOUGH_SPLITS))
        self.sentence = plain_label(wrap=True)
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.sentence.setToolTip(tooltip_text(_METHOD))
        self.panels = [PanelView(self, zoomable=False) for _ in range(4)]
        top, self._grid = hbox(plain_label("Compare"), self.compare, None, self.more), QGridLayout()
        for number, panel in enumerate(self.panels[:3]):
            panel.clicked.connect(partial(self._lead_to_people, number))
        vbox(top, self.sentence, (self._grid, 1), on=self)
        for line in range(6):
            self._grid.setColumnStretch(line, 1)
            self._grid.setRowStretch(line, 1)
        self.show_problem("Reading the photos…")

    def refresh(self, study: Study) -> None:
        self.more.setVisible(bool(study.splitting.protocol) and study.plan.repeats == 1)
        self.show_outdated()
        if not self.panels[0].panel:
            self.panels[0].show_message("Learning everyone's graphs…")
        self.run(partial(_find, study, self._wanted), self._show)

    def show_outdated(self) -> None:
        self.finding = None
        self.sentence.setEnabled(False)
        for panel in self.panels:
            panel.set_outdated()

    def show_problem(self, message: str) -> None:
        self.finding = None
        self.sentence.clear()
        self.panels[0].show_message(message)
        self._arrange(1)

    def figure(self) -> Figure | None:
        return self.finding.figure if self.finding else None

    def _compare(self, choice: str | int) -> None:
        self._wanted = choice
        self.recompute()

    def _show(self, finding: Finding) -> None:
        self.finding = finding
        offer(self.compare, finding.choices)
        show_value(self.compare, self._wanted if self._wanted in finding.choices else "")
        self.sentence.setText(finding.text)
        self.sentence.setEnabled(True)
        self._arrange(len(finding.figure.panels))
        for view, panel in zip(self.panels, finding.figure.panels, strict=False):
            view.show_panel(panel)

    def _arrange(self, count: int) -> None:
        for panel in self.panels:
            self._grid.removeWidget(panel)
        for panel, cells in zip(self.panels, _CELLS[count], strict=False):
            self._grid.addWidget(panel, *cells)
            panel.show()
        for panel in self.panels[count:]:
            panel.hide()

    def _lead_to_people(self, number: int, x: float, y: float) -> None:
        if not (finding := self.finding):
            return
        view, landing, difference = self.panels[number], finding.landing, finding.difference
        if isinstance(view.panel, ImagePanel):
            sides = (difference.first, difference.second) if difference else (landing,)
            self._name_people(sides[number % len(sides)], np.array([[x, y]]))
        elif number == 2 and landing.recurrence:
            nearest = view.nearest(recurrence_points(landing.recurrence), x, y)
            if nearest is not None:
                person = list(landing.recurrence.people)[nearest]
                self._offer(f"This is {person}.", person)

    def _name_people(self, graphs: Graphs, place: np.ndarray) -> None:
        near = graphs.by_person(partial(nearby, places=place / face_scale(graphs)))
        most = sorted(near, key=lambda person: -near[person][0])[:_PEOPLE_NAMED]
        if most := [person for person in most if near[person][0] >= 0.005]:
            named = ", ".join(f"{person} ({near[person][0]:.0%})" for person in most)
            self._offer(f"Most nodes near here: {named}.", most[0])

    def _offer(self, text: str, person: str) -> None:
        self.state.select(person=person)
        self.state.notify(text, "Show in Learn", partial(self.state.select, view="Learn"))


def comparison_of(study: Study, choice: str | int) -> tuple[str | None, Run | None]:
    """The column to compare by, or the run to compare with."""
    if isinstance(choice, str):
        return choice or None, None
    return None, next((run for run in study.runs if run.number == choice), None)


def _find(study: Study, wanted: str | int) -> Finding:
    """All the work, so that the window only has to draw."""

    def titled(run: Run) -> Landing:
        return replace(where_nodes_land(study, run), label=run.title)

    landing = titled(study.run)
    runs = (run for run in study.shown_runs if has_graph(run) and run is not study.run)
    choices = _NOTHING | _by_column(landing)
    choices |= {run.number: f"with the run {run.title}" for run in runs}
    by, against = comparison_of(study, wanted if wanted in choices else "")
    try:
        difference = difference_of(landing, by, titled(against) if against else None)
        found = [difference] if difference else [landing, landing.recurrence]
        text = " ".join(one.sentence for one in found if one)
    except InputError as error:
        difference, text = None, str(error)
    if difference and difference.column and landing.splits == 1 and study.splitting.protocol:
        text += " More splits would bring in more people."
    figure = landing_figure(landing, difference)
    return Finding(landing, choices, difference, figure, text)


def _by_column(landing: Landing) -> dict[str | int, str]:
    choices: dict[str | int, str] = {}
    for key in columns_of(landing.graphs):
        values = landing.values_of(key)
        if len(values) <= 2:
            choices[key] = f"by {key}"
        else:
            choices |= {f"{key}={v}": f"by {key}: {v} and the rest" for v in values[:_MOST_VALUES]}
    return choices
