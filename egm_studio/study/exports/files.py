"""Naming and writing files, so that no name escapes its folder and no failure loses a file."""

import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from egm_studio.errors import InputError

Content = str | bytes | None
"""None where there is no such file this time, so that an earlier one must not stay."""
_Writable = str | bytes | Callable[[BinaryIO], object]

_LONGEST_NAME_BYTES = 120
_UNSAFE = re.compile(r"[^\w.,()=+ -]|^[. =+-]|[. ]$")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_FOLDERS = re.compile(r"(?<![^\s'\"(])(?:[A-Za-z]:)?[/\\](?:[^:\n]*[/\\])")


def without_folders(text: str) -> str:
    """`text` with only the last part of any absolute path in it, for others to read."""
    return _FOLDERS.sub("…/", text)


def safe_file_name(text: str) -> str:
    """A name for one file or folder that every system takes. Odd characters become `_`."""
    shortened = text.encode(errors="replace")[:_LONGEST_NAME_BYTES].decode(errors="ignore")
    name = _UNSAFE.sub("_", shortened)
    return f"_{name}" if not name or _WINDOWS_DEVICE.match(name) else name


def distinct_file_names(texts: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """A safe name for each text, numbered where two would be one on a disk that ignores case."""
    names, used = [], {name.casefold() for name in taken}
    for text in texts:
        name, number = safe_file_name(text), 1
        while name.casefold() in used:
            number += 1
            name = f"{safe_file_name(text)}-{number}"
        used.add(name.casefold())
        names.append(name)
    return names


def check_writable(path: Path, force: bool) -> None:
    """Raise `InputError` if `path` cannot be written, or exists and `force` is not given."""
    try:
        if path.exists():
            if not path.is_file():
                raise InputError(f"{path} cannot be written: it is not a file")
            if not force:
                raise InputError(f"{path} exists already; --force overwrites it")
            try:  # On Windows, `os.access` misses a file that another program has locked.
                os.close(os.open(path, os.O_WRONLY))
            except PermissionError:
                why = "it is read-only, or open in another program"
                raise InputError(f"{path} cannot be written: {why}") from None
        folder = next((up for up in path.absolute().parents if up.exists()), path.parent)
        if not folder.is_dir():
            raise InputError(f"{path} cannot be written: {folder} is not a folder")
        if not os.access(folder, os.W_OK):
            raise InputError(f"{path} cannot be written: {folder} is read-only")
    except OSError as error:
        raise _unwritable(path, error) from None


def write_atomically(path: Path, content: _Writable) -> None:
    """Replace `path` with text (as UTF-8), bytes, or what a function writes to an open file.

    Whatever goes wrong, a file that was there stays whole. Missing folders are made.
    """
    check_writable(path, force=True)
    target = Path(os.path.realpath(path))
    try:
        with ExitStack() as undo:
            _drafted(target, content, undo).replace(target)
            undo.pop_all()
    except OSError as error:
        raise _unwritable(path, error) from None


def write_together(contents: Mapping[Path, Content], then: Callable[[], object] = tuple) -> None:
    """Replace all the files or, if that or `then` fails, none.

    The old ones step aside before any new one steps in, so that not even a kill mixes them.
    """
    for path in contents:
        check_writable(path, force=True)
    # A link is written through, but it is the link that is removed.
    targets = {
        path: path if content is None else Path(os.path.realpath(path))
        for path, content in contents.items()
    }
    drafts, old = {}, []
    with ExitStack() as undo:
        try:
            for path, content in contents.items():
                if content is not None:
                    drafts[path] = _drafted(targets[path], content, undo)
            for path in contents:
                if os.path.lexists(target := targets[path]):
                    old.append(target.replace(_hidden_beside(target, "old")))
                    undo.callback(old[-1].replace, target)
            for path, draft in drafts.items():
                undo.callback(_quietly, draft.replace(targets[path]).unlink)
        except OSError as error:
            raise _unwritable(path, error) from None
        then()
        undo.pop_all()
    for file in old:
        _quietly(file.unlink)


def _drafted(target: Path, content: _Writable, undo: ExitStack) -> Path:
    """A hidden file beside `target`, which `undo` removes with the folders made for it."""
    if isinstance(content, str):
        content = content.encode(errors="backslashreplace")
    for folder in reversed(target.parents):
        if not folder.exists():
            folder.mkdir(exist_ok=True)
            undo.callback(_quietly, folder.rmdir)
    draft = _hidden_beside(target, "part")
    undo.callback(_quietly, draft.unlink)
    with draft.open("xb") as file:
        with suppress(OSError):  # There is no old file, or the disk has no permissions.
            shutil.copymode(target, draft)
        if isinstance(content, bytes):
            file.write(content)
        else:
            content(file)
        file.flush()
        os.fsync(file.fileno())
    return draft


def _hidden_beside(path: Path, suffix: str) -> Path:
    return path.with_name(f".egm-studio-{uuid.uuid4().hex}.{suffix}")


def _quietly(tidy: Callable[[], object]) -> None:
    with suppress(OSError):
        tidy()


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(f"{path} cannot be written: {error.strerror or error}")
