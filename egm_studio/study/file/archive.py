"""A zip of one JSON document and groups of arrays, read without trusting it."""

import io
import json
import math
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy

from egm_studio.errors import InputError
from egm_studio.jobs import checkpoint, report

Arrays = Mapping[str, np.ndarray]

DOCUMENT = "study.json"
MAX_DOCUMENT_BYTES = 200 * 10**6
MAX_BYTES = 8 * 10**9
_MAX_INFLATION, _FREE_BYTES = 3, 5 * 10**6


class Damaged(InputError):
    """Says what is wrong with a study file, in words that follow its name."""


def write_archive(
    file: BinaryIO, document: Mapping[str, Any], groups: Mapping[str, Arrays]
) -> None:
    """Array `name` of `group` becomes `group/name.npy`. The same input gives the same bytes."""
    text = json.dumps(document, allow_nan=False, separators=(",", ":")).encode()
    size = len(text) + sum(array.nbytes for arrays in groups.values() for array in arrays.values())
    if len(text) > MAX_DOCUMENT_BYTES or size > MAX_BYTES:
        raise InputError("The study is too large for a study file: keep fewer runs or splits")
    with zipfile.ZipFile(file, "w") as archive:
        # Compressing anything large could give a file that the reader takes for a zip bomb.
        method = zipfile.ZIP_DEFLATED if len(text) < _FREE_BYTES else zipfile.ZIP_STORED
        archive.writestr(zipfile.ZipInfo(DOCUMENT), text, method)
        for done, (group, arrays) in enumerate(groups.items()):
            report("Saving", done, len(groups))
            for name, array in arrays.items():
                content = io.BytesIO()
                np.save(content, array, allow_pickle=False)
                archive.writestr(zipfile.ZipInfo(f"{group}/{name}.npy"), content.getbuffer())


def check_replaceable(path: Path) -> None:
    """Raise `InputError` if saving a study at `path` would destroy a file of another kind."""
    try:
        with path.open("rb") as file:
            start = file.read(100)
    except OSError:
        return  # There is none, or writing will fail and say why.
    # The document comes first, so even a study that was cut short is known.
    if not start or (start.startswith(b"PK") and DOCUMENT.encode() in start):
        return
    with suppress(Damaged), open_archive(path) as archive:
        archive.document()
        return
    raise InputError(f"{path} is no study file, so it is not replaced: choose another name")


class Archive:
    """An open study file. Nothing is unpacked beyond the sizes that were checked on opening."""

    def __init__(self, archive: zipfile.ZipFile, size: int) -> None:
        self._zip, self._size = archive, size
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > min(MAX_BYTES, _FREE_BYTES + _MAX_INFLATION * size):
            raise Damaged(f"it would unpack to {unpacked / 10**6:,.0f} MB, too much for its size")
        self._groups: dict[str, dict[str, str]] = defaultdict(dict)
        for member in archive.namelist():
            group, _, name = member.rpartition("/")
            if name.endswith(".npy"):
                self._groups[group][name.removesuffix(".npy")] = member

    def document(self) -> Any:
        if DOCUMENT not in self._zip.namelist():
            raise Damaged(f"it holds no {DOCUMENT}")
        if self._zip.getinfo(DOCUMENT).file_size > MAX_DOCUMENT_BYTES:
            raise Damaged(f"{DOCUMENT} is over the limit of {MAX_DOCUMENT_BYTES // 10**6} MB")
        # Parsed, a byte of JSON can take thirty of memory.
        if self._zip.getinfo(DOCUMENT).file_size > max(_FREE_BYTES, self._size):
            raise Damaged(f"{DOCUMENT} would unpack to too much for the file's size")
        with _decoding(DOCUMENT):
            return json.loads(self._bytes(DOCUMENT))

    def arrays(self, group: str) -> dict[str, np.ndarray]:
        checkpoint()
        return {name: self._array(member) for name, member in self._groups[group].items()}

    def _array(self, member: str) -> np.ndarray:
        with _decoding(member):
            content = self._bytes(member)
            file = io.BytesIO(content)
            if npy.read_magic(file) != (1, 0):
                raise Damaged(f"{member} is not in version 1.0 of NumPy's format")
            shape, _, kind = npy.read_array_header_1_0(file)
            if kind.kind not in "biufU" or not kind.itemsize:
                raise Damaged(f"{member} holds neither numbers nor text")
            if math.prod(shape) * kind.itemsize != len(content) - file.tell():
                raise Damaged(f"{member} is not of the size that its header gives")
            array = np.load(io.BytesIO(content), allow_pickle=False)
            if kind.kind == "U":
                array.tolist()  # Raises unless every code is a character.
            return array

    def _bytes(self, member: str) -> bytes:
        info = self._zip.getinfo(member)
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Damaged(f"{member} is compressed in an unknown way")
        with self._zip.open(info) as file:
            return file.read(info.file_size)


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    try:
        size = path.stat().st_size
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}") from None
    with file:
        with _decoding("the zip archive"):
            archive = zipfile.ZipFile(file)
        yield Archive(archive, size)


@contextmanager
def _decoding(what: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception:  # zipfile, zlib, json and NumPy raise all kinds of error on damaged input.
        raise Damaged(f"{what} cannot be read") from None
