"""Putting a study file's results back into the study, if they still follow from its photos."""

from collections import defaultdict
from dataclasses import replace
from functools import cache

import numpy as np

from egm_studio.errors import InputError
from egm_studio.evaluation.result import FoldScores, MethodResult
from egm_studio.evaluation.scores import Scores
from egm_studio.study.choices.runs import Run
from egm_studio.study.file.archive import Archive, Damaged
from egm_studio.study.file.document import Document, GraphRecord, RunRecord, ScoresRecord
from egm_studio.study.file.graph_arrays import graph_from
from egm_studio.study.file.saved import Dormant, Outdated, inputs_of, recipe_of
from egm_studio.study.learned import Learned
from egm_studio.study.study import Study
from egm_studio.study.sweeps import point_run

Point = tuple[int, tuple[str, float] | None]


class StoredResults:
    """The graphs and scores of an open study file. Arrays that several share are read once."""

    def __init__(self, document: Document, archive: Archive) -> None:
        self._document, self._archive = document, archive
        self._graphs: dict[str, Learned] = {}
        self._scores = cache(self._read_scores)
        self._inputs = cache(inputs_of)

    def imported(self, run: RunRecord) -> MethodResult | None:
        def fold(groups: tuple[str | None, str | None]) -> FoldScores:
            return FoldScores(*(None if group is None else self._scores(group) for group in groups))

        folds = tuple(map(fold, run.scores))
        return MethodResult(run.name, folds, run.score_notes) if folds else None

    def restore(self, study: Study, photos_are_away: bool) -> Outdated:
        """Keep the results that are still current in the study's cache, and return the others.

        Those that may be current again, once a photo or plug-in is back, go into its ledger.
        """
        by_point: dict[Point, list[GraphRecord | ScoresRecord]] = defaultdict(list)
        stored: list[GraphRecord | ScoresRecord] = [*self._document.graphs, *self._document.scores]
        for record in stored:
            by_point[record.run, record.at].append(record)
        runs = {run.number: run for run in study.runs}
        graphs, results = {}, []
        for (number, at), records in by_point.items():
            run = runs[number]
            unused = self._restore_point(study, run, records, photos_are_away)
            if at:
                continue
            for record in unused:
                if isinstance(record, GraphRecord):
                    graphs[run.label, record.person] = self._graph(record)
            if any(isinstance(record, ScoresRecord) and not record.ranking for record in unused):
                results.append(self._result(run.label, records))
        return Outdated(graphs, tuple(results))

    def _restore_point(
        self, study: Study, run: Run, records: list[GraphRecord | ScoresRecord], away: bool
    ) -> list[GraphRecord | ScoresRecord]:
        """Returns the records for which nothing current took their place."""
        at, filled = records[0].at, set()
        own = cache(lambda: study.seen_by(point_run(run, *at) if at else run))
        for record in records:
            result = self._value(record)
            try:
                is_current, may_return = self._restore(record, own()), away
            except InputError:
                is_current, may_return = False, True
            if is_current:
                study.ledger.releases[self._value(record)] = record.release
                filled.add(record.slot)
            elif may_return:
                study.ledger.dormant.append(Dormant(recipe_of(study, run), record, result))
        return [record for record in records if record.slot not in filled]

    def _value(self, record: GraphRecord | ScoresRecord) -> Learned | Scores:
        if isinstance(record, GraphRecord):
            return self._graph(record)
        return self._scores(record.arrays)

    def _restore(self, record: GraphRecord | ScoresRecord, study: Study) -> bool:
        if isinstance(record, GraphRecord):
            return self._restore_graph(record, study)
        return self._restore_scores(record, study)

    def _restore_graph(self, record: GraphRecord, study: Study) -> bool:
        learned, fold = self._graph(record), study.fold_of(record.person)
        current = (
            self._inputs(fold) == record.inputs
            and learned.person == record.person
            and all(path in fold.face_set.faces for path in learned.training)
            and np.array_equal(learned.sites, fold.gallery.lattice.sites)
        )
        if current:
            face = fold.face_set.faces[learned.image].pixels
            self._graphs[record.arrays] = learned = replace(learned, face=face)
            study.results.keep(fold.learned_key(record.person), learned)
        return current

    def _restore_scores(self, record: ScoresRecord, study: Study) -> bool:
        if record.fold >= len(study.splitting.splits):
            return False
        scores = self._scores(record.arrays)
        fold = study.fold(split=study.splitting.splits[record.fold])
        current = (
            inputs_of(fold, record.role) == record.inputs
            and scores.clients == fold.split.clients
            and scores.probes == tuple(photo.path for photo in fold.split.probes(record.role))
        )
        if current:
            key = fold.ranking_key if record.ranking else fold.scores_key
            study.results.keep(key(record.role), scores)
        return current

    def _result(self, name: str, records: list[GraphRecord | ScoresRecord]) -> MethodResult:
        sets = {
            (record.fold, record.role): self._scores(record.arrays)
            for record in records
            if isinstance(record, ScoresRecord) and not record.ranking
        }
        folds = sorted({fold for fold, _ in sets})
        return MethodResult(
            name, tuple(FoldScores(sets.get((n, "eval")), sets.get((n, "test"))) for n in folds)
        )

    def _graph(self, record: GraphRecord) -> Learned:
        if record.arrays not in self._graphs:
            self._graphs[record.arrays] = graph_from(record, self._archive.arrays(record.arrays))
        return self._graphs[record.arrays]

    def _read_scores(self, group: str) -> Scores:
        arrays = self._archive.arrays(group)
        try:
            scores = Scores.from_arrays(arrays)
        except InputError:
            raise Damaged(f"the scores in {group} are missing or malformed") from None
        if scores.is_genuine.all() or not scores.is_genuine.any():
            raise Damaged(f"the scores in {group} lack genuine or impostor claims")
        return scores
