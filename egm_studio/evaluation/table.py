"""The paper's Table I, for our results and as published, in a form that any writer can use."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from egm_studio.evaluation.rates import OPERATING_POINTS
from egm_studio.evaluation.result import MethodResult

ABSENT = "–"


class Column(NamedTuple):
    """`key` names the column in JSON and CSV; `headings` are its three header rows."""

    key: str
    headings: tuple[str, str, str]

    @property
    def title(self) -> str:
        """The headings on one line, for formats with a single header row."""
        return " ".join(filter(None, self.headings))


COLUMNS = (
    Column("eval_eer", ("Evaluation", "FAE=FRE", "")),
    Column("eval_fae_at_fre0", ("Evaluation", "FRE=0", "FAE")),
    Column("eval_fre_at_fae0", ("Evaluation", "FAE=0", "FRE")),
    Column("test_fa_at_eer", ("Test", "FAE=FRE", "FA")),
    Column("test_fr_at_eer", ("Test", "FAE=FRE", "FR")),
    Column("test_fa_at_fre0", ("Test", "FRE=0", "FA")),
    Column("test_fr_at_fre0", ("Test", "FRE=0", "FR")),
    Column("test_fa_at_fae0", ("Test", "FAE=0", "FA")),
    Column("test_fr_at_fae0", ("Test", "FAE=0", "FR")),
    Column("test_ter_at_eer", ("Test", "TER", "FAE=FRE")),
    Column("test_ter_at_fre0", ("Test", "TER", "FRE=0")),
    Column("test_ter_at_fae0", ("Test", "TER", "FAE=0")),
    Column("test_eer", ("Test", "EER", "")),
)
"""The paper's twelve columns in its order, and then the test set's own EER."""


class TableRow(NamedTuple):
    """One method's `percent` for each of `COLUMNS`, None where the set for it is absent."""

    name: str
    percent: tuple[float | None, ...]

    @classmethod
    def of(cls, result: MethodResult) -> "TableRow":
        """Means over the folds. With no evaluation set, only the test EER is there."""
        evaluation: Sequence[float | None] = [None] * 3
        test: Sequence[float | None] = [None] * 9
        if result.has("eval"):
            evaluation = [
                result.eer("eval"),
                result.rates("eval", "FRE=0").far,
                result.rates("eval", "FAE=0").frr,
            ]
            if result.has("test"):
                rates = [result.rates("test", point) for point in OPERATING_POINTS]
                test = [*(rate for pair in rates for rate in pair), *(r.total for r in rates)]
        values = (*evaluation, *test, result.eer("test") if result.has("test") else None)
        return cls(result.name, tuple(None if value is None else 100 * value for value in values))


@dataclass(frozen=True)
class ErrorTable:
    """Rows of Table I as plain text. Its views leave out the columns that no row has."""

    rows: tuple[TableRow, ...]

    @classmethod
    def of(cls, results: Iterable[MethodResult]) -> "ErrorTable":
        """One row for each result."""
        return cls(tuple(TableRow.of(result) for result in results))

    @property
    def columns(self) -> list[Column]:
        """The columns that are shown after the method's name."""
        return [COLUMNS[index] for index in self._shown]

    def titles(self) -> list[str]:
        """A single header row, for CSV and Markdown."""
        return ["Method", *(column.title for column in self.columns)]

    def header_rows(self) -> list[list[tuple[str, int]]]:
        """Three header rows of (text, columns spanned), each starting above the names."""
        headings = [("", "", "Method"), *(column.headings for column in self.columns)]
        return [
            [(path[-1], len(list(run))) for path, run in groupby(h[:depth] for h in headings)]
            for depth in (1, 2, 3)
        ]

    def cells(self) -> list[list[str]]:
        """Each row's name, unescaped, and its percentages to two decimals."""
        return [
            [row.name, *(_cell(row.percent[index]) for index in self._shown)] for row in self.rows
        ]

    def to_json(self) -> dict[str, object]:
        """Every column of every row, unrounded."""
        keys = [column.key for column in COLUMNS]
        methods = [
            {"name": row.name} | dict(zip(keys, row.percent, strict=True)) for row in self.rows
        ]
        return {"unit": "percent", "methods": methods}

    @property
    def _shown(self) -> list[int]:
        return [i for i in range(len(COLUMNS)) if any(r.percent[i] is not None for r in self.rows)]


def _cell(percent: float | None) -> str:
    return ABSENT if percent is None else f"{percent:.2f}"


_PUBLISHED = {
    "NMEGM": (9.2, 98.2, 65.0, 7.9, 5.0, 98.8, 0.0, 0.0, 61.0, 12.9, 98.8, 61.0),
    "E-NMEGM": (3.4, 34.5, 55.5, 3.3, 2.75, 22.7, 0.0, 0.0, 44.7, 6.05, 22.7, 44.7),
    "NMEGM-FD": (2.2, 26.5, 52.3, 2.1, 3.0, 11.0, 0.5, 0.2, 13.2, 5.1, 11.5, 13.4),
    "E-NMEGM-FD": (1.2, 14.2, 24.5, 1.93, 1.0, 11.0, 0.0, 0.0, 10.7, 2.93, 11.0, 10.7),
}
PAPER_TABLE = ErrorTable(tuple(TableRow(name, (*row, None)) for name, row in _PUBLISHED.items()))
"""Table I as published, on XM2VTS Configuration I. The paper gives no test EER."""
