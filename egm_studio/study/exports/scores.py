"""Score files in Bob's format: writing ours, and reading another system's."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from egm_studio.errors import InputError
from egm_studio.evaluation.result import FoldScores, MethodResult
from egm_studio.evaluation.score_files import read_scores, scores_csv
from egm_studio.evaluation.scores import Scores
from egm_studio.faces.records import Role
from egm_studio.study.plan import Method

SCORE_FILES: dict[Role, str] = {"eval": "scores-eval.csv", "test": "scores-test.csv"}


def result_csv(result: MethodResult, role: Role) -> str:
    """The claims of the "eval" or "test" set, those of all folds one after another."""
    return scores_csv(Scores.pooled(result.score_sets(role)))


def short_names(methods: Sequence[Method]) -> list[str]:
    """Each method's label or preset, or its full name where two come from one preset."""
    uses = Counter(method.preset for method in methods if not method.label)
    return [m.name if m.label or uses[m.preset] > 1 else m.preset for m in methods]


def imported_result(path: Path) -> MethodResult:
    """Another system's test scores from a file, or both its sets from a folder of `SCORE_FILES`."""
    if not path.is_dir():
        return MethodResult(path.stem, (FoldScores(None, read_scores(path)),))
    files = [path / name for name in SCORE_FILES.values()]
    evaluation, test = (read_scores(file) if file.exists() else None for file in files)
    if evaluation is None and test is None:
        raise InputError(f"{path} holds neither {' nor '.join(SCORE_FILES.values())}")
    return MethodResult(path.resolve().name, (FoldScores(evaluation, test),))
