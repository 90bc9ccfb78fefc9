"""The Diagnose view's figures, drawn with no window."""

from egm_studio.drawing.palette import series
from egm_studio.drawing.scene import Figure
from egm_studio.engine.scoring.likeness import Likeness
from egm_studio.errors import InputError
from egm_studio.export.figures import SizedFigure
from egm_studio.export.material import Material, flagged
from egm_studio.figures import diagnosis as figures
from egm_studio.figures.reliance import Portrait, cautions, main_region, reliance_figure
from egm_studio.study.diagnosis.remedies import ranked

_MOST_ROWS = 40


def verdict(material: Material) -> SizedFigure:
    study = material.study
    diagnosis = study.diagnose()
    if (difference := figures.verdict_plot(diagnosis.verdict)) is None:
        raise InputError(diagnosis.verdict.sentence)
    plots = [flagged(difference, study, "eval")]
    if stops := list(diagnosis.by_iteration()):
        plots.append(figures.stops_plot(stops, series(study.run.number)))
    return SizedFigure(Figure(plots), (3.6 * len(plots), 2.8), diagnosis.verdict.sentence)


def reliance(material: Material) -> SizedFigure:
    """With the photos of the region that the person rests on most."""
    study, person = material.study, material.person
    diagnosis = study.diagnose()
    row = diagnosis.person(person)
    figure = reliance_figure(
        Portrait.of(study, person),
        diagnosis.reliance_map(person),
        diagnosis.trial(person, main_region(row)),
        Likeness.under(study.settings),
    )
    return SizedFigure(figure, (7.2, 5.2), cautions(row))


def stresses(material: Material) -> SizedFigure:
    rows = figures.most_fragile_first(material.study.diagnose().people())
    shown, words = range(len(rows))[:_MOST_ROWS], figures.matrix_summary(rows)
    if len(shown) < len(rows):
        words.append(f"These are the {len(shown)} most fragile of {len(rows):,} clients.")
    plot = flagged(figures.matrix_plot(rows, shown), material.study, "eval")
    return SizedFigure(Figure([plot]), (8.4, 2 + 0.17 * len(shown)), " ".join(words))


def remedies(material: Material) -> SizedFigure:
    diagnosis = material.study.diagnose()
    if not (found := ranked(diagnosis.tried_remedies() or diagnosis.remedies())):
        raise InputError(figures.remedies_summary(found))
    plot = flagged(figures.remedies_plot(found), material.study, "eval")
    return SizedFigure(Figure([plot]), (6, 1 + 0.36 * len(found)), figures.remedies_summary(found))
