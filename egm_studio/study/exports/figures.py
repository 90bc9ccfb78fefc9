"""The paper's figures and each view's, by name, with no window."""

from collections.abc import Callable
from functools import partial

from egm_studio.drawing.scene import Figure, Panel
from egm_studio.drawing.to_matplotlib import Inches, to_bytes
from egm_studio.errors import InputError
from egm_studio.study.annealing_course import annealing_course
from egm_studio.study.explanation import Explanation, GraphMatch, explain, judge
from egm_studio.study.exports.subject import Subject
from egm_studio.study.figures import node, paper
from egm_studio.study.figures.annealing import AnnealingScene
from egm_studio.study.figures.claim import backdrops, headline
from egm_studio.study.figures.comparisons import interval_plot
from egm_studio.study.figures.errors import CurveKind, curve_plot, set_title
from egm_studio.study.figures.jets import JetScene
from egm_studio.study.figures.learning import learning_scenes
from egm_studio.study.figures.match import MatchScene, score_plot, whole_faces
from egm_studio.study.figures.overview import overview_figure
from egm_studio.study.figures.thresholds import histogram_plot, with_rule
from egm_studio.study.jet_fields import jet_fields
from egm_studio.study.node_evidence import node_evidence
from egm_studio.study.overview import Card, Landing, cards_of, own_error_rates, sort_key

_EXAMPLES, _CARDS = 12, 8
_EYE = 29, 48
# A journal's page is about 7.2 inches wide, and each of its two columns 3.5.
_PAGE_INCHES, _ROW_INCHES = 7.2, 2.65


def figure_bytes(subject: Subject, name: str, kind: str) -> bytes:
    """One of `PAPER_FIGURES` or `VIEW_FIGURES` as a "png", "svg" or "pdf" file."""
    figure = (PAPER_FIGURES | VIEW_FIGURES)[name](subject)
    return to_bytes(paper.without_hints(figure), kind, size=_size(name, figure))


def _size(name: str, figure: Figure) -> Inches | None:
    if name in ("figure-6", "figure-9"):
        row = _ROW_INCHES - 0.2 * (name == "figure-9")
        return _PAGE_INCHES * figure.columns / 4, row * len(figure.rows())
    if name in ("figure-11", "roc", "verification", "det"):
        return 4.8, 5.0
    return {"figure-8": (3.5, 2.9), "learn": (_PAGE_INCHES, 6.4)}.get(name)


def _steps(subject: Subject) -> Figure:
    return paper.steps_figure(learning_scenes(subject.study, subject.learned))


def _energy(subject: Subject) -> Figure:
    learned = subject.learned
    return paper.energy_figure(learned, Card.of(subject.study, learned).synthetic)


def _examples(subject: Subject) -> Figure:
    """The person and the first other clients, who are not picked by how well they do."""
    study = subject.study
    others = [person for person in study.fold().people if person != subject.person]
    people = [subject.person, *others[: _EXAMPLES - 1]]
    study.fold().prepare(people[1:])
    return paper.examples_figure([Card.of(study, study.learn(person)) for person in people])


def _curves(kind: CurveKind, subject: Subject) -> Figure:
    return Figure([subject.flagged(curve_plot(subject.traces, subject.role, kind))])


def _histogram(subject: Subject) -> Figure:
    result = subject.current
    first = result.folds[0]
    scores = first.test if subject.role == "test" else first.evaluation
    assert scores is not None
    title = f"{result.name}: {subject.set_name}" + ", first split" * (len(result.folds) > 1)
    threshold = (first.evaluation or scores).roc.eer_threshold
    return Figure([subject.flagged(with_rule(histogram_plot(scores.roc, title), threshold))])


def _intervals(subject: Subject) -> Figure:
    rows = list(zip(subject.traces, subject.intervals, strict=True))
    return Figure([subject.flagged(interval_plot(rows, set_title(subject.role, subject.traces)))])


