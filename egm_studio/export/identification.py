"""The exports of identification, and of the claims for another system to score."""

from collections.abc import Callable
from functools import partial

from egm_studio.analysis.explanation import first_probe
from egm_studio.export.figures import SizedFigure
from egm_studio.export.material import Material
from egm_studio.faces.records import Role
from egm_studio.figures.answer import AnswerScene
from egm_studio.figures.identification import cmc_plot, confusion_plot
from egm_studio.study.exports.files import Content
from egm_studio.study.exports.outside import claims_csv, face_files, face_png, training_csv
from egm_studio.study.exports.ranks import rank_1_csv, ranks_csv


def cmc(material: Material) -> SizedFigure:
    curves = [(found, number) for number, found in material.identifications.items()]
    return SizedFigure(material.flagged(cmc_plot(curves)), (4.8, 4.0))


def confusion(material: Material) -> SizedFigure:
    plot = confusion_plot(material.identification)
    return SizedFigure(material.flagged(plot), (6.4, 5.6))


def answer(material: Material) -> SizedFigure:
    study, image = material.study, material.image
    scene = AnswerScene.of(
        study, image or first_probe(study.fold_of(material.person), material.person)
    )
    return SizedFigure(
        scene.figure(), (6.4, 6.4), f"{scene.ranking.headline}. {scene.ranking.reason}"
    )


RANK_FILES: dict[str, Callable[[Material], Content]] = {
    "rank-1.csv": lambda material: rank_1_csv(material.identifications.values(), material.flags),
    "ranks.csv": lambda material: ranks_csv(material.identifications.values()),
}


def outside_files(material: Material) -> dict[str, Callable[[Material], Content]]:
    study = material.study
    faces = face_files(study)

    def claims(role: Role, _: Material) -> Content:
        return claims_csv(study, faces, role)

    def picture(path: str, _: Material) -> Content:
        return face_png(study.faces[path])

    return {
        "outside/training.csv": lambda _: training_csv(study, faces),
        "outside/claims-eval.csv": partial(claims, "eval"),
        "outside/claims-test.csv": partial(claims, "test"),
        **{f"outside/{file}": partial(picture, path) for path, file in faces.items()},
    }
