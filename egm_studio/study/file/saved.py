"""What opening a study file gives, and what decides whether a stored result still holds."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from egm_studio.evaluation.result import MethodResult
from egm_studio.evaluation.scores import Scores
from egm_studio.faces.records import Role
from egm_studio.study.choices.runs import Run
from egm_studio.study.file.document import GraphRecord, ScoresRecord
from egm_studio.study.fold import Fold
from egm_studio.study.learned import Learned
from egm_studio.study.study import Study
from egm_studio.wording import some_of

_NAMED_AT_MOST = 10


@dataclass(frozen=True)
class Dormant:
    """A stored result whose photo or plug-in is away. It is kept while its `recipe` holds."""

    recipe: tuple[object, ...]
    record: GraphRecord | ScoresRecord
    result: Learned | Scores


def recipe_of(study: Study, run: Run) -> tuple[object, ...]:
    """All that a run's results depend on, apart from the images."""
    return run.number, run.method, run.edits, run.plan or study.plan


@dataclass(frozen=True)
class Outdated:
    """Stored results that no longer follow from the photos. The study computes them anew.

    `graphs` are by a run's label and person. A run is among `results`, with all its stored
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
    view: dict[str, Any] = field(default_factory=dict, repr=False)
    changed: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    outdated: Outdated = field(default_factory=Outdated, repr=False)
    other_release: str = ""
    relisted: tuple[str, ...] = ()

    @property
    def note(self) -> str:
        """One line on what differs from when the study was saved, or "" if nothing does."""
        parts = [
            f"{what} since the study was saved: {some_of(paths, _NAMED_AT_MOST)}."
            for what, paths in (("Changed", self.changed), ("Missing", self.missing))
            if paths
        ]
        if self.relisted:
            parts.append(
                "The list or split file now gives other people or roles to "
                f"{some_of(self.relisted, 3)}. The study keeps its own: open the file to use them."
            )
        if self.outdated:
            parts.append("Stored results are outdated, and are recomputed.")
        if self.other_release:
            parts.append(
                f"The stored results are those of release {self.other_release}; "
                "--recompute computes them afresh."
            )
        return " ".join(parts)

    def __repr__(self) -> str:
        return f"{self.study!r} {self.note or 'No photo has changed since it was saved.'}"


def inputs_of(fold: Fold, role: Role = "eval") -> str:
    """A hash of the images behind the fold's graphs and "eval" scores, or its "test" scores.

    A study file names a result by its method and by this hash, never by its key in the cache, so
    that the result outlives releases that add settings.
    """
    photos = [photo for photo in fold.split.photos if role == "test" or photo.role != "test"]
    faces = ((photo, fold.face_set.faces[photo.path]) for photo in (*photos, *fold.cohort))
    rows = [[p.path, p.person, p.role, face.fingerprint, face.eyes] for p, face in faces]
    return hashlib.sha256(json.dumps(rows).encode()).hexdigest()
