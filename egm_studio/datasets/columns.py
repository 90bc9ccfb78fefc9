"""`columns.csv`: what is known of a folder's photos or people, such as who wears glasses."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from egm_studio.datasets.annotations import COLUMN_ALIASES, EYE_COLUMNS, annotation_files
from egm_studio.datasets.locator import Locator
from egm_studio.datasets.naming import caseless
from egm_studio.datasets.tables import CsvRow, original_text, read_table
from egm_studio.errors import InputError
from egm_studio.faces.records import Photo, Skipped

TABLE = "columns.csv"
_OWN_COLUMNS = {"path", "person", "role", *EYE_COLUMNS}
_UNKNOWN = {"", "n/a", "#n/a", "nan"}  # "none" and "NA" can be answers.


def columns_in_row(row: CsvRow) -> dict[str, str]:
    """The cells that say neither which photo it is, nor its role or eyes."""
    cells = ((key, cell) for key, cell in row.cells.items() if cell.lower() not in _UNKNOWN)
    return {key: original_text(cell) for key, cell in cells if key not in _OWN_COLUMNS}


def with_table_columns(
    root: Path, photos: Sequence[Photo], *, keep_own: bool
) -> tuple[list[Photo], list[Skipped]]:
    """The photos with the columns of the table in `root`, and a remark on rows that fit nothing.

    With `keep_own`, a photo's own value of a column wins over the table's.
    """
    name = next((name for name in annotation_files(root) if name.lower() == TABLE), None)
    if name is None:
        return list(photos), []
    by_path, by_person, strays = _read(root / name, {caseless(photo.person) for photo in photos})

    def completed(photo: Photo) -> Photo:
        listed = by_person.get(caseless(photo.person), {}) | by_path.get(photo.path, {})
        own = dict(photo.columns)
        return replace(photo, columns=listed | own if keep_own else own | listed)

    remarks = []
    if strays:
        first, more = strays[0], f" ({len(strays)} such rows in all)" if len(strays) > 1 else ""
        what = f"file {first['path']!r}" if first.get("path") else f"person {first.get('person')!r}"
        remarks.append(Skipped(name, f"line {first.line}: there is no {what}{more}"))
    return list(map(completed, photos)), remarks


_Columns = dict[str, dict[str, str]]


def _read(file: Path, people: set[str]) -> tuple[_Columns, _Columns, list[CsvRow]]:
    """Columns by path, columns by person for rows with no path, and the rows that fit nothing."""
    locator = Locator(file.parent)
    by_path: _Columns = {}
    by_person: _Columns = {}
    strays = []
    for row in _rows(file):
        if row.get("path") and (path := locator.inside(original_text(row["path"]))):
            _merge(by_path.setdefault(path, {}), columns_in_row(row), row)
        elif not row.get("path") and (person := caseless(row.get("person"))) in people:
            _merge(by_person.setdefault(person, {}), columns_in_row(row), row)
        else:
            strays.append(row)
    return by_path, by_person, strays


def _rows(file: Path) -> Iterable[CsvRow]:
    try:
        return read_table(file, ("path",), COLUMN_ALIASES)
    except InputError as error:
        try:
            return read_table(file, ("person",), COLUMN_ALIASES)
        except InputError:
            raise error from None


def _merge(known: dict[str, str], more: Mapping[str, str], row: CsvRow) -> None:
    for key, value in more.items():
        if caseless(known.setdefault(key, value)) != caseless(value):
            raise row.error(f"the {key} is {value!r} here, but {known[key]!r} in an earlier row")
