"""Eyes for the few unannotated images in an annotated set of like, tight crops."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from egm_studio.datasets.annotations import ordered_eyes
from egm_studio.datasets.naming import natural_key
from egm_studio.errors import InputError
from egm_studio.faces.images import Picture, read_grey
from egm_studio.faces.records import Eyes, Photo

_ANNOTATED_PER_MISSING = 9
_IMAGES_LOOKED_AT = 12
_MIN_EYE_DISTANCE = 0.25  # of the image's width
_MAX_SCATTER = 0.25  # of the eye distance, as a root mean square
_MIN_CORRELATION = 0.3


@dataclass(frozen=True, eq=False)
class SetMean:
    """The mean eyes of a set, and its mean image."""

    eyes: Eyes
    size: tuple[int, int]
    image: NDArray[np.float64]

    def suits(self, picture: Picture) -> bool:
        """Whether `picture` is one more such crop, and not a blank or a stray of the same size."""
        if picture.size != self.size:
            return False
        mean, own = self.image - self.image.mean(), picture.pixels - picture.pixels.mean()
        norm = np.sqrt((mean**2).sum() * (own**2).sum())
        return bool((mean * own).sum() > _MIN_CORRELATION * norm)


def set_mean(root: Path, photos: Sequence[Photo], longest_side: int) -> SetMean | None:
    """None unless a few photos lack eyes and the others have theirs in much the same place."""
    annotated = sorted((p for p in photos if p.eyes), key=lambda photo: natural_key(photo.path))
    missing = len(photos) - len(annotated)
    if not missing or len(annotated) < _ANNOTATED_PER_MISSING * missing:
        return None
    eyes = np.array([ordered_eyes(np.ravel(photo.eyes or ()).tolist()) for photo in annotated])
    with np.errstate(all="ignore"):
        mean = eyes.mean(axis=0)
        distance = np.hypot(*(mean[1] - mean[0]))
        scatter = np.sqrt(((eyes - mean) ** 2).sum(axis=2).mean())
    if not scatter < _MAX_SCATTER * distance:
        return None
    pictures: list[Picture] = []
    # A probe's pixels must not decide how another image is aligned.
    models = [photo for photo in annotated if photo.role == "train"] or annotated
    for photo in models[:: max(1, len(models) // _IMAGES_LOOKED_AT)]:
        try:
            pictures.append(read_grey(root / photo.path, longest_side))
        except InputError:
            continue
        size = pictures[-1].size
        tight = distance >= _MIN_EYE_DISTANCE * size[0] and ((mean > 0) & (mean < size)).all()
        if size != pictures[0].size or not tight:
            return None
    if not pictures:
        return None
    image = np.mean([picture.pixels for picture in pictures], axis=0)
    return SetMean(ordered_eyes(mean.ravel().tolist()), pictures[0].size, image)
