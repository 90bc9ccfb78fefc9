"""Opening a saved study."""

import os
from collections.abc import Mapping
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from egm_studio.datasets.annotations import read_annotations
from egm_studio.datasets.catalogue import Catalogue
from egm_studio.datasets.locator import absolute
from egm_studio.errors import InputError
from egm_studio.faces.records import Photo, Skipped
from egm_studio.study.data_set import DataSet, Reading, Source
from egm_studio.study.file.archive import Archive, Damaged, open_archive
from egm_studio.study.file.document import DataRecord, NewerFile, parse_document
from egm_studio.study.file.location import State, find_folder, states
from egm_studio.study.file.restoring import StoredResults
from egm_studio.study.file.saved import SavedStudy
from egm_studio.study.study import Study


def read_study(
    path: str | os.PathLike[str],
    photos_at: str | os.PathLike[str] | None = None,
    recompute: bool = False,
) -> SavedStudy:
    """Open a study file. With `recompute`, its own graphs and scores are left unread.

    Raises `PhotosNotFound` if the photos are neither where they were, nor in the same place
    relative to the file, nor in the folder `photos_at` if that is given.
    """
    file = absolute(Path(path).expanduser())
    folder = None if photos_at is None else Path(photos_at).expanduser()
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
            raise Damaged("its images do not match their list")
        arrays = {path: images[str(n)] for n, path in enumerate(paths)}
        data = replace(_data_set(record, file, Path(), state), arrays=arrays)
    else:
        root = find_folder(record, file, photos_at)
        state = dict(zip(paths, states(root, record.photos), strict=True))
        data = _data_set(record, file, root, state)
    study = Study(data, document.plan, document.baseline, stored.imported(), document.tested)
    changed = tuple(path for path in state if state[path] == "changed")
    missing = tuple(path for path in state if state[path] == "missing")
    saved = SavedStudy(study, document.view, changed, missing)
    if not recompute:
        if (document.graphs or document.scores) and document.release != version("egm-studio"):
            saved = replace(saved, other_release=document.release)
        saved = replace(saved, outdated=stored.restore("plan", study))
        if document.baseline:
            baseline = replace(study, plan=document.baseline)
            saved = replace(saved, outdated_baseline=stored.restore("baseline", baseline))
    return saved


def _data_set(record: DataRecord, file: Path, root: Path, state: Mapping[str, State]) -> DataSet:
    """A changed photo loses the eyes that it had: they are read or found again."""
    changed = [path for path in state if state[path] == "changed"]
    annotated, _ = read_annotations(root, changed) if changed else ({}, [])
    photos, readings = [], {}
    for one in record.photos:
        photo = Photo(one.path, one.person, one.eyes, one.role, one.columns)
        if state.get(one.path) == "changed":
            photo = replace(photo, eyes=annotated.get(one.path))
        elif one.reading:
            readings[one.path] = Reading(**dict(one.reading))
        photos.append(photo)
    skipped = tuple(Skipped(one.path, one.reason) for one in record.skipped)
    source = Source(
        tuple(absolute(root / path) for path in record.sources),
        record.people_from,
        None if record.split is None else absolute(file.parent / record.split),
        record.ignore_annotations,
    )
    catalogue = Catalogue(root, tuple(photos), skipped, record.naming, record.description)
    return DataSet(source, catalogue, readings=readings)
