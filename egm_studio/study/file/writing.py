"""Saving a study."""

import dataclasses
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any, Literal

import numpy as np

from egm_studio.bundled import SAMPLE
from egm_studio.errors import InputError, check_kind
from egm_studio.evaluation.scores import Scores
from egm_studio.jobs import checkpoint
from egm_studio.paths import typed_path, without_home
from egm_studio.study.choices.runs import Run
from egm_studio.study.data.face_set import face_shape
from egm_studio.study.exports.files import write_atomically
from egm_studio.study.file.archive import Arrays, check_replaceable, write_archive
from egm_studio.study.file.document import (
    DataRecord,
    Document,
    GraphRecord,
    Location,
    PhotoRecord,
    ReadingRecord,
    RunRecord,
    ScoresRecord,
    SkippedRecord,
)
from egm_studio.study.file.graph_arrays import graph_arrays
from egm_studio.study.file.location import route
from egm_studio.study.file.saved import inputs_of, recipe_of
from egm_studio.study.fold import Fold
from egm_studio.study.imported import with_probe_names
from egm_studio.study.learned import Learned
from egm_studio.study.ledger import Sweep
from egm_studio.study.study import Study
from egm_studio.study.sweeps import point_run

_ROLES: tuple[Literal["eval", "test"], ...] = ("eval", "test")


def save_study(
    study: Study, path: str | os.PathLike[str], view: Mapping[str, Any] | None = None
) -> None:
    """Write a study with all that it has computed so far. Nothing is computed for the purpose.

    Parameters
    ----------
    study : Study
        A method that it evaluated without its being a run is saved as one.
    path : path
        A study file there is replaced, in one step. Any other file raises `InputError`.
    view : dict, optional
        Any JSON, which `read_study` gives back.

    Examples
    --------
    >>> study = egm.open_study()
    >>> results = study.evaluate("eigenfaces")
    >>> egm.save_study(study, "faces.egm")
    >>> egm.open_study("faces.egm").run_named("eigenfaces")
    <Run eigenfaces>
    """
    check_kind("study", study, Study, "open_study")
    file = typed_path(path)
    check_replaceable(file)
    study, contents = _with_all_computed(study), _Contents()
    data = _data_record(study, file.parent)
    if data.location == "arrays":
        contents.groups["images"] = {
            str(n): np.asarray(study.data.arrays[photo.path]) for n, photo in enumerate(data.photos)
        }
    runs = [contents.add_run(study, run) for run in study.runs]
    document = Document(
        release=version("egm-studio"),
        data=data,
        plan=study.plan,
        runs=tuple(runs),
        current=study.current,
        sweeps=study.sweeps,
        tested=tuple(tuple(sorted(choices)) for choices in study.all_tested),
        has_guided=study.ledger.has_guided,
        graphs=tuple(one for one in contents.records if isinstance(one, GraphRecord)),
        scores=tuple(one for one in contents.records if isinstance(one, ScoresRecord)),
        view={k: without_home(v) if isinstance(v, str) else v for k, v in (view or {}).items()},
    )
    write_atomically(file, lambda out: write_archive(out, document.model_dump(), contents.groups))


def _with_all_computed(study: Study) -> Study:
    """With the methods and sweeps that were evaluated beside its runs, under its split."""

    def has_scores(run: Run) -> bool:
        return next(_scores_of(study.seen_by(run)), None) is not None

    for method in study.ledger.evaluated:
        if (run := study.run_for(method)).number < 0 and has_scores(run):
            study = replace(study, runs=study.with_run(run).runs)
    own = {run.number: run for run in study.runs if run.method}
    for sweep in study.ledger.swept:
        if sweep not in study.sweeps and own.keys() >= set(sweep.runs):
            points = (point for n in sweep.runs for _, point in _points(own[n], [sweep]))
            if any(map(has_scores, points)):
                study = replace(study, sweeps=(sweep, *study.sweeps))
    return study


def _points(run: Run, sweeps: Iterable[Sweep]) -> Iterator[tuple[tuple[str, float], Run]]:
    """Each setting and value at which the run was swept, and the run that this makes."""
    swept = (
        (one.setting, value) for one in sweeps if run.number in one.runs for value in one.values
    )
    for at in dict.fromkeys(swept):
        with suppress(InputError):
            yield at, point_run(run, *at)


