"""What opening a study file gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from egm_studio.evaluation.result import MethodResult
from egm_studio.study.learned import Learned
from egm_studio.study.study import Study

_NAMED_AT_MOST = 10


@dataclass(frozen=True)
class Outdated:
    """Stored results that no longer follow from the photos. The study computes them anew.

    `graphs` are by method name and person. A method is among `results`, with all its stored
    scores, if any of them is outdated.
    """

    graphs: Mapping[tuple[str, str], Learned] = field(default_factory=dict)
    results: tuple[MethodResult, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.graphs or self.results)


@dataclass(frozen=True)
class SavedStudy:
    """`study.results` holds only what is still current. `view` is as it was given when saving.

    `changed` and `missing` are paths of photos that differ from when the study was saved.
    `other_release` names the release that computed the stored results, if it is not this one.
    """

    study: Study
    view: dict[str, Any] = field(default_factory=dict)
    changed: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    outdated: Outdated = field(default_factory=Outdated)
    outdated_baseline: Outdated = field(default_factory=Outdated)
    other_release: str = ""

    @property
    def note(self) -> str:
        """One line on what differs from when the study was saved, or "" if nothing does."""
        parts = [
            f"{what} since the study was saved: {_listed(paths)}."
            for what, paths in (("Changed", self.changed), ("Missing", self.missing))
            if paths
        ]
        if self.outdated or self.outdated_baseline:
            parts.append("Stored results are outdated, and are recomputed.")
        if self.other_release:
            parts.append(
                f"The stored results are those of release {self.other_release}; "
                "--recompute computes them afresh."
            )
        return " ".join(parts)


def _listed(paths: tuple[str, ...]) -> str:
    more = len(paths) - _NAMED_AT_MOST
    return ", ".join(paths[:_NAMED_AT_MOST]) + (f" and {more} more" if more > 0 else "")
