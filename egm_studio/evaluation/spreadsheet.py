"""CSV that a spreadsheet reads as data: users' names never run as formulas."""

import csv
import io
from collections.abc import Iterable

from egm_studio.datasets.tables import FORMULA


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
