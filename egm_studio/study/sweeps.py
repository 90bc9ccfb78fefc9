"""The equal error rate against one numeric setting."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from egm_studio.engine.settings import Settings, about, limits, setting_name
from egm_studio.errors import InputError, check_choice, check_kind
from egm_studio.evaluation.rates import ClaimCounts
from egm_studio.evaluation.uncertainty import Interval, eer_interval
from egm_studio.faces.records import Role
from egm_studio.notebook import Cells, Tabled
from egm_studio.study.choices.plan import Method
from egm_studio.study.choices.runs import Run
from egm_studio.study.ledger import Sweep
from egm_studio.study.study import Study

ITERATION = "max_iterations"
"""Sweeping this gives the EER against the learning iteration, where 0 is the rectangle."""
MOST_VALUES = 50

_USUAL: dict[str, tuple[float, ...]] = {
    "nodes": (9, 16, 36, 64, 100),
    "spacing": (2, 3, 4, 6, 9),
    "max_move": (0, 1, 2, 3, 4),
    "max_shift": (0, 1, 2, 3, 4),
    ITERATION: (0, 1, 2, 3, 5, 8, 12, 20),
}
_LENGTHS = ("spacing", "max_move", "max_shift")


@dataclass(frozen=True)
class SweepPoint(Tabled):
    """A `run`'s `eer` and its 95% `interval` at one `value`, or why that value was `refused`.

    Examples
    --------
    >>> study = egm.open_study().using("eigenfaces")
    >>> point = next(egm.sweep(study, "components", [0]))
    >>> point.run.label, point.eer, bool(point.refused)
    ('eigenfaces', None, True)
    """

    run: Run
    value: float
    eer: float | None = None
    interval: Interval | None = None
    claims: ClaimCounts | None = None
    refused: str = ""

    def __repr__(self) -> str:
        found = self.refused or f"EER {self.interval}"
        return f"<{self.run.label} at {self.value}: {found}>"

    def _cells(self) -> Cells:
        cells = {"Run": self.run.label, "Value": self.value, "EER": self.interval}
        return cells | {"Claims": self.claims, "Refused": self.refused}


def sweep(
    study: Study,
    setting: str,
    values: Iterable[float],
    role: Role = "eval",
    runs: Iterable[str | Run] = (),
) -> Iterator[SweepPoint]:
    """Evaluate one or more runs at each value of a setting.

    Parameters
    ----------
    study : Study
        `save_study` keeps the sweep with it.
    setting : str
        A numeric setting. For "max_iterations", 0 is the rectangular graph.
    values : iterable of float
    role : {"eval", "test"}
        Only the evaluation set may guide a choice.
    runs : iterable of str or Run, optional
        Runs of the study, or their labels. By default, the current one.

    Yields
    ------
    SweepPoint
        Run after run, as each is computed.

    Examples
    --------
    >>> study = egm.open_study().with_run("eigenfaces").with_run("fisherfaces")
    >>> points = egm.sweep(study, "components", [5, 20], runs=["eigenfaces", "fisherfaces"])
    >>> [(point.run.label, point.value) for point in points]
    [('eigenfaces', 5), ('eigenfaces', 20), ('fisherfaces', 5), ('fisherfaces', 20)]
    """
    check_kind("study", study, Study, "open_study")
    setting, values = setting_name(setting), tuple(values)
    chosen = [study.run_named(run) for run in ([runs] if isinstance(runs, str | Run) else runs)]
    chosen = chosen or [study.run]
    check_choice("role", role, ("eval", "test"))
    for run in chosen:
        if not depends_on(run, setting):
            others = ", ".join(sweepable(run.method.settings)) if run.method else "none"
            raise InputError(
                f"{setting} is not a number that {run.label} depends on; those are: {others}"
            )
    with suppress(InputError):  # Values that are no numbers are refused one by one below.
        numbers = tuple(run.number for run in chosen)
        study.ledger.note_swept(Sweep(setting=setting, values=values, runs=numbers))
    for run in chosen:
        for value in values:
            try:
                result = study.result(point_run(run, setting, value), role == "test")
            except InputError as error:
                yield SweepPoint(run, value, refused=str(error))
            else:
                interval = eer_interval(result, role)
                yield SweepPoint(run, value, interval.estimate, interval, result.claims(role))


def with_sweep(study: Study, latest: Sweep) -> Study:
    """The study with a sweep as its last, in place of any other of that setting."""
    others = (one for one in study.sweeps if one.setting != latest.setting)
    return replace(study, sweeps=(*others, latest))


def point_run(run: Run, setting: str, value: float) -> Run:
    """The run that one point of a sweep measures."""
    assert run.method
    return run.but(method=at_value(run.method, setting, value))


def depends_on(run: Run, setting: str) -> bool:
    return run.method is not None and setting in sweepable(run.method.settings)


def sweepable(settings: Settings) -> list[str]:
    """The numeric settings that have an effect. A rectangle is iteration 0 of a learned graph."""
    learning = settings.changed(graph="learned") if settings.graph == "rectangle" else settings
    return [
        name
        for name in Settings.model_fields
        if limits(name) and (learning if name == ITERATION else settings).applies(name)
    ]


def at_value(method: Method, setting: str, value: float) -> Method:
    if setting != ITERATION:
        return method.changed(**{setting: value})
    if value == 0:
        return method.changed(graph="rectangle")
    return method.changed(graph="learned", max_iterations=value)


def present_value(settings: Settings, setting: str) -> float:
    if setting == ITERATION and settings.graph == "rectangle":
        return 0
    return getattr(settings, setting)


def title_of(setting: str) -> str:
    shown = about(setting)
    if setting == ITERATION:
        return "Learning iteration"
    return f"{shown.label}, {shown.symbol}" if shown.symbol else shown.label


def is_whole(setting: str) -> bool:
    return Settings.model_fields[setting].annotation is int


def usual_values(settings: Settings, setting: str) -> list[float]:
    """A few values worth trying, around the present one."""
    if setting == ITERATION:
        return list(_USUAL[ITERATION])
    span, now = limits(setting), present_value(settings, setting)
    assert span
    if setting in _USUAL:
        scale = settings.face_scale if setting in _LENGTHS else 1
        values = [value * scale for value in _USUAL[setting]]
    elif now:
        values = [now * factor for factor in (0.25, 0.5, 1.5, 2)]
    else:
        values = [span[1] * share for share in (0.05, 0.1, 0.2, 0.4)]
    rounded = {round(value) if is_whole(setting) else float(f"{value:.3g}") for value in values}
    return sorted({value for value in rounded if span[0] <= value <= span[1]} | {now})


def typed_values(text: str, setting: str) -> list[float]:
    """The numbers in `text`, rising, each once. Commas, semicolons or spaces part them."""
    values = []
    for word in re.findall(r"[^\s,;]+", text):
        try:
            value = float(word)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError(f"{word!r} is not a number. Type values such as 1, 2, 4.")
        values.append(int(value) if value.is_integer() else value)
    # 0,5 and 0,5,1,5 may have decimal commas, but 0,5,10 is a list.
    is_list = re.fullmatch(r"\d+(,\d+){2,}", text.strip()) and values == sorted(set(values))
    if not (is_whole(setting) or is_list or "." in text) and re.search(r"\d,\d", text):
        raise InputError("Write decimals with a point, and put a space after each comma.")
    if not 0 < len(set(values)) <= MOST_VALUES:
        raise InputError(f"Type from 1 to {MOST_VALUES} values, such as 1, 2, 4.")
    return sorted(set(values))
