"""Putting a study file's results back into the study, if they still follow from its photos."""

from collections import defaultdict
from functools import cache

import numpy as np

from egm_studio.errors import InputError
from egm_studio.evaluation.result import FoldScores, MethodResult
from egm_studio.evaluation.scores import Scores
from egm_studio.study.file.archive import Archive, Damaged
from egm_studio.study.file.document import Document, GraphRecord, PlanName, ScoresRecord
from egm_studio.study.file.graph_arrays import graph_from
from egm_studio.study.file.inputs import inputs_of
from egm_studio.study.file.saved import Outdated
from egm_studio.study.learned import Learned
from egm_studio.study.study import Study


class StoredResults:
    """The graphs and scores of an open study file. Arrays that several share are read once."""

    def __init__(self, document: Document, archive: Archive) -> None:
        self._document, self._archive = document, archive
        self._graphs: dict[str, Learned] = {}
        self._scores = cache(self._read_scores)
        self._inputs = cache(inputs_of)

    def imported(self) -> tuple[MethodResult, ...]:
        def fold(groups: tuple[str | None, str | None]) -> FoldScores:
            return FoldScores(*(None if group is None else self._scores(group) for group in groups))

        records = self._document.imported
        return tuple(MethodResult(one.name, tuple(map(fold, one.folds))) for one in records)

    def restore(self, plan: PlanName, study: Study) -> Outdated:
        """Keep the current results of the study's plan in its cache, and return the others."""
        methods = study.plan.methods
        under = cache(lambda index: study.using(methods[index]))
        graphs = {}
        for graph in self._document.graphs:
            if graph.plan == plan and not self._restore_graph(graph, under(graph.method)):
                graphs[methods[graph.method].name, graph.person] = self._graph(graph)
        by_method: dict[int, list[ScoresRecord]] = defaultdict(list)
        for record in self._document.scores:
            if record.plan == plan:
                by_method[record.method].append(record)
        results = {}
        for index, records in by_method.items():
            restored = [self._restore_scores(record, under(index)) for record in records]
            if not all(restored):
                results[methods[index]] = self._result(methods[index].name, records)
        return Outdated(graphs, tuple(results.values()))

    def _restore_graph(self, record: GraphRecord, study: Study) -> bool:
        learned = self._graph(record)
        try:
            fold = study.fold_of(record.person)
            current = (
                self._inputs(fold) == record.inputs
                and learned.person == record.person
                and all(path in fold.face_set.faces for path in learned.training)
                and np.array_equal(learned.sites, fold.gallery.lattice.sites)
            )
            if current:
                study.results.keep(fold.learned_key(record.person), learned)
        except InputError:
            return False
        return current

    def _restore_scores(self, record: ScoresRecord, study: Study) -> bool:
        scores = self._scores(record.arrays)
        try:
            if record.fold >= len(study.splitting.splits):
                return False
            fold = study.fold(split=study.splitting.splits[record.fold])
            current = (
                inputs_of(fold, record.role) == record.inputs
                and scores.clients == fold.split.clients
                and scores.probes == tuple(photo.path for photo in fold.split.probes(record.role))
            )
            if current:
                study.results.keep(fold.scores_key(record.role), scores)
        except InputError:
            return False
        return current

    def _result(self, name: str, records: list[ScoresRecord]) -> MethodResult:
        sets = {(record.fold, record.role): self._scores(record.arrays) for record in records}
        folds = sorted({record.fold for record in records})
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
