"""Another system's scores, with their probes under the paths that the study knows them by."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from egm_studio.datasets.naming import caseless
from egm_studio.evaluation.result import FoldScores, MethodResult
from egm_studio.evaluation.scores import Scores
from egm_studio.faces.image_formats import without_image_suffix


def with_own_paths(result: MethodResult, paths: Iterable[str]) -> MethodResult:
    """A probe may be named by a longer path, with either slash, or with another suffix or none.

    Only so do its claims pair up with ours and lead to its face.
    """
    own = defaultdict(list)
    for path in paths:
        own[_parts(path)].append(path)

    def known_as(probe: str) -> str:
        parts = _parts(probe)
        ends = (parts[start:] for start in range(len(parts)))
        found = next((own[end] for end in ends if end in own), [])
        return found[0] if len(found) == 1 else probe

    sets = (one for part in result.folds for one in (part.evaluation, part.test) if one)
    names = {probe: known_as(probe) for scores in sets for probe in scores.probes}
    if len(set(names.values())) < len(names):  # Its probes are other files than ours.
        return result
    return with_probe_names(result, names.__getitem__)


def with_probe_names(result: MethodResult, name_of: Callable[[str], str]) -> MethodResult:
    def one(scores: Scores | None) -> Scores | None:
        return replace(scores, probes=tuple(map(name_of, scores.probes))) if scores else None

    folds = (FoldScores(one(part.evaluation), one(part.test)) for part in result.folds)
    return replace(result, folds=tuple(folds))


def _parts(path: str) -> tuple[str, ...]:
    return tuple(caseless(without_image_suffix(path)).replace("\\", "/").split("/"))
