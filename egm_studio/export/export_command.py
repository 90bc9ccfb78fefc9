"""The `egm-studio export` command that makes the same thing again."""

import os
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from egm_studio.export.subject import Subject
from egm_studio.study.command import Command, evaluate_command, learn_command
from egm_studio.study.comparison import adopting

_OF_GRAPHS = ("learn", "node", "match", "annealing", "jets", "overview")
_OF_RATES = ("roc", "verification", "det", "histogram", "intervals", "table")
_PLANNING = ("--sample-impostors", "--protocol", "--repeats", "--seed")


def export_command(subject: Subject, what: str) -> Command:
    """`what` is a value of `--what`. The study's file is used only where options cannot do."""
    study, saved_as = subject.study, subject.saved_as
    if what in _OF_GRAPHS:
        base = learn_command(study, subject.person, saved_as)
        options = _looks(subject)
        has_baseline = subject.display.beside == "baseline"
    else:
        base = evaluate_command(adopting(study, study.plan.method), saved_as)
        options = [] if what in _OF_RATES else ["--person", subject.person]
        options += ["--no-test"] * (not subject.may_test)
        has_baseline = study.baseline is not None
    arguments = base.arguments[1:]
    if has_baseline and not base.needs_saving:
        file = saved_as.absolute() if saved_as else Path("study.egm")
        note = f"Save the study first, as {file.name}: options cannot hold its baseline."
        person = ("--person", subject.person) if what in _OF_GRAPHS else ()
        base, arguments = Command((), True, note), (str(file), *person)
    if base.needs_saving:
        options += subject.overrides
    elif what not in _OF_GRAPHS:
        options += ["--focus", study.plan.method.preset]
    whole = "export", *arguments, *options, "--what", what, "--out", "exported"
    return replace(base, arguments=whole)


def inspect_command(subject: Subject) -> Command:
    study = subject.study
    base = evaluate_command(study.but(compared=(study.plan.method,)), subject.saved_as)
    data = takewhile(lambda word: word not in _PLANNING, base.arguments[1:])
    return replace(base, arguments=("inspect", *data))


def portable(command: Command, subject: Subject) -> Command:
    """With no word of the folders above the user's files, for a command that others will read."""
    source, saved_as = subject.study.data.source, subject.saved_as
    files = [file for file in (source.split, saved_as and saved_as.absolute()) if file]
    names = {str(file): file.name for file in files}
    whole = {str(path): path.resolve() for path in source.paths}
    if whole:
        above = os.path.commonpath([path.parent for path in whole.values()])
        names |= {typed: path.relative_to(above).as_posix() for typed, path in whole.items()}
    names = {typed: f"./{name}" if name.startswith("-") else name for typed, name in names.items()}
    return replace(command, arguments=tuple(names.get(word, word) for word in command.arguments))


def _looks(subject: Subject) -> list[str]:
    display = subject.display
    values = {
        "--image": subject.image,
        "--step": subject.step,
        "--node": subject.node,
        "--map": display.map,
        "--beside": None if display.beside == "rectangle" else display.beside,
    }
    options = [str(word) for pair in values.items() if pair[1] is not None for word in pair]
    return options + ["--per-pixel"] * display.per_pixel + ["--on-photo"] * display.on_photo
