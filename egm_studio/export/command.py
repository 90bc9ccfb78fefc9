"""The `egm-studio export` command that makes the same thing again."""

import os
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Literal

from egm_studio.export.material import Material
from egm_studio.study.command import Command, as_options, evaluate_command, learn_command

Shows = Literal["graphs", "rates", "both", "splits"]
"""What an export depends on: one method's graphs, all methods' error rates, both, or all splits."""

_PLANNING = ("--sample-impostors", "--protocol", "--split-by", "--balance", "--repeats", "--seed")


def export_command(material: Material, what: str, shows: Shows) -> Command:
    """`what` is a value of `--what`. The study's file is used only where options cannot do."""
    study, saved_as, display = material.study, material.saved_as, material.display
    if shows == "graphs":
        base = learn_command(study, material.person, saved_as)
        other = next((run.label for run in study.runs if run.number == display.beside), None)
        beside = other or (display.beside == "optimum" and display.beside)
        options = as_options([
            ("--image", material.image), ("--step", material.step), ("--node", material.node),
            ("--map", display.map),
            ("--opacity", round(100 * display.opacity) if display.map else None),
            ("--beside", beside),
            ("--per-pixel", display.per_pixel), ("--on-photo", display.on_photo),
        ])  # fmt: skip
    else:
        base = evaluate_command(study, saved_as)
        options = [] if shows == "rates" else ["--person", material.person]
        options += as_options([("--by", material.by), ("--no-test", not material.may_test)])
        other = None
    arguments = base.arguments[1:]
    if other and not base.needs_saving:
        file = saved_as.absolute() if saved_as else Path("study.egm")
        note = f"Save the study first, as {file.name}: options cannot hold the run beside it."
        base, arguments = Command((), True, note), (str(file), "--person", material.person)
    if base.needs_saving:
        options += material.overrides
    elif shows != "graphs":
        options += ["--focus", study.method.preset]
    whole = "export", *arguments, *options, "--what", what, "--out", "exported"
    return replace(base, arguments=whole)


def inspect_command(material: Material) -> Command:
    study = material.study
    base = evaluate_command(study.seen_by(study.run.but(name="", suffix="")), material.saved_as)
    data = takewhile(lambda word: word not in _PLANNING, base.arguments[1:])
    return replace(base, arguments=("inspect", *data))


def portable(command: Command, material: Material) -> Command:
    """With no word of the folders above the user's files, for a command that others will read."""
    source, saved_as = material.study.data.source, material.saved_as
    files = [file for file in (source.split, saved_as and saved_as.absolute()) if file]
    names = {str(file): file.name for file in files}
    whole = {str(path): path.resolve() for path in source.paths}
    if whole:
        above = os.path.commonpath([path.parent for path in whole.values()])
        names |= {typed: path.relative_to(above).as_posix() for typed, path in whole.items()}
    names = {typed: f"./{name}" if name.startswith("-") else name for typed, name in names.items()}
    arguments = tuple(names.get(word, word) for word in command.arguments)
    plugins = as_options(("--plugin", Path(file).name) for file in command.plugins[1::2])
    return replace(command, arguments=arguments, plugins=tuple(plugins))
