"""The decorator for compiled loops."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from egm_studio.jobs import COMPILING, announce

Function = TypeVar("Function", bound=Callable[..., Any])

_LANES = Path(__file__).parent / "engine" / "_blocks" / "lanes.py"


def kernel(function: Function) -> Function:
    """Compile `function` on first use, release the GIL in it and keep the result on disk.

    Edits are noticed in its own folder and in `lanes.py`, so kernels that call each other share
    a folder.
    """
    compiled = njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # There is no writable folder for the cache.
        compiled._cache = _KernelCache(function)
    return cast(Function, compiled)


class _KernelCache(FunctionCache):
    """numba's own cache starts slowly, misses edits to other files and fails on a damaged file."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            # Loading needs only the runtime. numba would also import its whole compiler and SciPy.
            rtsys.initialize(target_context)
            return self._load_overload(sig, target_context)
        except Exception:  # Unpickling damaged bytes can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):  # The kernel runs as well without being kept.
            super().save_overload(sig, data)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        folder = Path(self._py_func.__code__.co_filename).parent
        return super()._index_key(sig, codegen), _digest(folder, _LANES)


@cache
def _digest(folder: Path, lanes: Path) -> bytes:
    files = lanes, *sorted(folder.glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


class _CompileAnnouncer(event.Listener):
    def on_start(self, _: event.Event) -> None:
        announce(COMPILING)

    def on_end(self, _: event.Event) -> None:
        """The next progress report replaces the announcement."""


event.register("numba:compile", _CompileAnnouncer())
