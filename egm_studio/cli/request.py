"""From the options that the commands share to the study and the files that they ask for."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from egm_studio.analysis.review import remarks
from egm_studio.errors import InputError
from egm_studio.study.choices.runs import Run
from egm_studio.study.command import PLAN_OPTIONS
from egm_studio.study.data.face_set import face_shape
from egm_studio.study.exports.files import Content, check_writable, write_together
from egm_studio.study.file.archive import check_replaceable
from egm_studio.study.file.saved import SavedStudy
from egm_studio.study.file.writing import save_study
from egm_studio.study.opening import open_data
from egm_studio.study.study import Study


@dataclass(frozen=True)
class CommandRequest:
    """The fields are the options, where None and False leave a saved study's own choice."""

    outputs: "Outputs"
    as_json: bool
    data: tuple[Path, ...]
    split: Path | None
    people_from: str
    ignore_annotations: bool
    photos: Path | None
    changes: Mapping[str, str] = field(default_factory=dict)
    protocol: str | None = None
    split_by: str | None = None
    train_on: tuple[str, ...] = ()
    test_on: tuple[str, ...] = ()
    balance: str | None = None
    seed: int | None = None
    repeats: int | None = None
    sample_impostors: bool = False
    recompute: bool = False

    def open(self) -> SavedStudy:
        """The study with its split and seed. Its runs are left to `with_runs`."""
        for drawn, name in ((self.protocol, "--protocol"), (self.split_by, "--split-by")):
            if drawn is not None and (self.split or self.sample_impostors):
                other = "--split" if self.split else "--sample-impostors"
                raise InputError(f"{other} and {name} both choose the split: give one of them")
        saved = open_data(
            self.data or None, split=self.split, people_from=self.people_from,
            ignore_annotations=self.ignore_annotations, photos_at=self.photos,
            recompute=self.recompute,
        )  # fmt: skip
        values = ((name, getattr(self, name)) for name in PLAN_OPTIONS)
        given = {name: one for name, one in values if one not in (None, ()) and one is not False}
        if self.protocol is not None:
            given |= {"protocol": self.protocol.strip().lower(), "sample_impostors": False}
        return replace(saved, study=saved.study.but(**given))

    def run(self, study: Study, name: str | Run | None) -> Run:
        """One of the study's runs, or a preset. `--set` makes another run of it."""
        run = study.run_for(name)
        if run.method is None or (method := run.method.changed(**self.changes)) == run.method:
            return run
        same = (
            r for r in study.runs if (r.method, r.edits, r.plan) == (method, run.edits, run.plan)
        )
        return next(same, run.but(method=method, name="", suffix="", number=-1))

    def with_runs(self, study: Study, names: Sequence[str], focus: str | None = None) -> Study:
        """With the named runs shown, or else its own, and `focus` as the current one if given."""
        imported = [run for run in study.shown_runs if run.scores]
        wanted: list[str | Run] = [*names, *imported] if names else [*study.shown_runs]
        runs = [self.run(study, one) for one in wanted]
        current = self.run(study, focus)
        if current not in runs and focus is None:
            current = next((run for run in runs if run.method), current)
        runs = list(dict.fromkeys([*runs, current]))
        shown = study.with_runs(*runs)
        shown = shown.with_current(shown.runs[runs.index(current)])
        if study.data.is_saved:
            return shown
        own = tuple(run.but(number=number) for number, run in enumerate(shown.shown_runs))
        return replace(shown, runs=own, current=runs.index(current))

    def under(self, study: Study, name: str | Run | None) -> Study:
        """With that `run` as the current one, whether it was the study's or not."""
        run = self.run(study, name)
        return study.with_current(run) if run in study.runs else study.with_run(run)

    def for_person(self, method: str | None, person: str) -> SavedStudy:
        """The study under one method, if `person` may have a graph in it."""
        saved = self.open()
        study = self.under(saved.study, method)
        if missing := study.missing_for_graphs:
            raise with_remedy(missing, study)
        study.fold_of(person)
        if missing := study.missing_for_client(person):
            raise InputError(missing)
        return replace(saved, study=study)


def refuse_fixed_repeats(study: Study) -> None:
    if study.plan.repeats > 1 and not study.splitting.protocol:
        raise InputError("--repeats needs a protocol to draw splits, and this split is fixed")


def with_remedy(missing: str, study: Study) -> InputError:
    """The error for a split that lacks something, with the way out if people are too few."""
    if study.splitting.protocol or study.splitting.from_file or study.plan.sample_impostors:
        return InputError(missing)
    return InputError(f"{missing} --sample-impostors borrows the sample's people.")


def circumstances(saved: SavedStudy, *notes: str) -> dict[str, Any]:
    """What a reader of any result should know: as JSON, and as sentences under `notes`."""
    study = saved.study
    splitting, skipped = study.splitting, study.data.skipped(*face_shape(study.settings))
    sentences = [
        saved.note,
        *(f"Skipped {one.path}: {one.reason}" for one in skipped),
        *remarks(face for path, face in study.faces.items() if path not in study.edits.excluded),
        splitting.note,
        *notes,
    ]
    return {
        "split": splitting.title,
        "protocol": splitting.protocol,
        "seed": study.plan.seed,
        "without_face": study.without_face,
        "skipped": [asdict(one) for one in skipped],
        "changed": saved.changed,
        "missing": saved.missing,
        "notes": [sentence for sentence in sentences if sentence],
    }


class Outputs:
    """Each file is added, and so checked, before the work starts, and written after it."""

    def __init__(self, force: bool, study_file: Path | None) -> None:
        self._force, self.study_file = force, study_file
        self._contents: dict[Path, Callable[[], Content]] = {}
        if study_file:
            check_writable(study_file, force)
            check_replaceable(study_file)

    def add(self, path: Path, content: Callable[[], Content]) -> None:
        """`content` gives None if this run has no such file; an earlier run's is then removed."""
        check_writable(path, self._force)
        if self.study_file and self.study_file.absolute() in path.absolute().parents:
            raise InputError(f"{self.study_file} cannot be both the study file and a folder")
        self._contents[path] = content

    def write(self, saved: SavedStudy) -> list[str]:
        """Write all of them or none, and return their paths."""
        made = {path: content() for path, content in self._contents.items()}
        written = [path for path, content in made.items() if content is not None]
        for path in made:  # It may have appeared during the work.
            check_writable(path, self._force)
        if file := self.study_file:
            write_together(made, then=lambda: save_study(saved.study, file, saved.view))
            written.insert(0, file)
        else:
            write_together(made)
        return [os.fspath(path) for path in written]