def _scores_of(study: Study) -> Iterator[tuple[Fold, Scores, dict[str, Any]]]:
    """Those that the current run has, and which they are. One that cannot run has none."""
    if study.data.is_loaded(*face_shape(study.settings)):
        with suppress(InputError):
            for (number, split), role in product(enumerate(study.splitting.splits), _ROLES):
                checkpoint()
                fold = study.fold(split=split)
                for ranking, key in ((False, fold.scores_key), (True, fold.ranking_key)):
                    if (scores := study.results.find(key(role))) is not None:
                        yield fold, scores, {"fold": number, "role": role, "ranking": ranking}


def _graphs_of(study: Study) -> Iterator[tuple[Fold, Learned]]:
    if study.data.is_loaded(*face_shape(study.settings)):
        for person in study.results.people_learned():
            checkpoint()
            with suppress(InputError):
                fold = study.fold_of(person)
                if learned := study.results.find(fold.learned_key(person)):
                    yield fold, learned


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
        raise InputError("None of the photos can be read, so there is no study to save")
    location: Location | Literal["sample", "arrays"] = "arrays" if data.arrays else "sample"
    if not data.arrays and catalogue.root != SAMPLE:
        location = Location(
            absolute=without_home(catalogue.root.as_posix()), relative=route(catalogue.root, folder)
        )
    return DataRecord(
        location=location,
        sources=tuple(_way_to(path, catalogue.root) for path in source.paths),
        split=_way_to(source.split, folder) if source.split else None,
        people_from=source.naming,
        ignore_annotations=source.ignore_annotations,
        naming=catalogue.naming,
        description=without_home(catalogue.description),
        photos=tuple(photos.values()),
        skipped=tuple(
            SkippedRecord(path=without_home(one.path), reason=without_home(one.reason))
            for one in skipped
            if one.path not in photos
        ),
    )


def _way_to(path: Path, start: Path) -> str:
    return route(path, start) or without_home(path.as_posix())


class _Contents:
    """The results to store. One that several runs share has its arrays stored once."""

    def __init__(self) -> None:
        self.groups: dict[str, Arrays] = {}
        self.records: list[GraphRecord | ScoresRecord] = []
        self._group_of: dict[Learned | Scores, str] = {}
        self._release = version("egm-studio")

    def add_run(self, study: Study, run: Run) -> RunRecord:
        fields = {field.name: getattr(run, field.name) for field in dataclasses.fields(run)}
        if run.scores:
            sets = (
                (fold.evaluation, fold.test)
                for fold in with_probe_names(run.scores, without_home).folds
            )
            folds = [[None if one is None else self._stored(one) for one in pair] for pair in sets]
            notes = tuple(map(without_home, run.scores.notes))
            fields |= {"name": without_home(run.name), "scores": folds, "score_notes": notes}
            return RunRecord(**fields)
        for at, point in ((None, run), *_points(run, study.sweeps)):
            self._add_results(study.seen_by(point), at)
        recipe = recipe_of(study, run)
        for one in study.ledger.dormant:
            if one.recipe == recipe:
                self.records.append(one.record.but(arrays=self._stored(one.result)))
        return RunRecord(**fields | {"scores": (), "choice": study.choice_of(run)})

    def _add_results(self, study: Study, at: tuple[str, float] | None) -> None:
        def origin(result: Learned | Scores) -> dict[str, Any]:
            release = study.ledger.releases.get(result, self._release)
            arrays = self._stored(result)
            return {"run": study.current, "at": at, "release": release, "arrays": arrays}

        for fold, scores, slot in _scores_of(study):
            self.records.append(
                ScoresRecord(**origin(scores), inputs=inputs_of(fold, slot["role"]), **slot)
            )
        inputs = cache(inputs_of)
        for fold, learned in () if at else _graphs_of(study):
            self.records.append(GraphRecord(
                **origin(learned), inputs=inputs(fold), person=learned.person,
                training=learned.training, measure=learned.measure, notes=learned.notes,
            ))  # fmt: skip

    def _stored(self, result: Learned | Scores) -> str:
        if result not in self._group_of:
            if isinstance(result, Learned):
                kind, arrays = "graphs", graph_arrays(result)
            else:
                kind, arrays = "scores", result.to_arrays()
            group = self._group_of[result] = f"{kind}/{len(self._group_of)}"
            self.groups[group] = arrays
        return self._group_of[result]
