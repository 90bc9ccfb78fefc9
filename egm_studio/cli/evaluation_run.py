"""The work, the files and the answer of `egm-studio evaluate`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

from egm_studio.cli.request import (
    CommandRequest,
    Outputs,
    circumstances,
    refuse_fixed_repeats,
    with_remedy,
)
from egm_studio.errors import InputError
from egm_studio.evaluation.identification import Identification, missing_for_identification
from egm_studio.evaluation.result import FoldScores, MethodResult
from egm_studio.evaluation.table import ErrorTable
from egm_studio.evaluation.uncertainty import compare
from egm_studio.faces.records import Role
from egm_studio.paths import without_home
from egm_studio.study.choices.runs import Run
from egm_studio.study.comparison import CHANGED_AFTER_TEST, guided_test_note, shares_split
from egm_studio.study.exports.files import distinct_file_names
from egm_studio.study.exports.ranks import rank_1_csv, ranks_csv
from egm_studio.study.exports.scores import SCORE_FILES, read_result, result_csv
from egm_studio.study.exports.tables import TABLE_FORMATS, table_text
from egm_studio.study.file.saved import SavedStudy
from egm_studio.study.study import Study


@dataclass(frozen=True)
class EvaluationRun:
    """`folders` has a name for each of our own `runs`. Nothing is computed until it is needed.

    `reference` is the run that the others get a verdict against, if that was asked for.
    """

    saved: SavedStudy
    runs: Sequence[Run]
    folders: Mapping[Run, str]
    reference: Run | None
    identifies: bool = False

    @classmethod
    def of(
        cls,
        request: CommandRequest,
        names: Sequence[str],
        score_files: Sequence[Path],
        intervals: bool,
        against: str | None,
    ) -> Self:
        saved = request.open()
        study = _with_scores(request.with_runs(saved.study, names), score_files)
        shown = study.shown_runs
        if saved.study.data.is_saved:  # A saved study keeps its current run.
            study = request.under(study, study.run_named(saved.study.run))
        runs = [study.run_named(run) for run in shown]
        own = [run for run in runs if run.method]
        typed = {request.run(saved.study, name): name.strip() for name in reversed(names)}
        spelled = {(run.method, run.edits.model_dump_json()): typed[run] for run in typed}
        words = [
            spelled.get((run.method, run.edits.model_dump_json())) or short
            for run, short in zip(own, _short_names(own), strict=True)
        ]
        tables = [*(f"table{suffix}" for suffix in TABLE_FORMATS), "rank-1.csv", "ranks.csv"]
        folders = dict(zip(own, distinct_file_names(words, tables), strict=True))
        reference = runs[0] if intervals or own != runs or study.plan.repeats > 1 else None
        if against is not None:
            reference = _row_named(against, runs, folders)
        return cls(replace(saved, study=study.marked_tested()), runs, folders, reference)

    @cached_property
    def results(self) -> dict[Run, MethodResult]:
        study = self.saved.study
        if missing := study.missing_for_rates("test"):
            if not self.identifies or missing_for_identification(study.split, "test"):
                raise with_remedy(missing, study)
            return {run: MethodResult(run.label, (FoldScores(None, None),)) for run in self.runs}
        refuse_fixed_repeats(study)
        return dict(zip(self.runs, study.evaluate(*self.runs), strict=True))

    @cached_property
    def identifications(self) -> dict[Run, Identification]:
        """Another system has one only if it scored every probe against every client."""
        found = {}
        for run in self.runs if self.identifies else ():
            try:
                (found[run],) = self.saved.study.identification(run)
            except InputError:
                if run.method:
                    raise
        return found

    @cached_property
    def table(self) -> ErrorTable:
        return ErrorTable.of(self.results.values())

    def add_files(self, outputs: Outputs, folder: Path) -> None:
        for run, name in self.folders.items():
            for role, file in SCORE_FILES.items():
                outputs.add(folder / name / file, partial(self._scores, run, role))
        for suffix in TABLE_FORMATS:
            outputs.add(folder / f"table{suffix}", partial(self._table, suffix))
        if self.identifies:
            outputs.add(folder / "rank-1.csv", self._rank_1)
            outputs.add(folder / "ranks.csv", lambda: ranks_csv(self.identifications.values()))

    def record(self) -> dict[str, Any]:
        study = self.saved.study
        record: dict[str, Any] = self.table.to_json()
        for row, run in zip(record["methods"], self.runs, strict=True):
            value, rule = astuple(study.threshold(run))
            row |= {"verify_threshold": value, "verify_rule": rule}
            row |= {"changes": run.changes, "note": run.note}
            if self.identifies:
                found = self.identifications.get(run)
                row |= found.to_json() if found else {"rank_1": None}
        notes = [_FAILED_CLAIMS] if study.without_face else []
        notes += [CHANGED_AFTER_TEST] if study.edited_after_test else []
        notes += [guided_test_note(study)]
        notes += [
            f"{run.label} was measured on other claims than the heading names."
            for run in self.runs
            if not shares_split(study, run)
        ]
        folds = len(study.splitting.splits)
        return record | {
            "folds": folds,
            "pooled": folds > 1,
            "has_evaluation_set": study.split.has_evaluation_set,
            "comparisons": self._verdicts,
            "edited_after_test": study.edited_after_test,
            **circumstances(self.saved, *notes),
        }

    def lines(self) -> list[str]:
        study = self.saved.study
        folds = len(study.splitting.splits)
        about = [study.data.name, study.splitting.title, f"seed {study.plan.seed}"]
        about += [f"{folds} folds"] if folds > 1 else []
        lines = [
            f"Error rates in per cent: {', '.join(about)}",
            *table_text(self.table).splitlines(),
            *(self._threshold_line(run) for run in self.runs if run.method),
        ]
        if missing := study.missing_for_rates("test"):
            lines = [f"No error rates for {', '.join(about)}. {missing}"]
        lines += self._verdicts
        if self.identifies:
            lines.append("Identification of the clients' test photos, among all clients:")
            for run in self.runs:
                found = self.identifications.get(run)
                lines.append(f"{run.label}: {found.summary if found else _NO_RANKS}")
        return lines

    @cached_property
    def _verdicts(self) -> list[str]:
        if self.reference is None or not (first := self.results[self.reference]).has("test"):
            return []
        others = (one for one in self.results.values() if one is not first and one.has("test"))
        return [compare(first, other, "test").verdict for other in others]

    def _threshold_line(self, run: Run) -> str:
        """The table's threshold is that of equal errors, which `verify` may have to leave."""
        value, rule = astuple(self.saved.study.threshold(run))
        equal = self.table.rows[self.runs.index(run)].thresholds.get("FAE=FRE", ())
        if equal == (value,):
            return f"Threshold of {run.label}: {value:.6g}, in the table and in verify."
        table = f"{', '.join(f'{one:.6g}' for one in equal)} in the table; " if equal else ""
        own = f"gives no verdict: {rule}" if value is None else f"uses {value:.6g}, from {rule}"
        return f"Threshold of {run.label}: {table}verify {own}."

    def _scores(self, run: Run, role: Role) -> str | None:
        result = self.results[run]
        return result_csv(result, role) if result.has(role) else None

    def _rank_1(self) -> str:
        from egm_studio.export.material import flags_of  # It imports the figures.

        return rank_1_csv(self.identifications.values(), flags_of(self.saved.study, "test"))

    def _table(self, suffix: str) -> str:
        return TABLE_FORMATS[suffix](self.table)


