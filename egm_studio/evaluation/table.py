"""The paper's Table I, for our results and as published, in a form that any writer can use."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from egm_studio.evaluation.rates import OPERATING_POINTS, ClaimCounts, OperatingPoint
from egm_studio.evaluation.result import MethodResult
from egm_studio.evaluation.scores import Scores
from egm_studio.evaluation.uncertainty import CONFIDENCE, TOO_FEW, Interval, eer_interval
from egm_studio.faces.records import Role
from egm_studio.markup import table
from egm_studio.notebook import TabledList, html_of

ABSENT = "–"
KEYS = (
    *("eval_eer", "eval_fae_at_fre0", "eval_fre_at_fae0"),
    *("test_fa_at_eer", "test_fr_at_eer"),
    *("test_fa_at_fre0", "test_fr_at_fre0"),
    *("test_fa_at_fae0", "test_fr_at_fae0"),
    *("test_ter_at_eer", "test_ter_at_fre0", "test_ter_at_fae0"),
    "test_eer",
)
"""The paper's twelve columns in its order, and then the test set's own EER."""
_ROLES: tuple[Role, ...] = ("eval", "test")
COUNT_KEYS = tuple(f"{role}_{kind}_claims" for role in _ROLES for kind in ClaimCounts._fields)


@dataclass(frozen=True)
class TableRow:
    """One method's figures, without those of a set that it lacks. `percent` goes by `KEYS`."""

    name: str
    percent: Mapping[str, float]
    claims: Mapping[Role, ClaimCounts]
    intervals: Mapping[Role, Interval] = field(default_factory=dict)
    thresholds: Mapping[OperatingPoint, tuple[float, ...]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, result: MethodResult) -> "TableRow":
        """Means over the folds. With no evaluation set, the only rate is the test EER."""
        roles = [role for role in _ROLES if result.has(role)]
        rates = {f"{role}_eer": result.eer(role) for role in roles}
        if "eval" in roles:
            rates["eval_fae_at_fre0"] = result.rates("eval", "FRE=0").far
            rates["eval_fre_at_fae0"] = result.rates("eval", "FAE=0").frr
        if "eval" in roles and "test" in roles:
            for point, suffix in zip(OPERATING_POINTS, ("eer", "fre0", "fae0"), strict=True):
                pair = result.rates("test", point)
                for kind, rate in (("fa", pair.far), ("fr", pair.frr), ("ter", pair.total)):
                    rates[f"test_{kind}_at_{suffix}"] = rate
        if "test" in roles and len(result.folds) > 1:
            rates["pooled_test_eer"] = Scores.pooled(result.score_sets("test")).roc.eer
        return cls(
            result.name,
            {key: 100 * rate for key, rate in rates.items()},
            claims={role: result.claims(role) for role in roles},
            intervals={role: eer_interval(result, role) for role in roles},
            thresholds={at: result.thresholds(at) for at in OPERATING_POINTS if "eval" in roles},
            notes=result.notes,
        )

    def numbers(self) -> dict[str, float | None]:
        """Each of `KEYS` and `COUNT_KEYS`, unrounded, or None where its set is absent."""
        counts = (count for role in _ROLES for count in self.claims.get(role, (None, None)))
        rates = {key: self.percent.get(key) for key in KEYS}
        return rates | dict(zip(COUNT_KEYS, counts, strict=True))

    def to_json(self) -> dict[str, Any]:
        """Every figure, with None for an interval that the people are too few to give."""
        intervals = {
            f"{role}_eer_interval": one.per_cent_ends for role, one in self.intervals.items()
        }
        thresholds = {point: list(values) for point, values in self.thresholds.items()}
        figures = {**self.numbers(), **self.percent, **intervals}
        return {"name": self.name, **figures, "thresholds": thresholds or None}


class Column(NamedTuple):
    """A column for readers, under the name of its set. `cell` gives None where a row lacks it."""

    group: str
    heading: str
    cell: Callable[[TableRow], str | None]


def _rate(key: str) -> Callable[[TableRow], str | None]:
    return lambda row: f"{row.percent[key]:.2f}" if key in row.percent else None


def _interval(role: Role) -> Callable[[TableRow], str | None]:
    """A row shows one interval: that of the test set, once it has one."""
    return lambda row: row.intervals[role].span if [*row.intervals][-1:] == [role] else None


def _claims(role: Role) -> Callable[[TableRow], str | None]:
    return lambda row: "{:,}/{:,}".format(*row.claims[role]) if role in row.claims else None


CLAIMS = "Claims"
INTERVAL = f"{CONFIDENCE:.0%} interval"
_COLUMNS = (
    Column("Evaluation", "EER", _rate("eval_eer")),
    Column("Evaluation", INTERVAL, _interval("eval")),
    Column("Evaluation", CLAIMS, _claims("eval")),
    Column("Test", "FAR", _rate("test_fa_at_eer")),
    Column("Test", "FRR", _rate("test_fr_at_eer")),
    Column("Test", "EER", _rate("test_eer")),
    Column("Test", INTERVAL, _interval("test")),
    Column("Test", CLAIMS, _claims("test")),
)


