"""The paper's figures and each view's, by name, with no window."""

from collections.abc import Callable, Sequence
from functools import partial

from egm_studio.analysis.explanation import explain, judge
from egm_studio.analysis.overview import Card, Landing, cards_of, own_error_rates, sort_key
from egm_studio.drawing.scene import Figure
from egm_studio.drawing.to_matplotlib import Inches, to_bytes
from egm_studio.errors import InputError
from egm_studio.export.subject import Subject
from egm_studio.figures import paper
from egm_studio.figures.claim import headline
from egm_studio.figures.comparisons import interval_plot
from egm_studio.figures.errors import CurveKind, curve_plot, set_title
from egm_studio.figures.learning import learning_scenes
from egm_studio.figures.match_modes import EYE, Content, Mode, Pointer, display_of
from egm_studio.figures.node_scenes import NodeScenes
from egm_studio.figures.overview import overview_figure
from egm_studio.figures.thresholds import histogram_plot, with_rule

_EXAMPLES, _CARDS = 12, 8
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
    return paper.energy_figure(learned, Card.of(subject.study, learned))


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
    cards, errors = list(cards_of(subject.study)), own_error_rates(subject.study)
    shown = sorted(cards, key=sort_key("gain", errors))[:_CARDS]
    return overview_figure(shown, errors, "gain", Landing.of(cards), min(len(shown), 4))


def _claim(mode: Mode, subject: Subject) -> Figure:
    claim = explain(subject.study, subject.person, subject.image)
    verdict = judge(claim) if mode == "match" else None
    display = display_of(mode, claim, verdict, claim.nearest, subject.display.on_photo)
    contents = display.contents(Pointer(subject.node, EYE, display.first_frame))
    if isinstance(contents[0], str):
        raise InputError(contents[0])
    return _figure(contents, headline(claim, verdict) if verdict else "")


def _node(subject: Subject) -> Figure:
    study, learned, site = subject.study, subject.learned, subject.node
    if site is None:
        site = int(max(learned.graphs[-1], key=learned.power.__getitem__))
    elif site >= len(learned.sites):
        raise InputError(f"There is no node {site}: the last site is {len(learned.sites) - 1}")
    scenes = NodeScenes.of(study, subject.person, site)
    projection = scenes.projection.plot if scenes.projection else None
    plots = scenes.rank, scenes.jets, projection, *scenes.costs
    synthetic = ", with synthetic images" * bool(study.edits.occluders)
    return _figure(plots, f"Node {site} of {subject.person}{synthetic}")


def _figure(contents: Sequence[Content], title: str) -> Figure:
    return Figure([one for one in contents if one and not isinstance(one, str)], 3, title)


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
    "match": partial(_claim, "match"),
    "annealing": partial(_claim, "annealing"),
    "jets": partial(_claim, "jets"),
    "overview": _overview,
    "roc": partial(_curves, "roc"),
    "verification": partial(_curves, "verification"),
    "det": partial(_curves, "det"),
    "histogram": _histogram,
    "intervals": _intervals,
}
