"""A study's split as a split file."""

import numpy as np

from egm_studio.datasets.annotations import EYE_COLUMNS
from egm_studio.datasets.tables import csv_text
from egm_studio.errors import InputError
from egm_studio.faces.records import Photo
from egm_studio.study.study import Study


def split_csv(study: Study, number: int = 1) -> str:
    """One of a study's splits, as the file that `open_study` takes for `split`.

    Parameters
    ----------
    study : Study
    number : int
        Which of its folds or repeats, from 1.

    Returns
    -------
    str
        Each photo in use with its person, role and columns, and any eyes that a list gave or that
        were corrected. With the same photos, method and seed it gives the same numbers.

    Examples
    --------
    >>> egm.split_csv(egm.open_study().but(split_by="glasses")).splitlines()[0]
    'path,person,role,glasses'
    """
    splits = study.splitting.splits
    if study.data.arrays or study.plan.sample_impostors:
        reason = "are arrays" if study.data.arrays else "include the sample's"
        raise InputError(f"A split file lists the files of one set, and these photos {reason}.")
    if number not in range(1, len(splits) + 1):
        raise InputError(f"The splits are numbered from 1 to {len(splits)}, so not {number!r}")
    photos, is_listed = splits[number - 1].photos, study.data.catalogue.naming == "list"
    keys = sorted({key for photo in photos for key in photo.columns})
    eyes = {photo.path: photo.eyes for photo in photos if is_listed and photo.eyes}
    eyes |= study.edits.eyes
    at = EYE_COLUMNS if eyes else ()

    def row(photo: Photo) -> list[str | float | None]:
        places = np.ravel(eyes[photo.path]).tolist() if photo.path in eyes else [None] * len(at)
        return [photo.path, photo.person, photo.role, *map(photo.columns.get, keys), *places]

    return csv_text(("path", "person", "role", *keys, *at), map(row, photos))
