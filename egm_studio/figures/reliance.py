"""What one person's graph rests on: the nodes, the map of reliance, and the altered photos."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from egm_studio.drawing.scene import (
    Axis,
    Bitmap,
    ColourScale,
    Figure,
    Heatmap,
    ImagePanel,
    Layer,
    Markers,
    Plot,
    Rule,
    Text,
)
from egm_studio.engine.scoring.likeness import Likeness
from egm_studio.figures.faces import badge, clearest, graph_layers, picture, power_scale
from egm_studio.study.diagnosis.findings import Altered, Row, Trial
from egm_studio.study.study import Study

_ACROSS = 8
_LEAST_PEAK = 0.05  # So that a graph which rests on no patch does not look as if it did.


@dataclass(frozen=True, eq=False)
class Portrait:
    """A person's training photo, with the layers of their `graph` if the run has one."""

    person: str
    face: Bitmap
    graph: list[Layer]
    badge: str

    @classmethod
    def of(cls, study: Study, person: str) -> Self:
        paths, graph = [one.origin for one in study.fold().gallery.clients[person].references], []
        if study.settings.model == "graph":
            learned = study.learn(person)
            power = learned.power[learned.graphs[-1]]
            graph = graph_layers(learned.nodes, power, power_scale(learned.power))
        path = clearest(study, paths)
        return cls(person, picture(study.faces[path]), graph, badge(study, path))

    def nodes_panel(self, *over: Layer) -> ImagePanel:
        title = f"Nodes of {self.person}" if self.graph else self.person
        return ImagePanel([self.face, *over, *self.graph], title=title, badge=self.badge)

    def map_panel(self, reliance: np.ndarray) -> ImagePanel:
        """Brighter where a stranger's patch takes more of the person's margin."""
        peak = float(reliance.max())
        scale = ColourScale("amount", (0, max(peak, _LEAST_PEAK)))
        return ImagePanel(
            [self.face, Heatmap(reliance, scale, opacity=0.62, smooth=True)],
            title="Reliance by patch",
            caption=f"Brightest: {peak:.0%}" if peak else "",
        )


def main_region(row: Row) -> str:
    """The region whose swap rejects most photos, and among equals costs most of the margin."""
    regions = row.regions
    return min(regions, key=lambda name: (regions[name].accepted.share, -regions[name].reliance))


def cautions(row: Row) -> str:
    """What must be known before a rejection is blamed on a region."""
    unaltered = row.unaltered.accepted
    anyway = [f"Even unaltered, {row.person} is accepted on only {unaltered} photos."]
    return " ".join([*(anyway if 0 < unaltered.share < 1 else []), *row.notes])


def answer(row: Row, trial: Trial) -> str:
    """Two lines. A swap is not blamed for rejecting photos that are rejected anyway."""
    if row.unaltered.accepted.share:
        return trial.sentence.replace("accepted. ", "accepted.\n")
    return f"{row.person} is rejected even unaltered.\nNo swap can show what this graph rests on."


def own_heading(trial: Trial) -> str:
    cell = trial.cell
    return f"{cell.person}, {cell.stress.condition.lower()}"


def strangers_heading(trial: Trial) -> str:
    return f"Strangers with {trial.cell.person}'s {trial.cell.stress.called}"


def outcome_text(photo: Altered, trial: Trial, likeness: Likeness) -> str:
    """Short enough for a thumbnail, so a near miss reads "<29" and has no decimals."""
    text = likeness.text(photo.score)
    if photo.accepted:
        return f"accept ({text})"
    return f"reject ({'<' if text == likeness.text(trial.threshold) else ''}{text})"


def outcome_colour(photo: Altered, trial: Trial) -> str:
    return "right" if photo.accepted == (photo.face.photo.person == trial.cell.person) else "wrong"


def scores_plot(trial: Trial, likeness: Likeness) -> Plot:
    """The person's altered photos at y = 0 and the strangers' at y = 1, against the threshold."""
    threshold = float(likeness.of(trial.threshold))
    own, strangers = np.split(score_points(trial, likeness), [len(trial.own)])
    return Plot(
        [
            Rule(threshold, "text", text=f"threshold {threshold:.0f}"),
            Markers(own, "genuine", opacity=0.8),
            Markers(strangers, "impostor", shape="diamond", opacity=0.8),
        ],
        Axis(likeness.name, limits=(0, 100)),
        Axis(limits=(1.6, -1), ticks=((0, trial.cell.person), (1, "strangers"))),
    )


def score_points(trial: Trial, likeness: Likeness) -> np.ndarray:
    """Where `scores_plot` has the person's photos, and then the strangers'."""
    scores = likeness.of([photo.score for photo in (*trial.own, *trial.strangers)])
    return np.column_stack([scores, np.arange(len(scores)) >= len(trial.own)])


def reliance_figure(
    portrait: Portrait, reliance: np.ndarray, trial: Trial, likeness: Likeness
) -> Figure:
    """The two faces and the scores, above the altered photos."""
    faces = portrait.nodes_panel(), portrait.map_panel(reliance)
    photos = _sheet(trial, likeness, [trial.own, trial.strangers])
    return Figure([*faces, scores_plot(trial, likeness), photos], 3)


def _sheet(trial: Trial, likeness: Likeness, groups: Sequence[Sequence[Altered]]) -> ImagePanel:
    """A row of photos for each group, each with its likeness."""
    height, width = trial.own[0].face.pixels.shape
    across, down = width + width // 30, height + width // 30
    sheet = np.full((down * len(groups), across * max(_ACROSS, *map(len, groups))), 255, np.uint8)
    texts: list[Layer] = []
    for row, photos in enumerate(groups):
        for column, photo in enumerate(photos):
            x, y = column * across, row * down
            sheet[y : y + height, x : x + width] = photo.face.pixels
            text, colour = outcome_text(photo, trial, likeness), outcome_colour(photo, trial)
            texts.append(Text(x + width / 2, y + 0.93 * height, text, colour, side="centre"))
    title = f"{own_heading(trial)} (above). {strangers_heading(trial)} (below)"
    return ImagePanel([Bitmap(sheet), *texts], title=title, caption=trial.sentence)
