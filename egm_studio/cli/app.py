"""The commands as one program, and how it ends."""

import io
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from egm_studio.cli.console import tell
from egm_studio.cli.diagnose import diagnose
from egm_studio.cli.evaluate import evaluate
from egm_studio.cli.export import export
from egm_studio.cli.identify import identify
from egm_studio.cli.inspect import inspect
from egm_studio.cli.learn import learn
from egm_studio.cli.nodes import nodes
from egm_studio.cli.options import PATH
from egm_studio.cli.runs import runs
from egm_studio.cli.settings import settings
from egm_studio.cli.sweep import sweep
from egm_studio.cli.verify import verify
from egm_studio.cli.window import window
from egm_studio.errors import InputError
from egm_studio.jobs import Cancelled
from egm_studio.plugin_files import blame, run_plugin

_FAILED, _INTERRUPTED = 1, 130


class _WindowByDefault(click.Group):
    """Arguments that do not start with a command are the window's."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = 0  # Plug-ins may also stand before the command.
        while first < len(args) and args[first].partition("=")[0] == "--plugin":
            first += 1 if "=" in args[first] else 2
        if first < len(args) and args[first] in self.commands:
            args = [args[first], *args[:first], *args[first + 1 :]]
        elif not args or args[0] not in ("-h", "--help", "--version"):
            args = ["window", *args]
        return super().parse_args(ctx, args)


@click.group(
    cls=_WindowByDefault,
    commands=[
        window,
        inspect,
        learn,
        nodes,
        diagnose,
        evaluate,
        runs,
        sweep,
        verify,
        identify,
        export,
        settings,
    ],
    subcommand_metavar="[COMMAND] [DATA]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="egm-studio")
def program() -> None:
    """Look inside elastic graph matching. With no command, the window opens.

    DATA is a folder of photos, a list of them, image files or a saved study (.egm). With none,
    the ORL sample is used. Each command has a --help of its own.

    \b
    Examples:
      egm-studio photos/
      egm-studio --screenshot window.png
      egm-studio learn --person s1
      egm-studio evaluate photos/ --out results --save photos.egm
    """


def _run_plugins(_: click.Context, __: click.Parameter, files: tuple[Path, ...]) -> None:
    for file in files:
        run_plugin(file)


for command in program.commands.values():
    click.option(
        "--plugin", multiple=True, type=PATH, metavar="FILE.py", callback=_run_plugins,
        is_eager=True, expose_value=False,
        help="Run this file first, so that it can register parts; can be repeated.",
    )(command)  # fmt: skip


def main(args: Sequence[str] | None = None) -> int:
    """Run a command and return its exit code. Whatever a user can cause ends in one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may not fit the console's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return program.main(args, "egm-studio", standalone_mode=False) or 0
    except click.ClickException as error:
        tell(f"Error: {error.format_message()}")
        return error.exit_code
    except (InputError, OSError) as error:
        tell(f"Error: {error}")
        return _FAILED
    except MemoryError:
        tell("Error: There is not enough memory for this job")
        return _FAILED
    except (click.Abort, Cancelled):
        tell("Interrupted.")
        return _INTERRUPTED
    except Exception as error:
        if not (line := blame(error)):
            raise
        tell(f"Error: {line}")
        return _FAILED
