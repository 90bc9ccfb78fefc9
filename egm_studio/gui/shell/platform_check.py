"""Says why Qt cannot start on Linux, before Qt aborts and blames the wrong library.

Call `check_platform` before importing anything else from `gui`.
"""

import ctypes
import os
import re
import socket
import sys
from importlib.util import find_spec
from pathlib import Path

from egm_studio.errors import InputError


def check_platform(needs_display: bool = True) -> None:
    """Raise `InputError` if no window can be made.

    Where there is no display and none is needed, as for a screenshot, Qt is set to draw offscreen.
    """
    if sys.platform != "linux":
        return
    usual = "wayland;xcb" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    checks, problems = {"wayland": _check_wayland, "xcb": _check_x11}, []
    # Qt takes the first of these that works.
    for choice in (os.environ.get("QT_QPA_PLATFORM") or usual).split(";"):
        try:
            if check := checks.get(choice.partition(":")[0]):
                check()
            break
        except InputError as problem:
            problems.append(problem)
    else:
        if needs_display:
            raise problems[0]
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    _load_from_qt("lib/libQt6Widgets.so.6")


def load_library(path: Path) -> None:
    """Load a library; the dynamic linker's complaint names what it really lacks."""
    try:
        ctypes.CDLL(str(path))
    except OSError as error:
        missing = re.match(r"(\S+): cannot open shared object file", str(error))
        raise InputError(
            f"The window needs the system library {missing[1]}; install the package that has it."
            if missing
            else f"Qt cannot be loaded: {error}"
        ) from None


def _load_from_qt(pattern: str) -> None:
    package = find_spec("PySide6")
    assert package and package.origin
    # A distribution's own PySide6 has no such folder, and its packages bring what they need.
    for path in (Path(package.origin).parent / "Qt").glob(pattern):
        load_library(path)


def _check_wayland() -> None:
    display = os.environ.get("WAYLAND_DISPLAY") or "wayland-0"
    if "WAYLAND_SOCKET" not in os.environ:  # That is a connection which is open already.
        with socket.socket(socket.AF_UNIX) as probe:
            try:
                probe.connect(str(Path(os.environ.get("XDG_RUNTIME_DIR", "/"), display)))
            except OSError:
                raise InputError(
                    f"The display {display} cannot be opened; check the WAYLAND_DISPLAY variable."
                ) from None
    _load_from_qt("plugins/platforms/libqwayland.so")


def _check_x11() -> None:
    display = os.environ.get("DISPLAY")
    if not display:
        raise InputError(
            "There is no display to open a window on; --screenshot and the commands need none."
        )
    _load_from_qt("plugins/platforms/libqxcb.so")
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    refused = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    if refused:
        raise InputError(f"The display {display} cannot be opened; check the DISPLAY variable.")
