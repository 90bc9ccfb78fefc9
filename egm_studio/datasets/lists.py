"""Lists of images and split files."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from egm_studio.datasets import walk
from egm_studio.datasets.annotations import COLUMN_ALIASES, EYE_COLUMNS, eyes_in_row
from egm_studio.datasets.locator import Locator
from egm_studio.datasets.naming import unify_spellings
from egm_studio.datasets.tables import Row, read_table
from egm_studio.errors import InputError
from egm_studio.faces.records import Photo, Role, Skipped
from egm_studio.jobs import checkpoint

_ROLES: dict[str, Role] = {
    "train": "train",
    "training": "train",
    "eval": "eval",
    "evaluation": "eval",
    "test": "test",
    "testing": "test",
}
_OWN_COLUMNS = {"path", "person", "role", *EYE_COLUMNS}
# OpenCV's `at/s1/1.pgm;0`: a name with a suffix, a separator and a label.
_OPENCV_LINE = re.compile(r'"?[^;,\t]*\.[A-Za-z]\w*"? *([;,\t])[^;,\t]*\1*')


def common_folder(folders: Sequence[Path]) -> Path:
    try:
        return Path(os.path.commonpath(folders))
    except ValueError:
        raise InputError("The images are on different drives; open those of one") from None


def read_list(file: Path) -> tuple[Path, list[Photo], list[Skipped]]:
    """The folder that holds all the listed images, their photos, and the rows with no file."""
    rows = _checked(read_table(file, ("path", "person"), COLUMN_ALIASES, _OPENCV_LINE), file)
    locator = Locator(file.parent)
    found, skipped = [], []
    for row in rows:
        checkpoint()
        if path := locator.anywhere(row.text("path")):
            found.append((row, path))
        elif row.get("role"):  # A protocol with a file missing is another protocol.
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
    for row in _checked(read_table(file, ("path", "person", "role"), COLUMN_ALIASES), file):
        checkpoint()
        row.text("role")
        if (path := locator.inside(row.text("path"))) is None:
            raise _no_file(row, root)
        found.append((row, path))
    return _photos(found)


def _checked(table: Iterator[Row], file: Path) -> list[Row]:
    if not (rows := list(islice(table, walk.MAX_IMAGES + 1))):
        raise InputError(f"{file.name} lists no images")
    walk.refuse_too_many(len(rows), file.name)
    return rows


def _no_file(row: Row, folder: Path) -> InputError:
    return row.error(f"there is no file {row['path']!r} in {folder}")


def _photos(found: Sequence[tuple[Row, str]]) -> list[Photo]:
    spelling = unify_spellings(row.text("person") for row, _ in found)
    photos: dict[str, Photo] = {}
    lines: dict[str, int] = {}
    for row, path in found:
        columns = {key: cell for key, cell in row.cells.items() if cell and key not in _OWN_COLUMNS}
        photo = Photo(path, spelling[row["person"]], eyes_in_row(row), _role(row), columns)
        earlier, line = photos.setdefault(path, photo), lines.setdefault(path, row.line)
        for what in ("role", "person", "eyes"):
            here, there = getattr(photo, what), getattr(earlier, what)
            if here != there:
                raise row.error(f"{path} has the {what} {here} here, but {there} on line {line}")
        photos[path] = replace(earlier, columns={**columns, **earlier.columns})
    return list(photos.values())


def _role(row: Row) -> Role | None:
    if not (cell := row.get("role")):
        return None
    if cell.lower() not in _ROLES:
        raise row.error(f"the role {cell!r} is not train, eval or test")
    return _ROLES[cell.lower()]
