"""The shell command that reproduces what a study shows."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from egm_studio.engine.plugins import uses_plugins
from egm_studio.errors import InputError
from egm_studio.plugin_files import plugin_options
from egm_studio.study.choices.edits import Edits
from egm_studio.study.choices.plan import Method, assignments
from egm_studio.study.choices.runs import Run
from egm_studio.study.ledger import Sweep
from egm_studio.study.study import Study
from egm_studio.study.sweeps import is_whole

_UNSAVED = Path("study.egm")
PLAN_OPTIONS = (
    "sample_impostors", "protocol", "split_by", "train_on", "test_on", "balance", "repeats", "seed",
)  # fmt: skip


@dataclass(frozen=True)
class Command:
    """`needs_saving` if it reads the study's file, which must be up to date. `note` says why."""

    arguments: tuple[str, ...]
    needs_saving: bool = False
    note: str = ""
    plugins: tuple[str, ...] = field(default_factory=lambda: tuple(plugin_options()))

    @property
    def text(self) -> str:
        """For this system's shell: PowerShell on Windows, else any POSIX shell."""
        quote = powershell_quote if os.name == "nt" else shlex.quote
        return " ".join(map(quote, ("egm-studio", *self.arguments, *self.plugins)))

    def __repr__(self) -> str:
        return f"{self.text}\n# {self.note}" if self.note else self.text


def learn_command(study: Study, person: str, saved_as: Path | None = None) -> Command:
    """The shell command that learns a person's graph under the current run.

    Parameters
    ----------
    study : Study
    person : str
    saved_as : path, optional
        The study's file, which is used only where options cannot say it all.

    Returns
    -------
    Command
        Its `text` is for this system's shell. If it `needs_saving`, its `note` says why.

    Examples
    --------
    >>> egm.learn_command(egm.open_study(), "s1").text
    'egm-studio learn --person s1 --seed 0 --method e-nmegm'
    """
    remark = study.missing_for_client(person) or ""
    return _command(study, ("learn", "--person", person), [study.run], saved_as, remark)


def evaluate_command(study: Study, saved_as: Path | None = None) -> Command:
    """The shell command that evaluates the runs that are shown.

    Parameters
    ----------
    study : Study
    saved_as : path, optional
        The study's file, which is used only where options cannot say it all.

    Returns
    -------
    Command
        Its `text` is for this system's shell. If it `needs_saving`, its `note` says why.

    Examples
    --------
    >>> egm.evaluate_command(egm.open_study().with_runs("mdla", "robust")).text
    'egm-studio evaluate --seed 0 --method mdla --method robust'
    """
    return _command(study, ("evaluate",), study.shown_runs, saved_as)


def nodes_command(
    study: Study, by: str | None = None, against: Run | None = None, saved_as: Path | None = None
) -> Command:
    """The command that tells where the current run's nodes land, by a column or against a run."""
    runs = [study.run, *([against] if against else [])]
    return _naming_runs(study, ("nodes", *(("--by", by) if by else ())), runs, saved_as)


def sweep_command(study: Study, sweep: Sweep, saved_as: Path | None = None) -> Command:
    """The command that gives the points of a sweep."""
    # With no space, two whole values of a decimal setting would read as one with a decimal comma.
    values = ("," if is_whole(sweep.setting) else ", ").join(f"{v:.15g}" for v in sweep.values)
    runs = [run for run in study.runs if run.number in sweep.runs]
    start = "sweep", "--setting", sweep.setting, "--values", values
    return _naming_runs(study, start, runs, saved_as)


def _naming_runs(
    study: Study, start: tuple[str, ...], runs: Sequence[Run], saved_as: Path | None
) -> Command:
    """For a command that would take only the current run from a study file."""
    command = _command(study, start, runs, saved_as)
    if not command.needs_saving:
        return command
    named = (word for run in runs for word in ("--method", run.label))
    return replace(command, arguments=(*command.arguments, *named))


def powershell_quote(argument: str) -> str:
    if re.fullmatch(r"(--)?[\w\\/:][\w\\/:.=-]*", argument):
        return argument
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", argument) + "'"


def _command(
    study: Study,
    start: tuple[str, ...],
    runs: Sequence[Run],
    saved_as: Path | None,
    remark: str = "",
) -> Command:
    name, *rest = start
    notes, methods = [remark], [run.method for run in runs if run.method]
    if not plugin_options() and any(uses_plugins(method.settings) for method in methods):
        notes.append("Add --plugin FILE.py, or only your plug-in's stored results are shown.")
    if reason := _beyond_options(study, runs, methods):
        file = saved_as or _UNSAVED
        notes.insert(0, f"Save the study first, as {file.name}: {reason}.")
        arguments = (name, str(saved_as.absolute() if saved_as else file), *rest)
    else:
        data = () if study.data.source.is_sample else map(str, study.data.source.paths)
        arguments = (name, *data, *rest, *_study_options(study, name, methods))
    return Command(arguments, bool(reason), " ".join(filter(None, notes)))


def _beyond_options(study: Study, runs: Sequence[Run], methods: Sequence[Method]) -> str:
    """Why options cannot give this study, or "" if they can."""
    if study.data.arrays:
        return "its photos are arrays"
    if study.plan.corrections != Edits() or any(run.edits != Edits() for run in runs):
        return "options cannot hold its edits"
    if study.data.is_saved:
        return "its photos and their eyes are those of a study file"
    if study.data.source.split and study.plan.draws_roles:
        return "it draws a protocol from the photos of a split file"
    if not plugin_options() and any(uses_plugins(method.settings) for method in methods):
        return "it uses a plug-in"
    if any(run.scores for run in runs):
        return "it holds another system's scores"
    if any(run.plan for run in runs):
        return "its runs have different splits"
    if _shared_changes(methods) is None or any(run.name or run.suffix for run in runs):
        return "options cannot give its runs"
    return ""


def _shared_changes(methods: Sequence[Method]) -> list[str] | None:
    """The `--set` values that turn every method's preset into that method, if there are any."""
    changes = {name: value for method in methods for name, value in method.changes.items()}
    try:
        same = all(Method.of(m.preset, **changes).settings == m.settings for m in methods)
    except InputError:
        return None
    return assignments(changes) if same and methods else None


def _study_options(study: Study, command: str, methods: Sequence[Method]) -> list[str]:
    source, plan = study.data.source, study.plan
    repeats = command != "learn" and plan.repeats > 1 and study.splitting.protocol
    return as_options([
        ("--split", source.split),
        ("--people-from", None if source.naming == "auto" else source.naming),
        ("--ignore-annotations", source.ignore_annotations),
        *plan_options(
            vars(plan) | {"repeats": plan.repeats if repeats else None}
            | {"protocol": None if plan.sample_impostors else plan.protocol}
        ),
        ("--method", tuple(method.preset for method in methods)),
        ("--set", tuple(_shared_changes(methods) or ())),
    ])  # fmt: skip


def plan_options(values: Mapping[str, object]) -> list[tuple[str, object]]:
    """The options that choose a split, each from the value of its name."""
    return [(f"--{name.replace('_', '-')}", values[name]) for name in PLAN_OPTIONS]


def as_options(values: Iterable[tuple[str, object]]) -> list[str]:
    """True is a flag by itself, a tuple repeats its option, and None, False and "" are left out."""
    words = []
    for option, given in values:
        for value in given if isinstance(given, tuple) else [given]:
            if value not in (None, "") and value is not False:
                words += [option] if value is True else [option, str(value)]
    return words
