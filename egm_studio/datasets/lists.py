"""Lists of images and split files."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from egm_studio.datasets import walk
from egm_studio.datasets.annotations import COLUMN_ALIASES, eyes_in_row
from egm_studio.datasets.columns import columns_in_row
from egm_studio.datasets.locator import Locator
from egm_studio.datasets.naming import unify_spellings
from egm_studio.datasets.tables import CsvRow, original_text, read_table
from egm_studio.errors import InputError
from egm_studio.faces.records import Photo, Role, Skipped
from egm_studio.jobs import checkpoint

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("eval", "evaluation"), "eval"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_DEVELOPMENT = {"dev", "devel", "development", "val", "valid", "validation"}
_ROLE_COLUMNS = ("role", "split", "set", "subset")
# OpenCV's `at/s1/1.pgm;0` and Caffe's `s1/1.pgm 0`: a name with a suffix, a separator and a label.
_HEADERLESS = re.compile(
    r'"?[^;,\t|]*\.[A-Za-z]\w*"? *([;,\t| ])[^;,\t|]*'
    rf'(\1 *"?(?i:{"|".join([*_ROLES, *_DEVELOPMENT])})"?)?\1*'
)


def common_folder(folders: Sequence[Path]) -> Path:
    try:
        return Path(os.path.commonpath(folders))
    except ValueError:
        raise InputError("The photos are on different drives; open those of one") from None


def read_list(file: Path) -> tuple[Path, list[Photo], list[Skipped]]:
    """The folder that holds all the listed images, their photos, and the rows with no file."""
    rows = _rows(file, ("path", "person"))
    locator = Locator(file.parent)
    role_column = _role_column(rows)
    found, skipped = [], []
    for row in rows:
        checkpoint()
        if path := locator.anywhere(original_text(row.text("path"))):
            found.append((row, path))
        elif row.get(role_column):  # A protocol with a file missing is another protocol.
            raise _no_file(row, file.parent)
        else:
            skipped.append(Skipped(row["path"], f"{file.name}, line {row.line}: no such file"))
    if not found:
        raise _no_file(rows[0], file.parent)
    root = common_folder(list({path.parent for _, path in found}))
    if root.is_relative_to(file.parent):
        root = file.parent
    return root, _photos([(row, path.relative_to(root).as_posix()) for row, path in found]), skipped


def read_split(file: Path, root: Path) -> list[Photo]:
    """The photos of a split file, each with a role. Its paths start from `root`."""
    locator = Locator(root)
    found = []
    for row in _rows(file, ("path", "person", "role")):
        checkpoint()
        row.text("role")
        if (path := locator.inside(original_text(row.text("path")))) is None:
            raise _no_file(row, root)
        found.append((row, path))
    return _photos(found)


def _rows(file: Path, required: Sequence[str]) -> list[CsvRow]:
    is_split = "role" in required
    aliases = COLUMN_ALIASES | dict.fromkeys(_ROLE_COLUMNS if is_split else (), "role")
    table = read_table(file, required, aliases, _HEADERLESS, () if is_split else ("role",))
    if not (rows := list(islice(table, walk.MAX_IMAGES + 1))):
        raise InputError(f"{file.name} lists no photos")
    walk.refuse_too_many(len(rows), file.name)
    if _holds_roles(rows, "person"):
        raise rows[0].error(f"{rows[0]['person']!r} is a role, where the person should be")
    return rows


def _no_file(row: CsvRow, folder: Path) -> InputError:
    return row.error(f"there is no file {row['path']!r} in {folder}")


def _photos(found: Sequence[tuple[CsvRow, str]]) -> list[Photo]:
    spelling = unify_spellings(original_text(row.text("person")) for row, _ in found)
    column = _role_column([row for row, _ in found])
    roles = _roles_by_word({row.get(column).lower() for row, _ in found})
    photos: dict[str, Photo] = {}
    lines: dict[str, int] = {}
    for row, path in found:
        columns = columns_in_row(row)
        person = spelling[original_text(row["person"])]
        photo = Photo(path, person, eyes_in_row(row), _role(row, column, roles), columns)
        earlier, line = photos.setdefault(path, photo), lines.setdefault(path, row.line)
        for what in ("role", "person", "eyes"):
            here, there = getattr(photo, what), getattr(earlier, what)
            if here != there:
                raise row.error(f"{path} has the {what} {here} here, but {there} on line {line}")
        photos[path] = replace(earlier, columns={**columns, **earlier.columns})
    return list(photos.values())


def _role_column(rows: Sequence[CsvRow]) -> str:
    """A column such as `set` gives roles only if that is what it mostly holds."""
    for column in _ROLE_COLUMNS:
        if column in rows[0] and (column == "role" or _holds_roles(rows, column)):
            return column
    return "role"


def _holds_roles(rows: Sequence[CsvRow], column: str) -> bool:
    words = {*_ROLES, *_DEVELOPMENT}
    return 2 * sum(row[column].lower() in words for row in rows) > len(rows)


def _roles_by_word(words: set[str]) -> dict[str, Role]:
    """Beside a development set, `eval` is the final one, as in Bob, unless there is a `test`."""
    is_last = words & _DEVELOPMENT and not any(_ROLES.get(word) == "test" for word in words)
    roles: dict[str, Role] = dict.fromkeys(_DEVELOPMENT, "eval")
    return roles | {
        word: "test" if role == "eval" and is_last else role for word, role in _ROLES.items()
    }


def _role(row: CsvRow, column: str, roles: dict[str, Role]) -> Role | None:
    if not (cell := row.get(column)):
        return None
    if cell.lower() not in roles:
        raise row.error(f"the role {cell!r} is not train, eval (or val, dev) or test")
    return roles[cell.lower()]
