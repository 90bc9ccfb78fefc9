"""The options that several commands share. `console.answering` makes a request of them."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class _UserPath(click.Path):
    """Not every shell expands `~`, and an output must be checked where it will be written."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(os.path.expanduser(value), param, ctx)  # noqa: PTH111


PATH = _UserPath(path_type=Path, readable=False)


def _together(*decorators: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _setting_values(_: click.Context, __: click.Parameter, typed: tuple[str, ...]) -> dict:
    for text in typed:
        if "=" not in text:
            raise click.BadParameter(f"{text!r} is not of the form name=value")
    return {name: value.strip() for name, value in (text.split("=", 1) for text in typed)}


def _study_file(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() != ".egm":
        raise click.BadParameter(f"a study file's name ends in .egm, and {path} does not")
    return path


# fmt: off
data = _together(
    click.argument("data", nargs=-1, type=PATH),
    click.option("--split", type=PATH, metavar="FILE",
                 help="A split file with the columns path, person and role."),
    click.option("--people-from", default="auto", metavar="RULE",
                 help="How names give people: folder, name, or a pattern such as '{person}_*'."),
)
reading = _together(
    click.option("--ignore-annotations", is_flag=True,
                 help="Find the eyes even where they are supplied."),
    click.option("--photos", type=PATH, metavar="DIR",
                 help="Where the photos of a saved study are now."),
)
planning = _together(
    click.option("--set", "changes", multiple=True, metavar="NAME=VALUE", callback=_setting_values,
                 help="Change a setting; can be repeated. `egm-studio settings` lists them."),
    click.option("--protocol", metavar="NAME",
                 help="Draw the split by a protocol. The default is a list's own roles, else "
                      "lausanne, else one that fits."),
    click.option("--split-by", metavar="COLUMN",
                 help="Train on some values of this column, and test on others."),
    click.option("--train-on", multiple=True, metavar="VALUE",
                 help="Can be repeated. The default is all that do not test, or the commonest."),
    click.option("--test-on", multiple=True, metavar="VALUE",
                 help="Can be repeated. The default is all that do not train."),
    click.option("--balance", metavar="COLUMN",
                 help="Draw the split so that each role has the same mix of this column's values."),
    click.option("--seed", type=click.IntRange(0), metavar="N",
                 help="For the split and all else that is random. The default is 0."),
    click.option("--sample-impostors", is_flag=True,
                 help="Borrow the sample's people as impostors, for data with too few people."),
    click.option("--recompute", is_flag=True, help="Ignore a saved study's stored results."),
)
study = _together(data, planning, reading)
one_method = click.option("--method", metavar="NAME",
                          help="A preset. The default is e-nmegm, or a saved study's own method.")
person = click.option("--person", required=True, metavar="NAME", help="As `inspect` names them.")
save = click.option("--save", type=PATH, metavar="FILE.egm", callback=_study_file,
                    help="Save the study with its results.")
force = click.option("--force", is_flag=True, help="Overwrite existing output.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
saving = _together(save, force, as_json)
# fmt: on
