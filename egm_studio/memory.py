"""Settings for glibc's allocator, under which memory levels off. Other systems need none."""

import ctypes
import platform
from functools import cache

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8  # From malloc.h.


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_heap(*, lasting: bool) -> None:
    """Let any thread reuse what another has freed, where each would keep a heap of its own.

    Blocks of jets come from that heap too, as fresh pages cost as much as filling them. Not so in
    a `lasting` process: NumPy asks for huge pages from 4 MB up, and in the heap those stay in use.
    """
    if glibc := _glibc():
        glibc.mallopt(_ARENA_MAX, 1)
        glibc.mallopt(_MMAP_THRESHOLD, (4 if lasting else 32) * 2**20)
        glibc.mallopt(_TRIM_THRESHOLD, (128 if lasting else 1024) * 2**20)


def return_free_memory() -> None:
    """Give the system the free pages in the middle of the heap, which glibc would keep."""
    if glibc := _glibc():
        glibc.malloc_trim(0)
