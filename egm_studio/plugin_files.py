"""Running the Python files that `--plugin` names. A study file never names one."""

import sys
import traceback
from contextlib import redirect_stdout
from itertools import count, takewhile
from pathlib import Path
from types import ModuleType

from egm_studio.errors import InputError
from egm_studio.paths import typed_path, without_home

MODULE_PREFIX = "egm_plugin_"


def loaded() -> list[Path]:
    """The files that this program has run, which a command must name to give the same results."""
    modules = (sys.modules.get(f"{MODULE_PREFIX}{number}") for number in count())
    return [Path(str(module.__file__)) for module in takewhile(bool, modules) if module]


def run_plugin(path: Path) -> None:
    """Run a file once, as a module that can import its neighbours. It prints to stderr."""
    file = typed_path(path)
    try:
        source = file.read_bytes()
    except OSError as error:
        raise InputError(f"The plug-in {path} cannot be read: {error.strerror}") from None
    if file.resolve() in map(Path.resolve, loaded()):
        return
    module = ModuleType(f"{MODULE_PREFIX}{len(loaded())}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # Dataclasses and numba look a module up by its name.
    sys.path.append(str(file.parent))
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        del sys.modules[module.__name__]
        raise InputError(f"The plug-in {path} failed{_place_and_cause(error, file)}") from None


def plugin_options() -> list[str]:
    """The options that load the same files again. They do not name the home folder."""
    return [word for file in loaded() for word in ("--plugin", without_home(str(file)))]


def blame(error: Exception) -> str | None:
    """One line for an error that arose in a plug-in's function, and None for any other."""
    files = {frame.filename for frame in traceback.extract_tb(error.__traceback__)}
    culprit = next((file for file in loaded() if str(file) in files), None)
    if culprit is None:
        return None
    return f"The plug-in {culprit.name} failed{_place_and_cause(error, culprit)}"


def _place_and_cause(error: BaseException, file: Path) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(file)]
    cause = str(error)
    if isinstance(error, SyntaxError) and not lines:
        lines, cause = [error.lineno], error.msg
    if not isinstance(error, InputError):
        cause = f"{type(error).__name__}: {cause}"
    return f" at line {lines[-1]}: {cause}" if lines and lines[-1] else f": {cause}"
