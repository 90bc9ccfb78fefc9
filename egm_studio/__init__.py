"""EGM Studio: look inside elastic graph matching. See docs/python.md.

Each name below is imported when it is first used, and only `show` imports Qt.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from egm_studio.engine.plugins import register_jets as register_jets
    from egm_studio.engine.plugins import register_measure as register_measure
    from egm_studio.engine.presets import PRESETS as PRESETS
    from egm_studio.engine.settings import Settings as Settings
    from egm_studio.errors import InputError as InputError
    from egm_studio.evaluation.result import MethodResult as MethodResult
    from egm_studio.evaluation.table import ErrorTable as ErrorTable
    from egm_studio.figures.plotting import plot as plot
    from egm_studio.study.decision import Decision as Decision
    from egm_studio.study.edits import Edits as Edits
    from egm_studio.study.file.location import PhotosNotFound as PhotosNotFound
    from egm_studio.study.file.reading import read_study as read_study
    from egm_studio.study.file.writing import save_study as save_study
    from egm_studio.study.learned import Learned as Learned
    from egm_studio.study.opening import open_study as open_study
    from egm_studio.study.plan import Method as Method
    from egm_studio.study.shapes import Stroke as Stroke
    from egm_studio.study.study import Study as Study

_HOMES = {
    "register_jets": "engine.plugins",
    "register_measure": "engine.plugins",
    "PRESETS": "engine.presets",
    "Settings": "engine.settings",
    "InputError": "errors",
    "MethodResult": "evaluation.result",
    "ErrorTable": "evaluation.table",
    "Decision": "study.decision",
    "Edits": "study.edits",
    "PhotosNotFound": "study.file.location",
    "read_study": "study.file.reading",
    "save_study": "study.file.writing",
    "Learned": "study.learned",
    "open_study": "study.opening",
    "Method": "study.plan",
    "plot": "figures.plotting",
    "Stroke": "study.shapes",
    "Study": "study.study",
}


def show(study: "Study") -> None:
    """Open the window on a study, and return when it is closed."""
    import_module("egm_studio.gui.app").run(lambda: study)


def __dir__() -> list[str]:
    return [*_HOMES, "show"]


if not TYPE_CHECKING:  # A type checker would otherwise accept any misspelt name.
    __all__ = __dir__()

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
