"""The paper's figures and each view's, drawn with no window."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from egm_studio.analysis.error_groups import break_down, column_names
from egm_studio.analysis.explanation import explain, judge
from egm_studio.analysis.overview import Card, cards_of, diagnosed, rows_of, sort_key
from egm_studio.drawing.scene import LOWERED, Figure
from egm_studio.drawing.sizes import size_for
from egm_studio.engine.scoring.likeness import Likeness
from egm_studio.errors import InputError
from egm_studio.evaluation.scores import Scores
from egm_studio.export.material import Material, flagged
from egm_studio.figures import paper
from egm_studio.figures.claim import headline
from egm_studio.figures.comparisons import breakdown_plot, interval_plot
from egm_studio.figures.errors import CurveKind, curve_plot, set_title
from egm_studio.figures.faces import badge, picture
from egm_studio.figures.learning import learning_scenes
from egm_studio.figures.match_modes import Content, Mode, Pointer, display_of
from egm_studio.figures.node import NodeScenes, title_text
from egm_studio.figures.overview import overview_figure
from egm_studio.figures.photo import Original, aligned_panel, original_panel
from egm_studio.figures.sweeps import sweep_plot
from egm_studio.figures.thresholds import histogram_plot, with_rule
from egm_studio.study.sweeps import sweep

_EXAMPLES, _CARDS = 12, 8
_HINT = re.compile(r"(^|\. )(Click|Drag) .*")
_PAGE_INCHES = 7.2  # The width of a journal's page; each of its two columns has 3.5.


@dataclass(frozen=True)
class SizedFigure:
    """With no `inches`, it takes the room that it needs. `verdict` goes with its caption."""

    figure: Figure
    inches: tuple[float, float] | None = None
    verdict: str = ""

    @property
    def uncaptioned(self) -> Figure:
        """A paper or a slide has its own words for a figure, so none are baked in."""
        return replace(self.figure, panels=[replace(p, caption="") for p in self.figure.panels])

    @property
    def caption(self) -> str:
        """The words that are left out, without those that invite a click."""
        several, sentences = len(self.figure.panels) > 1, [self.verdict]
        for panel in self.figure.panels:
            words = " ".join(_HINT.sub("", panel.caption).split())
            sentences.append(
                f"{panel.title}: {words}" if words and several and panel.title else words
            )
        return " ".join(f"{one.rstrip('.')}." for one in sentences if one).replace(LOWERED, "")

    def to_bytes(self, kind: str, size: str | None = None) -> bytes:
        """A "png", "svg" or "pdf" file, at one of `SIZES` or its own. This imports matplotlib."""
        from egm_studio.drawing.to_matplotlib import to_bytes

        chosen = size_for(size, len(self.figure.panels)) if size else self.inches
        return to_bytes(self.uncaptioned, kind, size=chosen)


def steps(material: Material) -> SizedFigure:
    return _in_rows(paper.steps_figure(learning_scenes(material.study, material.learned)), 2.45)


def energy(material: Material) -> SizedFigure:
    learned = material.learned
    return SizedFigure(paper.energy_figure(learned, Card.of(material.study, learned)), (3.5, 2.7))


def examples(material: Material) -> SizedFigure:
    """The person and the first other clients, who are not picked by how well they do."""
    study = material.study
    others = [person for person in study.fold().people if person != material.person]
    people = [material.person, *others[: _EXAMPLES - 1]]
    study.fold().prepare(people[1:])
    cards = [Card.of(study, study.learn(person)) for person in people]
    return _in_rows(paper.examples_figure(cards), 2.3)


def curves(kind: CurveKind, material: Material) -> SizedFigure:
    plot = curve_plot(material.traces, material.role, kind)
    return SizedFigure(material.flagged(plot), (4.8, 4.6))


def histogram(material: Material) -> SizedFigure:
    scores, threshold, title = _first_split(material)
    likeness = Likeness.under(material.study.settings)
    plot = histogram_plot(scores.roc, likeness, title)
    return SizedFigure(material.flagged(with_rule(plot, float(likeness.of(threshold)))))


def breakdown(material: Material) -> SizedFigure:
    photos = [face.photo for face in material.study.faces.values()]
    columns = column_names(photos)
    if (key := material.by or columns[0]) not in columns:
        raise InputError(f"There is no column {key!r}: choose from {', '.join(columns)}")
    scores, threshold, title = _first_split(material)
    plot = breakdown_plot(break_down(key, scores, photos, threshold), title)
    return SizedFigure(material.flagged(plot))


def last_sweep(material: Material) -> SizedFigure:
    study = material.study
    if not (sweeps := [*study.sweeps, *study.ledger.swept]):
        raise InputError("No setting has been swept in this study")
    setting, values = sweeps[-1].setting, sweeps[-1].values
    runs = [run for run in study.runs if run.number in sweeps[-1].runs]
    points = list(sweep(study, setting, values, runs=runs))
    plot = sweep_plot(setting, values, points, set_title("eval", []))
    return SizedFigure(Figure([flagged(plot, study, "eval")]))


def photo(material: Material) -> SizedFigure:
    study = material.study
    path = material.image or study.people[material.person][0].path
    if not isinstance(path, str) or path not in study.faces:
        raise InputError(f"{path} is not a photo of {study.data.name}")
    face = study.faces[path]
    original, by_eyes = Original.read(study, face), face.eyes_from != "as is"
    eyes = original.in_picture(face.eyes) if face.eyes and by_eyes else None
    aligned = aligned_panel(picture(face), eyes is not None, badge(study, path))
    return _figure([original_panel(original, eyes), aligned], path)


def intervals(material: Material) -> SizedFigure:
    rows = list(zip(material.traces, material.intervals, strict=True))
    title = set_title(material.role, material.traces)
    return SizedFigure(material.flagged(interval_plot(rows, title)))


def learn(material: Material) -> SizedFigure:
    scenes, step = material.scenes, material.step
    figure = scenes.figure(None if step is None else min(step, len(scenes.steps) - 1))
    return SizedFigure(figure, (_PAGE_INCHES, 6.4))


def overview(material: Material) -> SizedFigure:
    """The most fragile graphs."""
    cards = diagnosed(cards_of(material.study), rows_of(material.study))
    shown = sorted(cards, key=sort_key("fragility", {}))[:_CARDS]
    figure = overview_figure(shown, {}, "fragility", min(len(shown), 4))
    return SizedFigure(figure)


def claim(mode: Mode, material: Material) -> SizedFigure:
    claimed = explain(material.study, material.person, material.image)
    verdict = judge(claimed) if mode == "match" else None
    display = display_of(mode, claimed, verdict, claimed.nearest, material.display.on_photo)
    contents = display.contents(Pointer(material.node, material.pixel, display.first_frame))
    if isinstance(contents[1], str):
        raise InputError(contents[1])
    return replace(_figure(contents), verdict=headline(claimed, verdict) if verdict else "")


def node(material: Material) -> SizedFigure:
    study, learned, site = material.study, material.learned, material.node
    if site is None:
        site = int(max(learned.graphs[-1], key=learned.power.__getitem__))
    elif site >= len(learned.sites):
        raise InputError(f"There is no node {site}: the last site is {len(learned.sites) - 1}")
    scenes = NodeScenes.of(study, material.person, site)
    projection = scenes.projection.plot if scenes.projection else None
    plots = scenes.rank, scenes.jets, projection, *scenes.costs
    synthetic = ", with synthetic photos" if study.edits.occluders else ""
    return _figure(plots, title_text(scenes.evidence, study.settings) + synthetic)


def _first_split(material: Material) -> tuple[Scores, float, str]:
    """The current run's scores, their threshold, and a title for them."""
    result = material.current
    title = f"{result.name}: {material.set_name}"
    if len(result.folds) > 1:
        title += ", first split"
    scores, equal_errors = result.first_split(material.role)
    deciding = material.study.threshold().value
    return scores, equal_errors if deciding is None else deciding, title


def _figure(contents: Sequence[Content], title: str = "") -> SizedFigure:
    panels = [one for one in contents if one and not isinstance(one, str)]
    return SizedFigure(Figure(panels, 2 if len(panels) == 4 else 3, title))


def _in_rows(figure: Figure, row_inches: float) -> SizedFigure:
    """Four columns fill the page."""
    return SizedFigure(figure, (_PAGE_INCHES * figure.columns / 4, row_inches * len(figure.rows())))
