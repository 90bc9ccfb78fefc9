"""Score files in Bob's format: writing ours, and reading another system's."""

import re
from pathlib import Path

from egm_studio.errors import InputError, check_kind
from egm_studio.evaluation.result import FoldScores, MethodResult
from egm_studio.evaluation.score_files import read_scores, scores_csv
from egm_studio.faces.records import Role
from egm_studio.paths import typed_path

SCORE_FILES: dict[Role, str] = {"eval": "scores-eval.csv", "test": "scores-test.csv"}
_SCORE_FILE = re.compile(r"scores[-_](dev|eval|test)(\.csv|\.tsv|\.txt)?", re.IGNORECASE)


def result_csv(result: MethodResult, role: Role) -> str:
    """A set's claims and their scores in Bob's CSV format, with a `fold` column for several folds.

    Parameters
    ----------
    result : MethodResult
    role : {"eval", "test"}

    Returns
    -------
    str

    Examples
    --------
    >>> import egm_studio as egm
    >>> (result,) = egm.open_study().evaluate("eigenfaces")
    >>> egm.result_csv(result, "test").splitlines()[0]
    'probe_template_id,probe_subject_id,bio_ref_subject_id,score'
    """
    check_kind("result", result, MethodResult, "study.result()")
    return scores_csv(*result.fold_scores(role))


def read_result(path: str | Path) -> MethodResult:
    """Read another system's scores.

    Parameters
    ----------
    path : path
        A file of test scores, or a folder with both sets, ours or Bob's.

    Returns
    -------
    MethodResult
        For `compare`, `plot`, `ErrorTable.of` or `Run.of_scores`.

    Examples
    --------
    >>> from pathlib import Path
    >>> result = egm.open_study().result("eigenfaces")
    >>> _ = Path("theirs.csv").write_text(egm.result_csv(result, "test"))
    >>> egm.read_result("theirs.csv").eer("test") == result.eer("test")
    True
    """
    path = typed_path(path)
    paths: dict[Role, Path] = _files_in(path) if path.is_dir() else {"test": path}
    files = {role: read_scores(file) for role, file in paths.items()}
    names, *others = (list(file.folds) for file in files.values())
    if others and others != [names]:
        raise InputError(f"The two score files in {path} do not have the same folds")
    evaluation, test = (files[role].folds if role in files else {} for role in SCORE_FILES)
    return MethodResult(
        path.resolve().name if path.is_dir() else path.stem,
        tuple(FoldScores(evaluation.get(name), test.get(name)) for name in names),
        notes=tuple(note for file in files.values() for note in file.notes),
    )


def _files_in(folder: Path) -> dict[Role, Path]:
    """Bob calls the evaluation set dev, and the test set eval."""
    found: dict[str, Path] = {}
    for file in sorted(folder.glob("*")):
        if match := _SCORE_FILE.fullmatch(file.name):
            first = found.setdefault(match[1].lower(), file)
            if first != file:
                raise InputError(f"{folder} holds both {first.name} and {file.name}: keep one")
    if not found:
        ours = ", ".join(SCORE_FILES.values())
        raise InputError(f"{folder} holds neither {ours} nor Bob's scores-dev.csv")
    if len(found) == 3:
        raise InputError(
            f"{folder} holds dev, eval and test scores: keep Bob's dev and eval, or eval and test"
        )
    roles: dict[str, Role] = {"dev": "eval", "eval": "eval", "test": "test"}
    if "dev" in found:
        roles["eval"] = "test"
    return {roles[name]: file for name, file in found.items()}