def _learn(subject: Subject) -> Figure:
    scenes, step = subject.scenes, subject.step
    return scenes.figure(None if step is None else min(step, len(scenes.steps) - 1))


def _overview(subject: Subject) -> Figure:
    """The lowest held-out gains, above where everyone's nodes land."""
    cards, eers = list(cards_of(subject.study)), own_error_rates(subject.study)
    shown = sorted(cards, key=sort_key("gain", eers))[:_CARDS]
    return overview_figure(shown, eers, "gain", Landing.of(cards), min(len(shown), 4))


def _match(subject: Subject) -> Figure:
    claim = explain(subject.study, subject.person, subject.image)
    verdict, faces = judge(claim), backdrops(claim, claim.nearest, subject.display.on_photo)
    panels: list[Panel | None]
    if claim.graph:
        scene = MatchScene(claim, claim.graph, claim.nearest, faces, verdict)
        reference, probe, costs = scene.marking(claim.graph.index_of(subject.node))
        panels = [reference, probe, scene.surface, costs]
    else:
        panels = [*whole_faces(claim, claim.nearest, faces)]
    return _figure([*panels, score_plot(claim, verdict)], headline(claim, verdict))


def _annealing(subject: Subject) -> Figure:
    claim, graph = _graph_claim(subject)
    _, probe = backdrops(claim, claim.nearest, subject.display.on_photo)
    scene = AnnealingScene(graph, claim.nearest, probe, annealing_course(claim, claim.nearest))
    last = len(scene.course.costs) - 1
    panels = [scene.face(last), scene.exact, scene.surface(last), scene.curve(last)]
    return _figure(panels)


def _jets(subject: Subject) -> Figure:
    claim, _ = _graph_claim(subject)
    settings, faces = claim.fold.settings, backdrops(claim, claim.nearest, False)
    scene = JetScene.of(settings, faces, jet_fields(claim, claim.nearest))
    plane, eye = len(scene.pictures) // 3, scene.pixel(*(settings.face_scale * n for n in _EYE))
    return _figure([*scene.planes(plane, eye), scene.likeness(eye), scene.jets(plane, eye)])


def _node(subject: Subject) -> Figure:
    study, learned, site = subject.study, subject.learned, subject.node
    if site is None:
        site = int(max(learned.graphs[-1], key=learned.power.__getitem__))
    elif site >= len(learned.sites):
        raise InputError(f"There is no node {site}: the last site is {len(learned.sites) - 1}")
    evidence = node_evidence(study, subject.person, site)
    projection = node.projection_scene(evidence)
    plots: list[Panel | None] = [node.rank_plot(evidence), node.jet_plot(evidence, study.settings)]
    plots += [projection.plot if projection else None, *node.cost_plots(evidence)]
    synthetic = ", with synthetic images" * bool(study.edits.occluders)
    return _figure(plots, f"Node {site} of {subject.person}{synthetic}")


def _graph_claim(subject: Subject) -> tuple[Explanation, GraphMatch]:
    claim = explain(subject.study, subject.person, subject.image)
    if not claim.graph:
        model = claim.fold.settings.model.title()
        raise InputError(f"{model} compare whole faces and have no graph")
    return claim, claim.graph


def _figure(panels: list[Panel | None], title: str = "") -> Figure:
    return Figure([panel for panel in panels if panel], 3, title)


Builder = Callable[[Subject], Figure]

PAPER_FIGURES: dict[str, Builder] = {
    "figure-6": _steps,
    "figure-8": _energy,
    "figure-9": _examples,
    "figure-11": partial(_curves, "roc"),
}
VIEW_FIGURES: dict[str, Builder] = {
    "learn": _learn,
    "node": _node,
    "match": _match,
    "annealing": _annealing,
    "jets": _jets,
    "overview": _overview,
    "roc": partial(_curves, "roc"),
    "verification": partial(_curves, "verification"),
    "det": partial(_curves, "det"),
    "histogram": _histogram,
    "intervals": _intervals,
}
