"""The one reader for tables as people save them, and the one writer of CSV for spreadsheets."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TextIO

from egm_studio.errors import InputError
from egm_studio.faces.image_formats import has_image_suffix
from egm_studio.jobs import checkpoint

MAX_TEXT_BYTES = 500_000_000
MAX_TITLE_LINES = 100
# Apostrophes in front count too, so that two different names never become the same cell.
FORMULA = re.compile(r"'*(\s*[-=+@]|[\t\r\n])")
_SEPARATORS = ",;\t| "
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
_PERHAPS_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(eq=False)
class _Table:
    """A file whose records start after `above` lines. It is read anew for each pass."""

    path: Path
    above: int
    separator: str
    header: list[str]
    positions: dict[str, int]
    _comma_columns: dict[str, bool] = field(default_factory=dict)

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.path.name}, line {line}: {cause}")

    def rows(self) -> Iterator["CsvRow"]:
        """Each record that is neither blank, nor a comment, nor the header once more."""
        width, line = max(self.positions.values()) + 1, self.above + 1
        with _opened(self.path) as file:
            top = list(islice(file, self.above))
            typed_header = _split(top[-1], self.separator) if top else None
            reader = csv.reader(file, delimiter=self.separator, skipinitialspace=True, strict=True)
            try:
                for count, record in enumerate(reader):
                    if not count % 20_000:
                        checkpoint()
                    if self.separator == " " and self.header[0] == "path":
                        record = _with_whole_path(record)
                    is_data = "".join(record).strip() and record != typed_header
                    if is_data and (len(record) == width or self._fitted(record, width, line)):
                        yield CsvRow(self, record, line)
                    line = self.above + reader.line_num + 1
            except csv.Error as error:
                raise self.error(line, f"check the quotes ({error})") from None

    def has_decimal_commas(self, column: str) -> bool:
        """Whether some cell of the column can only be read with a decimal comma."""
        if column not in self._comma_columns:
            self._comma_columns[column] = any(
                _DECIMAL_COMMA.fullmatch(cell) and not _PERHAPS_THOUSANDS.fullmatch(cell)
                for row in self.rows()
                if "," in (cell := row[column])
            )
        return self._comma_columns[column]

    def _fitted(self, record: list[str], width: int, line: int) -> bool:
        """Pad a short record. False if it is a comment."""
        if len(record) == 1 and record[0].startswith(("#", "```")):
            return False
        if "".join(record[len(self.header) :]).strip():
            raise self.error(
                line,
                f"{len(record)} cells, where there are {len(self.header)} columns; "
                f"put quotes around a cell that contains {self.separator!r}",
            )
        record += [""] * (width - len(record))
        return True


class CsvRow:
    """One record: `row["path"]` is a cell without its surrounding spaces, `line` counts from 1.

    Column names are in lower case, with `_` for spaces and hyphens.
    """

    __slots__ = ("_record", "_table", "line")

    def __init__(self, table: _Table, record: list[str], line: int) -> None:
        self._table = table
        self._record = record
        self.line = line

    def __getitem__(self, column: str) -> str:
        return self._record[self._table.positions[column]].strip()

    def __contains__(self, column: str) -> bool:
        return column in self._table.positions

    def get(self, column: str) -> str:
        """The cell, or "" if the table has no such column."""
        return self[column] if column in self._table.positions else ""

    @property
    def cells(self) -> dict[str, str]:
        return {column: self[column] for column in self._table.positions}

    def error(self, cause: str) -> InputError:
        """An error that names this row's file and line."""
        return self._table.error(self.line, cause)

    def text(self, column: str) -> str:
        """A cell that must not be empty."""
        if cell := self[column]:
            return cell
        raise self.error(f"the {column} is empty")

    def number(self, column: str) -> float:
        """A finite number, written with a decimal point or an unambiguous decimal comma."""
        cell = self.text(column)
        doubtful = _PERHAPS_THOUSANDS.fullmatch(cell)
        if doubtful and ("," in cell) != self._table.has_decimal_commas(column):
            raise self.error(
                f"the {column} {cell!r} could have a decimal mark or a thousands separator; "
                "save the numbers with decimal points and no separators"
            )
        try:
            value = float(cell.replace(",", ".").replace("−", "-"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value) or "_" in cell:
            raise self.error(f"the {column} {cell[:40]!r} is not a finite number")
        return value


def original_text(cell: str) -> str:
    """Without the apostrophe that keeps an exported cell from starting a formula."""
    return cell.removeprefix("'") if FORMULA.match(cell) else cell


def read_text(path: Path) -> str:
    """The text of a UTF-8 file, with every kind of line ending as a newline."""
    with _opened(path) as file:
        return file.read()


def read_table(
    path: Path,
    required: Sequence[str],
    aliases: Mapping[str, str] | None = None,
    headerless: re.Pattern[str] | None = None,
    optional: Sequence[str] = (),
) -> Iterator[CsvRow]:
    """The rows below the first line that names every `required` column, one at a time.

    `aliases` maps other names of a column to its own. A file with no header may instead start
    with a line that matches `headerless`: the required columns and perhaps the `optional` ones,
    separated by its first group.
    """
    with _opened(path) as file:
        top = list(islice(file, MAX_TITLE_LINES))
    try:
        above, separator, header = _find_header(path.name, top, required, aliases or {})
    except InputError:
        if not (start := headerless and _find_first_record(top, headerless)):
            raise
        (above, separator), header = start, [*required, *optional]
    positions = {column: index for index, column in enumerate(header) if column}
    table = _Table(path, above, separator, header, positions)
    for index, column in enumerate(header):
        if column and positions[column] != index:
            raise table.error(above, f"the column {column!r} is there twice")
    return table.rows()


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise InputError(f"{path.name} is larger than {MAX_TEXT_BYTES // 10**6} MB, the limit")
        with path.open(encoding="utf-8-sig") as file:
            if not file.seekable():
                raise InputError(f"{path} cannot be read: it is a pipe, so save it as a file")
            yield file
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f'{path.name} is not UTF-8 text; save it as "CSV UTF-8"') from None