def _with_scores(study: Study, files: Sequence[Path]) -> Study:
    """Scores that are given again take the place of those of their name."""
    added = [read_result(path) for path in files]
    for name, result in zip(_told_apart(added, files), added, strict=True):
        for run in study.runs:
            study = study.without_run(run) if run.scores and run.name == name else study
        study = study.with_run(Run.of_scores(result), name=name)
    return study


def _short_names(runs: Sequence[Run]) -> list[str]:
    """A run goes by its preset if it has no name or edits, and no other run has that preset."""
    presets = [run.method.preset if run.method else "" for run in runs]
    uses = Counter(presets)
    return [
        preset if uses[preset] == 1 and run.is_plain and not run.name else run.label
        for run, preset in zip(runs, presets, strict=True)
    ]


def _row_named(name: str, runs: Sequence[Run], folders: Mapping[Run, str]) -> Run:
    for run in runs:
        if name in (run.label, run.name, folders.get(run)):
            return run
    raise InputError(
        f"--against cannot be {name!r}: choose from {', '.join(r.label for r in runs)}"
    )


def _told_apart(results: Sequence[MethodResult], paths: Sequence[Path]) -> list[str]:
    """Files of one name, such as two systems' scores-test.csv, go by where their paths part."""
    names = [result.name for result in results]
    whole = [Path(without_home(str(path.resolve()))) for path in paths]

    def tail(path: Path, name: str) -> str:
        rivals = {one for one, other in zip(whole, names, strict=True) if other == name} - {path}
        for count in range(2, len(path.parts) + 1) if rivals else ():
            if all(one.parts[-count:] != path.parts[-count:] for one in rivals):
                return Path(*path.parts[-count:]).as_posix()
        return name

    return list(map(tail, whole, names))


_NO_RANKS = "not every probe was scored against every client"
_FAILED_CLAIMS = "A damaged or faceless photo does not train, and its claims count as rejected."
