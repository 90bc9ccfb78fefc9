"""Saving a study."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np

from egm_studio.bundled import SAMPLE
from egm_studio.datasets.locator import absolute
from egm_studio.errors import InputError
from egm_studio.evaluation.result import MethodResult
from egm_studio.evaluation.scores import Scores
from egm_studio.jobs import checkpoint
from egm_studio.study.exports.files import write_atomically
from egm_studio.study.face_set import face_shape
from egm_studio.study.file.archive import Arrays, write_archive
from egm_studio.study.file.document import (
    DataRecord,
    Document,
    GraphRecord,
    ImportedRecord,
    Location,
    PhotoRecord,
    PlanName,
    ReadingRecord,
    ScoresRecord,
    SkippedRecord,
)
from egm_studio.study.file.graph_arrays import graph_arrays
from egm_studio.study.file.inputs import inputs_of
from egm_studio.study.file.location import route
from egm_studio.study.learned import Learned
from egm_studio.study.study import Study

Result = TypeVar("Result", Learned, Scores)

_ROLES: tuple[Literal["eval", "test"], ...] = ("eval", "test")


def save_study(
    study: Study, path: str | os.PathLike[str], view: Mapping[str, Any] | None = None
) -> None:
    """Write the study with the results that it has so far; none is computed for the purpose.

    A file at `path` is replaced, in one step. `view` is any JSON, which `read_study` gives back.
    """
    file = absolute(Path(path).expanduser())
    contents = _Contents()
    data = _data_record(study, file.parent)
    if data.location == "arrays":
        contents.groups["images"] = {
            str(n): np.asarray(study.data.arrays[photo.path]) for n, photo in enumerate(data.photos)
        }
    contents.add_plan("plan", study)
    if study.baseline:
        contents.add_plan("baseline", replace(study, plan=study.baseline))
    document = Document(
        release=version("egm-studio"),
        data=data,
        plan=study.plan,
        baseline=study.baseline,
        tested=study.tested,
        graphs=tuple(contents.graphs),
        scores=tuple(contents.scores),
        imported=tuple(map(contents.add_imported, study.imported)),
        view=dict(view or {}),
    )
    write_atomically(file, lambda out: write_archive(out, document.model_dump(), contents.groups))


def _data_record(study: Study, folder: Path) -> DataRecord:
    """A file that could not be used is recorded as skipped, unless it has a role to keep."""
    data, source, catalogue = study.data, study.data.source, study.data.catalogue
    skipped = data.skipped(*face_shape(study.settings))
    readings = {path: ReadingRecord(**vars(one)) for path, one in data.all_readings().items()}
    photos = {
        photo.path: PhotoRecord(**vars(photo), reading=readings.get(photo.path))
        for photo in catalogue.photos
        if photo.path in readings or photo.role
    }
    if not readings:
        raise InputError("None of the images can be read, so there is no study to save")
    location: Location | Literal["sample", "arrays"] = "arrays" if data.arrays else "sample"
    if not data.arrays and catalogue.root != SAMPLE:
        location = Location(
            absolute=catalogue.root.as_posix(), relative=route(catalogue.root, folder)
        )
    return DataRecord(
        location=location,
        sources=tuple(route(path, catalogue.root) or path.as_posix() for path in source.paths),
        split=(route(source.split, folder) or source.split.as_posix()) if source.split else None,
        people_from=source.naming,
        ignore_annotations=source.ignore_annotations,
        naming=catalogue.naming,
        description=catalogue.description,
        photos=tuple(photos.values()),
        skipped=tuple(SkippedRecord(**vars(one)) for one in skipped if one.path not in photos),
    )


class _Contents:
    """The results to store. One that several methods share has its arrays stored once."""

    def __init__(self) -> None:
        self.groups: dict[str, Arrays] = {}
        self.graphs: list[GraphRecord] = []
        self.scores: list[ScoresRecord] = []
        self._group_of: dict[Learned | Scores, str] = {}

    def add_plan(self, plan: PlanName, study: Study) -> None:
        for index, method in enumerate(study.plan.methods):
            if study.data.is_loaded(*face_shape(method.settings)):
                own = study.using(method)
                with suppress(InputError):  # A plan that cannot run has no results, but is saved.
                    self._add_scores(plan, index, own)
                self._add_graphs(plan, index, own)

    def add_imported(self, result: MethodResult) -> ImportedRecord:
        def group(scores: Scores | None) -> str | None:
            return None if scores is None else self._stored("scores", scores, Scores.to_arrays)

        folds = tuple((group(fold.evaluation), group(fold.test)) for fold in result.folds)
        return ImportedRecord(name=result.name, folds=folds)

    def _add_scores(self, plan: PlanName, method: int, study: Study) -> None:
        for (number, split), role in product(enumerate(study.splitting.splits), _ROLES):
            checkpoint()
            fold = study.fold(split=split)
            if (scores := study.results.find(fold.scores_key(role))) is not None:
                self.scores.append(ScoresRecord(
                    plan=plan, method=method, inputs=inputs_of(fold, role), fold=number, role=role,
                    arrays=self._stored("scores", scores, Scores.to_arrays),
                ))  # fmt: skip

    def _add_graphs(self, plan: PlanName, method: int, study: Study) -> None:
        inputs = cache(inputs_of)
        for person in study.results.people_learned():
            checkpoint()
            with suppress(InputError):
                fold = study.fold_of(person)
                if learned := study.results.find(fold.learned_key(person)):
                    self.graphs.append(GraphRecord(
                        plan=plan, method=method, inputs=inputs(fold), person=person,
                        training=learned.training, measure=learned.measure, notes=learned.notes,
                        arrays=self._stored("graphs", learned, graph_arrays),
                    ))  # fmt: skip

    def _stored(self, kind: str, result: Result, to_arrays: Callable[[Result], Arrays]) -> str:
        if result not in self._group_of:
            group = self._group_of[result] = f"{kind}/{len(self._group_of)}"
            self.groups[group] = to_arrays(result)
        return self._group_of[result]
