"""The `egm-studio` command. Each command imports what it needs when it runs, to start at once."""

import atexit
import gc
import os
from collections.abc import Sequence

from egm_studio.memory import share_one_heap

__all__ = ["main"]

_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


def main(args: Sequence[str] | None = None) -> int:
    """Run a command and return its exit code. With no `args`, the process is the command's own."""
    if args is None:
        # Nearly all objects are modules' and live to the end: tracing them is a fifth of a start.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
        share_one_heap(lasting=False)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Jobs never use its other threads.
    from egm_studio.cli import app

    return app.main(args)
