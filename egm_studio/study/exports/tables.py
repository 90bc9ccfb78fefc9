"""Table I as CSV, Markdown, LaTeX and plain text."""

import io
import re
from collections.abc import Callable

from egm_studio.datasets.tables import csv_text
from egm_studio.errors import check_kind
from egm_studio.evaluation.split import SET_NAMES
from egm_studio.evaluation.table import ABSENT, CLAIMS, COUNT_KEYS, KEYS, ErrorTable

_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]|~$!:@]")
_HTML_SIGNS = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX_SIGNS = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", ABSENT: "--"}
    | {"−": "$-$"}
    # At the start of a row, these would be read as options of the line break before it.
    | {"[": "{[}", "*": "{*}"}
)
_LONGEST_NAME = 14
"""In small letters. In LaTeX a longer name gets a line of its own, to keep the table narrow."""


def table_csv(table: ErrorTable) -> str:
    """All of Table I in per cent, unrounded, and the numbers of claims, under the JSON's keys.

    Parameters
    ----------
    table : ErrorTable

    Returns
    -------
    str

    Examples
    --------
    >>> import egm_studio as egm
    >>> table = egm.ErrorTable.of(egm.open_study().evaluate("eigenfaces"))
    >>> egm.table_csv(table).split(",")[:2]
    ['method', 'eval_eer']
    """
    check_kind("table", table, ErrorTable, "ErrorTable.of(results)")
    rows = ([row.name, *row.numbers().values()] for row in table.rows)
    return csv_text(["method", *KEYS, *COUNT_KEYS], rows)


def table_markdown(table: ErrorTable) -> str:
    """Table I for readers, as Markdown.

    Parameters
    ----------
    table : ErrorTable

    Returns
    -------
    str

    Examples
    --------
    >>> import egm_studio as egm
    >>> table = egm.ErrorTable.of(egm.open_study().evaluate("eigenfaces"))
    >>> "| Test EER | Test 95% interval |" in egm.table_markdown(table)
    True
    """
    check_kind("table", table, ErrorTable, "ErrorTable.of(results)")

    def escaped(text: str) -> str:
        return _MARKDOWN_SIGNS.sub(r"\\\g<0>", _one_line(text)).translate(_HTML_SIGNS)

    def line(cells: list[str]) -> str:
        return f"| {' | '.join(map(escaped, cells))} |\n"

    rule = "|:--|" + "--:|" * len(table.columns) + "\n"
    rows = "".join(map(line, table.cells()))
    about = escaped(" ".join(["Error rates in per cent.", *table.notes()]))
    return f"{about}\n\n{line(table.titles())}{rule}{rows}"


def table_latex(table: ErrorTable) -> str:
    """Table I for readers, to `\\input` in a LaTeX `table`. It needs no package.

    It fits one column of a two-column page, as the numbers of claims go in a note below it.

    Parameters
    ----------
    table : ErrorTable

    Returns
    -------
    str

    Examples
    --------
    >>> import egm_studio as egm
    >>> table = egm.ErrorTable.of(egm.open_study().evaluate("eigenfaces"))
    >>> "interval" in egm.table_latex(table)
    True
    """
    check_kind("table", table, ErrorTable, "ErrorTable.of(results)")

    def cell(text: str, span: int = 1) -> str:
        text = _one_line(text).translate(_LATEX_SIGNS)
        return text if span == 1 else rf"\multicolumn{{{span}}}{{c}}{{{text}}}"

    columns = [column for column in table.columns if column.heading != CLAIMS]
    groups, headings = table.header_rows(columns)
    groups = [(text.replace("Evaluation", "Eval.") if n == 1 else text, n) for text, n in groups]
    head = [[cell(*heading) for heading in row] for row in (groups, headings)]
    body = []
    for name, *texts in table.cells(columns):
        figures = [cell(text.replace(" to ", ABSENT)) for text in texts]
        if len(name) + sum(map(str.isupper, name)) / 2 <= _LONGEST_NAME:
            body.append([cell(name), *figures])
        else:
            across = rf"\multicolumn{{{1 + len(columns)}}}{{@{{}}p{{22em}}@{{}}}}"
            body += [[rf"{across}{{\raggedright {cell(name)}}}"], ["", *figures]]
    notes = ["Error rates in per cent.", *table.notes(columns), *_claim_notes(table)]
    lines = [
        r"{\footnotesize\setlength{\tabcolsep}{0.4em}\noindent",
        rf"\begin{{tabular}}{{@{{}}l{'r' * len(columns)}@{{}}}}",
        r"\hline",
        *(" & ".join(row) + r" \\" for row in head),
        r"\hline",
        *(" & ".join(row) + r" \\" for row in body),
        r"\hline",
        r"\end{tabular}",
        rf"\par\smallskip\raggedright\noindent {cell(' '.join(notes))}\par}}",
    ]
    return "\n".join(lines) + "\n"


def table_text(table: ErrorTable) -> str:
    """Table I for a terminal, with its notes."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False)
    grid.add_column("Method")
    for column in table.columns:
        grid.add_column(f"{column.group}\n{column.heading}", justify="right")
    for cells in table.cells():
        grid.add_row(*(Text(_one_line(cell)) for cell in cells))
    text = io.StringIO()
    Console(file=text, width=10_000, color_system=None, force_jupyter=False).print(grid)
    return text.getvalue() + "".join(f"{_one_line(one)}\n" for one in table.notes())


TABLE_FORMATS: dict[str, Callable[[ErrorTable], str]] = {
    ".csv": table_csv,
    ".md": table_markdown,
    ".tex": table_latex,
}
"""The writer for each file suffix."""


def _claim_notes(table: ErrorTable) -> list[str]:
    """The numbers of claims, said once for all the methods that share them."""
    names: dict[str, list[str]] = {}
    for row in table.rows:
        sets = "; ".join(f"{SET_NAMES[role]} set, {counts}" for role, counts in row.claims.items())
        names.setdefault(sets, []).append(row.name)
    return [
        f"{', '.join(own) if len(names) > 1 else 'Each method'}: {sets}."
        for sets, own in names.items()
    ]


def _one_line(text: str) -> str:
    return "".join(sign if sign.isprintable() else " " for sign in text)
