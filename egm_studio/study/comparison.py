"""What a study puts side by side: its methods, its baseline, and other systems' scores."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

from egm_studio.evaluation.result import FoldScores, MethodResult
from egm_studio.faces.records import Role
from egm_studio.study.plan import Method, Plan
from egm_studio.study.study import Study

Kind = Literal["current", "compared", "baseline", "imported"]


@dataclass(frozen=True, eq=False)
class Contender:
    """One curve and one row of a comparison. No two of a study's have the same `name`."""

    name: str
    kind: Kind
    source: Method | Plan | MethodResult

    def result(self, study: Study, role: Role) -> MethodResult:
        """Its scores, which for the role "eval" include nothing of the test set."""
        source, test = self.source, role == "test"
        if isinstance(source, Method):
            result = study.result(source, test)
        elif isinstance(source, Plan):
            result = replace(study, plan=source).result(test=test)
        elif test:
            result = source
        else:
            result = MethodResult("", tuple(FoldScores(f.evaluation, None) for f in source.folds))
        return replace(result, name=self.name)


def contenders(study: Study) -> list[Contender]:
    """The compared methods, the current one if it is not among them, the baseline, the imported."""
    methods = _with_current(study.plan)
    current = next(method for method in methods if method.settings == study.settings)
    found = [Contender(m.name, "current" if m == current else "compared", m) for m in methods]
    if study.baseline:
        found[methods.index(current)] = Contender(f"{current.name} [after]", "current", current)
        name = f"{study.baseline.method.name} [before]"
        found.append(Contender(name, "baseline", study.baseline))
    found += [Contender(result.name, "imported", result) for result in study.imported]
    named: dict[str, Contender] = {}
    for contender in found:
        name = _unused(contender.name, named)
        named[name] = replace(contender, name=name)
    return list(named.values())


def adopting(study: Study, method: Method) -> Study:
    """The study with another current method. The one that was current stays in the comparison."""
    return study.but(method=method, compared=_with_current(study.plan))


def importing(study: Study, result: MethodResult) -> Study:
    """The study with another system's scores, under a name of their own."""
    name = _unused(result.name, {contender.name for contender in contenders(study)})
    return replace(study, imported=(*study.imported, replace(result, name=name)))


def caveats(study: Study) -> list[str]:
    """Sentences that a reader of the study's error rates should see."""
    found = [study.splitting.note] if study.splitting.note else []
    if study.plan.repeats > 1 and not study.splitting.protocol:
        found.append("This split is fixed, so it is not repeated. Choose a protocol to draw more.")
    if faceless := len(study.without_face):
        images = "1 image" if faceless == 1 else f"{faceless} images"
        found.append(f"No face was found in {images}: such claims count as rejected.")
    if study.baseline and _draw(study.baseline) != _draw(study.plan):
        found.append("The baseline has another split, so before and after test other claims.")
    return found


def _with_current(plan: Plan) -> tuple[Method, ...]:
    compared = tuple(dict.fromkeys(plan.compared))
    known = any(method.settings == plan.method.settings for method in compared)
    return compared if known else (*compared, plan.method)


def _draw(plan: Plan) -> tuple[object, ...]:
    edits = plan.edits
    return (
        plan.protocol,
        plan.seed,
        plan.repeats,
        plan.sample_impostors,
        edits.roles,
        edits.excluded,
    )


def _unused(name: str, taken: Collection[str]) -> str:
    names = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(name for name in names if name not in taken)
