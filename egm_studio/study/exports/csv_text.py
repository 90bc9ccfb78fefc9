"""Rows as CSV that a spreadsheet reads as data."""

import csv
import io
from collections.abc import Iterable

from egm_studio.evaluation.spreadsheet import spreadsheet_text


def csv_text(header: Iterable[str], rows: Iterable[Iterable[str | float | None]]) -> str:
    """Text is quoted and never starts a formula, numbers are exact, and None is an empty cell."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(header)
    csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC).writerows(
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue()
