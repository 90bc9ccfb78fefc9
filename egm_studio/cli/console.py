"""What the commands print: results on stdout, and everything else on stderr."""

import json
import math
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from egm_studio.jobs import Job, watching

Answer = tuple[Mapping[str, Any], Iterable[str]]
"""A command's result as a record for JSON, and as lines for people."""


def printable(text: str) -> str:
    """On one line, and with no code in a user's name that a terminal would obey."""
    return "".join(sign if sign.isprintable() else ascii(sign)[1:-1] for sign in text)


def tell(line: str) -> None:
    click.echo(printable(line), err=True)


def answer(as_json: bool, record: Mapping[str, Any], lines: Iterable[str]) -> None:
    """Print the record's `notes` on stderr, and then the record or the lines on stdout.

    Notes wait until now so that a command that fails prints nothing but its cause.
    """
    for note in record.get("notes", ()):
        tell(note)
    if as_json:
        click.echo(json.dumps(_finite(record), allow_nan=False))
    else:
        click.echo("\n".join(map(printable, lines)))


def answering(command: Callable[..., Answer]) -> Callable[..., None]:
    """Run a command on the `CommandRequest` that its shared options make, and print its answer."""

    @wraps(command)
    def run(as_json: bool, force: bool = False, save: Path | None = None, **given: Any) -> None:
        with _working():
            from egm_studio.cli.request import CommandRequest, Outputs

            shared = {
                one.name: given.pop(one.name) for one in fields(CommandRequest) if one.name in given
            }
            record, lines = command(
                CommandRequest(Outputs(force, save), as_json, **shared), **given
            )
        answer(as_json, record, lines)

    return run


@contextmanager
def _working() -> Iterator[None]:
    """Show the progress of the enclosed work on a terminal, and let Ctrl-C stop its threads."""

    def interrupt(*_: object) -> None:
        job.stop.set()
        raise KeyboardInterrupt

    with _progress_bar() as on_progress:
        job = Job(on_progress)
        has_signals = threading.current_thread() is threading.main_thread()
        before = signal.signal(signal.SIGINT, interrupt) if has_signals else None
        try:
            with watching(job):
                yield
        except Exception:
            if job.stop.is_set():  # An interrupted import or compilation raises errors of its own.
                raise KeyboardInterrupt from None
            raise
        finally:
            if before is not None:
                signal.signal(signal.SIGINT, before)


@contextmanager
def _progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda label, done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    words = TextColumn("{task.description}", markup=False)
    columns = words, BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        # A rich task cannot lose its total, so waits of unknown length have a task of their own.
        counted, waiting = bar.add_task("", visible=False), bar.add_task("Starting", total=None)

        def show(label: str, done: int, total: int) -> None:
            text = printable(label)
            bar.update(waiting, description=text, visible=not total)
            bar.update(
                counted, description=text, completed=done, total=total or 1, visible=bool(total)
            )

        yield show


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, so they become null."""
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
