"""Opening a saved study."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from egm_studio.datasets.catalogue import Catalogue
from egm_studio.datasets.columns import with_table_columns
from egm_studio.errors import InputError
from egm_studio.faces.records import Photo, Skipped
from egm_studio.paths import absolute, typed_path, with_home
from egm_studio.study.choices.plan import Plan
from egm_studio.study.choices.runs import Run
from egm_studio.study.data.data_set import DataSet, Reading, Source
from egm_studio.study.file.archive import Archive, Damaged, open_archive
from egm_studio.study.file.document import DataRecord, Document, NewerFile, parse_document
from egm_studio.study.file.location import State, find_folder, states
from egm_studio.study.file.restoring import StoredResults
from egm_studio.study.file.saved import SavedStudy
from egm_studio.study.study import Study


def read_study(
    path: str | os.PathLike[str],
    photos_at: str | os.PathLike[str] | None = None,
    recompute: bool = False,
) -> SavedStudy:
    """Open a study file, and tell what has changed since it was saved.

    Parameters
    ----------
    path : path
    photos_at : path, optional
        The folder that the photos have moved to.
    recompute : bool
        Leave the file's own graphs and scores unread.

    Returns
    -------
    SavedStudy
        The `study`, the paths of `changed` and `missing` photos, and a `note` that sums them up.

    Raises
    ------
    PhotosNotFound
        If the photos are neither where they were, nor in the same place relative to the file.

    Examples
    --------
    >>> egm.save_study(egm.open_study().using(nodes=9), "nine.egm")
    >>> saved = egm.read_study("nine.egm")
    >>> saved.study.run, saved.changed
    (<Run e-nmegm (nodes=9)>, ())
    """
    file = typed_path(path)
    folder = None if photos_at is None else typed_path(photos_at)
    try:
        with open_archive(file) as archive:
            return _read(archive, file, folder, recompute)
    except NewerFile as error:
        raise InputError(f"{file.name} needs a newer EGM Studio: {error}") from None
    except Damaged as error:
        raise InputError(f"{file.name} is damaged or is no study file: {error}") from None


def _read(archive: Archive, file: Path, photos_at: Path | None, recompute: bool) -> SavedStudy:
    document = parse_document(archive.document())
    record, stored = document.data, StoredResults(document, archive)
    paths = [photo.path for photo in record.photos]
    state: dict[str, State] = {}
    if record.location == "arrays":
        images = archive.arrays("images")
        if images.keys() != {str(n) for n in range(len(paths))}:
            raise Damaged("its photos do not match their list")
        arrays = {path: images[str(n)] for n, path in enumerate(paths)}
        data = replace(_data_set(record, file, Path()), arrays=arrays)
    else:
        root = find_folder(record, file, photos_at)
        state = dict(zip(paths, states(root, record.photos), strict=True))
        data = _data_set(record, file, root)
    changed = tuple(path for path in state if state[path] == "changed")
    missing = tuple(path for path in state if state[path] == "missing")
    study = _study(document, data, stored)
    study = _without_placed_eyes(replace(study, data=data.with_current_eyes(set(changed))), changed)
    saved = SavedStudy(study, document.view, changed, missing, relisted=tuple(data.relisted()))
    if recompute:
        return saved
    outdated = stored.restore(study, photos_are_away=bool(missing))
    others = set(study.ledger.releases.values()) - {version("egm-studio")}
    return replace(saved, outdated=outdated, other_release=" and ".join(sorted(others)))


def _study(document: Document, data: DataSet, stored: StoredResults) -> Study:
    """The study as it was saved. This release names choices in its own way."""
    runs, apart = [], ("scores", "score_notes", "choice")
    for record in document.runs:
        fields = {name: value for name, value in record if name not in apart}
        runs.append(Run(**fields, scores=stored.imported(record)))
    study = Study(data, document.plan, tuple(runs), document.current, document.sweeps)
    study = study.changing(study.run, hidden=False).but()
    study.ledger.has_guided = document.has_guided
    names: dict[str, set[str]] = defaultdict(set)
    for record, run in zip(document.runs, study.runs, strict=True):
        if run.method:
            names[record.choice].add(study.choice_of(run))
    tested = (
        frozenset(new for old in seen for new in names.get(old, [old])) for seen in document.tested
    )
    return replace(study, tested=tuple(tested))


def _without_placed_eyes(study: Study, changed: Sequence[str]) -> Study:
    """Eyes that were placed on a photo say nothing of the one that took its place."""

    def corrected(plan: Plan) -> Plan:
        eyes = {path: at for path, at in plan.corrections.eyes.items() if path not in changed}
        return plan.but(corrections=plan.corrections.but(eyes=eyes))

    runs = (run.but(plan=run.plan and corrected(run.plan)) for run in study.runs)
    return replace(study, plan=corrected(study.plan), runs=tuple(runs))


def _data_set(record: DataRecord, file: Path, root: Path) -> DataSet:
    photos, readings = [], {}
    for one in record.photos:
        photos.append(Photo(one.path, one.person, one.eyes, one.role, one.columns))
        if one.reading:
            readings[one.path] = Reading(**dict(one.reading))
    if record.location != "arrays":  # The table may be newer than the study.
        photos, _ = with_table_columns(root, photos, keep_own=record.naming == "list")
    skipped = tuple(Skipped(one.path, one.reason) for one in record.skipped)
    source = Source(
        tuple(absolute(root / with_home(path)) for path in record.sources),
        record.people_from,
        None if record.split is None else absolute(file.parent / with_home(record.split)),
        record.ignore_annotations,
    )
    catalogue = Catalogue(root, tuple(photos), skipped, record.naming, record.description)
    return DataSet(source, catalogue, readings=readings)
