"""Everything that can be exported, as files: the one list behind the window and the command."""

from collections.abc import Callable, Iterable
from functools import cache, partial

from egm_studio.errors import InputError
from egm_studio.export.animation import timeline_gif
from egm_studio.export.figures import PAPER_FIGURES, VIEW_FIGURES, figure_bytes
from egm_studio.export.report import report_html
from egm_studio.export.subject import WARNINGS, Subject
from egm_studio.faces.records import Role
from egm_studio.jobs import report
from egm_studio.study.comparison import contenders
from egm_studio.study.exports.files import distinct_file_names
from egm_studio.study.exports.graphs import iterations_csv, nodes_csv
from egm_studio.study.exports.scores import SCORE_FILES, result_csv
from egm_studio.study.exports.tables import TABLE_FORMATS

Content = str | bytes | None
"""None where this study has no such file, so that an earlier export's must not stay."""
Files = dict[str, Callable[[], Content]]


def files_of(subject: Subject, what: str, kind: str = "png") -> Files:
    """How to make each file, by its path within a folder. Nothing is computed yet.

    `kind` is the format of figures.
    """
    match what:
        case "animation":
            return {"timeline.gif": lambda: timeline_gif(subject.scenes)}
        case "report":
            return {"report.html": partial(report_html, subject)}
        case "graph":
            return {
                "nodes.csv": lambda: nodes_csv(subject.learned),
                "iterations.csv": lambda: iterations_csv(subject.learned),
            }
        case "all-graphs":
            everyone = cache(lambda: list(subject.study.learn_all()))
            return {
                "all-nodes.csv": lambda: nodes_csv(*everyone()),
                "all-iterations.csv": lambda: iterations_csv(*everyone()),
            }
        case "table":
            return {f"table{end}": partial(_table, subject, end) for end in TABLE_FORMATS}
        case "scores":
            return _score_files(subject)
    names = list(PAPER_FIGURES) if what == "paper" else [what]
    assert what == "paper" or what in VIEW_FIGURES
    return {f"{name}.{kind}": partial(figure_bytes, subject, name, kind) for name in names}


def make(subject: Subject, files: Files) -> dict[str, Content]:
    """The contents. A file that this study cannot give is None, with its reason in `left_out`.

    Raises `InputError` if it can give none.
    """
    made: dict[str, Content] = dict.fromkeys(files)
    failures: dict[str, list[str]] = {}
    for done, (name, content) in enumerate(files.items()):
        report(f"Making {name}", done, len(files))
        try:
            made[name] = content()
        except InputError as error:
            failures.setdefault(str(error), []).append(name)
    if failures and all(content is None for content in made.values()):
        raise InputError(next(iter(failures)))
    subject.left_out.extend(f"No {_listed(names)}: {why}" for why, names in failures.items())
    return made


def _table(subject: Subject, suffix: str) -> str:
    return TABLE_FORMATS[suffix](subject.table())


def _score_files(subject: Subject) -> Files:
    """Bob's format has no place for a remark, so the flags go into a file beside the scores."""

    def scores(name: str, role: Role) -> str | None:
        results = (r for r in subject.outcomes.values() if r.name == name and r.has(role))
        return next((result_csv(result, role) for result in results), None)

    def warning() -> str | None:
        flags = subject.flags if subject.outcomes else []
        return "".join(f"{WARNINGS[flag]}\n" for flag in flags) or None

    names = [one.name for one in contenders(subject.study) if one.kind != "imported"]
    files: Files = {
        f"scores/{folder}/{file}": partial(scores, name, role)
        for name, folder in zip(names, distinct_file_names(names, ["warning.txt"]), strict=True)
        for role, file in SCORE_FILES.items()
    }
    return files | {"scores/warning.txt": warning}


def _listed(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(name.partition("/")[0] for name in names))
