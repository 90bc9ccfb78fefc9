"""`egm-studio [DATA]`."""

import difflib
import os
from pathlib import Path

import click

from egm_studio.cli import options
from egm_studio.errors import InputError
from egm_studio.study.exports.files import check_writable


@click.command(short_help="Open the window; the word can be left out.")
@options.data
@click.option(
    "--screenshot",
    type=options.PATH,
    metavar="FILE",
    help="Save the window as an image once the first graph is drawn, and exit.",
)
@options.force
@click.pass_context
def window(
    context: click.Context,
    data: tuple[Path, ...],
    split: Path | None,
    people_from: str,
    screenshot: Path | None,
    force: bool,
) -> int:
    """Open the window on DATA, or on the sample.

    \b
    Examples:
      egm-studio photos/
      egm-studio photos.egm --screenshot window.png
    """
    for path in filter(None, (*data, split)):
        if not os.path.lexists(path):
            close = difflib.get_close_matches(str(path), context.find_root().command.commands, 1)  # type: ignore[attr-defined]
            hint = f"; did you mean the command {close[0]}?" if close else ""
            raise InputError(f"There is no file or folder {path}{hint}")
    if screenshot:
        check_writable(screenshot, force)
    from egm_studio.gui.app import run

    code = run(paths=data, people_from=people_from, split=split, screenshot=screenshot)
    from egm_studio.gui.shell.tasks import exit_promptly  # Only `run` knows that Qt can be loaded.

    return exit_promptly(code)
