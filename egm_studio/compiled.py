"""The decorator for compiled loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

from egm_studio.jobs import announce

Function = TypeVar("Function", bound=Callable[..., Any])

COMPILING = "Compiling the engine (first run only)"


def kernel(function: Function) -> Function:
    """Compile `function` on first use, release the GIL in it and keep the result on disk.

    numba does not notice edits to a callee in another file, so kernels that call each other
    share a file.
    """
    try:
        return cast(Function, njit(nogil=True, cache=True, error_model="numpy")(function))
    except RuntimeError:  # There is no writable folder for the cache.
        return cast(Function, njit(nogil=True, error_model="numpy")(function))


class _CompileAnnouncer(event.Listener):
    def on_start(self, _: event.Event) -> None:
        announce(COMPILING)

    def on_end(self, _: event.Event) -> None:
        """The next progress report replaces the announcement."""


event.register("numba:compile", _CompileAnnouncer())