def _with_whole_path(record: list[str]) -> list[str]:
    """Where spaces separate the cells, a path may hold some too: it ends at its suffix."""
    end = next((place for place, cell in enumerate(record, 1) if has_image_suffix(cell)), 1)
    return [" ".join(record[:end]), *record[end:]]


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def _find_header(
    name: str, top: Sequence[str], required: Sequence[str], aliases: Mapping[str, str]
) -> tuple[int, str, list[str]]:
    """The header's line number, its separator and its column names."""
    missing, nearest = list(required), 0
    # Spaces come last, or a title such as "path and person list" would pass for the header.
    for separators in (_SEPARATORS[:-1], _SEPARATORS[-1]):
        for number, line in enumerate(top, start=1):
            for separator in separators:
                header = _column_names(_split(line.lstrip("# "), separator), aliases)
                absent = [column for column in required if column not in header]
                if not absent:
                    return number, separator, header
                if len(absent) < len(missing):
                    missing, nearest = absent, number
    if not "".join(top).strip():
        raise InputError(f"{name} is empty")
    where = f"{name}, line {nearest}" if nearest else name
    raise InputError(
        f"{where}: no column {' or '.join(missing)}; the header must name {', '.join(required)}"
    )


def _find_first_record(top: Sequence[str], form: re.Pattern[str]) -> tuple[int, str] | None:
    """The number of lines above it, and its separator."""
    for above, line in enumerate(top):
        if match := form.fullmatch(line.strip()):
            # Two cells right above it are a header, which names other columns.
            cells_above = _split(top[above - 1], match[1]) if above else []
            is_header = sum(map(bool, cells_above)) >= 2
            if match[1] == " ":  # A title has spaces too.
                is_header = len(cells_above) == 2 and cells_above[0].islower()
            return None if is_header else (above, match[1])
    return None


def _column_names(cells: Sequence[str], aliases: Mapping[str, str]) -> list[str]:
    names = [re.sub(r"[\s_-]+", "_", cell.strip().lower()) for cell in cells]
    for alias, column in aliases.items():
        if alias in names and column not in names:
            names[names.index(alias)] = column
    return names


def csv_text(header: Iterable[str], rows: Iterable[Iterable[str | float | None]]) -> str:
    """Text is quoted and never starts a formula, numbers are exact, and None is an empty cell."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(header)
    csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC).writerows(
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def spreadsheet_text(text: str) -> str:
    """A text cell, with an apostrophe in front if it would start a formula. Not for numbers."""
    return f"'{text}" if FORMULA.match(text) else text
