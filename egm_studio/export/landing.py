"""The exports that cover all of a study's splits: where nodes land, and the splits themselves."""

from collections.abc import Callable
from functools import partial

from egm_studio.analysis.landing.survey import difference_of, where_nodes_land
from egm_studio.export.figures import SizedFigure
from egm_studio.export.material import Material
from egm_studio.figures.landing import landing_figure
from egm_studio.study.exports.files import Content
from egm_studio.study.exports.splits import split_csv


def figure(material: Material) -> SizedFigure:
    """By the material's column, or against the run beside the current one."""
    study = material.study
    against = next((run for run in study.runs if run.number == material.display.beside), None)
    landing = where_nodes_land(study)
    other = where_nodes_land(study, against) if against else None
    difference = difference_of(landing, None if other else material.by, other)
    return SizedFigure(landing_figure(landing, difference), None, (difference or landing).sentence)


def node_table(material: Material) -> str:
    return where_nodes_land(material.study).to_csv()


def split_files(material: Material) -> dict[str, Callable[[Material], Content]]:
    def text(number: int, material: Material) -> str:
        return split_csv(material.study, number)

    count = len(material.study.splitting.splits)
    return {
        "split.csv" if count == 1 else f"split-{number}.csv": partial(text, number)
        for number in range(1, count + 1)
    }
