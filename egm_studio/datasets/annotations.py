"""Eye positions that come with a set: `eyes.csv`, `.pos` and `.eye` files, FERET ground truth."""

import math
import os
import re
from collections.abc import Sequence
from pathlib import Path

from egm_studio.datasets import feret
from egm_studio.datasets.locator import Locator
from egm_studio.datasets.tables import CsvRow, read_table, read_text
from egm_studio.errors import InputError
from egm_studio.faces.image_formats import without_image_suffix
from egm_studio.faces.records import Eyes, Skipped, ordered_eyes
from egm_studio.jobs import checkpoint

EYE_COLUMNS = ("reye_x", "reye_y", "leye_x", "leye_y")
_OTHER_NAMES = {
    "path": "file filename file_name filepath file_path image image_path img_path image_name "
    "image_file image_id img photo",
    "person": "subject_id subject person_id identity label class class_id class_name name",
    **{
        f"{side[0]}eye_{axis}": " ".join(
            f"{eye}{gap}{axis} {axis}{gap}{eye}"
            for eye in (
                f"{side}_eye", f"{side}eye", f"{side}_eye_center", f"{side}_eye_centre",
                f"eye_{side}", f"{side[0]}_eye", f"{side[0]}eye", f"{side[0]}e", side[0],
                f"eye{number}", f"eye_{number}",
            )
            for gap in ("_", "")
        )
        for number, side in enumerate(("right", "left"), 1)
        for axis in "xy"
    },
}  # fmt: skip
# Where a table has two names for one column, the earlier is taken.
COLUMN_ALIASES = {alias: own for own, others in _OTHER_NAMES.items() for alias in others.split()}
_NO_VALUE = {"", "na", "n/a", "#n/a", "nan", "none", "null", "-"}
_FERET_EYE = re.compile(r"^\s*(?:left|right)_eye_coordinates\s*=(.*)$", re.MULTILINE)


def eyes_in_row(row: CsvRow) -> Eyes | None:
    """The row's eyes, or None if it leaves all four cells empty."""
    if all(row.get(column).lower() in _NO_VALUE for column in EYE_COLUMNS):
        return None
    if absent := [column for column in EYE_COLUMNS if column not in row]:
        raise row.error(f"eyes need the column {absent[0]} too")
    return ordered_eyes([row.number(column) for column in EYE_COLUMNS])


def read_annotations(root: Path, paths: Sequence[str]) -> tuple[dict[str, Eyes], list[Skipped]]:
    """The eyes of those `paths` that have any, and the annotations that could not be used.

    An `eyes.csv` wins over an image's own file, and over one in a folder further up.
    """
    folders = {""}
    for path in paths:
        while (path := path.rpartition("/")[0]) and f"{path}/" not in folders:
            folders.add(f"{path}/")
    files = {
        (folder + name).lower(): folder + name
        for folder in folders
        for name in annotation_files(root / folder)
    }
    eyes: dict[str, Eyes] = {}
    skipped: list[Skipped] = []
    for folder in sorted(folders):
        if table := files.get(f"{folder.lower()}eyes.csv"):
            listed, strays = _read_eye_table(root / table)
            eyes |= {folder + path: found for path, found in listed.items()}
            skipped += [Skipped(table, reason) for reason in strays]
    for path in paths:
        if path in eyes:
            continue
        stem = without_image_suffix(path).lower()
        own = files.get(f"{stem}.pos") or files.get(f"{stem}.eye") or feret.ground_truth(root, path)
        try:
            if own and (found := _read_eye_file(root / own)):
                eyes[path] = found
        except InputError as error:
            skipped.append(Skipped(str(own), str(error)))
    return eyes, skipped


def annotation_files(folder: Path) -> list[str]:
    checkpoint()
    try:
        with os.scandir(folder) as entries:
            suffixes = (".csv", ".pos", ".eye")
            return [e.name for e in entries if e.name.lower().endswith(suffixes) and e.is_file()]
    except OSError:
        return []


def _read_eye_table(file: Path) -> tuple[dict[str, Eyes], list[str]]:
    """Eyes by path, and a remark if some rows name no file."""
    locator = Locator(file.parent)
    eyes: dict[str, Eyes] = {}
    strays = []
    for row in read_table(file, ("path", *EYE_COLUMNS), COLUMN_ALIASES):
        if (found := eyes_in_row(row)) is None:
            continue
        if (path := locator.inside(row.text("path"))) is None:
            strays.append(row)
        elif eyes.setdefault(path, found) != found:
            raise row.error(f"{path} is listed again, with other eyes")
    if not strays:
        return eyes, []
    first = strays[0]
    if not eyes:
        raise first.error(f"there is no file {first['path']!r}; paths start from {file.parent}")
    more = f" ({len(strays)} such rows in all)" if len(strays) > 1 else ""
    return eyes, [f"line {first.line}: there is no file {first['path']!r}{more}; the rest is used"]


def _read_eye_file(file: Path) -> Eyes | None:
    checkpoint()
    text = read_text(file)
    if file.suffix == ".txt":
        if not (text := " ".join(_FERET_EYE.findall(text)).strip()):
            return None
    else:
        text = " ".join(line for line in text.splitlines() if not line.lstrip().startswith("#"))
    words = text.replace(";", " ").split()
    if len(words) != 4:
        words = text.replace(",", " ").split()
    try:
        numbers = [float(word.rstrip(",").replace(",", ".")) for word in words]
    except ValueError:
        numbers = []
    if len(numbers) != 4 or not all(map(math.isfinite, numbers)):
        raise InputError("does not hold two eye positions as four numbers")
    return ordered_eyes(numbers)