@dataclass(frozen=True, repr=False)
class ErrorTable:
    """The paper's Table I in per cent, with intervals and counts. A notebook shows it as a table.

    Readers get each set's EER, and the test errors at the evaluation set's threshold.
    `to_json` and `table_csv` have the paper's other operating points too.

    Attributes
    ----------
    rows : tuple of TableRow
        One for each method.

    Examples
    --------
    >>> import egm_studio as egm
    >>> table = egm.ErrorTable.of(egm.open_study().evaluate("eigenfaces"))
    >>> (row,) = table.to_json()["methods"]
    >>> row["test_genuine_claims"], len(row["test_eer_interval"])
    (150, 2)
    """

    rows: tuple[TableRow, ...]

    @classmethod
    def of(cls, results: MethodResult | Iterable[MethodResult]) -> "ErrorTable":
        """One row for each result.

        Parameters
        ----------
        results : MethodResult, or several
            As `Study.evaluate` gives them.

        Returns
        -------
        ErrorTable
        """
        listed = [results] if isinstance(results, MethodResult) else results
        return cls(tuple(map(TableRow.of, listed)))

    @property
    def columns(self) -> list[Column]:
        """Those that are shown after the method's name: any that some row has."""
        return [column for column in _COLUMNS if any(map(column.cell, self.rows))]

    def titles(self) -> list[str]:
        """A single header row."""
        return ["Method", *(f"{column.group} {column.heading}" for column in self.columns)]

    def header_rows(self, columns: list[Column] | None = None) -> list[list[tuple[str, int]]]:
        """Two header rows of (text, columns spanned), each starting above the names."""
        columns = columns or self.columns
        groups = groupby(["", *(column.group for column in columns)])
        headings = ["Method", *(column.heading for column in columns)]
        return [[(text, len(list(run))) for text, run in groups], [(text, 1) for text in headings]]

    def cells(self, columns: list[Column] | None = None) -> list[list[str]]:
        """Each row's name, unescaped, and its figures as text."""
        columns = columns or self.columns
        return [[row.name, *(one.cell(row) or ABSENT for one in columns)] for row in self.rows]

    def notes(self, columns: list[Column] | None = None) -> list[str]:
        """Sentences that say how to read the columns."""
        headings = {column.heading for column in columns or self.columns}
        notes = []
        if "FAR" in headings:
            notes.append("FAR and FRR are at the threshold of the evaluation set's EER.")
        if CLAIMS in headings:
            notes.append("Claims are genuine/impostor, in all splits together.")
        if any("none" in cells[1:] for cells in self.cells(columns)):
            notes.append(TOO_FEW)
        return notes + [note for row in self.rows for note in row.notes]

    def to_json(self) -> dict[str, Any]:
        """Every figure of every row, unrounded.

        Returns
        -------
        dict
            What `egm-studio evaluate --json` has under `methods`.
        """
        return {"unit": "percent", "methods": [row.to_json() for row in self.rows]}

    def __repr__(self) -> str:
        return f"<ErrorTable of {', '.join(row.name for row in self.rows) or 'no method'}>"

    def _repr_html_(self) -> str:
        rates = table(self.header_rows(), self.cells())
        return html_of(rates, "Error rates in per cent.", *self.notes())


class MethodResults(TabledList[MethodResult]):
    """A list of results, which a notebook shows as Table I."""

    def _repr_html_(self) -> str:
        return ErrorTable.of(self)._repr_html_()


_PUBLISHED = {
    "NMEGM": (9.2, 98.2, 65.0, 7.9, 5.0, 98.8, 0.0, 0.0, 61.0, 12.9, 98.8, 61.0),
    "E-NMEGM": (3.4, 34.5, 55.5, 3.3, 2.75, 22.7, 0.0, 0.0, 44.7, 6.05, 22.7, 44.7),
    "NMEGM-FD": (2.2, 26.5, 52.3, 2.1, 3.0, 11.0, 0.5, 0.2, 13.2, 5.1, 11.5, 13.4),
    "E-NMEGM-FD": (1.2, 14.2, 24.5, 1.93, 1.0, 11.0, 0.0, 0.0, 10.7, 2.93, 11.0, 10.7),
}
PAPER_TABLE = ErrorTable(
    tuple(
        TableRow(
            name,
            dict(zip(KEYS, row, strict=False)),
            claims={"eval": ClaimCounts(600, 40_000), "test": ClaimCounts(400, 112_000)},
        )
        for name, row in _PUBLISHED.items()
    )
)
"""Table I as published, on XM2VTS Configuration I. The paper gives no test EER."""
