"""Table I as CSV, Markdown, LaTeX and plain text."""

import re
from collections.abc import Callable

from egm_studio.evaluation.table import ABSENT, COLUMNS, ErrorTable
from egm_studio.study.exports.csv_text import csv_text

_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]|~$!:@]")
_HTML_SIGNS = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX_SIGNS = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", ABSENT: "--"}
    # At the start of a row, these would be read as options of the line break before it.
    | {"[": "{[}", "*": "{*}"}
)


def table_csv(table: ErrorTable) -> str:
    """Every column, in per cent and unrounded, under the keys that the JSON has."""
    header = ["method", *(column.key for column in COLUMNS)]
    return csv_text(header, ([row.name, *row.percent] for row in table.rows))


def table_markdown(table: ErrorTable) -> str:
    def line(cells: list[str]) -> str:
        escaped = (_MARKDOWN_SIGNS.sub(r"\\\g<0>", _one_line(cell)) for cell in cells)
        return f"| {' | '.join(escaped).translate(_HTML_SIGNS)} |\n"

    rule = "|:--|" + "--:|" * len(table.columns) + "\n"
    rows = "".join(map(line, table.cells()))
    return f"Error rates in per cent.\n\n{line(table.titles())}{rule}{rows}"


def table_latex(table: ErrorTable) -> str:
    """A `tabular` that needs no package."""

    def cell(text: str, span: int = 1) -> str:
        text = _one_line(text).translate(_LATEX_SIGNS)
        return text if span == 1 else rf"\multicolumn{{{span}}}{{c}}{{{text}}}"

    head = [" & ".join(cell(*heading) for heading in row) + r" \\" for row in table.header_rows()]
    body = [" & ".join(map(cell, row)) + r" \\" for row in table.cells()]
    begin = rf"\begin{{tabular}}{{l{'r' * len(table.columns)}}}"
    lines = [begin, r"\hline", *head, r"\hline", *body, r"\hline", r"\end{tabular}"]
    return "% Error rates in per cent.\n" + "\n".join(lines) + "\n"


def table_text(table: ErrorTable) -> str:
    """Aligned columns under the paper's three header rows, for a terminal."""
    body = [[_one_line(cell) for cell in row] for row in table.cells()]
    head = table.header_rows()
    widths = [max(map(len, column)) for column in zip(*body, strict=True)]
    for row in reversed(head):
        first = 0
        for text, span in row:
            widths[first] += max(0, len(text) - _room(widths[first : first + span]))
            first += span
    lines = []
    for row in [*head, *([(cell, 1) for cell in cells] for cells in body)]:
        first, cells = 0, []
        for text, span in row:
            room = _room(widths[first : first + span])
            if span > 1:
                cells.append(f" {text} ".center(room, "-"))
            else:
                cells.append(text.rjust(room) if first else text.ljust(room))
            first += span
        lines.append("  ".join(cells).rstrip())
    return "\n".join(lines) + "\n"


TABLE_FORMATS: dict[str, Callable[[ErrorTable], str]] = {
    ".csv": table_csv,
    ".md": table_markdown,
    ".tex": table_latex,
}
"""The writer for each file suffix."""


def _room(widths: list[int]) -> int:
    return sum(widths) + 2 * (len(widths) - 1)


def _one_line(text: str) -> str:
    return "".join(sign if sign.isprintable() else " " for sign in text)
