"""Naming and writing files, so that no name escapes its folder and no failure loses a file."""

import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from egm_studio.errors import InputError

_LONGEST_NAME_BYTES = 120
_UNSAFE = re.compile(r"[^\w.,()=+ -]|^[. =+-]|[. ]$")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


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
            if not os.access(path, os.W_OK):
                raise InputError(f"{path} cannot be written: it is read-only")
        folder = next((up for up in path.absolute().parents if up.exists()), path.parent)
        if not folder.is_dir():
            raise InputError(f"{path} cannot be written: {folder} is not a folder")
        if not os.access(folder, os.W_OK):
            raise InputError(f"{path} cannot be written: {folder} is read-only")
    except OSError as error:
        raise _unwritable(path, error) from None


def write_atomically(path: Path, content: str | bytes | Callable[[BinaryIO], object]) -> None:
    """Replace `path` with text (as UTF-8), bytes, or what a function writes to an open file.

    Whatever goes wrong, a file that was there stays whole. Missing folders are made.
    """
    check_writable(path, force=True)
    if isinstance(content, str):
        content = content.encode(errors="backslashreplace")
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".egm-studio-{uuid.uuid4().hex}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            with suppress(OSError):  # There is no old file, or the disk has no permissions.
                shutil.copymode(target, draft)
            if isinstance(content, bytes):
                file.write(content)
            else:
                content(file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise _unwritable(path, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(f"{path} cannot be written: {error.strerror or error}")
