"""The work, the files and the answer of `egm-studio evaluate`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

from egm_studio.cli.outputs import Outputs
from egm_studio.cli.request import Request, circumstances, refuse_fixed_repeats, with_remedy
from egm_studio.errors import InputError
from egm_studio.evaluation.result import MethodResult
from egm_studio.evaluation.scores import Scores
from egm_studio.evaluation.table import ErrorTable
from egm_studio.evaluation.uncertainty import CONFIDENCE, Interval, compare, eer_interval
from egm_studio.faces.records import Role
from egm_studio.study.exports.files import distinct_file_names
from egm_studio.study.exports.scores import SCORE_FILES, imported_result, result_csv, short_names
from egm_studio.study.exports.tables import TABLE_FORMATS, table_text
from egm_studio.study.file.saved import SavedStudy
from egm_studio.study.plan import Method


@dataclass(frozen=True)
class EvaluationRun:
    """`folders` has a name for each compared method. Nothing is computed until it is needed."""

    saved: SavedStudy
    folders: Sequence[str]
    with_intervals: bool

    @classmethod
    def of(
        cls, request: Request, names: Sequence[str], score_files: Sequence[Path], intervals: bool
    ) -> Self:
        saved = request.open()
        study = saved.study
        typed: dict[Method, str] = {}
        for name in names:
            typed.setdefault(request.method(study, name), name.strip())
        compared = tuple(typed or dict.fromkeys(map(request.adjusted, study.plan.compared)))
        if not compared:
            raise InputError("The study compares no methods: name some with --method")
        method = request.method(study, None)
        if method not in compared and not study.data.readings:  # A saved study keeps its own.
            method = compared[0]
        imported = {r.name: r for r in study.imported}
        added = [imported_result(path) for path in score_files]
        for name, result in zip(_told_apart(added, score_files), added, strict=True):
            imported[name] = replace(result, name=name)
        study = study.but(method=method, compared=compared).marked_tested()
        study = replace(study, imported=tuple(imported.values()))
        tables = [f"table{suffix}" for suffix in TABLE_FORMATS]
        folders = distinct_file_names(typed.values() or short_names(compared), tables)
        return cls(replace(saved, study=study), folders, intervals or study.plan.repeats > 1)

    @cached_property
    def results(self) -> list[MethodResult]:
        """Those of the compared methods, and then the other systems'."""
        study = self.saved.study
        if missing := study.missing_for_rates("test"):
            raise with_remedy(missing, study)
        refuse_fixed_repeats(study)
        return [*study.evaluate(), *study.imported]

    @cached_property
    def table(self) -> ErrorTable:
        return ErrorTable.of(self.results)

    def add_files(self, outputs: Outputs, folder: Path) -> None:
        for index, name in enumerate(self.folders):
            for role, file in SCORE_FILES.items():
                outputs.add(folder / name / file, partial(self._scores, index, role))
        for suffix in TABLE_FORMATS:
            outputs.add(folder / f"table{suffix}", partial(self._table, suffix))

    def record(self) -> dict[str, Any]:
        study = self.saved.study
        record: dict[str, Any] = self.table.to_json()
        for row, result in zip(record["methods"], self.results, strict=True):
            if len(result.folds) > 1 and result.has("test"):
                pool = Scores.pooled(result.score_sets("test"))
                row["pooled_test_eer"] = 100 * pool.roc.eer
            if interval := self._intervals.get(result.name):
                row["test_eer_interval"] = [100 * interval.low, 100 * interval.high]
        notes = [_FAILED_CLAIMS] if study.without_face else []
        notes += [_EDITED_AFTER_TEST] if study.edited_after_test else []
        folds = len(study.splitting.splits)
        return record | {
            "folds": folds,
            "pooled": folds > 1,
            "has_evaluation_set": self.results[0].has("eval"),
            "comparisons": self._verdicts,
            "edited_after_test": study.edited_after_test,
            **circumstances(self.saved, *notes),
        }

    def lines(self) -> list[str]:
        study = self.saved.study
        folds = len(study.splitting.splits)
        about = [study.data.name, study.splitting.title, f"seed {study.plan.seed}"]
        about += [f"{folds} folds"] if folds > 1 else []
        intervals = [
            f"{name}: test EER {100 * one.estimate:.2f}, {CONFIDENCE:.0%} interval "
            f"{100 * one.low:.2f} to {100 * one.high:.2f}"
            for name, one in self._intervals.items()
        ]
        return [
            f"Error rates in per cent: {', '.join(about)}",
            *table_text(self.table).splitlines(),
            *intervals,
            *self._verdicts,
        ]

    @cached_property
    def _intervals(self) -> dict[str, Interval]:
        tested = [result for result in self.results if self.with_intervals and result.has("test")]
        return {result.name: eer_interval(result, "test") for result in tested}

    @cached_property
    def _verdicts(self) -> list[str]:
        """Each of our methods against the first. Another system may have had other claims."""
        first, *others = self.results[: len(self.folders)]
        return [compare(first, other, "test").verdict for other in others if self.with_intervals]

    def _scores(self, index: int, role: Role) -> str | None:
        result = self.results[index]
        return result_csv(result, role) if result.has(role) else None

    def _table(self, suffix: str) -> str:
        return TABLE_FORMATS[suffix](self.table)


def _told_apart(results: Sequence[MethodResult], paths: Sequence[Path]) -> list[str]:
    """Files of one name, such as two systems' scores-test.csv, go by their whole paths."""
    names = [result.name for result in results]
    return [n if names.count(n) == 1 else str(p) for n, p in zip(names, paths, strict=True)]


_FAILED_CLAIMS = "A damaged or faceless image does not train, and its claims count as rejected."
_EDITED_AFTER_TEST = (
    "This study was changed after test results were seen, so its test errors may be too low."
)
