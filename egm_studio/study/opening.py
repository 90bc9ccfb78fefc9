"""From whatever a user names as data to a study."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from numpy.typing import ArrayLike

from egm_studio.errors import InputError
from egm_studio.paths import typed_path
from egm_studio.study.data.data_set import DataSet, Source, sample_set
from egm_studio.study.file.reading import read_study
from egm_studio.study.file.saved import SavedStudy
from egm_studio.study.study import Study

PathLike = str | os.PathLike[str]
Data = PathLike | Sequence[PathLike] | Mapping[str, Sequence[ArrayLike]] | None

STUDY_SUFFIX = ".egm"


def open_study(
    data: Data = None,
    *,
    split: PathLike | None = None,
    people_from: str = "auto",
    ignore_annotations: bool = False,
    photos_at: PathLike | None = None,
    recompute: bool = False,
) -> Study:
    """Open photos or a saved study.

    Parameters
    ----------
    data : path, list of paths, or dict of str to list of arrays, optional
        A folder, a list, photos, a study file, or each person's grey or RGB arrays. By default,
        the ORL sample.
    split : path, optional
        A `path,person,role` file, whose photos alone are used.
    people_from : str
        "auto", "folder", "name" or a pattern such as `{person}_*`.
    ignore_annotations : bool
        Find the eyes even where they are supplied.
    photos_at : path, optional
        The folder that a study file's photos have moved to.
    recompute : bool
        Drop a study file's stored results.

    Returns
    -------
    Study

    Examples
    --------
    >>> egm.open_study().people
    <40 people: s1, s2, s3, s4, s5 and 35 more>
    """
    return open_data(
        data, split=split, people_from=people_from, ignore_annotations=ignore_annotations,
        photos_at=photos_at, recompute=recompute,
    ).study  # fmt: skip


def open_data(
    data: Data = None,
    *,
    split: PathLike | None = None,
    people_from: str = "auto",
    ignore_annotations: bool = False,
    photos_at: PathLike | None = None,
    recompute: bool = False,
) -> SavedStudy:
    """As `open_study`, with a study file's view and what has changed since it was saved."""
    split_file = None if split is None else typed_path(split)
    paths = () if data is None or isinstance(data, Mapping) else _paths(data)
    if any(map(is_study_file, paths)):
        if len(paths) > 1:
            raise InputError("A study file is opened by itself, not together with other files")
        saved = read_study(paths[0], photos_at, recompute)
        study = saved.study
        study = replace(study, data=study.data.reread(people_from, split_file, ignore_annotations))
        if split_file:
            return replace(saved, study=study.but(protocol=None, repeats=1), relisted=())
        return replace(saved, study=study)
    if photos_at is not None:
        raise InputError("Only a study file needs to be told where its photos are")
    if isinstance(data, Mapping):
        photos = DataSet.of_arrays(data).reread(people_from, split_file, ignore_annotations)
        return SavedStudy(Study(photos))
    source = Source(paths or Source().paths, people_from, split_file, ignore_annotations)
    return SavedStudy(Study(sample_set() if source == Source() else DataSet.open(source)))


def is_study_file(path: Path) -> bool:
    return path.suffix.lower() == STUDY_SUFFIX and not os.path.isdir(path)  # noqa: PTH112


def _paths(data: PathLike | Sequence[PathLike]) -> tuple[Path, ...]:
    if not isinstance(data, Iterable | os.PathLike):
        raise InputError(f"data cannot be {data!r:.80}: give a path, several, or arrays by name")
    listed = [data] if isinstance(data, str | os.PathLike) else list(data)
    if not all(isinstance(path, str | os.PathLike) for path in listed):
        raise InputError("Arrays need their people's names: give {name: [array, ...], ...}")
    if not listed:
        raise InputError("There is nothing to open: the list of files is empty")
    return tuple(map(typed_path, listed))
