"""Version 1 of the study file's document, as version 2.

It had a plan with a current method, compared methods and edits that reached them all; perhaps a
second plan as the baseline; and other systems' scores. Each of these becomes a run.
"""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, FailFast, NonNegativeInt

from egm_studio.engine.samples import digest
from egm_studio.engine.settings import Settings
from egm_studio.study.choices.edits import Edits
from egm_studio.study.choices.plan import Method, Plan
from egm_studio.study.choices.record import Record
from egm_studio.study.file.archive import Damaged

BASELINE = "baseline"


class _Method(Record):
    preset: str
    settings: Settings
    label: str = ""


class _Plan(Record):
    """The order and the defaults are those from which `tested` was hashed."""

    method: _Method = _Method(preset="e-nmegm", settings=Settings())
    compared: Annotated[tuple[_Method, ...], FailFast()] = ()
    protocol: str | None = None
    seed: int = 0
    repeats: int = 1
    sample_impostors: bool = False
    edits: Edits = Edits()

    @property
    def choice(self) -> str:
        return digest([self.model_dump(exclude={"compared"}, exclude_defaults=True)])

    @property
    def shared(self) -> dict[str, Any]:
        split = self.model_dump(include=set(Plan.model_fields))
        return split | {"corrections": self.edits.of_photos}

    def run(self, method: _Method) -> dict[str, Any]:
        return {
            "method": Method(preset=method.preset, settings=method.settings),
            "name": method.label,
            "edits": self.edits.of_run,
            "origin": method.preset,
            "choice": self.choice,
        }


class _Result(Record):
    model_config = ConfigDict(extra="allow")

    plan: Literal["plan", "baseline"]
    method: NonNegativeInt


class _Imported(Record):
    name: str
    folds: Any


class _Document(Record):
    """What version 2 changed. The rest is checked as version 2."""

    model_config = ConfigDict(extra="allow")

    release: str
    data: dict[str, Any]
    plan: _Plan
    baseline: _Plan | None
    tested: Annotated[tuple[str, ...], FailFast()]
    graphs: Annotated[tuple[_Result, ...], FailFast()]
    scores: Annotated[tuple[_Result, ...], FailFast()]
    imported: Annotated[tuple[_Imported, ...], FailFast()]


def upgraded(content: dict[str, Any]) -> dict[str, Any]:
    """The runs keep the order, and so the colours, that version 1 showed them in."""
    old = _Document.model_validate(content)
    plan, baseline = old.plan, old.baseline
    numbers = {method: n for n, method in enumerate(dict.fromkeys((*plan.compared, plan.method)))}
    runs = [plan.run(method) for method in numbers]
    number_of = {("plan", n): numbers[m] for n, m in enumerate((plan.method, *plan.compared))}
    if baseline:
        own = baseline.run(baseline.method) | {"plan": baseline.shared}
        number_of["baseline", 0] = len(runs)
        # It showed beside test results, so it was tested when the plan was.
        runs.append(own | {"name": BASELINE, "choice": plan.choice})
    runs += [{"method": None, "name": one.name, "scores": one.folds} for one in old.imported]
    # A baseline also held what had been computed for its compared methods, which was not shown.
    stored = {result.method for result in (*old.graphs, *old.scores) if result.plan == "baseline"}
    for index, method in enumerate(baseline.compared if baseline else (), 1):
        assert baseline
        if method == baseline.method:
            number_of["baseline", index] = number_of["baseline", 0]
        elif method in numbers and baseline.but(method=plan.method).choice == plan.choice:
            number_of["baseline", index] = numbers[method]
        elif index in stored:
            number_of["baseline", index] = len(runs)
            runs.append(baseline.run(method) | {"plan": baseline.shared, "hidden": True})

    def result(one: _Result) -> dict[str, Any]:
        if (number := number_of.get((one.plan, one.method))) is None:
            raise Damaged("a stored result belongs to no method")
        return (one.model_extra or {}) | {"run": number, "release": old.release}

    return (old.model_extra or {}) | {
        "release": old.release,
        "data": _with_eyes_to_check(old.data),
        "plan": plan.shared,
        "runs": [run | {"number": number} for number, run in enumerate(runs)],
        "current": numbers[plan.method],
        "tested": [[choice] for choice in old.tested],
        "graphs": list(map(result, old.graphs)),
        "scores": list(map(result, old.scores)),
    }


def _with_eyes_to_check(data: dict[str, Any]) -> dict[str, Any]:
    """Supplied eyes were taken as upright, so they are read again. Those that were keep results."""

    def unread(photo: Any) -> Any:
        match photo:
            case {"reading": {"eyes_from": "annotation"} as reading}:
                return photo | {"reading": reading | {"eyes": None, "eyes_from": "as is"}}
        return photo

    if data.get("location") == "sample" or not isinstance(data.get("photos"), list):
        return data
    return data | {"photos": list(map(unread, data["photos"]))}
