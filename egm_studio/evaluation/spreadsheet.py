"""Keeps users' names from running as formulas when an export is opened in a spreadsheet."""

import re

# Apostrophes in front count too, so that two different names never become the same cell.
_FORMULA = re.compile(r"'*(\s*[-=+@]|[\t\r\n])")


def spreadsheet_text(text: str) -> str:
    """A text cell, with an apostrophe in front if it would start a formula. Not for numbers."""
    return f"'{text}" if _FORMULA.match(text) else text


def original_text(cell: str) -> str:
    """Undo `spreadsheet_text`."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
